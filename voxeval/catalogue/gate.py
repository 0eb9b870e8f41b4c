"""The codes of a gate's configuration, limits and baseline."""

from voxeval.catalogue.entry import ERROR, NOTE, WARNING, Code

CODES = {
    "invalid-configuration": Code(
        ERROR,
        "`voxeval.toml` has an unknown key or a wrong value.",
        "Correct the key that the message names.",
    ),
    "limit-missed": Code(
        ERROR,
        "A metric misses its limit, or is undefined.",
        "Look at the classes and clips that the message names.",
        rule="limits",
        acceptable=True,
    ),
    "too-few-clips": Code(
        ERROR,
        "A class or a slice has fewer clips than `min_support`.",
        "Add validation clips of that kind.",
        rule="limits",
        acceptable=True,
    ),
    "regression": Code(
        ERROR,
        "The model is worse than the baseline.",
        "Find what changed. If the change is meant, run `pytest --voxeval-update`.",
        rule="no-regression",
        acceptable=True,
    ),
    "validation-set-changed": Code(
        ERROR,
        "Clips were added, dropped or relabelled since the baseline.",
        "Restore them, or update the baseline.",
        rule="no-regression",
        acceptable=True,
    ),
    "too-few-to-tell": Code(
        WARNING + ERROR + NOTE,
        "A difference could be real, or could be chance. It is an error with `rule_out`, and a note in `compare`.",
        "Score more groups, or more training runs.",
        rule="no-regression",
        acceptable=True,
    ),
    "fewer-runs": Code(
        WARNING,
        "There are fewer training runs than in the baseline.",
        "Check that no run crashed.",
        rule="no-regression",
        acceptable=True,
    ),
    "too-good": Code(
        WARNING,
        "Four in five of the baseline's mistakes have vanished.",
        "Check that the validation clips were not trained on.",
        rule="no-regression",
        acceptable=True,
    ),
    "fault-missed": Code(
        ERROR,
        "A gross fault got through the gate in most of a drill's trials.",
        "Give the gate a baseline and a training table, or add validation clips.",
        acceptable=True,
    ),
    "false-alarms": Code(
        WARNING,
        "An equally good model failed the gate in more than a tenth of a drill's trials.",
        "Leave the limits more room.",
        acceptable=True,
    ),
    "gate-fails": Code(
        ERROR,
        "Some rules fail on the gate's own predictions, so the drill could not try them.",
        "Run pytest, and mend what fails.",
    ),
    "gate-not-run": Code(
        WARNING,
        "`init` found a pytest command that will leave the gate out.",
        "Change that command as the finding says.",
    ),
    "crash": Code(ERROR, "An exception stopped a rule.", "Read the traceback in the message."),
}
