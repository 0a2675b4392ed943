"""The product's settings, in a throwaway home, and with none of the developer's own switches."""

import atexit
import os
import shutil
import tempfile

from sidegraph_site.clients.launcher import collect_garbage_rarely
from tests.support import scratch

collect_garbage_rarely()
scratch.keep_in_memory()
for name in [name for name in os.environ if name.startswith(("SIDEGRAPH_", "GIT_"))]:
    del os.environ[name]
os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
os.environ["SIDEGRAPH_MODEL"] = "off"
os.environ["SIDEGRAPH_HOME"] = tempfile.mkdtemp(prefix="sidegraph-tests-")
atexit.register(shutil.rmtree, os.environ["SIDEGRAPH_HOME"], ignore_errors=True)
if url := os.environ.get("TEST_DATABASE_URL"):
    os.environ["SIDEGRAPH_DATABASE_URL"] = url

from sidegraph_site.settings import *  # noqa: E402, F403

# The counts outlive a test, and most tests' user has the same id. The tests of the limits set their own.
SIDEGRAPH_RATES = dict.fromkeys(SIDEGRAPH_RATES)  # noqa: F405
# The real one is slow on purpose.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
