"""Probe a job's best model for shortcuts."""

from voxeval.leakage.cues import Shortcuts
from voxeval.leakage.sides import held_out_rows, training_rows
from voxeval.pipeline.job import Job
from voxeval.pipeline.shortcuts import Probed, behind_predictions, in_folds
from voxeval.pipeline.stages import once
from voxeval.probes.shortcuts.probing import Model
from voxeval.scoring.scored import best_of


@once
def shortcuts_of(job: Job) -> Probed:
    """Stored runs are of one recipe, and the first stands for them."""
    request = job.request
    if job.table.task.guesser is None:
        return None, []
    run = next(iter(job.clips.values())) if request.stored else best_of(job.clips)
    name = next(name for name, each in job.clips.items() if each is run)

    def tested(found: Shortcuts) -> Shortcuts:
        if request.stored:
            return found
        from voxeval.pipeline.swapping import with_swaps  # it loads the audio libraries

        return with_swaps(found, job, name)

    if job.trains:
        model = Model(run.scorer, job.linked.table.rows.index.get_indexer(run.table.rows.index))
        return in_folds(job.linked, job.folding.plan.folds, job.folding.groups, model, request.cues, tested)
    train = job.train
    if train is None and len(held_out_rows(job.table)) < len(job.table):
        train = job.table
    return behind_predictions(
        run, train and training_rows(train, run.table), request.runtime, request.cues, tested
    )
