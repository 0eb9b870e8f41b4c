"""The codes that say what was not checked."""

from voxeval.catalogue.entry import ERROR, NOTE, WARNING, Code

CODES = {
    "nothing-checked": Code(
        ERROR,
        "There were no groups, audio or feature rows to compare.",
        "Add a group column, or give `--audio-dir`.",
        rule="leakage",
        is_gap=True,
        acceptable=True,
    ),
    "score-is-upper-bound": Code(
        ERROR + WARNING,
        "The groups were inferred, and each tends to have one label. The score may come from recognising voices, "
        "so the model may be no better than chance.",
        "Give the real ids with `--group` or `--pattern`.",
        rule="better-than-null",
        fails_gate=True,
        is_gap=True,
        checklist="Beats chance",
    ),
    "groups-not-checked": Code(
        ERROR + WARNING,
        "No column says which clips belong together, or only one table has it. A column with a different "
        "value in every row groups nothing. A gate with `infer_groups` passes if the sound keeps the sides "
        "apart.",
        "Give `--group`, `--pattern` or `--independent`.",
        rule="leakage",
        fails_gate=True,
        is_gap=True,
        acceptable=True,
        checklist="Groups apart",
    ),
    "paths-not-checked": Code(
        WARNING,
        "Only one table has paths.",
        "Add a `path` column to the other.",
        rule="leakage-audio",
        fails_gate=True,
        is_gap=True,
        acceptable=True,
    ),
    "features-not-checked": Code(
        WARNING,
        "The tables do not share their feature columns.",
        "Give the columns the same names.",
        rule="leakage",
        fails_gate=True,
        is_gap=True,
        acceptable=True,
    ),
    "audio-not-checked": Code(
        WARNING,
        "Some or all of the audio was not found.",
        "Give `--path` and `--audio-dir`.",
        rule="leakage-audio",
        fails_gate=True,
        is_gap=True,
        acceptable=True,
        checklist="Copies apart",
    ),
    "copies-not-checked": Code(
        NOTE + WARNING,
        "Altered copies were not searched for. As a warning, which fails a gate: some clips have too little sound, "
        "apart from a passage that many clips share.",
        "Supply the audio, and leave `--no-audio-match` out. Or check the named clips yourself, and accept the "
        "finding with `--accept`.",
        rule="leakage-audio",
        fails_gate=True,
        is_gap=True,
        acceptable=True,
    ),
    "leakage-not-checked": Code(
        WARNING,
        "voxeval has not seen what the model was trained on.",
        "Run `voxeval leakage`, or set `train` in the gate.",
        is_gap=True,
        acceptable=True,
    ),
    "shortcuts-not-checked": Code(
        WARNING + NOTE,
        "Some audio is absent, or there are too few clips or groups. Even a note fails a gate.",
        "Check `--audio-dir`, or add clips.",
        rule="shortcuts",
        fails_gate=True,
        is_gap=True,
        acceptable=True,
        checklist="No shortcut",
    ),
    "stress-not-checked": Code(
        ERROR,
        "Every clean clip has the same prediction, or a condition altered no clip.",
        "Check the model, or change the condition.",
        rule="stress",
        is_gap=True,
        acceptable=True,
        checklist="Altered audio",
    ),
}
