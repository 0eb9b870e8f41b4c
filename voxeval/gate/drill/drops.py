"""Plain drops of the headline metric: the smallest that a gate catches, and the groups that a given one needs."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from voxeval.gate.drill.trials import OF_SCORES, Draw, GateTrials, generator
from voxeval.gate.regressions.standards import MAIN_LEVEL, Standards
from voxeval.gate.subject import Subject
from voxeval.metrics.resolving import as_metric
from voxeval.probes.drill.mutations import Injection
from voxeval.probes.drill.results import Need

POWER = 0.8
_SHARES = (0.03, 0.1, 0.3, 0.6, 1.0)  # of the rows, at which the drop from spoiling them is measured
_ROWS_TO_MEASURE, _MOST_REPEATS = 10_000, 6
_LEAST_DROP, _HALVINGS, _STEPS = 0.0005, 6, 80
_TRIALS, _MOST_GROUPS = 100, 1e6


class Drops:
    def __init__(self, trials: GateTrials) -> None:
        subject = trials.subject
        self._trials, self.metric = trials, as_metric(subject.job.table.task.headline)
        self._own = Standards([run.scorer for run in subject.scored])
        self._sign, rng = self._own.sign(self.metric), generator("drops")
        repeats = range(min(math.ceil(_ROWS_TO_MEASURE / len(subject.clips[0].table)), _MOST_REPEATS))
        spoilt = [
            np.nanmean(
                [self._score(trials.with_runs([trials.mutations.spoilt(share, rng)])) for _ in repeats]
            )
            for share in _SHARES
        ]
        drops = self._sign * self._own.values(self.metric)[0] - np.array(spoilt)
        self._drops = np.maximum.accumulate(np.append(0, drops))

    def _score(self, trial: Subject) -> float:
        """The headline metric, signed so that higher is better."""
        return self._sign * float(self._own.values(self.metric, [run.scorer for run in trial.scored]).mean())

    def of(self, drop: float) -> Injection:
        return self._trials.mutations.spoiling(float(np.interp(drop, self._drops, (0, *_SHARES))))

    def doubled_error(self) -> float:
        """Return the drop that doubles the error or, if the mistakes are too few for that to be gross, a larger one."""
        noise = self._own.noise(self.metric)
        return float(max(noise.errors[0], noise.gross()[0]))

    def smallest_caught(self) -> float | None:
        """Halve the range a few times, and then go up and down a staircase, as a hearing test does."""
        rng, largest = generator("smallest drop"), float(self._drops[-1])

        def is_caught(log_drop: float) -> bool:
            trial = self._trials.retrained(self.of(math.exp(log_drop)))(rng)
            return any(self._trials.failures(trial, OF_SCORES))

        if not (largest > _LEAST_DROP and is_caught(math.log(largest))):
            return None
        low, high = math.log(_LEAST_DROP), math.log(largest)
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            low, high = (low, middle) if is_caught(middle) else (middle, high)
        for step in range(self._trials.fewer_if_large(_STEPS)):
            high += (POWER - is_caught(high)) * 1.5 / (step + 4)
        return float(f"{min(math.exp(high), largest):.2g}")

    def need(self, drop: float) -> Need:
        """More groups narrow both the limit that a baseline like today's predictions sets and a new model's luck."""
        trials, baseline = self._trials, self._trials.subject.gate.baseline
        today = trials.tally("a drop", trials.retrained(self.of(drop)), _TRIALS, OF_SCORES)
        luck = self._spread(trials.retrained(self.of(drop)))
        test = Standards(self._own.runs, None if baseline is None else baseline.margin).of_metric(
            self.metric, MAIN_LEVEL
        )
        margin = drop / 2 if baseline is None or test.margin > POWER * drop else None
        n_today = int(self._own.runs[0].groups.max()) + 1
        n_groups, words = 2, trials.subject.clips[0].group_words
        while n_groups < _MOST_GROUPS:
            factor = n_groups / n_today
            larger = replace(test, noise=test.noise.with_more_groups(factor), margin=margin or test.margin)
            if larger.allowed(trials.n_runs)[0] + ndtri(POWER) * luck / math.sqrt(factor) <= drop:
                return Need(drop, today, round(float(f"{n_groups:.2g}")), margin, words)
            n_groups = math.ceil(1.02 * n_groups)
        return Need(drop, today, None, margin, words)

    def _spread(self, draw: Draw) -> float:
        rng, n_trials = generator("luck"), self._trials.fewer_if_large(2 * _TRIALS)
        return float(np.nanstd([self._score(draw(rng)) for _ in range(n_trials)], ddof=1))
