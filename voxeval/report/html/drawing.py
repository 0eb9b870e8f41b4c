"""SVG paths, in whole units so that the page stays small. Inputs lie in the unit square, with y upwards."""

from collections.abc import Iterator, Sequence

import numpy as np

from voxeval.metrics.inputs import Array


def _on_canvas(points: Array, width: int, height: int) -> Array:
    placed: Array = np.rint(points * [width, -height] + [0, height]).astype(int)
    return placed


def line(x: Array, y: Array, size: int) -> str:
    points = _on_canvas(np.column_stack([x, y]), size, size)
    steps: list[list[int]] = []
    for dx, dy in np.diff(points, axis=0).tolist():
        if steps and dx * steps[-1][1] == dy * steps[-1][0] and dx * steps[-1][0] + dy * steps[-1][1] >= 0:
            steps[-1] = [steps[-1][0] + dx, steps[-1][1] + dy]  # it goes straight on
        else:
            steps.append([dx, dy])
    return f"m{points[0, 0]} {points[0, 1]} " + " ".join(f"{dx} {dy}" for dx, dy in steps).replace(" -", "-")


def scatter(points: Array, outline: str, width: int, height: int) -> str:
    return "".join(f"M{x} {y}{outline}" for x, y in _on_canvas(points, width, height).tolist())


def _runs(mask: Array) -> Iterator[tuple[int, int, int]]:
    """Yield the row, start and length of each stretch of true cells."""
    rows, edges = np.nonzero(np.diff(mask, axis=1, prepend=False, append=False))
    return zip(rows[::2].tolist(), edges[::2].tolist(), (edges[1::2] - edges[::2]).tolist(), strict=True)


def region(grid: Array, code: int) -> str:
    """Cover the cells that hold a code with strokes one cell wide."""
    return "".join(f"M{x} {y}.5h{length}" for y, x, length in _runs(grid[::-1] == code))


def borders(grid: Array) -> str:
    """Trace the edges between cells that differ."""
    cells = grid[::-1]
    across = (f"M{x} {y + 1}h{length}" for y, x, length in _runs(cells[1:] != cells[:-1]))
    down = (f"M{x + 1} {y}v{length}" for x, y, length in _runs(cells.T[1:] != cells.T[:-1]))
    return "".join([*across, *down])


def columns(values: Sequence[float], top: float, height: int) -> str:
    """Stand a stroke one unit wide on the baseline for each value above zero."""
    heights = (round(height * value / top) for value in values)
    return "".join(f"M{at}.5 {height}v-{size}" for at, size in enumerate(heights) if size > 0)
