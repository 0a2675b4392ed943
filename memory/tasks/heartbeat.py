"""Whether the broker and a worker are alive, for the price of one short talk with the broker."""

import os
import socket
import threading
from contextlib import suppress
from typing import Any, NamedTuple

from celery import signals
from django.conf import settings

from memory.tasks import broker
from memory.tasks.application import app

_KEY = "sidegraph:workers"
_BEATS_MISSED = 4
_stopping = threading.Event()


class Pulse(NamedTuple):
    broker: bool
    workers: int | None  # Unknown while the broker is down.


def pulse() -> Pulse | None:
    """None where there is no broker, and so no need of a worker."""
    if settings.CELERY_TASK_ALWAYS_EAGER:
        return None
    link = broker.connect()
    try:
        with link:
            if not _is_redis(link):
                return Pulse(True, len(app.control.ping(connection=link, timeout=broker.PATIENCE_SECONDS)))
            redis = link.default_channel.client
            return Pulse(True, redis.zcount(_KEY, _oldest_alive(redis), "+inf"))
    except broker.failures(link):
        return Pulse(False, None)


def _is_redis(link: Any) -> bool:
    return bool(link.transport.driver_type == "redis")


def _oldest_alive(redis: Any) -> float:
    # By Redis's clock, on which all machines agree.
    return float(redis.time()[0] - 1 - _BEATS_MISSED * settings.SIDEGRAPH_HEARTBEAT_SECONDS)


def _tell(*, is_alive: bool) -> None:
    name, link = f"{socket.gethostname()}:{os.getpid()}", broker.connect()
    with suppress(*broker.failures(link)), link:
        redis = link.default_channel.client
        redis.zremrangebyscore(_KEY, "-inf", _oldest_alive(redis))
        if is_alive:
            redis.zadd(_KEY, {name: redis.time()[0]})
        else:
            redis.zrem(_KEY, name)


def _beat() -> None:
    while not _stopping.is_set():
        _tell(is_alive=True)
        _stopping.wait(settings.SIDEGRAPH_HEARTBEAT_SECONDS)
    _tell(is_alive=False)


# A thread of the worker's main process, so that it beats while every slot is busy.
_heart = threading.Thread(target=_beat, name="heartbeat", daemon=True)


def _start(**_: object) -> None:
    if _is_redis(broker.connect()):
        _heart.start()


def _stop(**_: object) -> None:
    _stopping.set()
    if _heart.is_alive():
        _heart.join(2 * broker.PATIENCE_SECONDS)


signals.worker_ready.connect(_start)
signals.worker_shutdown.connect(_stop)
