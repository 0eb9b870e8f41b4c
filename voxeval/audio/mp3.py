"""Tell an MP3's frames from its tags and from damage.

FFmpeg hands over each frame with whatever came before it in one packet, and refuses that packet alike
whether a joined file's tag or a hole came first. Nor does it say whether a length is stated or guessed.
"""

import re
from pathlib import Path

_MPEG1_KBITS = (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0)
_MPEG2_KBITS = (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0)
_RATES = {3: (44_100, 48_000, 32_000, 0), 2: (22_050, 24_000, 16_000, 0), 0: (11_025, 12_000, 8000, 0)}
_LONGEST_FRAME = 1441  # bytes
_SYNC = re.compile(rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb]..", re.DOTALL)  # of layer III
_FRAME_COUNT = re.compile(
    rb"(?:Xing|Info)\0\0\0[\1\3\5\7\x09\x0b\x0d\x0f](.{4})|VBRI\0\1.{8}(.{4})", re.DOTALL
)


class Mp3Frames:
    """Give it each packet in turn."""

    def __init__(self, file: str) -> None:
        self.is_damaged = False
        self._file, self._count, self._stated = file, 0, 0
        self._tag_left, self._follows_tag, self._ends_midway = 0, False, False

    def frame_in(self, packet: bytes, position: int | None) -> bytes:
        """Return the frame that ends a packet, or nothing."""
        if not self._count and position:
            self._stated = _stated_frames(self._file, position)
        rest = self._without_tags(packet)
        size = _frame_size(rest, 0)
        self._ends_midway = size > len(rest)
        if size >= len(rest):
            frame = rest
            self._follows_tag &= len(rest) < len(packet)
        else:
            starts = (at for at in range(max(0, len(rest) - _LONGEST_FRAME), len(rest)) if rest[at] == 0xFF)
            frame = next((rest[at:] for at in starts if _frame_size(rest, at) == len(rest) - at), b"")
            # Bytes that no frame follows are padding. A picture in a tag can put FFmpeg briefly out of step.
            self.is_damaged |= bool(frame and self._count) and not self._follows_tag
        self._count += bool(frame)
        return frame

    def is_truncated(self) -> bool:
        # Encoders differ on whether the frame that holds the count is counted.
        return self._ends_midway or (self._count < self._stated - 1 and not self.is_damaged)

    def _without_tags(self, packet: bytes) -> bytes:
        while packet and (size := self._tag_left or _tag_size(packet)):
            self._tag_left, self._follows_tag = max(0, size - len(packet)), True
            packet = packet[size:]
        return packet


def _frame_size(data: bytes, at: int) -> int:
    """Return the length of the frame whose header is there, or 0 if none is."""
    if not _SYNC.match(data, at):
        return 0
    version, settings = data[at + 1] >> 3 & 3, data[at + 2]
    kbits = (_MPEG1_KBITS if version == 3 else _MPEG2_KBITS)[settings >> 4]
    rate = _RATES[version][settings >> 2 & 3]
    if not (kbits and rate):
        return 0
    return (144_000 if version == 3 else 72_000) * kbits // rate + (settings >> 1 & 1)


def _tag_size(data: bytes) -> int:
    if data.startswith(b"ID3"):
        return 10 + sum(byte << shift for byte, shift in zip(data[6:10], (21, 14, 7, 0), strict=False))
    if data.startswith(b"APETAGEX"):
        return 32 + int.from_bytes(data[12:16], "little")
    return 128 if data.startswith(b"TAG") else 0


def _stated_frames(file: str, first_packet: int) -> int:
    """Read the count in the Xing or VBRI frame, which lies before the first packet. Without one it is 0."""
    with Path(file).open("rb") as raw:
        start = raw.seek(max(0, first_packet - _LONGEST_FRAME))
        found = _FRAME_COUNT.search(raw.read(first_packet - start))
    return int.from_bytes(found[1] or found[2], "big") if found else 0
