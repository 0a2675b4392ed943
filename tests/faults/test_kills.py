"""SIGKILL at write points and at random moments. `trials` says what must hold afterwards."""

import math
import random

import pytest

from tests.faults import scenarios
from tests.faults.trials import Trial

MEAN_DELAY_SECONDS = 0.004
# Where a short run kills, by the kind of write point and its number among those.
HARDEST = {
    "move_anchor": ("os.rename .writing", -1),  # The event has landed, and the bindings have not.
    "import_jsonl": ("os.rename .writing", -2),  # A superseded record has landed, and its successor has not.
}


@pytest.mark.timeout(3600)
@pytest.mark.parametrize("scenario", scenarios.ALL, ids=lambda scenario: scenario.__name__)
def test_killed_work_loses_nothing_and_a_retry_finishes_it(forked, scenario, pytestconfig, record_property):
    option = pytestconfig.getoption
    chance = random.Random(f"{option('seed', 0)} {scenario.__name__}")
    release = [option("release", None)] if scenario is scenarios.migration else []
    trial = Trial(forked, scenario(forked, *release), is_atomic=scenario not in scenarios.RECORD_BY_RECORD)
    points = range(len(trial.points))

    # Most is at stake once a first file has landed.
    late = [
        point for point in points if point and trial.points[point - 1].startswith(("os.rename", "COMMIT"))
    ]
    chosen = points if option("long", False) else [chance.choice(late)]
    if scenario.__name__ in HARDEST and not option("long", False):
        name, ordinal = HARDEST[scenario.__name__]
        chosen = [[point for point in points if trial.points[point].startswith(name)][ordinal]]
    at_points = sum(trial.kill(point) for point in chosen)
    assert at_points

    kills = option("kills", None)
    at_random = math.ceil(kills / len(scenarios.ALL)) if kills else int(scenario in scenarios.MAIN)
    for _ in range(at_random):
        while not trial.kill(chance.choice(points), chance.expovariate(1 / MEAN_DELAY_SECONDS)):
            pass
    record_property("kills", (scenario.__name__, at_points, at_random))
