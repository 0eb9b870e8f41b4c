"""Turn a folder of audio into a clips table."""

import os
import re
import statistics
from pathlib import Path

import pandas as pd

from voxeval.columns.standard import SPLIT_NAMES
from voxeval.data.layouts import LAYOUTS
from voxeval.data.patterns import NamePattern
from voxeval.errors import InputError, counted, listing, option, unknown
from voxeval.findings import Finding, Place

# Formats that cannot be decoded are listed too: they must fail by name, not be left out.
AUDIO_SUFFIXES = {
    *(".wav", ".wave", ".w64", ".rf64", ".aif", ".aiff", ".aifc", ".au", ".caf", ".sph", ".nist", ".flac"),
    *(".ogg", ".oga", ".opus", ".mp3", ".m4a", ".aac", ".mp4", ".webm", ".amr", ".wma"),
}
AUDIO_ENDING = f"({'|'.join(map(re.escape, sorted(AUDIO_SUFFIXES)))})$"  # as a pattern

_SPLIT_LISTS = {"validation_list.txt": "validation", "testing_list.txt": "test"}  # as in Speech Commands


def read_folder(
    root: Path, paths: list[str], ignored: list[str], layout: str | None, pattern: str | None
) -> tuple[pd.DataFrame, list[Finding]]:
    """List the clips, sorted by path, with the columns that their names encode."""
    if not paths:
        raise InputError(
            f"{root} holds no audio files. Give the folder that holds the clips, or a table of them."
        )
    if layout is None and pattern is None:
        frame = pd.DataFrame({"path": paths, **columns_from_folders(paths)})
    else:
        # The folder's own name counts, so that one class's or one speaker's folder can be given.
        parent = root.resolve().name
        frame = columns_from_names([f"{parent}/{path}" for path in paths], layout, pattern, str(root))
        frame.insert(0, "path", paths)
        if "split" not in frame and (parts := columns_from_folders(paths).get("split")):
            frame["split"] = parts
    if "split" not in frame and set(ignored) >= _SPLIT_LISTS.keys():
        held_out = {
            path: part for name, part in _SPLIT_LISTS.items() for path in (root / name).read_text().split()
        }
        frame["split"] = [held_out.get(path, "train") for path in paths]
        ignored = [name for name in ignored if name not in _SPLIT_LISTS]
    if not ignored:
        return frame, []
    message = f"Ignored {counted(len(ignored), 'entry', 'entries')} without clips: {listing(ignored, 3)}."
    return frame, [
        Finding("ignored-files", "info", message, place=Place(str(root)), evidence={"paths": ignored})
    ]


def columns_from_names(
    paths: list[str], layout: str | None, pattern: str | None, source: str
) -> pd.DataFrame:
    """Read columns out of each path. A path that does not fit stops the run."""
    if layout is not None and pattern is not None:
        raise InputError("A layout and a pattern both say how to read file names. Give only one.")
    if layout is not None and layout not in LAYOUTS:
        raise InputError(unknown("layout", layout, LAYOUTS))
    reader = NamePattern(pattern or "") if layout is None else LAYOUTS[layout]
    rows = [reader.columns(path) for path in paths]
    if misfits := [path for path, row in zip(paths, rows, strict=True) if row is None]:
        form = (
            f"the pattern {pattern!r}"
            if layout is None
            else f"the {layout} layout ({LAYOUTS[layout].example})"
        )
        raise InputError(
            f"{source}: {len(misfits):,} of {counted(len(paths), 'name')} do not fit {form}: {listing(misfits, 3)}. "
            f"{layout_hint(paths) or 'Change the pattern or the layout, or move those files away.'}"
        )
    return pd.DataFrame(rows)


def fitting_layout(paths: list[str]) -> str | None:
    fitting = (name for name, layout in LAYOUTS.items() if all(layout.columns(path) for path in paths[:200]))
    return next(fitting, None) if paths else None


def layout_hint(paths: list[str]) -> str:
    return f"These names fit {option('layout', name)}." if (name := fitting_layout(paths)) else ""


def files_in(root: Path, layout: str | None) -> tuple[list[str], list[str]]:
    """Return the audio files, and all else."""
    not_clips = LAYOUTS[layout].not_clips if layout in LAYOUTS else ()
    clips: list[str] = []
    ignored: list[str] = []

    def visit(folder: str, prefix: str, above: frozenset[str]) -> None:
        for entry in os.scandir(folder):
            name = prefix + entry.name
            if entry.name.startswith(".") or entry.name in ("__MACOSX", *not_clips):
                ignored.append(name)
            elif not entry.is_dir():
                is_audio = entry.name[entry.name.rfind(".") :].lower() in AUDIO_SUFFIXES
                (clips if is_audio else ignored).append(name)
            elif (real := os.path.realpath(entry.path)) in above:  # a link back to a parent
                ignored.append(name)
            else:
                visit(entry.path, name + "/", above | {real})

    visit(str(root), "", frozenset([os.path.realpath(root)]))
    for name in clips + ignored:
        if name.encode(errors="replace").decode() != name:
            raise InputError(f"{root}: the name {name!a} is not UTF-8. Rename that file.")
    return sorted(clips), sorted(ignored)


def columns_from_folders(paths: list[str]) -> dict[str, list[str]]:
    """Read ``class/clip`` or ``split/class/clip``. Clips that lie loose, or under more levels, have no label."""
    folders = [path.split("/")[:-1] for path in paths]
    columns, levels, depths = {}, [], [len(parts) for parts in folders if parts]
    for depth in range(statistics.median_low(depths or [0])):
        names = [parts[depth] if depth < len(parts) else "" for parts in folders]
        parts = {name: re.sub(r"(?i)[ _-]?(set|data)$", "", name) for name in set(names)}
        if "split" not in columns and all(part.lower() in SPLIT_NAMES for part in parts.values()):
            columns["split"] = [parts[name] for name in names]
        elif all(re.fullmatch(r"(?i)fold[ _-]?\d+", name) for name in parts):
            columns["fold"] = names
        else:
            levels.append(names)
    levels = [names for names in levels if len(set(names)) > 1] or levels[-1:]
    return columns | ({"label": levels[0]} if len(levels) == 1 else {})


def label_hint(paths: list[str]) -> str:
    """Say how to label a folder's clips."""
    *folders, _ = max(paths, key=lambda path: path.count("/")).split("/")
    if hint := layout_hint(paths):
        return hint
    if len(folders) < 2:
        return f"Give each class a folder, or read the labels from the names with {option('pattern', '{label}_*')}."
    ways = (
        f"{option('pattern', '{label}' + '/*' * (len(folders) - depth))} if it is {name!r}"
        for depth, name in enumerate(folders)
    )
    return f"Which level of {'/'.join(folders)}/ is the label? Use {'; or '.join(ways)}."
