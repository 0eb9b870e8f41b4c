"""Decode audio files to mono float32, and notice what is wrong with them."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray
from xxhash import xxh3_128

from voxeval.errors import InputError

NATIVE = 0  # among the rates to decode at, the file's own
MAX_SECONDS = 4 * 3600
RATES = range(1000, 768_001)
_BLOCK = 1 << 19  # samples a read: a header's word on the length never sizes an allocation
_UNKNOWN_LENGTH = 2**63 - 1
_SHORT_CHUNK = re.compile(r"(?:data|SSND|Data Size) *: (\d+) \(should be (\d+)\)")
_WRONG_BYTE_RATE = re.compile(r"Bytes/sec *: \d+ \(should be")

Samples = NDArray[np.float32]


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
    by_rate: dict[int, Samples] = field(default_factory=dict, repr=False)

    def at(self, rate: int) -> Samples:
        return self.by_rate[rate]


class _Stream(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        """Keep soundfile from seeking after each read, which is slow and fails on streamed FLAC."""
        return False


def decode(file: str, rates: Collection[int], start: float = 0.0, end: float = np.inf) -> Audio:
    """Decode a file, or the seconds from ``start`` to ``end``, at these rates or the ``NATIVE`` one.

    Errors leave the file's name to the caller.
    """
    try:
        with _Stream(file) as stream:
            audio = Audio(stream.samplerate, stream.channels)
            return gather(audio, _blocks(stream, audio, start, end), rates)
    except soundfile.LibsndfileError as error:
        with Path(file).open("rb") as raw:
            head = raw.read(64)
        from voxeval.audio.containers import decode_container, is_container

        if is_container(head):
            return decode_container(file, rates, start, end)
        raise InputError(_diagnosis(head, error.error_string)) from None


def _blocks(stream: _Stream, audio: Audio, start: float, end: float) -> Iterator[Samples]:
    rate, stated = stream.samplerate, stream.frames
    position, last = round(min(start * rate, stated)), round(min(end * rate, stated))
    if position and position >= stated:
        raise past_the_end(start, stated / rate)
    if stated != _UNKNOWN_LENGTH and last - position > MAX_SECONDS * rate:
        raise _too_long()
    if position:
        stream.seek(position)
    step = _BLOCK // stream.channels
    # libsndfile turns 16-bit samples into floats several times more slowly than numpy does.
    stored = "int16" if stream.subtype == "PCM_16" else "float32"
    while position < last and len(block := stream.read(min(step, last - position), dtype=stored)):
        position += len(block)
        yield block * np.float32(2**-15) if stored == "int16" else block
    log = stream.extra_info
    ran_out = stated != _UNKNOWN_LENGTH and position < last - rate // 10  # MP3 lengths are estimates
    if ran_out or (last == stated and _log_says_truncated(log)):
        audio.faults.add("truncated")
    elif end * rate > position + rate // 10 and end != np.inf:
        audio.faults.add("ends_early")
    if stream.subtype.startswith("PCM") and _WRONG_BYTE_RATE.search(log):
        audio.faults.add("inconsistent")


def gather(audio: Audio, blocks: Iterator[Samples], rates: Collection[int]) -> Audio:
    """Mix down and resample block by block, so that a long file is never held at its own rate."""
    if audio.rate not in RATES:
        raise InputError(
            f"The sample rate is {audio.rate:,} Hz, outside {RATES[0]:,} to {RATES[-1]:,}. Resample the file."
        )
    resamplers = {
        rate: soxr.ResampleStream(audio.rate, rate, 1, quality="HQ")
        for rate in rates
        if rate not in (NATIVE, audio.rate)
    }
    kept = {rate: bytearray() for rate in rates}
    digest, apart, mixed, level, is_flat = xxh3_128(seed=audio.rate), 0.0, 0.0, None, True
    for block in blocks:
        apart += float(np.vdot(block, block)) / audio.channels
        if block.ndim == 2:
            block = block @ np.full(audio.channels, 1 / audio.channels, np.float32)
            mixed += float(np.vdot(block, block))
        audio.length += len(block)
        if not np.isfinite(apart):
            raise InputError("The file has NaN or infinite samples. Export it again, or remove it.")
        if audio.length > MAX_SECONDS * audio.rate:
            raise _too_long()
        level = block[0] if level is None else level
        is_flat = is_flat and not (block != level).any()
        digest.update(block.data)
        for rate, samples in kept.items():
            samples += (resamplers[rate].resample_chunk(block) if rate in resamplers else block).data
    if not audio.length:
        raise InputError(
            "The file has no samples, or its header gives no length. Export it again, or remove it."
        )
    for rate, resampler in resamplers.items():
        kept[rate] += resampler.resample_chunk(np.zeros(0, np.float32), last=True).data
    audio.by_rate = {
        rate: np.frombuffer(samples or bytearray(4), np.float32) for rate, samples in kept.items()
    }
    audio.digest = "" if is_flat else digest.hexdigest()
    if audio.channels > 1 and mixed < 0.1 * apart / audio.channels:
        audio.faults.add("channels_cancel")
    elif is_flat:
        audio.faults.add("silent")
    return audio


def past_the_end(start: float, seconds: float) -> InputError:
    return InputError(
        f"The segment starts at {start:g} s, but the file lasts {seconds:g} s. "
        "Give start and end in seconds into this file, or rename those columns."
    )


def _too_long() -> InputError:
    return InputError(
        f"The clip is longer than the limit of {MAX_SECONDS // 3600} hours. Select parts with start and end."
    )


def _log_says_truncated(log: str) -> bool:
    """libsndfile reads a cut file without complaint, but notes the fact in its log."""
    sizes = _SHORT_CHUNK.search(log)
    # Streaming writers put a size near 2 or 4 GiB in the header, to mean "unknown".
    is_short = sizes is not None and int(sizes[2]) + 1 < int(sizes[1]) < 0x7FFF0000
    return is_short or "lacks an end-of-stream bit" in log


def _diagnosis(head: bytes, reason: str) -> str:
    if head.startswith(b"version https://git-lfs"):
        return "This is a Git LFS pointer, not audio. Run 'git lfs pull' to get the file."
    if not head:
        return "The file is empty. Copy it again, or remove it."
    return f"The file cannot be decoded ({reason.strip(' .')}). Convert it to WAV or FLAC, or remove it."
