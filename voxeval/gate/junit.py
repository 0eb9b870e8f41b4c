"""Each rule's figures as JUnit properties. In pytest's default family, only a suite may have those."""

from typing import Any

import pytest

from voxeval.errors import printable


def add_to_test(item: pytest.Item, verdict: dict[str, Any], prefix: str) -> None:
    if not _needs_suite(item.config):
        item.user_properties += _properties(verdict, prefix)


def add_to_suite(config: pytest.Config, verdict: dict[str, Any]) -> None:
    if _needs_suite(config):
        writers = (each for each in config.pluginmanager.get_plugins() if type(each).__name__ == "LogXML")
        for writer in writers:
            for name, value in _properties(verdict, f"voxeval.{verdict['gate']}.{verdict['rule']}"):
                writer.add_global_property(name, value)


def _needs_suite(config: pytest.Config) -> bool:
    return bool(config.getoption("xmlpath", None)) and config.getini("junit_family") == "xunit2"


def _properties(verdict: dict[str, Any], prefix: str) -> list[tuple[str, object]]:
    values = {**verdict["figures"], "summary": printable(verdict["summary"])}
    return [(f"{prefix}.{name}", value) for name, value in values.items()]
