"""How well-known corpora encode their columns in file names."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Layout:
    """``regex`` matches the end of a path before any ending. ``codes`` spell its captures out."""

    example: str
    regex: str
    label: str
    codes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    derived: Callable[[dict[str, str]], dict[str, str]] = lambda columns: {}
    not_clips: tuple[str, ...] = ()

    def columns(self, path: str) -> dict[str, str] | None:
        """Return what the path encodes, or None if it does not fit."""
        match = re.search(f"(?:^|/){self.regex}(?:\\.[^./]+)?$", path)
        if match is None:
            return None
        columns = {name: value for name, value in match.groupdict().items() if value is not None}
        try:
            columns |= {name: spelling[columns[name].lower()] for name, spelling in self.codes.items()}
            columns |= self.derived(columns)
        except KeyError:
            return None
        return {"label": columns[self.label], **columns}


def _numbered(words: str, start: int = 1, digits: int = 2) -> dict[str, str]:
    return {f"{number:0{digits}}": word for number, word in enumerate(words.split(), start)}


def _spelt(codes: str, words: str) -> dict[str, str]:
    return dict(zip(codes.split(), words.split(), strict=True))


_EMODB_SEX = dict.fromkeys(["03", "10", "11", "12", "15"], "male")
_EMODB_SEX |= dict.fromkeys(["08", "09", "13", "14", "16"], "female")
_URBAN_SOUNDS = (
    "air_conditioner car_horn children_playing dog_bark drilling "
    "engine_idling gun_shot jackhammer siren street_music"
)
_ESC_50 = _numbered(
    "dog rooster pig cow frog cat hen insects sheep crow rain sea_waves crackling_fire crickets chirping_birds "
    "water_drops wind pouring_water toilet_flush thunderstorm crying_baby sneezing clapping breathing coughing "
    "footsteps laughing brushing_teeth snoring drinking_sipping door_wood_knock mouse_click keyboard_typing "
    "door_wood_creaks can_opening washing_machine vacuum_cleaner clock_alarm clock_tick glass_breaking helicopter "
    "chainsaw siren car_horn engine train church_bells airplane fireworks hand_saw",
    start=0,
    digits=1,
)

LAYOUTS = {
    "ravdess": Layout(
        "03-01-05-01-02-01-12.wav",
        r"(?P<modality>\d\d)-(?P<channel>\d\d)-(?P<emotion>\d\d)-(?P<intensity>\d\d)"
        r"-(?P<statement>\d\d)-(?P<repetition>\d\d)-(?P<speaker>\d\d)",
        "emotion",
        {
            "modality": _numbered("audio-video video audio"),
            "channel": _numbered("speech song"),
            "emotion": _numbered("neutral calm happy sad angry fearful disgust surprised"),
            "intensity": _numbered("normal strong"),
            "statement": _numbered("kids dogs"),
        },
        lambda columns: {"sex": "male" if int(columns["speaker"]) % 2 else "female"},
    ),
    "fsdd": Layout("7_jackson_32.wav", r"(?P<digit>\d)_(?P<speaker>[^/_]+)_(?P<take>\d+)", "digit"),
    "emodb": Layout(
        "03a01Fa.wav",
        r"(?P<speaker>\d\d)(?P<text>[ab]\d\d)(?P<emotion>[A-Z])(?P<take>[a-z])",
        "emotion",
        {"emotion": _spelt("w l e a f t n", "angry bored disgust fearful happy sad neutral")},
        lambda columns: {"sex": _EMODB_SEX[columns["speaker"]]},
    ),
    "crema-d": Layout(
        "1001_IEO_HAP_LO.wav",
        r"(?P<speaker>\d{4})_(?P<sentence>[A-Z]{3})_(?P<emotion>[A-Z]{3})_(?P<intensity>[A-Z]{1,2})",
        "emotion",
        {
            "emotion": _spelt("ang dis fea hap neu sad", "angry disgust fearful happy neutral sad"),
            "intensity": _spelt("lo md hi xx x", "low medium high unspecified unspecified"),
        },
    ),
    "tess": Layout(
        "OAF_back_angry.wav",
        r"(?P<speaker>[OY]AF?)_(?P<word>[^/_]+)_(?P<emotion>[A-Za-z]+)",
        "emotion",
        {
            "speaker": _spelt("oaf oa yaf", "OAF OAF YAF"),  # one file of the corpus is misnamed OA
            "emotion": _spelt(
                "angry disgust fear happy neutral ps sad", "angry disgust fearful happy neutral surprised sad"
            ),
        },
        lambda columns: {"sex": "female", "age_group": "older" if columns["speaker"] == "OAF" else "younger"},
    ),
    "savee": Layout(
        "DC/sa01.wav or DC_sa01.wav",
        r"(?P<speaker>DC|JE|JK|KL)[/_](?P<emotion>[a-z]{1,2})(?P<sentence>\d\d)",
        "emotion",
        {"emotion": _spelt("a d f h n sa su", "angry disgust fearful happy neutral sad surprised")},
        lambda columns: {"sex": "male"},
    ),
    "esc": Layout(
        "1-100032-A-0.wav or 001 - Dog bark/1-100032-A.ogg",
        r"(?:(?:\d+ - )?(?P<category>[^/]+)/)?(?P<fold>\d)-(?P<recording>\d+)-(?P<take>[A-Z])(?:-(?P<target>\d+))?",
        "category",
        derived=lambda columns: {
            "category": _ESC_50[columns["target"]] if "target" in columns else columns["category"]
        },
    ),
    "urbansound8k": Layout(
        "fold5/100032-3-0-0.wav",
        r"(?:fold(?P<fold>\d+)/)?(?P<recording>\d+)-(?P<category>\d)-(?P<occurrence>\d+)-(?P<slice>\d+)",
        "category",
        {"category": _numbered(_URBAN_SOUNDS, start=0, digits=1)},
    ),
    "speech-commands": Layout(
        "yes/0a7c2a8d_nohash_0.wav",
        r"(?P<word>[^/]+)/(?P<speaker>[0-9a-f]+)_nohash_(?P<take>\d+)",
        "word",
        not_clips=("_background_noise_",),
    ),
}
