import re

from tests.support.installed import PROJECT

PACKAGES = ("memory", "integrity", "sidegraph_site")
OF_ONE_PLATFORM = re.compile(
    r"\b(sys\.platform|os\.name|platform\.system|start_new_session|creationflags|SIGKILL|SIGHUP|O_NONBLOCK"
    r"|O_NOFOLLOW|O_BINARY|os\.(killpg|setsid|fork|gete?uid|sched_\w+))\b|[\"']/(proc|tmp)/"
    r"|^\s*(import|from) (fcntl|msvcrt|pwd|grp|resource|termios|ctypes)\b",
    re.MULTILINE,
)


def test_only_one_module_knows_the_platform():
    files = (file for package in PACKAGES for file in (PROJECT / package).rglob("*.py"))
    knowing = [file for file in files if OF_ONE_PLATFORM.search(file.read_text("utf-8"))]

    assert knowing == [PROJECT / "memory/system.py"]
