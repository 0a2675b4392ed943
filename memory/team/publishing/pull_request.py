"""Keeping `sidegraph/verdicts` at the default branch plus what is not merged yet, by adding commits only."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from memory.git import clones, commits
from memory.git.commits import Builder, Entries
from memory.team.publishing import wording
from memory.team.publishing.fetched import Fetched


@dataclass
class PullRequest:
    """The branch, where it exists. Its paths are from the top of a commit."""

    fetched: Fetched
    staying: Collection[str]  # The files of the changes that wait there.
    leaving: Collection[str]  # Those of changes that were withdrawn, or no longer fit.

    @cached_property
    def is_merged(self) -> bool:
        return self._descends(self.fetched.tip, self.fetched.verdicts_tip)

    @cached_property
    def _last_build(self) -> tuple[str, str]:
        """The site's last commit there, and the commit of the default branch that it was built on."""
        ours, named = commits.last_trailer(self.fetched.root, self.fetched.verdicts_tip, wording.BASE_TRAILER)
        return (ours, named) if named and self._descends(ours, named) else ("", "")

    @cached_property
    def _undoes_restored(self) -> bool:
        """Catching up with a force-push undid what that dropped. If it is back, a merge drops it again."""
        ours, named = self._last_build
        if not named or self._descends(self.fetched.tip, ours):
            return False
        shared = commits.merge_bases(self.fetched.root, self.fetched.tip, ours)
        return any(commit != named and not self._descends(named, commit) for commit in shared)

    @cached_property
    def _built_on(self) -> str:
        """The commit of the default branch that it follows, if after a force-push git would take another."""
        _, named = self._last_build
        return (
            named if named and (self._undoes_restored or not self._descends(self.fetched.tip, named)) else ""
        )

    @cached_property
    def _base(self) -> str:
        """What it has beyond this commit is its own."""
        root, tip, own_tip = self.fetched.root, self.fetched.tip, self.fetched.verdicts_tip
        return self._built_on or next(iter(commits.merge_bases(root, tip, own_tip)), own_tip)

    @cached_property
    def _own(self) -> Entries:
        return commits.differences(self.fetched.root, self._base, self.fetched.verdicts_tip)

    @cached_property
    def _overtaken(self) -> set[str]:
        """Its files that the default branch has changed too, as a squash-merge does. There, that one wins."""
        touched = commits.touched(self.fetched.root, self.fetched.tip, since=self._base)
        return touched.intersection(self._own).difference(self.staying)

    @property
    def is_misleading(self) -> bool:
        """Whether its diff shows more than the changes that wait. Only being behind is no reason to push."""
        if self.leaving or self._undoes_restored:
            return True
        return bool(self.staying and (self._built_on or self._overtaken))

    def prepare(self, builder: Builder) -> str:
        """The commit to put new changes on. The builder has its files."""
        fetched = self.fetched
        if self.is_merged:
            builder.start_from(fetched.tip)
            return fetched.tip
        builder.start_from(fetched.verdicts_tip)
        head = self._take_out(builder) if self.leaving else fetched.verdicts_tip
        return head if self._base == fetched.tip else self._catch_up(builder, head)

    def _take_out(self, builder: Builder) -> str:
        fetched = self.fetched
        before = commits.differences(fetched.root, fetched.verdicts_tip, self._base)
        builder.put({path: entry for path, entry in before.items() if path in self.leaving})
        body = "They were withdrawn on the team site, or their records have changed since."
        message = wording.message("Take verdicts out of this branch", body, base=self._base)
        return builder.commit([fetched.verdicts_tip], message)

    def _catch_up(self, builder: Builder, head: str) -> str:
        tip, dropped = self.fetched.tip, self._overtaken.union(self.leaving)
        builder.start_from(tip)
        builder.put({path: entry for path, entry in self._own.items() if path not in dropped})
        body = "Only the verdicts that it lacks are then in the pull request."
        message = wording.message("Catch up with the default branch", body, base=tip)
        return builder.commit([head] if self._descends(head, tip) else [head, tip], message)

    def _descends(self, commit: str, ancestor: str) -> bool:
        return clones.descends(self.fetched.root, commit, ancestor)
