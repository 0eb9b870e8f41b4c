"""Choose the decoder for a file, by its content."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import soundfile

from voxeval.audio import ogg
from voxeval.audio.sndfile import SndfileSource, Stream
from voxeval.audio.source import Source, undecodable
from voxeval.errors import InputError

_HEAD = 1024  # bytes: a SPHERE header
_PLAIN = (b"RIFF", b"RIFX", b"RF64", b"fLaC", b"FORM")  # if libsndfile refuses these, FFmpeg would only guess


@contextmanager
def opened(file: str) -> Iterator[Source]:
    with ExitStack() as stack:
        raw = stack.enter_context(open(file, "rb", buffering=0))
        head = raw.read(_HEAD)
        if head.startswith(b"version https://git-lfs"):
            raise InputError("This is a Git LFS pointer, not audio. Run 'git lfs pull' to get the file.")
        if not head:
            raise InputError("The file is empty. Copy it again, or remove it.")
        # libsndfile reads an MP3 only as far as its estimate, and writes to stderr even as it opens one.
        if not (_may_be_mpeg(head) or (head.startswith(ogg.PAGE) and ogg.is_chained(file))):
            raw.seek(0)
            try:
                # Given the name, it would try that decoder on whatever it does not know.
                stream = stack.enter_context(Stream(raw if file.lower().endswith(".mp3") else file))
            except soundfile.LibsndfileError as error:
                if head.startswith(_PLAIN):
                    raise undecodable(error.error_string) from None
            else:
                if not stream.subtype.startswith("MPEG"):  # inside a WAV with an unusual header
                    yield SndfileSource(file, stream, head)
                    return
        from voxeval.audio import ffmpeg  # slow to load

        with ffmpeg.opened(file) as source:
            yield source


def _may_be_mpeg(head: bytes) -> bool:
    """It starts with a tag, with a frame's eleven set bits, or with a WAV header that names MP3."""
    is_wrapped = head[8:16] == b"WAVEfmt " and head[20:22] == b"\x55\0"
    return head.startswith(b"ID3") or head[:2] >= b"\xff\xe0" or is_wrapped
