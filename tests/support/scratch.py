"""Where the tests keep their files. Git, SQLite and the store all flush, which costs nothing in memory."""

import os
import tempfile

_MEMORY = "/dev/shm"
# A whole run keeps every test's files until it ends.
_ROOM = 4 * 2**30


def keep_in_memory():
    """For this process and its children. Set TMPDIR to test on a disk."""
    if "TMPDIR" in os.environ or not os.access(_MEMORY, os.W_OK):
        return
    volume = os.statvfs(_MEMORY)
    # Some tests write hooks and run them.
    if volume.f_bavail * volume.f_frsize >= _ROOM and not volume.f_flag & os.ST_NOEXEC:
        os.environ["TMPDIR"] = tempfile.tempdir = _MEMORY
