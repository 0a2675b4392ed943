"""Which branch each unmerged record is shown on, and keeping the child repositories true to that."""

from contextlib import closing
from dataclasses import dataclass, field

from django.conf import settings
from django.utils import timezone

from memory import progress, system
from memory.git import branches as git
from memory.git import clones
from memory.git.objects import Objects
from memory.models import Remote, Repository, StoreFile
from memory.store import config, marker
from memory.sync import hosted, tables
from memory.sync.load import checksum
from memory.team import additions, branch_tree, children
from memory.team.branch_store import BranchStore


@dataclass
class _Branch:
    slug: str
    name: str
    tip: str
    child: Repository | None
    is_gone: bool = False
    time: int = 0
    base: str = ""
    # None if they cannot be read, as when a clone was lost after the branch was. Its child stays as it is.
    blobs: dict[str, str] | None = None
    held: set[str] = field(default_factory=set)  # What its child shows now.
    claims: set[str] = field(default_factory=set)  # What it has, and the default branch lacks.
    owned: set[str] = field(default_factory=set)  # Those of them that are shown on it.


def mirror(remote: Remote, tips: dict[str, str]) -> int:
    """The default branch has just been mirrored. Returns how many branches were left out."""
    parent = remote.repository
    live = {
        name: tip for name, tip in tips.items() if name not in (remote.default_branch, clones.VERDICTS_BRANCH)
    }
    with closing(Objects(parent.root_path)) as objects:
        branches = _branches(parent, live)
        _read(parent, objects, branches)
        _share_out(branches)
        newest = sorted((each for each in branches if each.owned and not each.is_gone), key=lambda b: -b.time)
        cut = newest[settings.SIDEGRAPH_MOST_BRANCHES :]
        for branch in cut:
            branch.owned = set()
        with progress.step("Reading branches") as report:
            # The new home of a record is ready before its old one goes.
            for done, branch in enumerate(sorted(branches, key=lambda branch: not branch.owned)):
                report(done, len(branches))
                _settle(parent, objects, branch)
    return len(cut) + sum(branch.blobs is None and not branch.is_gone for branch in branches)


def _branches(parent: Repository, live: dict[str, str]) -> list[_Branch]:
    """The remote's, and those that it has lost and the site still keeps."""
    found = {children.slug_for(parent, name): (name, tip) for name, tip in live.items()}
    for child in parent.branches.all():
        row = Repository.objects.filter(pk=child.pk)
        if child.pk not in found:
            row.filter(gone_at=None).update(gone_at=timezone.now())
            continue
        tip = found[child.pk][1]
        if child.commit not in ("", tip) and not clones.descends(parent.root_path, tip, child.commit):
            children.keep(parent, child.branch, child.commit, child.gone_at)
        row.exclude(gone_at=None).update(gone_at=None)
    known = {child.pk: child for child in parent.branches.all()}
    return [_Branch(slug, name, tip, known.get(slug)) for slug, (name, tip) in found.items()] + [
        _Branch(slug, child.branch, child.commit, child, is_gone=True)
        for slug, child in known.items()
        if slug not in found
    ]


def _read(parent: Repository, objects: Objects, branches: list[_Branch]) -> None:
    root = parent.root_path
    tips = {branch.tip for branch in branches if not branch.is_gone or objects.commit(branch.tip)}
    forks = git.forks(root, parent.commit, tips, timeout=additions.COMPARING_SECONDS) if tips else {}
    added = additions.of_tips(root, objects, {tip: fork.merge_base for tip, fork in forks.items()})
    for branch in branches:
        branch.held = children.claims_of(branch.child) if branch.child else set()
        if branch.tip in added:
            branch.time, branch.base = forks[branch.tip].time, forks[branch.tip].merge_base
            branch.blobs, branch.claims = added[branch.tip].blobs, set(added[branch.tip].claims)
        elif branch.tip in tips and branch.tip not in forks:
            branch.blobs = {}  # It is merged.
        else:
            branch.claims = set(branch.held)
        if branch.child and children.has_expired(branch.child):
            branch.claims = set()
    # A squashed branch stays unmerged for git, though the default branch has its records.
    merged = children.on_default(parent, {uid for branch in branches for uid in branch.claims})
    for branch in branches:
        branch.claims -= merged


def _share_out(branches: list[_Branch]) -> None:
    """A live branch comes before a lost one; then the one that shows the record now; then the oldest."""
    owners: dict[str, tuple[tuple[object, ...], _Branch]] = {}
    for branch in branches:
        for uid in branch.claims:
            rank = (branch.is_gone, uid not in branch.held, branch.time, len(branch.claims), branch.slug)
            if uid not in owners or rank < owners[uid][0]:
                owners[uid] = rank, branch
    for uid, (_, branch) in owners.items():
        branch.owned.add(uid)


def _settle(parent: Repository, objects: Objects, branch: _Branch) -> None:
    if branch.owned and branch.blobs is not None:
        store = BranchStore(parent, additions.contents(objects, branch.blobs), branch.owned)
        child = branch.child or children.create(parent, branch.slug, branch.name)
        clones.attach(parent.root_path, child.root_path, branch.tip)
        if branch.owned != branch.held or not _is_current(parent, child, branch, store):
            _build(parent, child, objects, branch, store)
    elif branch.child and branch.owned:
        children.lend(branch.child, branch.owned)
    elif branch.child:
        children.drop(parent, branch.child)


def _is_current(parent: Repository, child: Repository, branch: _Branch, store: BranchStore) -> bool:
    rows = tables.select(StoreFile, ("folder", "name", "checksum"), "repository", [child.pk])
    return (
        (child.commit, child.policy) == (branch.tip, parent.policy)
        and child.store_path.is_dir()
        and {f"{folder}/{name}": value for folder, name, value in rows}
        == {key.path: checksum(content) for key, content in store.files.items()}
    )


def _build(
    parent: Repository, child: Repository, objects: Objects, branch: _Branch, store: BranchStore
) -> None:
    clones.set_ref(parent.root_path, f"{clones.KEPT}{child.pk}", branch.tip)
    files = {key.path: content for key, content in store.files.items()} | {"format": marker.MARKER.encode()}
    # The team's policy is the default branch's: a branch cannot switch off its own review.
    if (policy := parent.store_path / config.FILE).is_file():
        files[config.FILE] = policy.read_bytes()
    code = branch_tree.code_of(objects, branch.tip, branch.base, store.paths)
    child.store_path.mkdir(exist_ok=True)
    with system.locked(child.store_path):
        branch_tree.write(child.root_path, objects, code, files)
        hosted.advance(child, branch.tip, along=lambda: children.lend(child, branch.owned))
