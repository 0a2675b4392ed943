"""A bare remote, a developer's clone of the shop, and the site's hosted repository, all in this process."""

import pytest

from memory.models import Record, Remote, Repository
from memory.team import hosting, mirroring
from tests.support.checkout import SHOP, Checkout
from tests.support.git import GitRepo


def bare_remote(folder):
    folder.mkdir(parents=True)
    bare = GitRepo(folder.resolve())
    bare.git("init", "-q", "--bare", "-b", "main")
    return bare


def titles(repository):
    return sorted(Record.objects.filter(repository=repository).values_list("title", flat=True))


class Hosted:
    def __init__(self, folder, name="shop"):
        self.folder = folder
        self.bare = bare_remote(folder / f"{name}.git")
        self.developer = Checkout.create(folder / f"{name}-developer")
        self.developer.git("remote", "add", "origin", str(self.bare.root))
        self.developer.write(SHOP)
        self.developer.init()
        self.slug = hosting.add(str(self.bare.root)).pk
        self.push()

    @property
    def remote(self):
        return Remote.objects.get(pk=self.slug)

    @property
    def repository(self):
        return Repository.objects.get(pk=self.slug)

    def child(self, branch):
        """The repository that holds a branch's records, or None."""
        return Repository.objects.filter(parent=self.slug, branch=branch).order_by("-gone_at").first()

    def update(self):
        mirroring.update(self.remote)

    def push(self, branch="main", *options):
        """Commit all that the developer has, push HEAD to this branch, and let the site fetch it."""
        commit = self.developer.commit()
        self.developer.git("push", "-q", *options, "origin", f"HEAD:refs/heads/{branch}")
        self.update()
        return commit

    def clone(self, name):
        """Another developer's checkout."""
        return Checkout(self.bare.clone(self.folder / name).root)


@pytest.fixture
def hosted(db, settings, tmp_path):
    settings.SIDEGRAPH_HOME = tmp_path / "site"
    settings.SIDEGRAPH_HOME.mkdir(exist_ok=True)
    settings.SIDEGRAPH_GIT_TRANSPORTS = ("file",)
    return Hosted(tmp_path)
