"""Rate limits. The counts are in Redis, for all processes; with none, or while it is down, in this one."""

import hashlib
import ipaddress
import logging
import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

from django.conf import settings

from memory.actions import audit
from memory.errors import SidegraphError
from memory.recall.text import counted

logger = logging.getLogger(__name__)

_REDIS_TIMEOUT = 0.25
_REDIS_RETRY_SECONDS = 10
_MOST_LOCAL_COUNTS = 50_000


class TooManyRequests(SidegraphError):
    code = "throttled"

    def __init__(self, cause: str, seconds: int) -> None:
        wait = counted(seconds, "second") if seconds < 120 else counted(math.ceil(seconds / 60), "minute")
        super().__init__(cause, fix=f"Try again in {wait}.")
        self.seconds = seconds


class Tally(NamedTuple):
    hits: int = 0  # Since the window opened, which the first hit does.
    seconds_left: int = 0
    is_over: bool = False


def hit(limit: str, *who: object, step: int = 1) -> Tally:
    """Count against one of SIDEGRAPH_RATES. A negative step gives hits back."""
    if not (rate := settings.SIDEGRAPH_RATES[limit]):
        return Tally()
    most, window = rate
    # Hashed, since a name that was typed may be a password.
    name = hashlib.sha256(ascii((settings.SECRET_KEY, *who)).encode()).hexdigest()[:32]
    hits, left = _counts(settings.SIDEGRAPH_RATES_URL).add(f"sidegraph:rate:{limit}:{name}", step, window)
    return Tally(hits, max(math.ceil(left), 1), hits > most)


def spend(limit: str, *who: object, refusal: str) -> None:
    tally = hit(limit, *who)
    if tally.is_over:
        raise TooManyRequests(refusal, tally.seconds_left)


def caller() -> str:
    """The address that this request counts against. One IPv6 customer has a whole /64 to choose from."""
    address = audit.address()
    return str(ipaddress.ip_network((address, 64), strict=False)) if ":" in address else address


@contextmanager
def signing_in(name: str) -> Iterator[None]:
    """Around the check of a password. The try is counted first, so that many at once gain nothing.

    An account that is being guessed at from many addresses gives each of them one try. So nobody can lock
    its owner out from elsewhere.
    """
    name, address, refusal = name.casefold(), caller(), "Too many attempts to sign in have failed."
    spend("sign-in-address", address, refusal=refusal)
    here = hit("sign-in", name, address)
    if here.is_over or (hit("sign-in-account", name).is_over and here.hits > 1):
        hit("sign-in-address", address, step=-1)  # One person's retries must not shut out an office.
        raise TooManyRequests(refusal, here.seconds_left)
    yield
    # The tries at this name from here were its owner's.
    hit("sign-in", name, address, step=-here.hits)
    hit("sign-in-address", address, step=-here.hits)
    hit("sign-in-account", name, step=-here.hits)


class LocalCounts:
    def __init__(self) -> None:
        self._counts: dict[str, tuple[int, float]] = {}
        self._lock = threading.Lock()

    def add(self, key: str, step: int, window: int) -> tuple[int, float]:
        """The count, and the seconds until it ends."""
        now = time.monotonic()
        with self._lock:
            hits, end = self._counts.pop(key, (0, now))
            if end <= now:
                hits, end = 0, now + window
            self._counts[key] = hits + step, end
            if len(self._counts) > _MOST_LOCAL_COUNTS:
                del self._counts[next(iter(self._counts))]  # The one longest unused.
        return hits + step, end - now


class SharedCounts(LocalCounts):
    def __init__(self, url: str) -> None:
        import redis

        super().__init__()
        self._redis = redis.Redis.from_url(
            url, socket_timeout=_REDIS_TIMEOUT, socket_connect_timeout=_REDIS_TIMEOUT
        )
        self._down_until = 0.0

    def add(self, key: str, step: int, window: int) -> tuple[int, float]:
        if time.monotonic() >= self._down_until:
            together = self._redis.pipeline()
            together.set(key, 0, ex=window, nx=True)
            together.incrby(key, step)
            together.pttl(key)
            try:
                _, hits, milliseconds = together.execute()
                return hits, milliseconds / 1000
            except Exception as error:  # Also an option of the broker's URL that only Celery knows.
                self._down_until = time.monotonic() + _REDIS_RETRY_SECONDS
                logger.warning("Each process counts requests for itself until Redis answers: %s", error)
        return super().add(key, step, window)


@cache
def _counts(url: str) -> LocalCounts:
    return SharedCounts(url) if url else LocalCounts()
