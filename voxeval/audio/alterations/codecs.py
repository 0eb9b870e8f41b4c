"""Round trips through a codec or a lower rate. Each keeps the clip's rate, length and timing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from voxeval.audio.alterations.base import Alteration, resampled, with_length
from voxeval.audio.settings import setting
from voxeval.audio.source import Samples
from voxeval.errors import InputError

# The bit rates that each version of MP3 has at its sample rates. The encoder would take another in silence.
_MP3_KBPS = {
    (8000, 11_025, 12_000): (8, 16, 24, 32, 40, 48, 56, 64),
    (16_000, 22_050, 24_000): (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160),
    (32_000, 44_100, 48_000): (32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320),
}
_OPUS_RATES = (8000, 12_000, 16_000, 24_000, 48_000)
_DELAY_FRAMES = 2  # the most that an encoder adds before the sound


@dataclass(frozen=True, kw_only=True)
class Resample(Alteration):
    """Down to ``rate`` and back. With 0, that is 8,000 Hz or half the clip's rate, whichever is less."""

    rate: int = setting(0, 0, 384_000)

    def __post_init__(self) -> None:
        super().__post_init__()
        if 0 < self.rate < 1000:
            raise InputError(f"rate is {self.rate}. Give it in hertz, from 1,000 up.")

    def __call__(self, samples: Samples, rate: int, draw: int) -> Samples:
        lower = min(self.rate or min(8000, rate // 2), rate)
        return with_length(resampled(resampled(samples, rate, lower), lower, rate), len(samples))


@dataclass(frozen=True, kw_only=True)
class Mp3(Alteration):
    kbps: int = setting(32, 8, 320)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.kbps not in (known := sorted(set().union(*_MP3_KBPS.values()))):
            raise InputError(f"MP3 has no bit rate {self.kbps}. Choose from: {', '.join(map(str, known))}.")

    def __call__(self, samples: Samples, rate: int, draw: int) -> Samples:
        rates = [each for version, known in _MP3_KBPS.items() if self.kbps in known for each in version]
        return _Codec("libmp3lame", "mp3float", "fltp", 7, rates).round_trip(samples, rate, self.kbps)


@dataclass(frozen=True, kw_only=True)
class Opus(Alteration):
    kbps: int = setting(16, 6, 256)

    def __call__(self, samples: Samples, rate: int, draw: int) -> Samples:
        return _Codec("libopus", "opus", "flt", 5, _OPUS_RATES).round_trip(samples, rate, self.kbps)


@dataclass(frozen=True)
class _Codec:
    """FFmpeg's names. ``effort`` is on the encoder's own scale, and is what a live encoder would use."""

    encoder: str
    decoder: str
    sample_format: str
    effort: int
    rates: Sequence[int]

    def round_trip(self, samples: Samples, rate: int, kbps: int) -> Samples:
        """Packets go straight to the decoder, which drops the encoder's delay."""
        import av  # slow to load

        encoder: Any = av.CodecContext.create(self.encoder, "w")
        decoder: Any = av.CodecContext.create(self.decoder, "r")
        coded_rate = next((each for each in self.rates if each >= rate), self.rates[-1])
        encoder.sample_rate = decoder.sample_rate = coded_rate
        encoder.layout = decoder.layout = "mono"
        encoder.format, encoder.bit_rate = self.sample_format, 1000 * kbps
        encoder.options = {"compression_level": str(self.effort)}
        encoder.open()
        decoder.extradata = encoder.extradata

        peak = max(1.0, float(np.abs(samples).max()))  # an encoder may clip what lies over full scale
        given = resampled(samples, rate, coded_rate) / peak

        def encoded(block: Samples, start: int) -> list[Any]:
            frame = av.AudioFrame.from_ndarray(block[None], format=self.sample_format, layout="mono")
            frame.sample_rate, frame.pts = coded_rate, start
            return list(encoder.encode(frame))

        # Silence pushes the last frames out, as LAME's own flush fails at some bit rates.
        packets, start, silence = encoded(given, 0), len(given), np.zeros(encoder.frame_size, np.float32)
        while (len(packets) - _DELAY_FRAMES) * len(silence) < len(given):
            packets += encoded(silence, start)
            start += len(silence)
        if encoder.extradata:  # Opus has its delay in this header. The packets count it at the wrong rate.
            packets = [av.Packet(bytes(packet)) for packet in packets]
        frames = [each for packet in [*packets, None] for each in decoder.decode(packet)]
        blocks = [np.frombuffer(each.planes[0], np.float32, each.samples) for each in frames]
        decoded = np.concatenate([np.zeros(0, np.float32), *blocks])  # a few samples may give no frame
        return with_length(resampled(decoded, decoder.sample_rate, rate), len(samples)) * peak
