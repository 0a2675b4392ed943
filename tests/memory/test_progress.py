import io

import pytest

from memory import progress


@pytest.mark.parametrize(("is_terminal", "shown"), [(True, "Parsing: 1,200 of 3,000"), (False, "")])
def test_long_work_is_shown_only_on_a_terminal_and_then_wiped(monkeypatch, is_terminal, shown):
    stream, clock = io.StringIO(), [0.0]
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr("sys.stderr", stream)
    monkeypatch.setattr(progress.time, "monotonic", lambda: clock[0])

    with progress.step("Parsing") as report:
        report(1, 3000)
        clock[0] = 1.0
        report(1200, 3000)

    assert stream.getvalue() == (f"\r\x1b[K{shown}\r\x1b[K" if shown else "")
