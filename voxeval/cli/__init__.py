"""The command line."""

import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence

from voxeval.runtime import ONE_THREAD, seldom_collecting


def run() -> None:
    """The program, with the settings that are only right for a process of our own."""
    os.environ.update(ONE_THREAD | os.environ)  # so that --jobs bounds every thread
    if isinstance(sys.stdout, io.TextIOWrapper):  # a code page may lack a label's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with seldom_collecting():
            main()
    finally:
        gc.freeze()


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. Unusable input gets a message and exit status 2, never a traceback."""
    from voxeval.cli.commands import app
    from voxeval.cli.output import print_json
    from voxeval.errors import InputError, options_as_flags, printable
    from voxeval.findings import Finding, FindingsError

    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        with warnings.catch_warnings(), options_as_flags():
            warnings.showwarning = lambda message, *_: print(
                f"warning: {printable(message)}", file=sys.stderr
            )
            app(arguments, prog_name="voxeval")
    except MemoryError:
        print(
            "error: There is not enough memory. Use fewer --jobs, or a part of the data with --sample.",
            file=sys.stderr,
        )
        sys.exit(2)
    except (InputError, OSError) as error:
        message = str(error)
        if isinstance(error, OSError) and error.strerror:
            where = f"{error.filename}: " if error.filename else ""
            message = f"{where}{error.strerror}. Check the path, its permissions and the free space."
        findings = (
            error.findings
            if isinstance(error, FindingsError)
            else [Finding("unusable-input", "error", message)]
        )
        if "--json" in arguments:
            print_json({"findings": [finding.to_dict() for finding in findings]})
        print(f"error: {printable(message)}", file=sys.stderr)
        sys.exit(2)
