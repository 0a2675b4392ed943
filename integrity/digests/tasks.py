import logging

from integrity.digests import sending
from memory.tasks import app

_SECONDS = 900


@app.task(name="integrity.send_digests", soft_time_limit=_SECONDS, time_limit=_SECONDS + 30)  # type: ignore[untyped-decorator]
def send_digests() -> None:
    for delivery in sending.send_digests():
        if delivery.error:
            logging.getLogger(__name__).error("No digest reached %s. %s", delivery.recipient, delivery.error)
