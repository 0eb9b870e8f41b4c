"""Run an audit in a child process with a time limit. That guards against accidents, not against malice."""

import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import cloudpickle

from voxeval.audit.metric.checks import run_checks, stopped
from voxeval.audit.metric.loading import describe, load
from voxeval.audit.metric.request import AuditRequest
from voxeval.audit.metric.result import MetricAudit
from voxeval.catalogue.audit_metric import REMEDIES
from voxeval.errors import InputError, option
from voxeval.findings import Finding, Place
from voxeval.sending import pickled_by_value

_CHILD = "import sys; from voxeval.audit.metric.isolation import serve; serve(sys.argv[1])"
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def run_in_child(target: str, request: AuditRequest, timeout: float) -> MetricAudit:
    with TemporaryDirectory(prefix="voxeval-") as name:
        folder = Path(name)
        with pickled_by_value(Path()):
            (folder / "request").write_bytes(cloudpickle.dumps((target, request)))
        status = _run(folder, timeout)
        if (folder / "reply").exists():
            reply: MetricAudit | str = pickle.loads((folder / "reply").read_bytes())
            if isinstance(reply, str):
                raise InputError(reply)
            return reply
        is_loaded = (folder / "loaded").exists()
    if status is not None:
        raise InputError(
            f"{target} ended the process with status {status} while it was {'called' if is_loaded else 'loaded'}. "
            "Copy the function to a file of its own, without the code that exits or crashes."
        )
    if not is_loaded:
        raise InputError(
            f"{target} was still loading after {timeout:g} s. Raise {option('timeout')}, or copy the function and the "
            "values that it needs to a file of its own."
        )
    message = f"The calls to it had not ended after {timeout:g} s."
    finding = Finding("timeout", "error", message, REMEDIES["timeout"], Place(target.rpartition(":")[0]))
    return stopped(target, request.as_metric, finding, "time ran out")


def _run(folder: Path, timeout: float) -> int | None:
    """Return the child's exit status, or None if it had to be stopped."""
    environment = {
        **os.environ,
        **_ONE_THREAD,
        "HYPOTHESIS_STORAGE_DIRECTORY": str(folder),
        "MPLBACKEND": "Agg",
        "PYTHONHASHSEED": "0",
        "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
    }
    child = subprocess.Popen(
        [sys.executable, "-P", "-c", _CHILD, str(folder)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=environment,
        start_new_session=True,
    )
    try:
        return child.wait(timeout)
    except subprocess.TimeoutExpired:
        return None
    finally:
        if child.poll() is None:
            if sys.platform != "win32":  # with whatever it started
                with suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)
            child.kill()
            child.wait()


def serve(name: str) -> None:
    """The child's side. It replies in a file, since the audited code may print anything."""
    folder = Path(name)
    target, request = pickle.loads((folder / "request").read_bytes())
    reply: MetricAudit | str
    try:
        loaded = load(target)
        (folder / "loaded").touch()
        sys.path.append(str(Path(target.rpartition(":")[0]).parent))  # for imports inside the function
        reply = run_checks(loaded, target, request)
    except InputError as error:
        reply = str(error)
    except Exception as error:
        reply = f"{target} could not be audited ({describe(error)}). Wrap it in a function that returns one number."
    (folder / "partial").write_bytes(pickle.dumps(reply))
    (folder / "partial").replace(folder / "reply")
    os._exit(0)  # threads that the audited code left running must not hold the audit up
