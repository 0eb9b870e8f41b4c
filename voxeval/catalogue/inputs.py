"""The codes of reading tables, audio and a model's outputs."""

from voxeval.catalogue.entry import ERROR, NOTE, WARNING, Code

TABLES = {
    "unusable-input": Code(ERROR, "A file or an option cannot be used.", "Follow the message."),
    "empty-table": Code(ERROR, "The table has no rows.", "Check the file and any filters.", rule="schema"),
    "missing-column": Code(
        ERROR,
        "A column that is needed is not there.",
        "Add it, or name it with an option such as `--label`.",
        rule="schema",
    ),
    "invalid-value": Code(
        ERROR,
        "A cell is empty or of the wrong kind.",
        "Correct the rows that the finding names.",
        rule="schema",
    ),
    "schema-failed": Code(
        ERROR,
        "A row or a column breaks your own pandera schema, which was given with `--schema`.",
        "Correct the rows or columns that the finding names, or change the schema.",
        rule="schema",
    ),
    "reading-changed": Code(
        ERROR,
        "A gate's table has another format than the gate's `reading` records, as when logits replace probabilities.",
        "Save the table as before, or change the gate's `reading`.",
        rule="schema",
    ),
    "repeated-rows": Code(
        ERROR + WARNING,
        "One clip or trial has several rows. It is a warning for a true event or a vote that is listed twice.",
        "Keep one row for each clip. If each row is one rater's label, give `--rater`; if the rows are segments, "
        "give `--start` and `--end`.",
        rule="schema",
        acceptable=True,
    ),
    "frames-misfit": Code(
        ERROR,
        "The frames leave over a tenth of the time unscored, or run far past the ends of the recordings.",
        "Score each recording whole, and give the times in seconds.",
        rule="schema",
        acceptable=True,
    ),
    "recordings-without-events": Code(
        WARNING,
        "The table of durations names recordings that the truth lacks. They count, as having no event.",
        "Remove any that was not annotated, or that the model was not run on.",
        rule="schema",
        acceptable=True,
    ),
    "trial-same-clip": Code(
        WARNING,
        "A trial pairs a clip with itself, or with a copy of itself.",
        "Remove those trials.",
        rule="schema",
        acceptable=True,
    ),
    "trial-one-recording": Code(
        WARNING,
        "Both clips of a target trial come from one recording.",
        "Pair clips from different recordings.",
        rule="schema",
        acceptable=True,
    ),
    "trial-other-sex": Code(
        WARNING,
        "Nearly every impostor is of the other sex than the enrolled speaker.",
        "Add impostors of the same sex.",
        rule="schema",
        acceptable=True,
    ),
    "trial-speakers-differ": Code(
        WARNING,
        "A target trial has two speakers, or an impostor trial has one.",
        "Check the labels, the speakers and `--positive`.",
        rule="schema",
        acceptable=True,
    ),
    "too-many-classes": Code(
        ERROR,
        "The table has more classes than the limit.",
        "Check that the label column is not an id.",
        rule="schema",
    ),
    "lookalike-labels": Code(
        ERROR,
        "Two labels differ only in case, spacing or leading zeros.",
        "Spell them alike, or give them distinct names.",
        rule="schema",
    ),
    "ids-missing": Code(
        ERROR, "Some clips have no model output.", "Predict every clip.", rule="schema", acceptable=True
    ),
    "ids-extra": Code(
        WARNING,
        "Some outputs belong to no clip.",
        "Check that the two files belong together.",
        rule="schema",
        acceptable=True,
    ),
    "column-not-taken": Code(
        WARNING,
        "A column looks as if it has a role, but was not used.",
        "Name it with that role's option, or with `--ignore`.",
        rule="schema",
        acceptable=True,
    ),
    "columns-set-aside": Code(
        WARNING + NOTE,
        "Some columns were not used as features.",
        "To choose them yourself, give `--feature-columns`.",
        rule="schema",
        acceptable=True,
    ),
    "speakers-joined": Code(
        WARNING,
        "A speaker id occurs in several corpora, and was taken for one person.",
        "If they are different people, give `--group corpus+speaker`.",
        rule="schema",
        acceptable=True,
    ),
    "ignored-files": Code(
        WARNING + NOTE,
        "Some files are not audio, or have no row in the metadata.",
        "Add rows for any that should count.",
        rule="schema",
    ),
    "point-labels": Code(
        NOTE,
        "Audacity labels without a length were left out.",
        "Make regions of any that are clips.",
        rule="schema",
    ),
    "rows-filtered": Code(NOTE, "`--where` left some rows out.", "None is needed.", rule="schema"),
    "rows-sampled": Code(NOTE, "`--sample` left some rows out.", "None is needed.", rule="schema"),
    "rows-unused": Code(
        NOTE, "One part of the table's split was not used in this run.", "None is needed.", rule="leakage"
    ),
    "read-as": Code(
        NOTE,
        "This says how a gate read a table.",
        "Check that the columns have the roles that you meant.",
        rule="schema",
    ),
}

