"""Signs that several clips share a speaker, a patient or a source recording."""

import ast
import re
from functools import cached_property
from typing import Literal, NamedTuple

from voxeval.audit.code.hints import words
from voxeval.audit.code.reach import code_of
from voxeval.audit.code.values import DataFacts, Step
from voxeval.audit.source import Block, SourceFile


def _word(pattern: str) -> re.Pattern[str]:
    """Match whole words of a text in lower case."""
    return re.compile(rf"(?<![a-z])(?:{pattern})(?![a-z])")


_CORPORA = _word(
    r"ravdess|tess|savee|crema|cremad|emo.?db|iemocap|emovo|sh.?emo|subesco|e.?nterface|casia|urban.?sounds?|us8k|"
    r"esc.?[15]0|fsdd|spoken.?digits?|audio.?mnist|speech.?commands?|icbhi|coswara|daic|timit|libri.?speech|"
    r"common.?voice|vox.?forge|torgo|mimii|features_3_sec|respiratory.sound.database|"
    r"parkinsons?\.data|mdvp|pd_speech_features|emov.?db|bavdess|baved|aesdd|jl.?corpus|msp.?(?:improv|podcast)|irmas|"
    r"cir.?cor|vctk|l2.?arctic|donate.?a.?cry|watkins|cough.?vid|virufy|physio.?net|ua.?speech|saarbr\w+|sep.?28k|"
    r"n.?synth|tut.?(?:urban|acoustic)|tau.?urban|ships.?ear|deep.?ship|asv.?spoof|deep.?voice|cmu.?arctic|mosei"
)
# Columns and folders by which a corpus is known when it is not named.
_LAYOUTS = _word(
    r"slice_file_name|fs.?id|src_file|oaf|yaf|_background_noise_|engine.?idling|fold(?:\d+|\{\w*\})/"
)
# The UCI table of Parkinson's voices has six rows a person, and is known by the name of its label.
_UCI_COLUMNS = re.compile(r"""["'.]status\b""")
_RECORDINGS = _word(
    r"num_segments?|samples_per_segment|n_segments|make_chunks|(?:chunk|segment)\.export|"
    r"(?:segment|chunk|slice)(?:s|ed|d)\w{0,60}\.(?:csv|np[yz]|pkl|json)|"
    r"(?:recording|session|song|track|video)_?ids?"
)
_PEOPLE = _word(r"actors?|speakers?|spk|patients?|participants?|(?:subject|person|client|singer)_?ids?")
_TASKS = _word(
    r"genders?|females?|accents?|dialects?|wake.?words?|keyword.?spotting|(?:language|lang).?(?:identif\w+|id)|"
    r"cough\w*|covid|heart.?(?:beats?|sounds?)|murmurs?|phonocardio\w+|pcg|"
    r"snor(?:e|es|ing)|(?:baby|infant).?cr(?:y|ies)|belly.?pain|dysarthri\w+|dysphoni\w+|stutter\w*|"
    r"depress(?:ion|ed)|dementia|alzheimer\w*|pathological"
)
# Public recordings of breathing nearly all come from one corpus, which has many of each patient.
_BREATHING = _word(r"lungs?|respiratory|wheez\w+|crackles?")
_OFTEN_GROUPED = _word(r"parkinsons?|split_on_silence")
_COMMENT = re.compile(r"(?:^|(?<=\s))#.*", re.MULTILINE)
_PIECES = _word(r"(?:segment|chunk)_(?:length|len|duration|size|sec|seconds)|(?:num|n)_chunks")
_AUDIO_FILES = re.compile(
    r"\.(wav|mp3|flac|ogg|webm|m4a)\b|librosa|torchaudio|wavfile|soundfile|pydub|spectrogram|sounds?_|crackle"
)
_SPEECH = _word(r"speech|spoken|voices?|utterances?|phonemes?|vowels?")
_EMOTIONS = _word(r"emotions?|emotional|angry|anger|happy|happiness|sad|sadness|fearful|disgust(?:ed)?")
_SPOKEN_WORDS = (
    frozenset({"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"}),
    frozenset({"yes", "no", "up", "down", "left", "right", "on", "off", "stop", "go", "forward", "backward"}),
)
_ENOUGH_WORDS = 5
_QUOTED_WORD = re.compile(r"""["']([a-z]+)["']""")
_NOT_SPEECH = _word(r"music|musical|genres?|gtzan|spotify|lyrics|birds|species")
_IDENTIFYING = re.compile(r"speakers?.?(recogni|identif|verif|classif)|voice.?(identif|verif|authent|print)")
_RECOGNISING_VOICES = re.compile(r"voice.?(recogni|classif)|(id|idx|label).?(2|to).?speaker")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
# The name of a library or of a pretrained model, a web address, or speech as one class, says nothing of the data.
_BORROWED = re.compile(
    r"^[ \t]*(?:import |from \S+ import |[!%]?pip3? ).*|python.speech.features|https?://\S+|"
    r".*pretrained.*|!= *[\"'].*|[\"']speech[\"'](?= *[,\]}:])|"
    r"[\w-]+/[\w.-]*(?:wav2vec|hubert|whisper|wavlm)[\w.-]*",
    re.MULTILINE,
)
_FILE_WORDS = frozenset(
    {"file", "files", "filename", "filenames", "fname", "fn", "filepath", "path", "basename", "stem", "wav"}
)
_SAVED_STATE_WORDS = frozenset({"model", "checkpoint", "ckpt", "weights", "config", "log"})
_LISTS_FILES = frozenset({"listdir", "glob", "iglob", "rglob", "iterdir", "scandir", "walk"})


