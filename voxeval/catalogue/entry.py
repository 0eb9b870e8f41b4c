"""What the catalogue says of one finding code."""

from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "info"]
RuleName = Literal[
    "schema",
    "leakage",
    "leakage-audio",
    "shortcuts",
    "better-than-null",
    "limits",
    "no-regression",
    "stress",
    "audit-code",
    "check",
]
ChecklistLine = Literal["Groups apart", "Copies apart", "No shortcut", "Beats chance", "Altered audio"]

ERROR: tuple[Severity, ...] = ("error",)
WARNING: tuple[Severity, ...] = ("warning",)
NOTE: tuple[Severity, ...] = ("info",)


class Code(NamedTuple):
    """One finding code.

    Attributes
    ----------
    severities : tuple of {"error", "warning", "info"}
        Those that its findings may have, the usual one first.
    meaning, remedy : str
        Sentences for the manual, with names and options in backticks.
    rule : str or None
        The gate rule that reports it and that it fails. None if no gate meets it, or if any rule may give it.
    fails_gate : bool
        Whether a gate fails on it even when it is only a warning.
    is_gap : bool
        Whether it tells of something that was not checked, rather than of a fault.
    acceptable : bool
        Whether a user may accept it. Input that cannot be read cannot be accepted.
    checklist : str or None
        The line of a result's checklist that it speaks for.
    """

    severities: tuple[Severity, ...]
    meaning: str
    remedy: str
    rule: RuleName | None = None
    fails_gate: bool = False
    is_gap: bool = False
    acceptable: bool = False
    checklist: ChecklistLine | None = None

    @property
    def plain_remedy(self) -> str:
        """The remedy as a message gives it, without the manual's backticks."""
        return self.remedy.replace("`", "")
