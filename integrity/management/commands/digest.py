from argparse import ArgumentParser
from typing import Any

from integrity.digests import sending
from memory.errors import SidegraphError
from memory.management.base import Verb
from memory.recall.text import one_line
from memory.sync.database import with_database


class Command(Verb):
    help = "On a team site: send the digests that are due. Beat does this every hour."
    example = "sidegraph digest --dry-run"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--dry-run", action="store_true", help="say who would be told, and tell nobody")

    def handle(self, *args: Any, dry_run: bool, **options: Any) -> None:
        if not sending.has_channel():
            raise SidegraphError(
                "Digests have nowhere to go.", fix="Set SIDEGRAPH_EMAIL_URL or SIDEGRAPH_DIGEST_WEBHOOK."
            )
        deliveries = with_database(lambda: sending.send_digests(dry_run=dry_run))
        for recipient, subject, error in deliveries:
            told = f"{'Would tell' if dry_run else 'Told'} {recipient}: {subject}."
            self.say(one_line(f"Could not tell {recipient}. {error}" if error else told))
        if not deliveries:
            self.say("No digest is due.")
        if any(delivery.error for delivery in deliveries):
            raise SidegraphError("Not every digest was delivered.", fix="The next run tries again.")
