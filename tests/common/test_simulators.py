"""The other checks are only as good as the tables that they are given."""

import numpy as np
import pytest
from hypothesis import find

from voxeval import InputError, score, strategies
from voxeval.tasks import TASKS


@pytest.mark.parametrize("task", TASKS)
def test_a_simulated_model_beats_the_null_only_with_skill(task):
    simulator, rng = TASKS[task].simulator, np.random.default_rng(0)
    rows = simulator.labels(200, ["a", "b", "c"], rng).assign(speaker=np.arange(200) % 10)
    cards = (score(rows.join(simulator.outputs(rows, skill, rng)), task=task).best for skill in (0, 2))
    assert [card.beats_null for card in cards] == [False, True]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"task": "ratings"}, "Did you mean"),
        ({"classes": ["a", "a"]}, "differ"),
        ({"min_groups": 0}, "from 1"),
    ],
)
def test_tables_that_cannot_be_drawn_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        find(strategies.tables(**options), lambda table: True)
