"""An audit of reported figures, in a terminal."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.console import RenderableType

from voxeval.errors import counted, listing
from voxeval.report.text import finding_lines, grid, prose

if TYPE_CHECKING:
    from voxeval.audit.scores import ScoresAudit

_SHOWN = 40


def scores_audit(result: "ScoresAudit") -> Iterator[RenderableType]:
    if (fits := result.fits) and fits.matrices:
        yield prose(
            f"{counted(fits.n_rounded, 'confusion matrix fits', 'confusion matrices fit')} if every figure was "
            f"rounded, and {fits.n_rounded_or_cut - fits.n_rounded:,} more if some were cut off.",
            "bold",
        )
        rows = (
            [
                f"only if {listing(fit['cut_off'])} was cut off" if fit["cut_off"] else "rounded",
                *(fit[cell] for cell in ("tp", "fp", "tn", "fn")),
                *(f"{value:.4f}" for value in fit["values"].values()),
            ]
            for fit in fits.matrices[:_SHOWN]
        )
        yield grid(["fits", "TP", "FP", "TN", "FN", *fits.matrices[0]["values"]], rows)
        if (unshown := fits.n_rounded_or_cut - _SHOWN) > 0:
            yield prose(f"  ... and {unshown:,} more. More figures, or more digits, narrow them down.")
    if result.claims:
        claims = (
            [claim.metric, verdict, claim.text, "" if value is None else f"{value:.4f}"]
            for claim, value, verdict, _ in result.claims
        )
        yield grid(["metric", "verdict", "claimed", "recomputed"], claims, left=2)
    if result.null_accuracy is not None:
        yield prose(
            f"Null accuracy, from always guessing the most frequent class: {result.null_accuracy:.4f}."
        )
    yield from finding_lines(result.findings)
