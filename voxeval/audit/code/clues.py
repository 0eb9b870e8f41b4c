"""Signs that several clips share a speaker, a patient or a source recording."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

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
    r"slice_file_name|fs.?id|src_file|oaf|yaf|_background_noise_|engine.?idling|fold(?:\d+|\{\w*\})/|"
    r"validated\.tsv|actor_[*0{]|0?2.: *.calm"
)
# The UCI table of Parkinson's voices has six rows a person, and is known by the name of its label.
_UCI_COLUMNS = re.compile(r"""["'.]status\b""")
_RECORDINGS = _word(
    r"make_chunks|(?:chunk|segment)\.export|(?<=[\"'.])(?:recording|session|song|track|video).?ids?"
)
# A column of people, or one that is made from a field of each file's name.
_PEOPLE_COLUMNS = re.compile(
    r"""["'](?:actors?|speakers?|spk)["']|(?:columns=|\w\[)["'](?:patient|subject|participant)["']|"""
    r"""\b(?:actor|speaker|spk|patient|subject)(?:_id)? *= *.*split\(|"""
    r"""["'.](?:actor|speaker|spk|patient|participant|subject|person|client|singer)[_ ]?(?:ids?|number)\b"""
)
_PEOPLE = _word(r"actors?|speakers?|spk|patients?|participants?|(?:subject|person|client|singer)_?ids?")
_TASKS = _word(
    r"genders?|females?|accents?|dialects?|wake.?words?|keyword.?spotting|(?:language|lang).?(?:identif\w+|id)|"
    r"cough\w*|covid|heart.?(?:beats?|sounds?)|murmurs?|phonocardio\w+|pcg|"
    r"snor(?:e|es|ing)|(?:baby|infant).?cr(?:y|ies)|belly.?pain|dysarthri\w+|dysphoni\w+|stutter\w*|"
    r"depress(?:ion|ed)|dementia|alzheimer\w*|pathological|lungs?|respiratory|wheez\w+|crackles?"
)
_OFTEN_GROUPED = _word(r"parkinsons?|split_on_silence")
_COMMENT = re.compile(r"(?:^|(?<=\s))#.*", re.MULTILINE)
PIECES = _word(
    r"(?:segment|chunk)_(?:length|len|duration|size|sec|seconds)|(?:num|n)_(?:chunks|segments?)|samples_per_segment|"
    r"(?:segment|chunk|slice)\w{0,60}\.(?:csv|np[yz]|pkl|json)"
)
# A name with fields in it belongs to a corpus that lists its takes by source.
_PARSED_NAME = re.compile(
    r"""(?:file|name|fn|path|stem|wav|entry|item|\bf)\w{0,20}\)?\.r?(?:split|partition)\(["'][-_]+["']"""
)
_AUDIO_FILES = re.compile(
    r"\.(wav|mp3|flac|ogg|webm|m4a)\b|librosa|torchaudio|wavfile|soundfile|pydub|spectrogram|sounds?_|crackle"
)
_SPEECH = _word(r"speech|spoken|voices?|utterances?|phonemes?|vowels?")
_EMOTIONS = _word(r"emotions?|emotional|angry|anger|happy|happiness|sad|sadness|fearful|disgust(?:ed)?")
_SPOKEN_WORDS = re.compile(
    r"""(?:["'](?:zero|one|two|three|four|yes|no|up|down|left|right|stop|go)["'], *){4}"""
)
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


class Clue(NamedTuple):
    step: Step
    is_proof: bool  # a known corpus, a column or real cutting, and not a word alone


class Clues:
    """Looks for groups in the files that the data came through, and in no other."""

    def __init__(self, sources: dict[str, SourceFile]) -> None:
        self.sources = sources
        self._found: dict[tuple[object, ...], Clue | None] = {}

    @cached_property
    def code(self) -> str:
        """All the audited code, in lower case and without comments."""
        return _COMMENT.sub("", "\n".join(map(code_of, self.sources.values()))).lower()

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
    code = {block: _COMMENT.sub("", text) for block, text in texts.items()}
    if clue := _first((_CORPORA, _LAYOUTS, _RECORDINGS), code, prose):
        return Clue(clue, True)
    prose = _BORROWED.sub("", prose)
    everything = "\n".join([prose, *texts.values()])
    if "parkinson" in everything and (clue := _first((_UCI_COLUMNS,), texts, "")):
        return Clue(clue, True)
    if _speaker_is_the_class(everything):
        return None
    if clue := _first((_PEOPLE_COLUMNS,), code, ""):
        return Clue(clue, True)
    signs = [_CORPORA, _PEOPLE, PIECES, _PARSED_NAME, _SPOKEN_WORDS, _OFTEN_GROUPED]
    if has_audio:  # a ready-made table of voices or patients often has one row a person
        signs.append(_TASKS)
    if not _NOT_SPEECH.search(everything):  # music and animals have moods and voices too
        signs += [_EMOTIONS, _SPEECH] if has_audio else [_EMOTIONS]
    clue = _first(signs, texts, prose)
    return Clue(clue, False) if clue else None


def _speaker_is_the_class(text: str) -> bool:
    """Where the speaker is what is predicted, speakers belong on both sides."""
    has_other_task = _TASKS.search(text) or _EMOTIONS.search(text)
    return bool(_IDENTIFYING.search(text) or (_RECOGNISING_VOICES.search(text) and not has_other_task))


def _first(patterns: Sequence[re.Pattern[str]], texts: dict[Block, str], prose: str) -> Step | None:
    for pattern in patterns:
        for block, text in texts.items():
            if match := pattern.search(text):
                return Step(block, text.count("\n", 0, match.start()) + 1, match[0].strip("\"'.("))
    for pattern in patterns:
        if match := pattern.search(prose):
            return Step(next(iter(texts)), 0, match[0])
    return None
