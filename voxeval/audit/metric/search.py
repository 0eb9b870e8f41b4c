"""Look for a failing case with Hypothesis, and make a failing case small."""

from collections.abc import Callable
from random import Random

import numpy as np
from hypothesis import HealthCheck, Phase, Verbosity, find, settings
from hypothesis import strategies as st
from hypothesis.errors import Flaky, NoSuchExample

from voxeval.audit.metric.cases import Case, from_rows

Fails = Callable[[Case], bool]
_EXAMPLES, _MOST_TRIES, _MOST_ROWS = 60, 200, 2_000_000


def _cases(classes: int, scored: bool) -> st.SearchStrategy[Case]:
    """Ordinary cases. Ties and absent classes have checks of their own, which can name them."""
    label = st.integers(0, classes - 1)
    if not scored:
        hits = [(each, each) for each in range(classes)]
        pairs = st.lists(st.tuples(label, label), max_size=40)
        return pairs.map(lambda rows: from_rows(rows + hits, classes))

    def scored_case(rows: list[tuple[int, int]]) -> Case:
        truth = [*range(classes), *(each for each, _ in rows[classes:])]
        scores = np.array([score / 100 for _, score in rows])
        return Case(np.array(truth), scores, 2)

    row = st.tuples(label, st.integers(1, 99))
    return st.lists(row, min_size=2, max_size=25, unique_by=lambda row: row[1]).map(scored_case)


def find_failure(classes: int, scored: bool, fails: Fails) -> Case | None:
    failures = []

    def recording_failures(case: Case) -> bool:
        if failed := fails(case):
            failures.append(case)
        return failed

    options = settings(
        settings.get_profile("default"),
        max_examples=_EXAMPLES,
        database=None,
        deadline=None,
        phases=[Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    try:
        return find(_cases(classes, scored), recording_failures, settings=options, random=Random(0))
    except NoSuchExample:
        return None
    except Flaky:  # a function that keeps state
        return failures[0]


def shrink(case: Case, fails: Fails) -> Case:
    """Drop ever shorter stretches of rows for as long as the case fails, within a fixed effort."""
    tries = rows = 0
    width = len(case) // 2
    while width:
        start, before = 0, len(case)
        while start < len(case) and width < len(case):
            if tries > _MOST_TRIES or rows > _MOST_ROWS:
                return case
            smaller = case.rows(np.delete(np.arange(len(case)), np.s_[start : start + width]))
            tries, rows = tries + 1, rows + len(smaller)
            if fails(smaller):
                case = smaller
            else:
                start += width
        width = 1 if width == 1 and len(case) < before else width // 2
    return case
