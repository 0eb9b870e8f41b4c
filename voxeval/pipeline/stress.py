"""Run a job's model on altered audio, and see whether its predictions and its score hold."""

from collections.abc import Mapping
from typing import Any

from voxeval.columns.group_names import own_name
from voxeval.data.readings import reading_of
from voxeval.errors import InputError, counted
from voxeval.findings import accepting, distinct
from voxeval.leakage.gaps import has_inferred_groups
from voxeval.leakage.sides import training_mark_findings
from voxeval.pipeline.job import Job
from voxeval.pipeline.stress_setup import job_of_audio, set_up
from voxeval.probes.stress.batches import CLEAN, predict_altered
from voxeval.probes.stress.conditions import Condition
from voxeval.probes.stress.controls import control_findings
from voxeval.probes.stress.findings import alteration_findings, constant_findings, drop_findings
from voxeval.probes.stress.predictions import OutputReader
from voxeval.probes.stress.results import Stressed, StressTest
from voxeval.scoring.checklist import Separation, checklist_of
from voxeval.scoring.scorecard import null_findings
from voxeval.scoring.scored import ScoredTable


def stress_test(job: Job, conditions: Mapping[str, Condition], threshold: Any = None) -> StressTest:
    """The job has one model, and keeps what it fits. ``threshold`` is for the model's scores."""
    source, job = job.table, job_of_audio(job)
    name, seed = next(iter(job.models)), job.modelling.seed
    with job.own_code(), set_up(job, name) as setup:
        alterations = {key: each.alteration for key, each in conditions.items()}
        altered = predict_altered(setup.workloads, alterations, seed, job.request.runtime)
        reader = OutputReader(setup.clips, altered[CLEAN].outputs, setup.folds, threshold)
        findings = [*reader.clean.findings, *source.findings, *job.linked.table.findings, *job.link_findings]
        findings += job.own_split_findings
        if setup.control is not None:
            findings += training_mark_findings(setup.clips)
            findings += control_findings(setup.control, setup.workloads[0], reader.clean, reader.unchanged_by)

    clean, stressed = ScoredTable.of(reader.clean, job.groups), {}
    for key, condition in conditions.items():
        try:
            predictions = reader.altered(altered[key].outputs)
        except InputError as error:
            raise InputError(f"What {name} returned under {key} cannot be scored: {error}") from None
        stressed[key] = Stressed.of(condition, clean, predictions, reader.unchanged(predictions))
        findings += alteration_findings(key, altered[key], clean.table)
    task, null_test = clean.table.task, clean.scorer.null_test()
    findings += [
        *constant_findings(name, clean.table),
        *null_findings(name, null_test, clean.table),
        *drop_findings(stressed, clean.table),
    ]
    accepted, score = accepting(distinct(findings), source.accepted), clean.scorer.interval(task.headline)
    separation, table = None, job.linked.table
    if job.trains:
        columns = tuple(own_name(table, column) for column in table.groups)
        separation = Separation(columns, score.n_groups, job.linked.audio.altered, has_inferred_groups(table))
    held = f"no significant drop under {counted(len(stressed), 'condition')}"
    return StressTest(
        source.name,
        name,
        setup.method,
        clean.table,
        score,
        clean.scorer.versus_null().b,
        stressed,
        seed,
        accepted,
        checklist_of(accepted, separation, None, null_test, clean.group_words, ("passed", held)),
        (reading_of(job.table),),
    )
