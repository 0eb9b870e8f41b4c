"""The names by which the plugin and the rest of the gate know each other's files and results."""

from typing import Any

import pytest

FILE_NAME = "voxeval.toml"
GATE_FILE = "voxeval_gate_file"  # the attribute that marks a test made by testing.gate_test
VERDICTS = pytest.StashKey[list[dict[str, Any]]]()
