"""How categories are told apart in pages and plots: by shape and filling as well as by colour."""

from typing import NamedTuple

# Okabe and Ito's palette for readers with any colour vision, with a darker yellow that shows on white.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#222222", "#e69f00", "#56b4e9", "#8c7b00")
# On a dark page both blues are lighter, the black is white, and the yellow is their own.
ON_DARK = ("#2b8fd6", *COLOURS[1:4], "#eeeeee", COLOURS[5], "#9ad4f5", "#f0e442")
# Matplotlib's name for a shape, and its SVG path from the centre.
_SHAPES = {
    "o": "m-4 0a4 4 0 108 0a4 4 0 10-8 0",
    "^": "m0-5 5 9h-10z",
    "s": "m-3.5-3.5h7v7h-7z",
    "P": "m-1.5-5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z",
    "D": "m0-5 5 5-5 5-5-5z",
    "v": "m0 5 5-9h-10z",
    ">": "m5 0-9 5v-10z",
}
DISTINCT = len(COLOURS) * len(_SHAPES)


class CategoryMark(NamedTuple):
    colour: str
    symbol: str
    outline: str
    filled: bool
    paint: str  # the colour in a page, which follows its dark mode


def mark(position: int) -> CategoryMark:
    symbol = list(_SHAPES)[position % len(_SHAPES)]
    filled = (position // len(_SHAPES) + position % len(_SHAPES)) % 2 == 0
    hue = position % len(COLOURS)
    return CategoryMark(COLOURS[hue], symbol, _SHAPES[symbol], filled, f"var(--mark-{hue})")
