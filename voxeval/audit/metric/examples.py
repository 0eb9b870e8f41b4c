"""Write a counterexample as Python: the call, and a test that fails until the function is fixed."""

import re
from itertools import groupby
from typing import Any

import numpy as np

from voxeval.audit.metric.discovery import Interpretation
from voxeval.audit.metric.judging import CaseVerdict
from voxeval.audit.metric.subject import AuditedFunction
from voxeval.metrics.inputs import Array

_LONG = 24
_IMPORTS = {"np.": "import numpy as np", "pd.": "import pandas as pd", "torch.": "import torch"}


def shown(value: Array) -> str:
    return f"{value:.6g}" if value.ndim == 0 else str(value.round(4).tolist())


def _code(value: Any) -> str:
    if isinstance(value, np.ndarray):
        dtype = ", dtype=np.uint8" if value.dtype == np.uint8 else ""
        return f"np.array({_code(value.tolist())}{dtype})"
    if hasattr(value, "detach"):
        return f"torch.tensor({_code(value.tolist())})"
    if hasattr(value, "iloc"):
        return f"pd.{type(value).__name__}({_code(value.to_numpy().tolist())})"
    if isinstance(value, tuple):
        return f"({', '.join(map(_code, value))},)"
    if not isinstance(value, list):
        return repr(value)
    if len(value) > _LONG:
        runs = [(code, len(list(run))) for code, run in groupby(map(_code, value))]
        if 3 * len(runs) < len(value):
            return " + ".join(f"[{code}] * {size}" for code, size in runs)
    return f"[{', '.join(map(_code, value))}]"


def evidence(
    subject: AuditedFunction, reading: Interpretation, verdict: CaseVerdict, changed: str | None = None
) -> dict[str, Any]:
    """``changed`` names a parameter that the call alters; the test is then about that."""
    arguments = {name: _code(value) for name, value in reading.convention.arguments(verdict.case).items()}
    positional, keywords = subject.split({name: name for name in arguments})
    name = subject.name if subject.name.isidentifier() and subject.name not in arguments else "function"
    call = f"{name}({', '.join([*positional, *(f'{key}={key}' for key in keywords)])})"
    expected = verdict.expected * reading.agreement.scale
    body = [f"{parameter} = {code}" for parameter, code in arguments.items()]
    if changed:
        body += [call, f"np.testing.assert_equal(np.asarray({changed}), np.asarray({arguments[changed]}))"]
    else:
        wanted = re.sub(r"\bnan\b", "np.nan", repr(expected.round(8).tolist()))
        slack = reading.agreement.tolerance * reading.agreement.scale
        if (figure := verdict.answer.figures.get(reading.path)) and figure.is_converted:
            body += [f"got = figures({call}, {subject.item_names!r})[{reading.path!r}].value"]
        else:
            body += [f"got = {call}{reading.path}"]
        body += [f"np.testing.assert_allclose(got, {wanted}, atol={slack:.2g})"]
    text = "\n    ".join(body)
    header = [line for prefix, line in _IMPORTS.items() if prefix in text]
    if "= figures(" in text:
        header.append("from voxeval.audit.metric.outputs import figures")
    if not re.search("<|^__main__:", subject.target):  # a lambda or a local function cannot be imported
        header += [
            "from voxeval.audit.metric import load_function",
            "",
            f"{name} = load_function({subject.target!r})",
        ]
    return {
        "rows": len(verdict.case),
        "arguments": arguments,
        "got": None if verdict.got is None else verdict.got.tolist(),
        "expected": expected.tolist(),
        "test": "\n".join(header) + f"\n\n\ndef test_{name}():\n    {text}\n",
    }
