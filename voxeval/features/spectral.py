"""``spectral``: the MFCCs, and librosa's chroma, contrast, tonnetz and spectral shape, from one spectrogram."""

from dataclasses import asdict, dataclass
from functools import cached_property
from importlib import metadata

import numpy as np

from voxeval.audio.gathering import Audio
from voxeval.audio.librosa_import import import_librosa
from voxeval.audio.settings import setting
from voxeval.audio.source import Samples
from voxeval.audio.spool import Sliceable, Spool
from voxeval.features.frames import DELTA_WIDTH, LogMel, cepstra, chunks, count_frames
from voxeval.features.mel import moments
from voxeval.features.mfcc import Mfcc

_VERSION = 1  # raise it whenever this file would give other values
_BLOCK = 2048  # frames that librosa is given at once: 65 s by default
_CONTRAST_EDGES = 200 * 2 ** np.arange(6)  # Hz: where each of librosa's octave bands starts


@dataclass(frozen=True, kw_only=True)
class Spectral(Mfcc):
    """At 16 kHz the defaults are librosa's. A frame of 25 ms could not tell neighbouring notes apart."""

    window_ms: float = setting(128.0, 10, 1000)  # a shorter one may leave a contrast band without a bin
    hop_ms: float = setting(32.0, 1, 1000)
    n_mels: int = setting(128, 1, 512)

    @cached_property
    def key(self) -> str:
        return f"{self.version}.{_VERSION} librosa {metadata.version('librosa')} {asdict(self)}"

    @property
    def columns(self) -> dict[str, int]:
        return super().columns | {
            f"{name}_{moment}": width
            for moment in ("mean", "deviation")
            for name, width in self._widths.items()
        }

    @property
    def families(self) -> list[str]:
        names = [name.replace("_", " ") for name, width in self._widths.items() for _ in range(width)]
        return super().families + 2 * names

    @property
    def _widths(self) -> dict[str, int]:
        """The number of values that each of librosa's features has in a frame."""
        return {
            "chroma": 12,
            "contrast": self._n_octaves + 1,
            "tonnetz": 6,
            "centroid": 1,
            "bandwidth": 1,
            "rolloff": 1,
            "flatness": 1,
            "zero_crossing_rate": 1,
        }

    @property
    def _n_octaves(self) -> int:
        """librosa refuses a contrast band that starts at or above the Nyquist frequency."""
        highest_bin = self.window // 2 * self.sample_rate / self.window
        return int(np.count_nonzero(highest_bin > _CONTRAST_EDGES))

    def prepare(self) -> None:
        super().prepare()
        import_librosa()

    def __call__(self, audio: Audio) -> Samples:
        librosa = import_librosa()
        # With a long hop, trimming may leave nothing.
        samples = self.excerpt(audio) or np.zeros(1, np.float32)
        n_frames = count_frames(len(samples), self.window, self.hop)
        n_padded = max(n_frames, DELTA_WIDTH)  # silent frames are added for the deltas, and only for them
        mel, peak, features = Spool(self.n_mels), -np.inf, Spool(sum(self._widths.values()))
        for first in range(0, n_padded, _BLOCK):
            block, padding = self._block(samples, first, min(_BLOCK, n_padded - first))
            # Our own FFT is in float32, whose rounding would fill the valleys that the contrast measures.
            magnitude = np.abs(
                librosa.stft(np.pad(block, padding), n_fft=self.window, hop_length=self.hop, center=False)
            )
            decibels = self.spectrogram.decibels(np.square(magnitude.T))
            mel.append(decibels)
            peak = max(peak, float(decibels.max()))
            crossings = librosa.feature.zero_crossing_rate(
                np.pad(block, padding, "edge"), frame_length=self.window, hop_length=self.hop, center=False
            )
            own = slice(n_frames - first)
            rows = np.vstack([self._of_spectrogram(magnitude[:, own]), crossings[:, own]])
            features.append(np.ascontiguousarray(rows.T, np.float32))
        parts = [*moments(cepstra(LogMel(mel, peak), self.dct)), *moments(chunks(features))]
        return np.concatenate(parts, dtype=np.float32)

    def _block(self, samples: Sliceable, first: int, n_frames: int) -> tuple[Samples, tuple[int, int]]:
        """Return the samples under some centred frames, and how many are missing before and after them."""
        start = first * self.hop - self.window // 2
        length = (n_frames - 1) * self.hop + self.window
        block, before = samples[max(start, 0) : start + length], max(-start, 0)
        return block, (before, length - before - len(block))

    def _of_spectrogram(self, magnitude: Samples) -> Samples:
        """Return the features in the order of ``_widths``, with frames as columns."""
        feature, rate, n_fft = import_librosa().feature, self.sample_rate, self.window
        # Given the frequencies in float32, librosa does not convert the spectrogram to float64.
        hertz = np.fft.rfftfreq(n_fft, 1 / rate).astype(np.float32)
        power = np.square(magnitude)
        chroma = feature.chroma_stft(S=power, sr=rate, n_fft=n_fft, tuning=_tuning(power, rate))
        centroid = feature.spectral_centroid(S=magnitude, freq=hertz)
        return np.vstack(
            [
                chroma,
                feature.spectral_contrast(S=magnitude, sr=rate, n_fft=n_fft, n_bands=self._n_octaves),
                feature.tonnetz(chroma=chroma),
                centroid,
                feature.spectral_bandwidth(S=magnitude, freq=hertz, centroid=centroid),
                feature.spectral_rolloff(S=magnitude, freq=hertz),
                feature.spectral_flatness(S=magnitude),
            ]
        )


def _tuning(power: Samples, rate: int) -> float:
    """As ``librosa.estimate_tuning``, which warns where there is no pitch. Threads cannot safely catch that."""
    librosa = import_librosa()
    pitches, strengths = librosa.piptrack(S=power, sr=rate)
    found = pitches > 0
    if not found.any():
        return 0.0
    pitches, strengths = pitches[found], strengths[found]
    return float(librosa.pitch_tuning(pitches[strengths >= np.median(strengths)]))
