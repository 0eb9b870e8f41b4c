"""The codes of the shortcut check and of stress tests."""

from voxeval.catalogue.entry import ERROR, NOTE, WARNING, Code

SHORTCUTS = {
    "shortcut": Code(
        ERROR + WARNING,
        "A cue, such as the background noise, predicts the label by itself.",
        "Make the cue alike in all classes. If it will also predict the label in real use, give `--accept "
        "'shortcut:CUE=REASON'`.",
        rule="shortcuts",
        acceptable=True,
        checklist="No shortcut",
    ),
    "label-giveaway": Code(
        ERROR + WARNING,
        "One feature is nearly identical to the label. It is a warning if the feature only separates the classes, "
        "as a true measurement may.",
        "Drop the feature, unless it is a true measurement.",
        rule="schema",
        acceptable=True,
        checklist="No shortcut",
    ),
    "label-copy": Code(
        WARNING,
        "A column is the label under another name. voxeval does not train on it.",
        "Drop it, and make sure that your model does not use it.",
        rule="schema",
        fails_gate=True,
        acceptable=True,
        checklist="No shortcut",
    ),
    "format-predicts-label": Code(
        WARNING,
        "The sample rate, the number of channels or the duration alone identifies a class.",
        "Record and store all classes in the same way.",
        rule="leakage",
        acceptable=True,
        checklist="No shortcut",
    ),
}

STRESS = {
    "score-drops": Code(
        WARNING,
        "The score is significantly worse under some condition.",
        "If your users meet that condition, train on such audio.",
        acceptable=True,
        checklist="Altered audio",
    ),
    "predictions-change": Code(
        WARNING,
        "Many predictions change, or the score drops, but not significantly.",
        "Look at the clips that changed, or score more groups.",
        acceptable=True,
        checklist="Altered audio",
    ),
    "audio-ignored": Code(
        ERROR,
        "The model kept its predictions when it was given other audio.",
        "Make it read the audio, and not names, a cache or stored features.",
        rule="stress",
        acceptable=True,
        checklist="Altered audio",
    ),
    "answers-unsteady": Code(
        ERROR + WARNING,
        "The same audio got different predictions.",
        "Turn off dropout and other randomness when predicting.",
        rule="stress",
        acceptable=True,
        checklist="Altered audio",
    ),
    "other-model": Code(
        ERROR,
        "The gate's stress model does not give the stored predictions on clean audio.",
        "Name the model that made them, or predict again.",
        rule="stress",
        acceptable=True,
    ),
    "files-clipped": Code(
        WARNING,
        "Altered audio exceeded full scale, and clipped in 16-bit files.",
        "Have the model read floating-point WAV files.",
        rule="stress",
        acceptable=True,
    ),
    "clips-unaltered": Code(
        WARNING + NOTE,
        "A condition left some clips as they were.",
        "Choose a setting that suits those clips.",
        rule="stress",
        acceptable=True,
    ),
}
