"""One job's stages. Each is computed when it is first needed, and only once, whoever asks."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

from voxeval.data.loading import Source, load
from voxeval.data.table import Table
from voxeval.data.training import load_training
from voxeval.errors import InputError, option
from voxeval.findings import Finding, distinct
from voxeval.importing import own_modules
from voxeval.leakage.gaps import audio_gaps, ungrouped_findings
from voxeval.leakage.giveaways import giveaway_findings
from voxeval.leakage.results import Leakage
from voxeval.leakage.sides import held_out_rows, side_columns, training_mark_findings, training_rows
from voxeval.metrics.inputs import Array
from voxeval.models.adapter import input_of, predicted_by
from voxeval.pipeline.copies import (
    groups_of_predictions,
    own_split_findings,
    paired_copy_findings,
    with_groups_noted,
)
from voxeval.pipeline.folding import Folding
from voxeval.pipeline.leakage import both_sides, leakage_in
from voxeval.pipeline.linking import Linked, link
from voxeval.pipeline.models import has_own, is_trained, named_models, refuse_unused_settings
from voxeval.pipeline.request import Modelling, Request
from voxeval.pipeline.stages import Staged, stage
from voxeval.pipeline.voices import needs_voices, with_inferred_groups
from voxeval.scoring.runs import Predictions, load_predictions, output_findings
from voxeval.scoring.scored import ScoredTable
from voxeval.scoring.voting import by_vote
from voxeval.sending import pickled_by_value
from voxeval.splits.grouping import groups_by_name, joined_findings, require_groups
from voxeval.stats import Interval

if TYPE_CHECKING:  # a job of stored predictions loads neither scikit-learn nor an audio library
    from voxeval.pipeline.training import FoldTraining


class Job(Staged):
    def __init__(self, request: Request) -> None:
        super().__init__()
        self.request = request
        self._own_modules: dict[str, Any] = {}

    def on_other_table(self, table: Table, modelling: Modelling) -> "Job":
        """Make the job of a table that is already loaded, with the team's modules as this job has them."""
        job = Job(
            replace(
                self.request, source=table, reading={}, stored=False, modelling=modelling, shortcuts=False
            )
        )
        job._own_modules = self._own_modules
        return job

    def reuse_tables_of(self, other: "Job") -> None:
        """Take over the tables that another job has read, if it reads them as this one does."""
        ours, theirs = self.request, other.request
        is_same = {
            "stored": (ours.source, ours.reading) == (theirs.source, theirs.reading),
            "train": ours.train == theirs.train,
        }
        self.outcomes |= {key: value for key, value in other.outcomes.items() if is_same.get(key.__name__)}

    # Read and validate

    @stage
    def stored(self) -> Predictions:
        return load_predictions(self.request.source, **self.request.reading)

    @stage
    def table(self) -> Table:
        """The source, with any training rows that it has. Of several runs, it is the first."""
        request = self.request
        if request.stored:
            return self.stored.whole
        reading = request.reading.copy()
        if request.modelling is not None:
            reading["threshold"] = None  # it is for what the models return
        return load(cast(Source, request.source), labelled=request.labelled, **reading)

    @stage
    def train(self) -> Table | None:
        train = self.request.train
        return None if train is None else load_training(train.source, **train.reading)

    @stage
    def trained_labels(self) -> list[str]:
        """Training labels of another kind than the validation set's, such as ids, count as unknown."""
        train = self.table if self.train is None else training_rows(self.train, held_out_rows(self.table))
        return train.label_names if set(train.label_names) & set(self.table.label_names) else []

    # The models

    @property
    def modelling(self) -> Modelling:
        assert self.request.modelling is not None
        return self.request.modelling

    @contextmanager
    def own_code(self) -> Iterator[None]:
        """Meanwhile, the team's modules can be imported, and sent to workers."""
        with ExitStack() as stack:
            if has_own(self.modelling):
                stack.enter_context(own_modules(self.request.folder, self._own_modules))
                stack.enter_context(pickled_by_value(self.request.folder))
            yield

    @stage
    def models(self) -> dict[str, Any]:
        with self.own_code():
            return named_models(self.modelling, self.table)

    @stage
    def trained_models(self) -> dict[str, Any]:
        """Those that came trained. The default ones need no look, so scikit-learn can load while clips are linked."""
        if self.request.modelling is None or self.modelling.models is None:
            return {}
        return {name: model for name, model in self.models.items() if is_trained(model, self.modelling)}

    @property
    def trains(self) -> bool:
        if self.request.modelling is None:
            return False
        return not self.trained_models or len(self.trained_models) < len(self.models)

    @property
    def takes_features(self) -> bool:
        return self.trains or any(map(self.takes_features_as, self.models.values()))

    def takes_features_as(self, model: Any) -> bool:
        return input_of(model, self.modelling.features is not None or bool(self.table.features)) == "features"

    # Link

    @stage
    def linked(self) -> Linked:
        """The rows that the models meet, which are all of them if any is trained here."""
        self.table.task.required_models()
        request, modelling, trains = self.request, self.modelling, self.trains
        refuse_unused_settings(modelling, trains=trains, takes_features=self.takes_features)
        if trains and request.reading.get("threshold") is not None:
            raise InputError(
                f"An estimator that is trained here makes its own decisions, so {option('threshold')} has no effect. "
                "Leave it out, or save the result and give its predictions to 'voxeval score'."
            )
        table = self.table if trains else held_out_rows(self.table)
        if not (trains or request.infer_groups):
            require_groups(table)
        cues, voices = request.shortcuts, needs_voices(table)
        if self.takes_features:
            from voxeval.pipeline.features import with_features

            in_folds = not self.trained_models
            across_groups = in_folds and bool(table.groups) and not side_columns(table)
            linked = with_features(
                table,
                modelling.features,
                request,
                in_folds=in_folds,
                cues=cues,
                voices=voices,
                across_groups=across_groups,
            )
        else:
            linked = link(table, request.runtime, request.audio_match, cues=cues, voices=voices)
        return with_inferred_groups(linked, request.runtime, keep_split=trains and modelling.folds is None)

    @stage
    def folding(self) -> Folding:
        folding = Folding.of(self.linked, self.modelling.folds, self.modelling.seed)
        folding.plan.findings.extend(folding.unlearnable())
        return folding

    @stage
    def groups(self) -> Array:
        """The group of each row that is scored."""
        request = self.request
        if not request.stored:
            groups = groups_by_name(self.linked.table, self.linked.links)
            return groups[self.folding.held_out] if self.trains else groups
        first = next(iter(self.stored.runs.values()))
        return groups_of_predictions(
            first, request.runtime, audio_match=request.audio_match, infer=request.infer_groups
        )

    # Predict

    @stage
    def training(self) -> "FoldTraining":
        from voxeval.pipeline.training import FoldTraining

        estimators = {name: model for name, model in self.models.items() if name not in self.trained_models}
        with self.own_code():
            return FoldTraining.of(
                self.linked, self.folding, estimators, self.modelling, self.request.runtime
            )

    @stage
    def held_out(self) -> Table:
        """The clips that the models are scored on."""
        table = self.linked.table.take(self.folding.held_out) if self.trains else self.linked.table
        if self.train is not None and set(self.train.features) == set(table.features):
            return replace(table, features=self.train.features)  # in the order that the model was trained on
        return table

    @stage
    def predictions(self) -> dict[str, Table]:
        """The held-out rows of each model, or of each stored run, all in one order."""
        if self.request.stored:
            return self.stored.runs
        outcomes = self.training.outcomes if self.trains else {}
        made = {name: each.predictions for name, each in outcomes.items()}
        with self.own_code():
            for name, model in self.trained_models.items():
                clips = self.held_out if self.takes_features_as(model) else self.held_out.without_features()
                made[name] = predicted_by(model, name, clips, threshold=self.request.reading.get("threshold"))
        return {name: made[name] for name in self.models}

    # Score

    @stage
    def clips(self) -> dict[str, ScoredTable]:
        tables = self.predictions
        if self.request.stored and self.request.infer_groups:
            tables = {name: with_groups_noted(table, self.groups) for name, table in tables.items()}
        return {name: ScoredTable.of(table, self.groups) for name, table in tables.items()}

    @stage
    def scored(self) -> dict[str, ScoredTable]:
        """The clips, or their votes."""
        return {name: by_vote(clips, self.request.vote) for name, clips in self.clips.items()}

    @stage
    def inflated_scores(self) -> dict[str, Interval]:
        """The headline metric that a leaky split would claim for each model that is trained here."""
        with self.own_code():
            return self.training.inflated_scores(self.folding.plan.leaky, self.request.runtime)

    # Check

    @stage
    def table_findings(self) -> list[Finding]:
        """What is doubtful in the source, and in the outputs of any model that was trained elsewhere."""
        if self.request.stored:
            read = outputs = list(self.predictions.values())
        else:
            read = [self.table if self.trains else held_out_rows(self.table)]
            outputs = [self.predictions[name] for name in self.trained_models]
        findings = [each for table in read for each in (*table.findings, *giveaway_findings(table))]
        findings += paired_copy_findings(read[0], self.request.runtime, audio_match=self.request.audio_match)
        if self.train is None and not self.trains:  # a training set is better evidence than these marks
            findings += (each for table in read for each in training_mark_findings(table))
        return distinct([*findings, *(each for table in outputs for each in output_findings(table))])

    @stage
    def sides(self) -> Table:
        """The training and the held-out rows as one table, as far as the job knows them."""
        is_scored = self.table.kind == "predictions" or self.request.modelling is not None
        return both_sides(self.table, self.train, is_scored=is_scored)

    @property
    def has_sides(self) -> bool:
        """Whether it is known which rows a model that came trained, or one of stored predictions, was trained on."""
        if self.train is not None or len(held_out_rows(self.sides)) < len(self.sides):
            return True
        return self.request.modelling is None and "fold" in side_columns(self.table)

    @stage
    def leakage(self) -> Leakage:
        has_outputs = self.request.stored or self.request.modelling is not None
        return leakage_in(self.sides, self.request, probe=not has_outputs)

    @stage
    def own_split_findings(self) -> list[Finding]:
        """What crosses a split that the source itself states, if the outputs come from elsewhere."""
        request = self.request
        if request.stored:
            return list(own_split_findings(self.stored, request.runtime, audio_match=request.audio_match))
        is_stated = self.has_sides or "fold" in side_columns(self.table)
        return list(self.leakage.findings) if is_stated and not self.trains else []

    @stage
    def link_findings(self) -> list[Finding]:
        """What decoding, linking and any folds showed of the rows that the models meet."""
        linked, request = self.linked, self.request
        if self.trains:
            found = [*self.folding.plan.findings, *self.folding.ungrouped(trust_sound=request.trust_sound)]
        else:
            found = list(ungrouped_findings(linked.table, "warning", is_vouched=request.trust_sound))
        if request.audio_match and linked.audio.rows.any():
            found = [*audio_gaps(linked.table, linked.audio, request.audio_match), *found]
        return [*linked.findings, *found, *joined_findings(linked.table, linked.links, linked.groups())]

    @stage
    def independence_findings(self) -> list[Finding]:
        from voxeval.pipeline.independence import independence_findings

        with self.own_code():
            return independence_findings(
                self.linked, self.training if self.trains else None, self.request.runtime
            )
