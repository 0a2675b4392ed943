"""Celery tasks. Importing Celery is slow, so only what queues a task imports this module."""

from kombu.exceptions import OperationalError

from memory.tasks import app

SCAN_SECONDS = 300.0


@app.task(name="integrity.scan_branches", acks_late=True)  # type: ignore[untyped-decorator]
def scan_branches(repository_slug: str) -> None:
    """Find the records that only unmerged branches hold, and keep the result. Safe to run twice."""
    # A worker imports this module before Django has loaded the models.
    from integrity.branch_scan import BranchScan
    from memory.models import Repository

    repository = Repository.objects.get(pk=repository_slug)
    BranchScan(repository.root_path, repository.store_path, seconds=SCAN_SECONDS).run()


def request_scan(repository_slug: str) -> bool:
    """False if the broker cannot be reached. It is asked once, because a session is waiting to start."""
    try:
        with app.connection_for_write(transport_options={"max_retries": 0}) as broker:
            scan_branches.apply_async([repository_slug], connection=broker, retry=False)
    except OperationalError:
        return False
    return True
