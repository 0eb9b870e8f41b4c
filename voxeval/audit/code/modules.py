"""Find the audited file that an import names."""

import os

from voxeval.audit.source import SourceFile


class Modules:
    def __init__(self, sources: list[SourceFile]) -> None:
        self._by_path: dict[str, SourceFile] = {}
        for source in sources:
            stem, suffix = os.path.splitext(os.path.abspath(source.path))
            if suffix == ".py":
                self._by_path[stem.removesuffix(f"{os.sep}__init__")] = source
        self._found: dict[tuple[str, int, str], SourceFile | None] = {}

    def find(self, name: str, level: int, importer: str) -> SourceFile | None:
        """Look beside the importing file, then in each folder above it."""
        key = name, level, importer
        if key not in self._found:
            self._found[key] = self._search(name.replace(".", os.sep), level, importer)
        return self._found[key]

    def _search(self, relative: str, level: int, importer: str) -> SourceFile | None:
        parts = os.path.abspath(importer).split(os.sep)
        depths = range(len(parts) - 1, 0, -1)
        for depth in depths[level - 1 : level] if level else depths:
            source = self._by_path.get(os.sep.join([*parts[:depth], relative]).rstrip(os.sep))
            if source and source.blocks and source.blocks[0].file != importer:
                return source
        return None
