"""What a gate judges: the job that its keys ask for, and its baseline."""

from pathlib import Path

from voxeval.gate.baselines import Stored, read_baseline
from voxeval.gate.config import TRAINING_KEYS, Baseline, Gate
from voxeval.gate.history import HistoryEntry
from voxeval.gate.regressions.matching import MatchedModel, Paired
from voxeval.gate.regressions.set_changes import SetChange
from voxeval.metrics.metric import Metric
from voxeval.metrics.resolving import as_metric
from voxeval.pipeline.job import Job
from voxeval.pipeline.request import Modelling, Request, TrainingSet
from voxeval.pipeline.stages import Staged, stage
from voxeval.scoring.scored import ScoredTable


class Subject(Staged):
    """``folder`` is where the team's own modules are looked for. ``update`` rewrites the baseline.

    ``against`` is a git ref whose baseline must hold too. Unless it is to be ``scored``, the table needs neither
    labels nor predictions.
    """

    def __init__(
        self,
        gate: Gate,
        folder: Path = Path(),
        *,
        update: bool = False,
        against: str | None = None,
        scored: bool = True,
    ) -> None:
        super().__init__()
        self.gate, self.folder, self.is_scored = gate, folder, scored
        self.update, self.against = update, against

    @stage
    def job(self) -> Job:
        gate, job = self.gate, Job(self._request())
        if gate.data is None:
            return job
        if job.trains:
            gate.refuse(
                {"train"}, f"{gate.model}, which is not fitted as it stands, and so is cross-validated"
            )
        else:
            gate.refuse(TRAINING_KEYS, f"{gate.model}, which is already trained")
        if not job.takes_features:
            gate.refuse({"features", "feature_columns"}, f"{gate.model}, which takes no features")
        return job

    def _request(self) -> Request:
        gate, reading, modelling = self.gate, self.gate.reading, None
        if gate.own_schema is not None:
            from voxeval.data.own_schema import read_schema

            reading["schema"] = read_schema(gate.own_schema, self.folder)
        if gate.data is not None:
            training = {key: getattr(gate, key) for key in TRAINING_KEYS}
            modelling = Modelling(gate.model, gate.features, keep_fitted=gate.stress is not None, **training)
        return Request(
            gate.predictions if gate.data is None else gate.data,
            reading,
            stored=gate.data is None and self.is_scored,
            modelling=modelling,
            labelled=self.is_scored,
            train=None if gate.train is None else TrainingSet(gate.train, gate.reading_train),
            vote=gate.vote,
            audio_match=gate.why_off("leakage-audio") is None,
            infer_groups=gate.infer_groups,
            trust_sound=gate.infer_groups,
            shortcuts=self.is_scored and gate.why_off("shortcuts") is None,
            cues=gate.cues,
            folder=self.folder,
        )

    @property
    def clips(self) -> list[ScoredTable]:
        """One for each training run."""
        return list(self.job.clips.values())

    @property
    def scored(self) -> list[ScoredTable]:
        """The clips, or their votes."""
        return list(self.job.scored.values())

    @stage
    def metrics(self) -> dict[str | Metric, Metric]:
        return {given: as_metric(given, self.folder) for given in self.gate.metrics}

    def metric(self, given: str | Metric) -> Metric:
        """A team's module is imported once, from the gate's folder."""
        return self.metrics.get(given) or as_metric(given, self.folder)

    @property
    def baseline_settings(self) -> Baseline:
        assert self.gate.baseline is not None
        return self.gate.baseline

    @stage
    def baseline(self) -> Stored:
        return read_baseline(self.baseline_settings.file)

    @stage
    def history(self) -> list[HistoryEntry]:
        return self.baseline.history

    @stage
    def matched(self) -> list[MatchedModel]:
        """The baseline's models, the oldest first. Any but the latest are left out if they share no clip."""
        vote, margin = self.gate.vote, self.baseline_settings.margin
        *earlier, latest = (MatchedModel(self.clips[0], runs, vote, margin) for runs in self.baseline.models)
        return [*(model for model in earlier if len(model.shared)), latest]

    @stage
    def pairs(self) -> list[Paired]:
        return [model.paired(self.clips) for model in self.matched]

    @stage
    def set_change(self) -> SetChange:
        return SetChange(self.matched[-1], self.clips)
