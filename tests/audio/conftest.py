import av
import numpy as np
import pytest
import soundfile

RATE = 16_000
_SOUNDFILE = {
    "wav": {},
    "flac": {},
    "mp3": {},
    "ogg": {},
    "opus": {"format": "OGG", "subtype": "OPUS"},
    "gsm.wav": {"subtype": "GSM610"},
    "adpcm.wav": {"subtype": "IMA_ADPCM"},
    "sph": {"format": "NIST"},
}
_FFMPEG = {
    "m4a": ("ipod", "aac", {}),
    "aac": ("adts", "aac", {}),
    "webm": ("webm", "libopus", {}),
    "flac.ogg": ("ogg", "flac", {}),
    "alac.caf": ("caf", "alac", {}),
    "bare.mp3": ("mp3", "libmp3lame", {"write_xing": "0", "id3v2_version": "0"}),
    "tagged.mp3": ("mp3", "libmp3lame", {}),
    "mp3.wav": ("wav", "libmp3lame", {}),
}


@pytest.fixture
def write(tmp_path):
    """Write samples at 16 kHz, in the format that follows the name's first dot."""

    def written(name, samples):
        file, kind = tmp_path / name, name.partition(".")[2]
        if kind in _SOUNDFILE:
            soundfile.write(file, samples, RATE, **_SOUNDFILE[kind])
        elif kind == "shorten.sph":
            file.write_bytes(shorten_sphere(samples))
        else:
            encode(file, samples, *_FFMPEG[kind])
        return file

    return written


def encode(file, samples, container_format, codec, options):
    with av.open(str(file), "w", format=container_format, options=options) as container:
        stream = container.add_stream(codec, rate=RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.int16(samples * 2**15)[None], format="s16", layout="mono")
        frame.sample_rate, frame.pts = RATE, 0
        for packet in (*stream.encode(frame), *stream.encode(None)):
            container.mux(packet)


def shorten_sphere(samples):
    """No library writes shorten. This is its plainest form: Rice codes of the samples themselves."""

    def rice(value, bits):
        return "0" * (value >> bits) + f"{1 << bits | value % (1 << bits):b}"

    def number(value):
        return rice(value.bit_length(), 2) + rice(value, value.bit_length())

    values, block = np.int16(samples * 2**15).tolist(), 200
    # 16 bits, one channel, the block's size, and no predictor, means or skipped bytes
    codes = [number(each) for each in (5, 1, block, 0, 0, 0)]
    for start in range(0, len(values), block):
        codes += [rice(0, 2), rice(11, 3)]
        codes += [
            rice(2 * each if each >= 0 else -2 * each - 1, 12) for each in values[start : start + block]
        ]
    bits = "".join([*codes, rice(4, 2)])
    bits += "0" * (-len(bits) % 32)
    header = (
        f"NIST_1A\n   1024\nchannel_count -i 1\nsample_rate -i {RATE}\nsample_count -i {len(values)}\n"
        "sample_n_bytes -i 2\nsample_byte_format -s2 01\nsample_coding -s26 pcm,embedded-shorten-v2.00\nend_head\n"
    )
    return header.encode().ljust(1024) + b"ajkg\2" + int(bits, 2).to_bytes(len(bits) // 8)
