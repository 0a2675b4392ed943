"""The team site's verdicts on a search's results, which the checkout may not have pulled."""

from memory.models import Repository
from memory.recall.team.section import Wanted, section
from memory.store.encoding import Json
from memory.uplink import questions
from memory.uplink.site import Site

_ROOM = 2000


class Verdicts:
    """Asked for at once, so that the request runs beside the search. The query is not sent."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._asking = questions.about_code(Site.configured(), repository.root_path, ())

    def on(self, results: list[Json]) -> list[str]:
        """Lines for the answer's notes."""
        own = (record for record in results if "repository" not in record)
        served = {each["id"] for record in own for each in (record, *record.get("contested_by", ()))}
        if not served:
            return []
        wanted = Wanted(served, verdicts_only=True)
        return section(self._repository, self._asking, _ROOM, wanted).text.splitlines()
