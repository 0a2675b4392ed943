"""Choosing how to find one anchor: in its place, through history, or by its fingerprint."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from memory.graph.follow import drift
from memory.graph.follow.directories import Folders, follow_directory
from memory.graph.follow.evidence import CANDIDATES_SHOWN, Verdict
from memory.graph.follow.imprints import Imprint, text_hash
from memory.graph.follow.names import last_part
from memory.graph.follow.recognition import Wanted, find_file
from memory.graph.follow.snapshots import Code, Snapshot, load_fingerprints
from memory.graph.follow.starts import Start, Starts, is_inside, meanings
from memory.graph.follow.timeline import Timeline
from memory.graph.follow.trails import Trail, Trails, holds, resembles
from memory.graph.places import LOST, Location, Origin, Place, State, Target
from memory.graph.tree import WorkingTree


class Locator:
    def __init__(self, tree: WorkingTree, timeline: Timeline) -> None:
        self.tree = tree
        self.timeline = timeline
        self.today = timeline.today
        self.starts = Starts(timeline)
        self.trails = Trails(timeline)
        self.folders = Folders(self.today)

    def prepare(self, anchors: Sequence[tuple[Origin, Imprint | None]]) -> None:
        """Parse together what `locate` would parse one file at a time. This changes no answer."""
        today, shelf = self.today, self.timeline.shelf
        files: list[tuple[Snapshot, str]] = []
        started: list[tuple[Snapshot, Place]] = []
        for origin, imprint in anchors:
            path = origin.place.path
            if origin.target != Target.SYMBOL or (imprint and imprint.blob == today.source(path).blob):
                continue
            files.append((today, path))
            if not imprint and (start := next(self.starts.commits(origin), None)):
                started.append((start, origin.place))
        shelf.load((start, place.path) for start, place in started)
        edited = [
            code for start, place in started for code in meanings(start, place) if self._is_edited(code)
        ]
        shelf.prime((snapshot, code.place) for code in edited for snapshot in (code.snapshot, today))
        shelf.load(files)
        load_fingerprints(
            now
            for origin, imprint in anchors
            if imprint and imprint.is_symbol and imprint.blob != today.source(origin.place.path).blob
            if (now := today.code(origin.place)) and text_hash(now) != imprint.text
        )

    def locate(self, origin: Origin, imprint: Imprint | None) -> Location:
        place = origin.place
        if origin.target == Target.REPOSITORY or place == Place("."):
            return Location(State.LIVE, place, False)
        if origin.target == Target.DIRECTORY or (not place.name and not imprint and self._is_folder(origin)):
            return self._directory(origin, imprint)
        if not place.path:
            return self._bare_name(origin)
        if place.name and imprint and not imprint.is_symbol:
            return self._by_its_file(origin, imprint)
        if imprint:
            return self._with_fingerprint(origin, imprint)
        return self._without_fingerprint(origin)

    def named(self, place: Place) -> list[Place]:
        """What a name can mean in a file today. Where no parser can tell, the word itself will do."""
        found = [code.place for code in meanings(self.today, place)]
        found = found or [Place(place.path, symbol.name) for symbol in self.tree.find(*place)]
        return found or ([place] if self.today.is_unsure(place.path) and self.today.mentions(place) else [])

    def _is_edited(self, code: Code) -> bool:
        """Whether a symbol's text is no longer in its file, which takes no parse to tell."""
        path, today = code.place.path, self.today
        if not code.place.name or today.source(path).blob in ("", code.blob):
            return False
        return code.text not in "\n".join(today.lines(path))

    def _with_fingerprint(self, origin: Origin, imprint: Imprint) -> Location:
        place = origin.place
        if self.today.source(place.path).blob == imprint.blob:
            return Location(State.LIVE, place, False)
        if now := self.today.code(place):
            drifted = drift.against_imprint(now, imprint)
            if drifted is False or (drifted and resembles(now, imprint.code, imprint.body)):
                return Location(State.LIVE, place, drifted)
        start = self.starts.of(origin, imprint)
        trail = self.trails.follow(start.code.snapshot.commit, place) if start else None
        if not trail or (trail.state in LOST and not (start and start.captured)):
            recognised = self._recognise(origin, imprint)
            trail = trail if trail and recognised.state in LOST else recognised
        return self._location(origin, imprint, start, trail)

    def _without_fingerprint(self, origin: Origin) -> Location:
        start = self.starts.of(origin, None)
        if not start:
            if origin.place.name:
                return self._by_its_file(origin, None)
            is_here = self.today.has(origin.place.path)
            return Location(State.LIVE if is_here else State.ORPHANED, origin.place, volatile=not is_here)
        code = start.code
        if self.today.code(code.place) and holds(self.today, code):
            return self._location(origin, None, start, Trail(State.LIVE, code.place, code.snapshot.commit))
        return self._location(origin, None, start, self.trails.follow(code.snapshot.commit, code.place))

    def _recognise(self, origin: Origin, imprint: Imprint) -> Trail:
        """First in HEAD, where the answer can be kept, and then in what is uncommitted."""
        timeline, place = self.timeline, origin.place
        earlier, unknown = timeline.find(origin.commit), Trail(State.LIVE, place, "")

        def find(snapshot: Snapshot) -> Verdict:
            if (
                place.name
                and snapshot.is_unsure(place.path)
                and (not snapshot.commit or snapshot.mentions(place))
            ):
                return Verdict(State.LIVE, place)
            if place.name:
                return Wanted(place, imprint, origin.lookalikes, earlier).find(timeline.search(snapshot))
            return find_file(place.path, imprint, timeline.search(snapshot), earlier)

        committed = None
        if timeline.head and not (earlier and earlier.commit == timeline.head):
            head = timeline.at(timeline.head)
            question = ["recognise", place, imprint.to_json(), origin.lookalikes, earlier and earlier.commit]
            found = Trail.from_json(
                timeline.remember(question, lambda: unknown.after(find(head), head.commit))
            )
            committed = self.trails.to_working_tree(found) if found.state not in LOST else found
            if committed.state not in LOST:
                return committed
        trail = unknown._replace(volatile=True).after(find(self.today), "")
        if committed and trail.state == State.ORPHANED:
            left = tuple(each for each in committed.candidates if self.today.code(each))
            state = committed.state if len(left) > 1 else State.ORPHANED
            return committed._replace(state=state, candidates=left or trail.candidates)
        return trail

    def _location(
        self, origin: Origin, imprint: Imprint | None, start: Start | None, trail: Trail
    ) -> Location:
        if trail.state in LOST:
            place = Place(self._file_today(origin, trail), trail.place.name)
            return Location(trail.state, place, None, trail.moves, trail.candidates, volatile=True)
        drifted, now = None, self.today.code(trail.place)
        if now and imprint:
            drifted = drift.against_imprint(now, imprint)
        if now and drifted is None and start and start.captured:
            drifted = drift.against_code(now, start.captured)
        is_back = trail.place == (trail.moves[0].source if trail.moves else trail.place)
        state = State.LIVE if is_back else State.MOVED
        return Location(state, trail.place, drifted, trail.moves, volatile=trail.volatile)

    def _file_today(self, origin: Origin, trail: Trail) -> str:
        """Where the file went that a lost symbol was last seen in."""
        file = Place(trail.place.path)
        if not trail.place.name or self.today.has(file.path):
            return file.path
        if trail.seen:
            return self.trails.follow(trail.seen, file).place.path
        return self._without_fingerprint(replace(origin, target=Target.FILE, place=file)).place.path

    def _by_its_file(self, origin: Origin, imprint: Imprint | None) -> Location:
        """For a symbol whose code was never seen: it is wherever its file has the name."""
        name = origin.place.name
        file = self.locate(replace(origin, target=Target.FILE, place=Place(origin.place.path)), imprint)
        place = Place(file.place.path, name)
        found = self.named(place) if file.state not in LOST else []
        if len(found) != 1:
            state = State.AMBIGUOUS if found else State.ORPHANED
            return Location(state, place, candidates=tuple(found[:CANDIDATES_SHOWN]), volatile=True)
        moves = tuple(
            move._replace(
                source=Place(move.source.path, name), destination=Place(move.destination.path, name)
            )
            for move in file.moves
        )
        return Location(
            file.state, found[0], False if file.drifted is False else None, moves, (), file.volatile
        )

    def _bare_name(self, origin: Origin) -> Location:
        name = origin.place.name
        paths = self._files_by_name.get(last_part(name.removesuffix("()")).casefold(), {})
        found = [code.place for path in paths for code in meanings(self.today, Place(path, name))]
        found = [place for place in found if last_part(place.name) == last_part(name)] or found
        if len(found) != 1:
            state = State.AMBIGUOUS if found else State.ORPHANED
            return Location(state, origin.place, candidates=tuple(found[:CANDIDATES_SHOWN]), volatile=True)
        start, now = self.starts.of(replace(origin, place=found[0]), None), self.today.code(found[0])
        drifted = drift.against_code(now, start.captured) if now and start and start.captured else None
        return Location(State.LIVE, found[0], drifted, volatile=True)

    @cached_property
    def _files_by_name(self) -> dict[str, dict[str, None]]:
        files: dict[str, dict[str, None]] = {}
        for code in self.today.symbols(sorted(self.today.files)):
            files.setdefault(last_part(code.place.name).casefold(), {})[code.place.path] = None
        return files

    def _is_folder(self, origin: Origin) -> bool:
        """The peer does not say whether a path is a file."""
        path = origin.place.path.rstrip("/")
        if self.today.has(path) or not is_inside(path):
            return False
        return path in self.tree.folders or any(start.under(path) for start in self.starts.commits(origin))

    def _directory(self, origin: Origin, imprint: Imprint | None) -> Location:
        folder = origin.place.path.rstrip("/")
        if folder in self.tree.folders:
            # Any file's removal may be the last.
            return Location(State.LIVE, Place(folder), False, volatile=True)
        for start in self.starts.commits(origin) if is_inside(folder) else ():
            if start.under(folder):
                return follow_directory(self.trails, start, folder)
        if imprint:
            return self.folders.find(folder, imprint)
        return Location(State.ORPHANED, Place(folder), False, volatile=True)
