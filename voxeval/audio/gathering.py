"""Build one mono clip from blocks of samples, and notice what is wrong with it."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import soxr
from xxhash import xxh3_128

from voxeval.audio.source import Samples, Source
from voxeval.audio.spool import Sliceable, Spool
from voxeval.errors import InputError, counted

NATIVE = 0  # among the rates to decode at, the file's own
ENDS = -1  # the file's own too, but of a long clip only the start and the end are kept
CHANNELS = -2  # the file's own too, with each channel apart, if several are mixed down
_END_SECONDS = 30
MAX_SECONDS = 4 * 3600
RATES = range(1000, 768_001)


@dataclass
class Audio:
    """A mono clip at the rates that were asked for. ``rate`` and ``length`` are the file's own.

    ``digest`` is equal for equal samples in any container. ``faults`` names what is wrong with the clip.
    """

    rate: int
    channels: int
    length: int = 0
    digest: str = ""
    faults: set[str] = field(default_factory=set)
    by_rate: dict[int, Sliceable] = field(default_factory=dict, repr=False)
    by_channel: list[Sliceable] = field(default_factory=list, repr=False)

    def at(self, rate: int) -> Samples:
        """Return the whole clip. To keep a long one out of memory, take slices of ``by_rate`` instead."""
        return self.by_rate[rate][:]


class Gatherer:
    """Mix down and resample block by block, so that a long file is never held at its own rate."""

    def __init__(self, source: Source, rates: Collection[int], channel: int | None, spills: bool) -> None:
        if source.rate not in RATES:
            raise InputError(
                f"The sample rate is {source.rate:,} Hz, outside {RATES[0]:,} to {RATES[-1]:,}. Resample the file."
            )
        if channel is not None and channel not in range(source.channels):
            raise InputError(
                f"The clip is channel {channel}, but the file has {counted(source.channels, 'channel')}. "
                "Count channel_index from 0."
            )
        self.audio, self._channel = Audio(source.rate, source.channels), channel
        self._resamplers = {
            rate: soxr.ResampleStream(source.rate, rate, 1, quality="HQ")
            for rate in rates
            if rate not in (NATIVE, ENDS, CHANNELS, source.rate)
        }
        self._kept = {rate: Spool(spills=spills) for rate in rates if rate not in (ENDS, CHANNELS)}
        self._channels: list[Spool] = []
        if CHANNELS in rates and channel is None and source.channels > 1:
            self._channels = [Spool(spills=spills) for _ in range(source.channels)]
        self._ends = bytearray() if ENDS in rates else None
        self._digest = xxh3_128(seed=source.rate)
        self._channel_energy, self._mono_energy = 0.0, 0.0
        self._level, self._is_flat = 0.0, True

    def add(self, block: Samples) -> None:
        audio = self.audio
        if block.ndim == 2 and self._channel is not None:
            block = np.ascontiguousarray(block[:, self._channel])
        self._channel_energy += float(np.vdot(block, block)) / audio.channels
        for at, samples in enumerate(self._channels):
            samples.append(np.ascontiguousarray(block[:, at]))
        if block.ndim == 2:
            block = block @ np.full(audio.channels, 1 / audio.channels, np.float32)
            self._mono_energy += float(np.vdot(block, block))
        if not audio.length:
            self._level = block[0]
        audio.length += len(block)
        if not np.isfinite(self._channel_energy):
            raise InputError("The file has NaN or infinite samples. Export it again, or remove it.")
        check_length(audio.length, audio.rate)
        self._is_flat = self._is_flat and not (block != self._level).any()
        self._digest.update(block.data)
        for rate, samples in self._kept.items():
            resampler = self._resamplers.get(rate)
            samples.append(resampler.resample_chunk(block) if resampler else block)
        if self._ends is not None:
            self._ends += block.data
            kept = _END_SECONDS * audio.rate * block.itemsize
            del self._ends[kept:-kept]

    def finish(self) -> Audio:
        audio = self.audio
        if not audio.length:
            raise InputError(
                "The file has no samples, or its header gives no length. Export it again, or remove it."
            )
        for rate, resampler in self._resamplers.items():
            self._kept[rate].append(resampler.resample_chunk(np.zeros(0, np.float32), last=True))
        audio.by_rate = {rate: samples or np.zeros(1, np.float32) for rate, samples in self._kept.items()}
        audio.by_channel = list(self._channels)
        if self._ends is not None:
            audio.by_rate[ENDS] = np.frombuffer(self._ends, np.float32)
        audio.digest = "" if self._is_flat else self._digest.hexdigest()
        is_mixed = audio.channels > 1 and self._channel is None
        if is_mixed and self._mono_energy < 0.1 * self._channel_energy / audio.channels:
            audio.faults.add("channels_cancel")
        elif self._is_flat:
            audio.faults.add("silent")
        return audio


def check_length(length: float, rate: int) -> None:
    if length > MAX_SECONDS * rate:
        raise InputError(
            f"The clip is longer than the limit of {MAX_SECONDS // 3600} hours. Select parts with start and end."
        )
