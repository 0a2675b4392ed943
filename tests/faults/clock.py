"""Another clock, for a forked process."""

import subprocess
import time
from datetime import datetime, timedelta

from django.utils import timezone

from memory.store import times


def move(days):
    seconds, real, real_ns = days * 24 * 3600, time.time, time.time_ns

    class Moved(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + timedelta(days)

    time.time, time.time_ns = lambda: real() + seconds, lambda: real_ns() + seconds * 10**9
    times.datetime = timezone.datetime = Moved


def hasten(factor):
    """Shorten each wait for another program."""
    communicate = subprocess.Popen.communicate

    def sooner(process, input=None, timeout=None):
        return communicate(process, input, timeout and timeout / factor)

    subprocess.Popen.communicate = sooner
