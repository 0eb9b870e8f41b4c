"""One rule of a gate, which becomes one test. A rule that cannot be checked fails."""

import warnings
from collections.abc import Callable
from typing import NamedTuple

from voxeval.data.options import accepted_codes
from voxeval.errors import options_as_keys
from voxeval.gate.subject import Subject
from voxeval.gate.verdicts import Verdict


class GateRule(NamedTuple):
    """``kind`` gives the test's marker, ``voxeval_KIND``."""

    name: str
    kind: str
    check: Callable[[Subject], Verdict]

    def judge(self, subject: Subject) -> Verdict:
        if (reason := subject.gate.why_off(self.name)) is not None:
            return Verdict(f"switched off: {reason}", skipped=True)
        try:
            # A library's warning says nothing of the model, even where the project makes warnings errors.
            with options_as_keys(), warnings.catch_warnings(action="default"):
                return self.check(subject).accepting(accepted_codes(subject.gate.accept))
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # the team's model may also exit, or skip the test
            return Verdict.of_error(error)
