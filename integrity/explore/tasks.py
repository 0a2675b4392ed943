from integrity.explore import survey
from memory.models import Repository, TaskRun
from memory.tasks import runs


@runs.job(TaskRun.Job.MAPS, name="integrity.draw_maps")
def draw_maps(repository: Repository) -> None:
    """Work out the treemap, the domains' map and which code is next to which, unless nothing has changed."""
    survey.take(repository)
