"""The stages of a corpus check. Each clip is decoded once, and every check works from what that gave."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from voxeval.catalogue import CODES
from voxeval.catalogue.entry import Severity
from voxeval.data.locating import has_audio
from voxeval.data.table import Table
from voxeval.errors import InputError, option
from voxeval.features.extractor import Extractor
from voxeval.features.scan import clips_of
from voxeval.findings import Finding
from voxeval.leakage.crossings import duplicate_findings
from voxeval.metrics.inputs import Array
from voxeval.pipeline.doubted_scores import score_findings
from voxeval.pipeline.features import with_features
from voxeval.pipeline.linking import Linked, link
from voxeval.pipeline.request import Request
from voxeval.pipeline.stages import Staged, stage
from voxeval.probes.corpus.copies import COPY_CODES, copy_issues
from voxeval.probes.corpus.issues import Issue
from voxeval.probes.corpus.labels import FEWEST_CLIPS, LabelDoubts, label_doubts
from voxeval.probes.corpus.recordings import recording_issues
from voxeval.probes.corpus.sounds import other_speakers, unusual_sounds
from voxeval.splits.grouping import groups_by_name

_DOUBTFUL, _WORTH_A_SUGGESTION = 0.5, 0.05
_OF_MOST_CLIPS = 0.5


class CorpusJob(Staged):
    """``table`` has every row, and ``clips`` those that can be judged."""

    def __init__(self, table: Table, features: "str | Extractor | None", request: Request) -> None:
        super().__init__()
        self.table, self._asked, self._request = table, features, request
        # A table of clips is nothing without its audio, while features and outputs may travel alone.
        self.has_audio = "path" in table and (
            table.kind == "clips" or features is not None or has_audio(table)
        )

    @stage
    def linked(self) -> Linked:
        table = self.table
        if not self.has_audio:
            if self._asked is not None:
                raise InputError(
                    f"{table.name} names no audio to take features from. Name it with {option('path')}."
                )
            return link(table, self._request.runtime, self._request.audio_match)
        clips = replace(table.without_features(), skip_unreadable=True)
        return with_features(clips, self._asked, self._request, measures=True)

    @stage
    def clips(self) -> Table:
        return self.table.take(self.table.rows.index.get_indexer(self.linked.table.rows.index))

    @stage
    def features(self) -> Array | None:
        """The table's own, unless others were asked for."""
        source = self.clips if self.clips.features and self._asked is None else self.linked.table
        return source.feature_matrix() if source.features and len(source) >= FEWEST_CLIPS else None

    @stage
    def twins(self) -> Array:
        return self.linked.links.copy_sets()

    @stage
    def groups(self) -> Array:
        return groups_by_name(self.clips, self.linked.links)

    @stage
    def is_labelled(self) -> Array:
        """A clip on which the raters are tied has no label."""
        return (
            self.clips.rows["label"].notna().to_numpy()
            if "label" in self.clips
            else np.full(len(self.clips), True)
        )

    @stage
    def labelled(self) -> Table:
        return self.clips.take(np.flatnonzero(self.is_labelled))

    @stage
    def scores(self) -> Array | None:
        task, clips = self.table.task, self.labelled
        if clips.kind != "predictions" or task.reviewer is None or "label" not in clips:
            return None
        return task.reviewer.evidence_in(clips.with_probabilities(), self.indicators.columns.tolist())

    @stage
    def indicators(self) -> pd.DataFrame:
        assert self.table.task.guesser is not None
        return self.table.task.guesser.indicators(self.labelled.rows)

    @stage
    def labels(self) -> LabelDoubts | str:
        """The doubts, or why there are none."""
        clips, reviewer = self.labelled, self.table.task.reviewer
        if "label" not in clips:
            return "the clips have none"
        if reviewer is None:
            return f"voxeval has no such check for {clips.task.name}"
        if len(clips) < FEWEST_CLIPS:
            return f"that needs at least {FEWEST_CLIPS} clips"
        if self.features is None and self.scores is None:
            return "there is no audio, no feature and no score for each label"
        if not np.ptp(self.indicators.to_numpy(), axis=0).any():
            return "they are all alike"
        kept = self.is_labelled
        groups = pd.factorize(
            (self.linked.links.ids[clips.groups[0]] if clips.groups else self.groups)[kept]
        )[0]
        doubts = label_doubts(
            reviewer,
            self.indicators,
            features=None if self.features is None else self.features[kept],
            scores=self.scores,
            groups=groups,
            twins=self.twins[kept],
        )
        explained = f"{self.evidence} explain only {max(0, doubts.explained):.0%} of their variance"
        return doubts if doubts.is_informative else explained

    @property
    def evidence(self) -> str:
        sources = {"the features": self.features, "the model's outputs": self.scores}
        return " and ".join(name for name, values in sources.items() if values is not None)

    @stage
    def speakers(self) -> Issue | None:
        if self.features is None or "speaker" not in self.clips:
            return None
        return other_speakers(self.clips, self.features, self.twins)

    @stage
    def doubts(self) -> pd.DataFrame:
        """The columns of a review, for the clips whose labels were judged."""
        if isinstance(labels := self.labels, str):
            return pd.DataFrame({"label_doubt": [], "suggested_label": []})
        doubts = pd.DataFrame(
            {"label_doubt": labels.doubt.astype(np.float64), "suggested_label": labels.suggested}
        )
        doubts["suggested_label"] = doubts["suggested_label"].where(labels.doubt >= _WORTH_A_SUGGESTION)
        return doubts.set_axis(self.labelled.rows.index)

    @stage
    def issues(self) -> dict[str, Issue]:
        """All that was checked for clip by clip, whether or not any clip has it."""
        return {issue.code: issue for issue in self._issues()}

    def _issues(self) -> Iterator[Issue]:
        table, clips, linked = self.table, self.clips, self.linked
        if linked.facts is not None and linked.measures is not None:
            reasons = pd.Series([linked.unreadable.get(clip) for clip in clips_of(table)])
            is_unreadable = reasons.notna().to_numpy()
            yield Issue.among(
                table, "unreadable-audio", "cannot be read", is_unreadable, 0, lambda at: reasons.iloc[at]
            )
            yield from recording_issues(clips, linked.facts, linked.measures)
        if linked.audio.rows.all():
            yield from copy_issues(clips, linked.links)
        if self.features is not None:
            yield unusual_sounds(clips, self.features, self.twins)
        if self.speakers is not None:
            yield self.speakers
        if "label" in table:
            is_tied = table.rows["label"].isna().to_numpy()
            yield Issue.among(table, "tied-votes", "have tied raters", is_tied, 0, lambda _: "no label")
        if not isinstance(labels := self.labels, str):
            clips = self.labelled
            words, given, suggested = (
                clips.task.target.in_words,
                clips.rows["label"],
                pd.Series(labels.suggested),
            )
            yield Issue.among(
                clips,
                "doubtful-label",
                "have a label that is more likely wrong than right",
                labels.doubt > _DOUBTFUL,
                labels.doubt,
                lambda at: (
                    f"labelled {words(str(given.iloc[at]))}, sounds like {words(str(suggested.iloc[at]))}"
                ),
            )

    @stage
    def checked(self) -> dict[str, str]:
        audio, labels = self.linked.audio, self.labels
        told = {"recordings": "every clip, in full"} if self.has_audio else {}
        if audio.rows.all():
            told["copies"] = "identical and altered" if audio.altered else "identical ones only"
        if self.speakers is not None:
            told["speakers"] = "by the features"
        if not isinstance(labels, str):
            told["labels"] = (
                f"by {self.evidence}, which explain {labels.explained:.0%} of the labels' variance"
            )
        return told

    def findings(self) -> Iterator[Finding]:
        table, linked = self.table, self.linked
        is_told = bool("label" in table and table.rows["label"].isna().any())
        yield from (each for each in table.findings if each.code != "tied-votes" or not is_told)
        for code, issue in self.issues.items():
            if issue.clips and code not in COPY_CODES:
                yield issue.finding(table, self._severity(issue))
        yield from duplicate_findings(self.clips, linked.links, None, CODES["duplicate-audio"].remedy)
        yield from (each for each in linked.findings if each.code not in {*self.issues, "clips-skipped"})
        yield from self._gaps()
        if "doubtful-label" in self.issues:
            yield from score_findings(
                self.labelled,
                self.groups[self.is_labelled],
                self.doubts.loc[list(self.issues["doubtful-label"].clips)],
            )

    def _severity(self, issue: Issue) -> Severity:
        if issue.code == "unreadable-audio":
            return "warning" if self.table.skip_unreadable else "error"
        is_of_the_corpus = len(issue.clips) > _OF_MOST_CLIPS * len(self.table)
        return "info" if is_of_the_corpus and "info" in CODES[issue.code].severities else "warning"

    def _gaps(self) -> Iterator[Finding]:
        def gap(message: str, remedy: str) -> Finding:
            return Finding("corpus-not-checked", "warning", message, remedy, self.table.place())

        better = f"Try a pretrained encoder with {option('features', 'hf:openai/whisper-small')}"
        if not self.has_audio:
            remedy = f"Name the folder that the paths start from with {option('audio_dir')}."
            if "path" not in self.table:
                remedy, better = "Add a column 'path' that names the audio.", "Try other features"
            yield gap("The recordings were not checked, as the audio was not found.", remedy)
        if isinstance(self.labels, str):
            remedy = f"{better}, or check a table of your model's out-of-fold scores."
            can_improve = (
                "label" in self.table and self.table.task.reviewer and len(self.clips) >= FEWEST_CLIPS
            )
            yield gap(f"The labels were not checked, as {self.labels}.", remedy if can_improve else "")
        has_speakers = "speaker" in self.clips and self.clips.rows["speaker"].nunique() > 1
        if has_speakers and self.speakers is None and self.features is not None:
            message = (
                "The speaker ids were not checked, as the speakers have too few clips or the features cannot tell "
                "them apart."
            )
            yield gap(message, f"{better}.")