AUDIO = {
    "unreadable-audio": Code(
        ERROR,
        "A file is missing or cannot be decoded.",
        "Repair it, check `--audio-dir`, or give `--skip-unreadable`.",
        rule="leakage",
    ),
    "clips-skipped": Code(
        WARNING,
        "Unreadable clips were left out, as you asked.",
        "Check that no class has lost many.",
        rule="leakage",
        acceptable=True,
    ),
    "truncated-audio": Code(
        WARNING,
        "A file is cut short. What is left was used.",
        "Copy or export it again.",
        rule="leakage",
        acceptable=True,
    ),
    "damaged-audio": Code(
        WARNING,
        "Part of a file could not be decoded, so later sound comes early.",
        "Copy or export it again.",
        rule="leakage",
        acceptable=True,
    ),
    "inconsistent-header": Code(
        WARNING,
        "A file's header contradicts itself.",
        "Listen to it, and export it again.",
        rule="leakage",
        acceptable=True,
    ),
    "segment-past-end": Code(
        WARNING,
        "A segment ends after its file does.",
        "Give times in seconds into the file.",
        rule="leakage",
        acceptable=True,
    ),
    "silent-audio": Code(
        WARNING,
        "A clip is silent.",
        "Check the recording, or remove the clip.",
        rule="leakage",
        acceptable=True,
    ),
    "channels-cancel": Code(
        WARNING,
        "The channels are in opposite phase, so their mix is nearly silent.",
        "Invert one channel, or keep only one.",
        rule="leakage",
        acceptable=True,
    ),
    "cache-unavailable": Code(
        WARNING,
        "The cache could not be used, so the run went on without it.",
        "Free some space, or give another `--cache-dir`.",
        rule="leakage",
        acceptable=True,
    ),
}

PREDICTIONS = {
    "labels-disjoint": Code(
        ERROR,
        "No prediction is among the labels.",
        "Use the same names in both, or give `--classes`.",
        rule="schema",
    ),
    "classes-permuted": Code(
        ERROR,
        "The predictions would be far better with the classes in another order, or a few classes are nearly always "
        "mistaken for each other.",
        "Give `--classes` in the model's own order.",
        rule="schema",
        acceptable=True,
    ),
    "scores-contradict": Code(
        ERROR,
        "A class's scores are not higher where that class is predicted.",
        "Look for swapped or inverted score columns.",
        rule="schema",
        acceptable=True,
    ),
    "scores-reversed": Code(
        ERROR,
        "A detector's AUC is under 0.3, or predicted ratings have a correlation under -0.3 with the true "
        "ones, and luck cannot explain it.",
        "Check `--positive`, and which way the scores run.",
        rule="schema",
        acceptable=True,
    ),
    "nothing-to-map": Code(
        ERROR,
        "`--map` names a class or a tag that the table lacks.",
        "Correct the name or, if the table is merged already, leave it out.",
        rule="schema",
        acceptable=True,
    ),
    "score-kind-unclear": Code(
        WARNING,
        "The classes' scores are not probabilities, and would give another AUC as logits.",
        "State their kind with `--score-kind`.",
        rule="schema",
    ),
    "unknown-class": Code(
        ERROR + WARNING,
        "A predicted class is not a label. It is an error if a label of similar spelling is never predicted.",
        "Spell the two alike, or add clips of that class.",
        rule="schema",
        acceptable=True,
    ),
    "class-never-predicted": Code(
        WARNING,
        "The model never predicts some class or tag.",
        "Check the class names, the training data and the threshold.",
        rule="schema",
        acceptable=True,
    ),
    "no-better-than-null": Code(
        ERROR + WARNING,
        "The model is not significantly better than guessing. It is an error in a gate and in an audit.",
        "Improve the model, or score more groups.",
        rule="better-than-null",
        acceptable=True,
    ),
    "threshold-out-of-range": Code(
        WARNING,
        "The threshold gives every clip the same decision.",
        "Give a threshold on the scale of the scores.",
        rule="schema",
        acceptable=True,
    ),
    "optimistic-threshold": Code(
        NOTE,
        "The threshold was chosen on the rows that it is scored on.",
        "Give `--threshold`.",
        rule="schema",
        acceptable=True,
    ),
    "scales-differ": Code(
        WARNING,
        "Predicted ratings are on another scale than the labels.",
        "Undo any normalisation.",
        rule="schema",
        acceptable=True,
    ),
    "tags-without-positives": Code(
        NOTE,
        "No clip has these tags, so the averages leave them out.",
        "Add clips that have them.",
        rule="schema",
    ),
    "paired-by-position": Code(
        NOTE, "Two tables share no ids, so their rows were compared in order.", "Add a `path` column."
    ),
}
