"""Who gets a digest, and that nobody gets two in a day."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone

from integrity.digests import channels, news
from integrity.digests.news import Condition, News
from integrity.models.digests import Digest
from memory.models import Role
from memory.recall import access

WEBHOOK = "webhook"


class Recipient(NamedTuple):
    key: str
    name: str
    conditions: list[Condition]
    deliver: Callable[[list[News]], None]


class Delivery(NamedTuple):
    recipient: str
    subject: str
    error: str = ""


def send_digests(*, dry_run: bool = False) -> list[Delivery]:
    """Safe to run often, and twice at once. One that fails is tried again by the next run."""
    deliveries = (_tell(recipient, timezone.now(), dry_run) for recipient in _recipients())
    return [delivery for delivery in deliveries if delivery]


def has_channel() -> bool:
    return bool(settings.SIDEGRAPH_DIGEST_WEBHOOK or settings.EMAIL_HOST)


def _recipients() -> Iterator[Recipient]:
    conditions = news.conditions() if has_channel() else []
    if url := settings.SIDEGRAPH_DIGEST_WEBHOOK:
        yield Recipient(WEBHOOK, "the webhook", conditions, partial(channels.post, url))
    users = User.objects.filter(is_active=True).exclude(email="")
    for user in users.exclude(groups__name__iexact=channels.OPT_OUT_GROUP) if settings.EMAIL_HOST else ():
        if own := [each for each in conditions if access.has_role(user, Role.REVIEWER, each.repository)]:
            yield Recipient(str(user.pk), user.email, own, partial(channels.mail, user.email))


def _tell(recipient: Recipient, now: datetime, dry_run: bool) -> Delivery | None:
    last, _ = Digest.objects.get_or_create(recipient=recipient.key)
    told = news.still_true(recipient.conditions, last.told)
    unchanged = Digest.objects.filter(pk=last.pk, sent_at=last.sent_at)
    if told != last.told and not dry_run:
        unchanged.update(told=told)
    found = news.news_in(recipient.conditions, told, now)
    if not found or (last.sent_at and now - last.sent_at < timedelta(days=1)):
        return None
    delivery = Delivery(recipient.name, channels.subject(found))
    if dry_run:
        return delivery
    # The day is claimed first. If this process dies now, the news is still news tomorrow.
    if not unchanged.update(sent_at=now):
        return None
    row = Digest.objects.filter(pk=last.pk)
    try:
        recipient.deliver(found)
    except channels.NotDelivered as error:
        row.update(sent_at=last.sent_at, error=str(error))
        return delivery._replace(error=str(error))
    row.update(told=news.after_telling(recipient.conditions, told), error="")
    return delivery
