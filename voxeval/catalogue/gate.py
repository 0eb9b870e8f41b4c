"""The codes of a gate's configuration, limits and baseline."""

from voxeval.catalogue.entry import ERROR, NOTE, WARNING, Code

FALLS = frozenset({"regression", "too-few-to-tell"})  # the errors that say that a model may be worse

CODES = {
    "too-many-issues": Code(
        ERROR,
        "More of a corpus's clips have some issue than `max_share` allows.",
        "Repair or remove the clips that are listed.",
        rule="check",
    ),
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
        "Since the baseline, clips were dropped, or labels were changed in a way that could hide a fault.",
        "Restore them, or update the baseline.",
        rule="no-regression",
        acceptable=True,
    ),
    "compared-on-shared-clips": Code(
        NOTE,
        "Clips or a class were added since the baseline, or a few labels were corrected.",
        "Update the baseline, so that it covers the new clips.",
        rule="no-regression",
    ),
    "baseline-updated": Code(
        NOTE, "An update replaced the baseline's model.", "Commit the file.", rule="no-regression"
    ),
    "fall-accepted": Code(
        WARNING,
        "The baseline was updated to a model that is worse than the old one.",
        "Check that the drop is meant.",
        rule="no-regression",
    ),
    "change-accepted": Code(
        WARNING,
        "The baseline was updated, though the two models could not be compared fairly.",
        "Check that the change is meant.",
        rule="no-regression",
    ),
    "baseline-is-new": Code(
        WARNING,
        "`--voxeval-against` found no baseline of this gate, at the ref or in the gate's keys.",
        "Check that the gate is new in this pull request.",
        rule="no-regression",
    ),
    "too-few-to-tell": Code(
        WARNING + ERROR + NOTE,
        "A difference is not significant: it could be real, or could be chance. It is an error with `rule_out`, "
        "and a note in `compare`.",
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
        ERROR + WARNING,
        "A gross fault got through the gate in most of a drill's trials. In more than a tenth, it is a warning.",
        "Give the gate a baseline and a training table, or add validation clips.",
        acceptable=True,
    ),
    "false-alarms": Code(
        WARNING,
        "An equally good model failed the gate in more than a tenth of a drill's trials.",
        "Set the limits further from today's scores.",
        acceptable=True,
    ),
    "gate-fails": Code(
        ERROR,
        "Some rules fail on the gate's own predictions, so the drill could not try them.",
        "Run pytest, and fix what fails.",
    ),
    "gate-not-run": Code(
        WARNING,
        "`init` found a pytest command that will leave the gate out.",
        "Change that command as the finding says.",
    ),
    "workflow-incomplete": Code(
        WARNING,
        "The workflow that `init` wrote needs something that a runner will not have.",
        "Change the workflow as the finding says.",
    ),
    "crash": Code(ERROR, "An exception stopped a rule.", "Read the traceback in the message."),
}
