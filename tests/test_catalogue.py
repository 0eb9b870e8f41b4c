"""What a finding learns from the catalogue of codes."""

import pytest

from voxeval.catalogue import ACCEPTABLE, CODES, audit_code, audit_metric, audit_scores
from voxeval.data.options import accepted_codes
from voxeval.errors import InputError
from voxeval.findings import Finding


@pytest.mark.parametrize(
    ("code", "rule", "fails_gate", "is_gap"),
    [
        ("label-copy", "schema", True, False),
        ("silent-audio", "leakage", False, False),
        ("audio-not-checked", "leakage-audio", True, True),
        ("not-analysed", "audit-code", True, True),
        ("scored-on-train", "schema", True, False),  # the code audit has it too
        ("crash", None, False, False),
        ("our-own", None, False, False),
        ("licence-not-checked", None, False, True),
    ],
)
def test_a_finding_looks_its_code_up(code, rule, fails_gate, is_gap):
    finding = Finding(code, "warning", "")
    assert (finding.rule, finding.fails_gate, finding.is_gap) == (rule, fails_gate, is_gap)


def test_a_code_that_fails_a_gate_has_a_rule_and_can_be_a_warning():
    failing = [entry for entry in CODES.values() if entry.fails_gate]
    assert failing
    assert all(entry.rule and "warning" in entry.severities for entry in failing)


def test_a_code_with_several_entries_is_a_gap_in_all_or_in_none():
    entries = [*audit_code.CODES.items(), *audit_metric.CODES.items(), *audit_scores.CODES.items()]
    assert [code for code, entry in entries if entry.is_gap != CODES[code].is_gap] == []


def test_a_failed_schema_cannot_be_accepted():
    assert accepted_codes(dict.fromkeys(ACCEPTABLE, "why")).keys() == set(ACCEPTABLE)
    with pytest.raises(InputError, match="schema-failed"):
        accepted_codes({"schema-failed": "why"})
