"""WAV, FLAC, AIFF, SPHERE, Vorbis and Opus, through libsndfile."""

import re
from collections.abc import Iterator

import numpy as np
import soundfile

from voxeval.audio import ogg
from voxeval.audio.source import Samples, Source, undecodable

_BLOCK = 1 << 19  # samples a read: a header's word on the length never sizes an allocation
_UNKNOWN_LENGTH = 2**63 - 1
_STATELESS = ("PCM", "FLOAT", "DOUBLE", "ULAW", "ALAW")  # FLAC counts as PCM
_SHORT_CHUNK = re.compile(r"(?:data|SSND|Data Size) *: (\d+) \(should be (\d+)\)")
_WRONG_BYTE_RATE = re.compile(r"Bytes/sec *: \d+ \(should be")
_SPHERE_LENGTH = re.compile(rb"sample_count -i (\d+)")


class Stream(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        """Keep soundfile from seeking after each read, which is slow and fails on streamed FLAC."""
        return False


class SndfileSource(Source):
    def __init__(self, file: str, stream: Stream, head: bytes) -> None:
        self._file, self._stream, self._head, self._position = file, stream, head, 0
        self.rate, self.channels, subtype = stream.samplerate, stream.channels, stream.subtype
        self.length = None if stream.frames == _UNKNOWN_LENGTH else stream.frames
        self.seeks = subtype.startswith(_STATELESS)
        self.is_inconsistent = subtype.startswith("PCM") and bool(_WRONG_BYTE_RATE.search(stream.extra_info))
        # libsndfile turns 16-bit samples into floats several times more slowly than numpy does.
        self._stored = "int16" if subtype == "PCM_16" else "float32"

    def seek(self, position: int) -> int:
        position = min(position, self._stream.frames)
        if self.seeks and position != self._position:
            try:
                if position < self._stream.frames:
                    self._stream.seek(position)
            except soundfile.LibsndfileError as error:
                raise undecodable(error.error_string) from None
            self._position = position
        return self._position

    def blocks(self, stop: float) -> Iterator[Samples]:
        last, step = int(min(stop, self._stream.frames)), _BLOCK // self.channels
        while self._position < last:
            try:
                block = self._stream.read(min(step, last - self._position), dtype=self._stored)
            except soundfile.LibsndfileError as error:
                raise undecodable(error.error_string) from None
            if not len(block):
                return
            self._position += len(block)
            yield block * np.float32(2**-15) if self._stored == "int16" else block

    def is_truncated(self) -> bool:
        """libsndfile reads a cut file without complaint, but mostly notes the fact in its log."""
        if self.length is not None and self._position < self.length - self.rate // 10:
            return True
        if self._head.startswith(b"NIST") and (stated := _SPHERE_LENGTH.search(self._head)):
            return self._position < int(stated[1])  # it goes by the file's size, and notes nothing
        if self._head.startswith(ogg.PAGE):
            return ogg.is_cut(self._file)
        sizes = _SHORT_CHUNK.search(self._stream.extra_info)
        # Streaming writers put a size near 2 or 4 GiB in the header, to mean "unknown".
        return sizes is not None and int(sizes[2]) + 1 < int(sizes[1]) < 0x7FFF0000