class Clue(NamedTuple):
    step: Step
    strength: Literal["firm", "usual", "topic"]  # "topic": a word that says nothing of these very rows


class Clues:
    """Looks for groups in the files that the data came through, and in no other."""

    def __init__(self, sources: dict[str, SourceFile]) -> None:
        self.sources = sources
        self._found: dict[tuple[object, ...], Clue | None] = {}

    @cached_property
    def speak_of_tests(self) -> bool:
        """Whether any of the audited code may hold or score test rows."""
        return any("test" in _COMMENT.sub("", code_of(source)).lower() for source in self.sources.values())

    def find(self, facts: DataFacts, split: Step) -> Clue | None:
        origins = [mark.step for mark in facts.marked("origin")]
        files = tuple(dict.fromkeys(step.block.file for step in (split, *facts.trail, *origins)))
        paths = "\n".join(step.note for step in origins)
        if (files, paths) not in self._found:
            self._found[files, paths] = _plainest([self.sources[file] for file in files], paths)
        return self._found[files, paths]


def _folded(text: str) -> str:
    return _HUMP.sub("_", text).lower()


def _plainest(sources: list[SourceFile], paths: str) -> Clue | None:
    """Find the plainest sign of groups: in the code if it has one, and otherwise in the text around it."""
    texts = {block: _folded("\n".join(block.lines)) for source in sources for block in source.blocks}
    has_audio = any(map(_AUDIO_FILES.search, texts.values()))
    texts = {block: _BORROWED.sub("", text) for block, text in texts.items()}
    prose = _folded("\n".join([paths, *(source.prose for source in sources)]))
    if clue := _first((_CORPORA, _LAYOUTS, _RECORDINGS), texts, prose):
        return Clue(clue, "firm")
    prose = _BORROWED.sub("", prose)
    everything = "\n".join([prose, *texts.values()])
    if "parkinson" in everything and (clue := _first((_UCI_COLUMNS,), texts, "")):
        return Clue(clue, "firm")
    if _speaker_is_the_class(everything):
        return None
    # Music and animals have moods and voices too, and one clip a recording is usual there.
    is_other = _NOT_SPEECH.search(everything)
    code = {block: _COMMENT.sub("", text) for block, text in texts.items()}
    clue = _first((_PEOPLE,), code, _BORROWED.sub("", _folded(paths)))
    if clue := clue or _first(() if is_other else (_EMOTIONS,), texts, prose) or _vocabulary(texts):
        return Clue(clue, "firm")
    clue = _first((_BREATHING, _PIECES) if has_audio else (_PIECES,), code, "")
    if clue := clue or _parsed_file_name(list(texts)):
        return Clue(clue, "usual")
    # A ready-made table of voices or patients often has one row a person.
    topics = () if not has_audio else (_TASKS, _BREATHING) if is_other else (_TASKS, _BREATHING, _SPEECH)
    clue = _first((_PEOPLE, *topics, _OFTEN_GROUPED), texts, prose)
    return Clue(clue, "topic") if clue else None


