"""Three clones capture, ratify, supersede, re-anchor, retire, pin, merge, rebase and squash at random."""

import os

import pytest

from tests.support import mirror
from tests.support.team import Team

SEEDS = int(os.environ.get("MERGE_SEEDS", "1"))
STEPS = 30


@pytest.mark.parametrize("driver", [True, False], ids=["driver", "markers"])
@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_record_is_lost_and_all_clones_end_in_the_same_state(shop, seed, driver):
    team = Team(shop, seed, driver=driver)

    team.work(STEPS)
    team.finish()

    team.assert_nothing_is_lost()
    team.assert_all_agree()
    for clone in team.clones:
        mirror.assert_equals_rebuilt(clone.repository)
