"""A session's start on a machine that names a team site."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from contextlib import suppress

from memory import system
from memory.switches import switch
from sidegraph_site.clients.hooks import message
from sidegraph_site.clients.hooks.message import Message

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from sidegraph_site.clients.hooks.dialects import Event, Json
    from sidegraph_site.clients.hooks.project import Project

# The site's section takes what the status lines leave, and the rest from the branch's records.
NEWS_CAP = 1500
REPORT_EVERY_SECONDS = 60 * 60
# With no checkout there is nothing else to say, so the site gets longer than it does beside one.
BRIEFING_SECONDS = 5.0
_MAP_CAP, _CONSTRAINTS_CAP = 1500, 4000
_NOTE_TEXTS = ("id", "brief", "title", "advice", "standing", "on")


def ask_for_news(project: Project) -> Callable[[], str]:
    """Begin the request. What is returned waits for it, and needs Django and a mirror that is up to date."""
    from pathlib import Path

    from memory.uplink import questions
    from memory.uplink.site import Site

    asking = questions.about_branch(Site.configured(), Path(project.root), Path(project.store))

    def news() -> str:
        from memory.recall.team.section import Wanted, section
        from memory.sync import freshness

        return section(freshness.open_repository(project.root), asking, NEWS_CAP, Wanted()).text

    return news


def briefing(event: Event) -> tuple[str, bool]:
    """For a session with no store: the site's map of the memory, or why there is none; and which."""
    from pathlib import Path

    from memory.recall.text import echo
    from memory.store.encoding import Damaged
    from memory.uplink import naming
    from memory.uplink.failures import SiteFailure
    from memory.uplink.site import Site

    site, top = Site.configured(), naming.top_of(Path(event.folders[0]))
    try:
        asking = site.glance("team/briefing/", lambda: naming.which(site, top), seconds=BRIEFING_SECONDS)
        return _laid_out(asking.answer()), True
    except Damaged:
        cause = "Its answer could not be read."
    except SiteFailure as failure:
        cause = echo(failure, 600)
    return f"Sidegraph has no store here, and no briefing from the team site. {cause}", False


def _laid_out(answer: Json) -> str:
    """The site's text is data, so it is bounded and cleaned here, whatever the site has done."""
    from memory.recall.team.lag import Lag
    from memory.recall.text import one_line, printable
    from memory.store.fields import Fields

    fields = Fields(answer)
    notes = [
        {name: printable(" ".join(Fields(note).text(name).splitlines())) for name in _NOTE_TEXTS}
        for note in fields.items("constraints")
    ]
    source = (
        f"There is no store here, so the memory is that of {one_line(fields.text('name'), 100)} on the team "
        "site, as its default branch has it. What you propose is pending until the site has published it."
    )
    opening = message.opening("the whole repository")
    constraints = Message(opening, notes, [], _CONSTRAINTS_CAP, more=int(fields.number("more", 0)))
    overview, waiting = printable(fields.text("text"))[:_MAP_CAP], one_line(fields.text("waiting"), 200)
    return "\n\n".join(filter(None, (source, Lag.read(fields).warning, overview, constraints.text, waiting)))


def report_if_due(project: Project) -> None:
    """In a process that nobody waits for. An attempt that fails has had its turn too."""
    if switch("REPORT") != "on":
        return
    with suppress(OSError):
        mark = f"{project.folder('')}reported"
        if os.path.exists(mark) and 0 <= time.time() - os.stat(mark).st_mtime < REPORT_EVERY_SECONDS:
            return
        with open(mark, "wb"):
            os.utime(mark)
        launch = "from sidegraph_site.clients.launcher import main; main()"
        subprocess.Popen(
            [sys.executable, "-P", "-c", launch, "report", "--repo", project.root],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,  # A host waits for whoever holds its pipes.
            **system.OWN_GROUP,
        )
