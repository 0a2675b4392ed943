"""Runs these tests with no network but loopback, where the machine allows that."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ISOLATED = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def main():
    pytest = [sys.executable, "-m", "pytest", "-v", str(Path(__file__).parent), *sys.argv[1:]]
    if shutil.which("unshare") and subprocess.run([*ISOLATED, "true"], capture_output=True).returncode == 0:
        pytest = ISOLATED + pytest
    else:
        print("This machine cannot isolate the network. The hosts run with telemetry and updates off.")
    os.execvp(pytest[0], pytest)


main()
