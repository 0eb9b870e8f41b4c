"""MP3, AAC and the other formats that libsndfile lacks or misreads, through FFmpeg.

A file is always read from its start. After a seek, positions are estimates in some formats, and an AAC
decoder fills bands with other noise than it would have.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, groupby
from typing import Any

import av
import numpy as np
from av.container import InputContainer

from voxeval.audio import mp3, ogg
from voxeval.audio.source import Samples, Source, undecodable
from voxeval.errors import InputError

# FFmpeg also knows playlists, which would have it open other files and addresses.
_OPTIONS = {
    "format_whitelist": "mp3,mov,aac,matroska,amr,asf,ogg,caf,nistsphere,wav,flac",
    "protocol_whitelist": "file",
}
# Before PyAV 19, a tag that is not UTF-8 kept a file from opening.
_ANY_TAGS: dict[str, Any] = (
    {"metadata_errors": "ignore"} if int(av.__version__.partition(".")[0]) < 19 else {}
)
# Seconds by which an intact file may fall short of its stated length. Other formats' lengths are guesses.
_SLACK = {"mov": 0.5, "asf": 0.5, "ogg": 0.5, "caf": 0.1, "flac": 0.1, "nistsphere": 0.0}
_BLOCK = 1 << 16  # samples a channel


@contextmanager
def opened(file: str) -> Iterator[Source]:
    try:
        # The prefix keeps a name with a colon from being taken for an address.
        with av.open(f"file:{file}", "r", container_options=_OPTIONS, **_ANY_TAGS) as container:
            yield FFmpegSource(file, container)
    except av.FFmpegError as error:
        raise undecodable(str(error.strerror)) from None


class FFmpegSource(Source):
    def __init__(self, file: str, container: InputContainer) -> None:
        if not container.streams.audio:
            raise InputError("The file has no sound track. Remove it.")
        self._file, self._container, self._stream = file, container, container.streams.audio[0]
        if self._stream.codec_context is None:
            raise undecodable("its coding is unknown")
        self._format = container.format.name.partition(",")[0]
        is_mp3 = self._format in ("mp3", "wav") and self._stream.codec_context.name.startswith("mp3")
        self._mp3 = mp3.Mp3Frames(file) if is_mp3 else None
        self._seconds, self._last_failed, self._bytes_read = 0.0, False, 0
        frames = self._frames()
        if (first := next(frames, None)) is None:
            raise undecodable("it holds no samples that FFmpeg can read")
        # Not the header's word: that of HE-AAC gives half the rate.
        self.rate, self.channels, self._layout = first.sample_rate, first.layout.nb_channels, first.layout
        self._decoded = chain([first], frames)

    def blocks(self, stop: float) -> Iterator[Samples]:
        # Joined files may differ in rate or channels. The first sets them for all.
        for _, frames in groupby(self._decoded, _shape):
            to_floats = av.AudioResampler("flt", self._layout, self.rate)
            for joined in chain(_joined(frames), [None]):
                for frame in to_floats.resample(joined):
                    block = np.asarray(frame.to_ndarray()[0], np.float32)
                    yield block.reshape(-1, self.channels) if self.channels > 1 else block

    def is_truncated(self) -> bool:
        if self._mp3:
            return self._mp3.is_truncated()
        if self._format == "ogg" and ogg.is_cut(self._file):
            return True
        duration, unit = self._stream.duration, self._stream.time_base
        if self._format in _SLACK and duration and unit:
            return self._seconds < duration * unit - _SLACK[self._format] - 1e-3
        return self._last_failed or (self._format == "aac" and self._ends_within_a_header())

    def _ends_within_a_header(self) -> bool:
        """FFmpeg passes over the first bytes of a frame in silence."""
        with open(self._file, "rb") as stream:
            stream.seek(self._bytes_read)
            return stream.read(1) == b"\xff"

    def _frames(self) -> Iterator[av.AudioFrame]:
        for packet in self._packets():
            try:
                frames = self._stream.decode(packet)
            except av.FFmpegError:
                self._last_failed = True
                continue
            for frame in frames:
                is_damaged = self._last_failed or (self._mp3 is not None and self._mp3.is_damaged)
                if is_damaged and self.damaged_at is None:
                    self.damaged_at = round(self._seconds * self.rate) if self._seconds else 0
                self._last_failed = False
                self._seconds += frame.samples / frame.sample_rate
                yield frame

    def _packets(self) -> Iterator["av.Packet[Any]"]:
        is_alac = self._format == "caf" and self._stream.codec_context.name == "alac"
        for packet in self._container.demux(self._stream):
            if packet.size:
                self._bytes_read = (packet.pos or 0) + packet.size
            if is_alac and packet.size:
                # Its last frame is already short, but FFmpeg 8.1 marks it to be shortened again.
                yield av.Packet(bytes(packet))
            elif self._mp3 is None or not packet.size:  # an empty one flushes the decoder
                yield packet
            elif frame := self._mp3.frame_in(bytes(packet), packet.pos):
                # The packet itself says how much of the encoder's padding to drop.
                yield packet if len(frame) == packet.size else av.Packet(frame)


def _shape(frame: av.AudioFrame) -> tuple[int, int, str]:
    return frame.sample_rate, frame.layout.nb_channels, frame.format.name


def _joined(frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """Join a codec's small frames, as converting each alone takes longer than decoding it."""
    queue = av.AudioFifo()
    for frame in frames:
        frame.pts = None  # the queue refuses gaps in time
        queue.write(frame)
        if queue.samples >= _BLOCK and (full := queue.read()):
            yield full
    if rest := queue.read():
        yield rest
