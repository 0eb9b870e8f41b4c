"""The order in which a reader expects names."""

import re

_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def natural_key(name: object) -> tuple[list[str | float], str]:
    """Sort numbers by their value, whether they are a whole name or stand inside one.

    >>> sorted(["10", "take 10", "2", "-1", "take 9", "0.25", "0.5"], key=natural_key)
    ['-1', '0.25', '0.5', '2', '10', 'take 9', 'take 10']
    """
    text = str(name)
    if _NUMBER.fullmatch(text):
        return ["", float(text)], text
    pieces = re.split(r"(\d+)", text)  # text at the even places, and digits at the odd ones
    return [float(piece) if at % 2 else piece for at, piece in enumerate(pieces)], text
