"""Drill the gates of a ``voxeval.toml``."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from voxeval.catalogue.entry import Severity
from voxeval.data.options import accepted_codes
from voxeval.errors import InputError, listing, option, options_as_keys
from voxeval.findings import Finding, Place, accepting, worst_first
from voxeval.gate.baselines import UPDATE
from voxeval.gate.config import Gate, read_gates
from voxeval.gate.drill.drops import Drops
from voxeval.gate.drill.table_faults import table_faults
from voxeval.gate.drill.trials import GateTrials
from voxeval.gate.marks import FILE_NAME
from voxeval.gate.subject import Subject
from voxeval.gate.verdicts import Verdict
from voxeval.probes.drill.results import Drill, GateDrill

_OF_A_FAULT, _OF_A_TABLE_FAULT, _OF_EQUAL_MODELS = 40, 3, 200  # trials
_FEWEST_RUNS = 3  # among which one is broken
_MANY_FALSE_ALARMS, _NEARLY_ALWAYS = 0.1, 0.9


def drill(file: str | os.PathLike[str] = FILE_NAME, *, drop: float | None = None) -> Drill:
    """Inject faults into each gate's predictions, and count how often its rules catch them. No file is changed.

    Parameters
    ----------
    file : path
        A ``voxeval.toml``, or its folder.
    drop : float, optional
        Also say how many groups it takes to catch a drop of this size in the headline metric.

    Returns
    -------
    Drill

    Examples
    --------
    >>> import voxeval
    >>> starter = voxeval.init("validation.csv", "train.csv")
    >>> drill(starter.file).gates["model"].faults["speaker-leaked"].rules
    ['leakage']
    """
    if drop is not None and not 0 < drop <= 1:
        raise InputError(f"{option('drop')} is {drop:g}. Give a drop above 0 and up to 1, such as 0.02.")
    file = Path(file, FILE_NAME) if Path(file).is_dir() else Path(file)
    if not file.exists():
        raise InputError(f"{file} does not exist. Name a file of gates, or write one with 'voxeval init'.")
    gates = {name: gate for name, gate in read_gates(file).items() if not gate.has_no_model}
    if not gates:
        raise InputError(f"{file} has no gate of a model, so there is nothing to drill. Add one.")
    drills, findings = {}, list[Finding]()
    for name, gate in gates.items():
        with options_as_keys():
            trials = GateTrials(Subject(without_audio_search(gate), file.parent))
            drills[name] = drilled(trials, drop)
        found = _findings(name, drills[name], trials.failing, Place(str(file)))
        findings += accepting(found, accepted_codes(gate.accept))
    return Drill(drills, worst_first(findings))


def without_audio_search(gate: Gate) -> Gate:
    return gate.model_copy(update={"audio_match": False})


def drilled(trials: GateTrials, drop: float | None = None) -> GateDrill:
    drops, faults = Drops(trials), {}
    for name, meaning, inject in trials.mutations.faults():
        faults[name] = trials.tally(meaning, trials.retrained(inject), _OF_A_FAULT)
    doubling = drops.of(drops.doubled_error())
    faults["doubled-error"] = trials.tally("the error doubles", trials.retrained(doubling), _OF_A_FAULT)
    if trials.subject.job.request.stored:
        n_runs = max(trials.n_runs, _FEWEST_RUNS)
        draw = trials.of_runs([doubling, *[None] * (n_runs - 1)])
        faults["broken-run"] = trials.tally(f"the error doubles in one run of {n_runs}", draw, _OF_A_FAULT)
    for fault in table_faults(trials):
        faults[fault.name] = trials.tally(fault.meaning, fault.draw, _OF_A_TABLE_FAULT, fault.kinds)
    table, scorer = trials.subject.clips[0]
    return GateDrill(
        drops.metric.name,
        len(table),
        int(scorer.groups.max()) + 1,
        faults,
        trials.tally("an equally good model", trials.retrained(), _OF_EQUAL_MODELS),
        drops.smallest_caught(),
        None if drop is None else drops.need(drop),
        trials.subject.clips[0].group_words,
    )


def _findings(
    name: str, result: GateDrill, failing: Mapping[str, Verdict], place: Place
) -> Iterator[Finding]:
    if failing:
        first = next(iter(failing.values())).explanation.splitlines()[0]
        message = (
            f"The gate {name} already fails without any injected fault, so the drill left out "
            f"{listing(failing, 4)}: {first}"
        )
        yield Finding(
            "gate-fails",
            "error",
            message,
            "Run pytest, fix what fails, and run 'voxeval drill' again.",
            place,
        )
        return
    for fault, tally in result.faults.items():
        if tally.share < _NEARLY_ALWAYS:
            message = (
                f"The gate {name} passes in {tally.n_trials - tally.n_failed} of {tally.n_trials} trials in which "
                f"{tally.meaning}."
            )
            severity: Severity = "error" if tally.is_missed else "warning"
            yield Finding(
                "fault-missed", severity, message, _remedy(fault), place, {"gate": name, "fault": fault}
            )
    if result.false_alarms > _MANY_FALSE_ALARMS:
        message = (
            f"The gate {name} fails an equally good model in {result.false_alarms:.0%} of trials, on "
            f"{listing(result.equally_good.rules, 3)}."
        )
        remedy = "Set those limits further from today's scores, raise rule_out if it is set, or add validation clips."
        yield Finding("false-alarms", "warning", message, remedy, place, {"gate": name})


def _remedy(fault: str) -> str:
    if fault.endswith("-leaked"):
        return (
            "Set the gate's key 'train' to the training table, give that the same columns, and keep the rule "
            "'leakage' on."
        )
    if fault == "mistakes-dropped":
        return "Set the gate's key 'baseline' and keep its rules on, or set 'clips' to a table of the validation clips."
    return (
        "Set the gate's key 'baseline', keep its rules on, and keep any 'margin' small. If the model has improved "
        f"since its baseline, run '{UPDATE}'. Or else add validation clips."
    )
