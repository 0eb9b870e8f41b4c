"""Ways in which a clip may sound slightly different, and still have its label."""

from voxeval.audio.alterations.base import Alteration
from voxeval.audio.alterations.codecs import Mp3, Opus, Resample
from voxeval.audio.alterations.edits import Clipping, Cut, Gain, Pad, Silence
from voxeval.audio.alterations.filters import Reverb, Telephone, Tilt
from voxeval.audio.alterations.noise import PinkNoise, RecordedNoise, WhiteNoise
from voxeval.audio.alterations.vocoder import Pitch, Tempo

ALTERATIONS: dict[str, type[Alteration]] = {
    "gain": Gain,
    "cut": Cut,
    "pad": Pad,
    "silence": Silence,
    "white-noise": WhiteNoise,
    "pink-noise": PinkNoise,
    "noise": RecordedNoise,
    "reverb": Reverb,
    "mp3": Mp3,
    "opus": Opus,
    "telephone": Telephone,
    "resample": Resample,
    "clipping": Clipping,
    "tilt": Tilt,
    "pitch": Pitch,
    "tempo": Tempo,
}
