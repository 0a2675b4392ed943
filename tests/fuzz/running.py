"""Feeding a target with changed and with repetitive input."""

import itertools
import random
import signal
import time
import traceback
from contextlib import contextmanager

from memory.store.encoding import storable
from tests.fuzz import mutations

_SHORT, _SUSPECT_SECONDS, _MOST_SECONDS = 16_000, 0.012, 1.0


class TooSlow(BaseException):
    """Not an Exception, so that no parser catches it."""


def changed_inputs(target, seed):
    chance, named = random.Random(seed), list(target.samples.items())
    texts = list(target.samples.values())
    yield from ((text, name) for name, text in named)
    while True:
        name, text = chance.choice(named)
        yield mutations.of_text(chance, text, texts).encode(errors="backslashreplace").decode(), name


def crashes(target, seed, count=None):
    """For each input, None or (where it failed, the input)."""
    for text, name in itertools.islice(changed_inputs(target, seed), count):
        try:
            with deadline():
                target.check(text, name)
        except (Exception, TooSlow) as error:
            yield place_of(error), text
        else:
            yield None


def slow_inputs(target, seed):
    """For each input, None or (where the time went, the input), if 4 times as much takes 10 times as long."""
    chance = random.Random(seed)
    while True:
        name, text = chance.choice(list(target.samples.items()))
        before, part, after = mutations.repetition(chance, text)
        size = min(_SHORT, target.longest // 4) // len(part)
        shown = storable(f"{before[-40:]!r} + {part!r} * n + {after[:20]!r}")
        try:
            began = time.process_time()
            with deadline():
                target.check(before + part * size + after, name)
            if (short := time.process_time() - began) > _SUSPECT_SECONDS:
                with deadline(10 * short):
                    target.check(before + part * size * 4 + after, name)
        except (Exception, TooSlow) as error:
            yield place_of(error), shown
        else:
            yield None


def place_of(error):
    frames = traceback.extract_tb(error.__traceback__)
    ours = [frame for frame in frames if "/lib/python" not in frame.filename and frame.name != "_give_up"]
    return f"{type(error).__name__} at {ours[-1].filename.rpartition('/')[2]}:{ours[-1].lineno}"


def _give_up(*_):
    raise TooSlow


@contextmanager
def deadline(seconds=_MOST_SECONDS):
    before = signal.signal(signal.SIGVTALRM, _give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
