"""Offer an explanation of a wrong figure only if an invented figure would seldom get one."""

from collections.abc import Iterable, Iterator

from voxeval.audit.scores.claims import Claim

SELDOM = 0.08
NEARBY = 0.1  # an invented figure is taken to lie anywhere within this of the claim


def explanations(claim: Claim, candidates: Iterable[tuple[str, float]], *, cut: bool = False) -> list[str]:
    """``candidates`` come likeliest first. Each that is tried raises the chance that the next fits by luck."""
    return list(dict.fromkeys(_fitting(claim, candidates, cut)))


def _fitting(claim: Claim, candidates: Iterable[tuple[str, float]], cut: bool) -> Iterator[str]:
    reach = NEARBY * max(1.0, abs(claim.value))
    figures = set()
    for name, value in candidates:
        if abs(value - claim.value) <= reach:
            figures.add(round(value / claim.step))
        if claim.fits(value, cut=cut) and len(figures) * claim.step / (2 * reach) <= SELDOM:
            yield name
