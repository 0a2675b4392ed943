"""The long run: `python -m tests.faults --kills 1000`. Other arguments, such as `-k sync`, are pytest's."""

import sys
from pathlib import Path

import pytest

sys.exit(pytest.main([str(Path(__file__).parent), "-q", "--long", *sys.argv[1:]]))