def _speaker_is_the_class(text: str) -> bool:
    """Where the speaker is what is predicted, speakers belong on both sides."""
    has_other_task = _TASKS.search(text) or _BREATHING.search(text) or _EMOTIONS.search(text)
    return bool(_IDENTIFYING.search(text) or (_RECOGNISING_VOICES.search(text) and not has_other_task))


def _first(patterns: tuple[re.Pattern[str], ...], texts: dict[Block, str], prose: str) -> Step | None:
    for pattern in patterns:
        for block, text in texts.items():
            if match := pattern.search(text):
                return Step(block, text.count("\n", 0, match.start()) + 1, match[0])
    for pattern in patterns:
        if match := pattern.search(prose):
            return Step(next(iter(texts)), 0, match[0])
    return None


def _vocabulary(texts: dict[Block, str]) -> Step | None:
    """Find a list of spoken digits or commands."""
    for block, text in texts.items():
        for number, line in enumerate(text.split("\n"), 1):
            quoted = _QUOTED_WORD.findall(line)
            if any(len(known.intersection(quoted)) >= _ENOUGH_WORDS for known in _SPOKEN_WORDS):
                return Step(block, number, ", ".join(quoted[:3]))
    return None


def _parsed_file_name(blocks: list[Block]) -> Step | None:
    """A name with fields in it belongs to a corpus that lists its takes by source."""
    nodes = [(block, node) for block in blocks for statement in block.body for node in ast.walk(statement)]
    listings = set(_LISTS_FILES)
    files: set[str] = set()
    for _, node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], ast.Call() | ast.ListComp() as source):
                if _names_in(source) & _LISTS_FILES:
                    listings.add(name)
            case ast.For(target, source) | ast.comprehension(target, source):
                if _names_in(source) & listings:
                    (listings if "walk" in _names_in(source) else files).update(_names_in(target))
    for block, node in nodes:
        if isinstance(node, ast.expr) and _takes_a_field(node, files):
            return Step(block, node.lineno, block.text_of(node.lineno).strip()[:60])
    return None


def _names_in(node: ast.expr) -> set[str]:
    return {getattr(each, "id", "") or getattr(each, "attr", "") for each in ast.walk(node)} - {""}


def _takes_a_field(node: ast.expr, files: set[str]) -> bool:
    """Taking off a folder or an extension does not count."""
    match node:
        case ast.Call(
            ast.Attribute(name, "split" | "rsplit" | "partition" | "rpartition"),
            [ast.Constant("_" | "-" | "__"), *_],
        ) | ast.Call(ast.Attribute(ast.Name("re"), "match" | "search" | "split" | "findall"), [_, name]):
            names = _names_in(name)
            said = set(words(" ".join(names)))
            return bool(names & files or said & _FILE_WORDS) and not said & _SAVED_STATE_WORDS
        case ast.Subscript(ast.Name(name), ast.Constant(int()) | ast.Slice(_, ast.Constant())):
            return name in files
        case ast.Subscript(ast.Name(name), ast.Slice(ast.Constant(), ast.UnaryOp())):
            return name in files
    return False
