"""What `import` and `bootstrap` share: either may be the first command that a project runs."""

import os
from pathlib import Path

from memory.actions import upkeep
from memory.management.base import RepositoryVerb
from memory.models import Repository
from memory.store.layout import find_project


class FirstDayVerb(RepositoryVerb):
    def open_or_create(self, folder: Path, store: str) -> Repository:
        if os.path.lexists(find_project(folder, store).store):
            return super().open(folder, store)
        repository, _ = upkeep.initialise(folder, store=store)
        self.warn(f"Created the store {repository.store_path}. `sidegraph init` sets up the rest.")
        return repository
