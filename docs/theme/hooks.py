"""What the site adds to the Markdown in docs/: the README, the changelog, an index of names, and labels for cells."""

import re
from operator import attrgetter
from pathlib import Path

from mkdocs.structure.files import File

import voxeval

ROOT = Path(__file__).parents[2]
OUTSIDE = {"README.md": "index.md", "CHANGELOG.md": "changelog.md"}
INDEX = "<!-- The built site lists every public name here. -->"
MODULES = ["metrics", "stats", "schemas", "features", "plots", "testing", "strategies"]
MODULES += [f"audit.{name}" for name in voxeval.audit.__all__]


def on_files(files, config):
    for name, page in OUTSIDE.items():
        text = (ROOT / name).read_text(encoding="utf-8").replace("](docs/", "](")
        files.append(File.generated(config, page, content=text))
    return files


def on_page_markdown(markdown, **_):
    for name, page in OUTSIDE.items():
        markdown = re.sub(rf"\]\((\.\./)?{re.escape(name)}", f"]({page}", markdown)
    return markdown.replace(INDEX, index_of_names()) if INDEX in markdown else markdown


def on_page_content(html, **_):
    return re.sub(r"(?s)<table>.*?</table>", lambda found: labelled(found[0]), html)


def index_of_names():
    """Link to each public function and class. The build fails if one of them is on no page."""
    modules = {"voxeval": voxeval} | {f"voxeval.{name}": attrgetter(name)(voxeval) for name in MODULES}
    sections = []
    for path, module in modules.items():
        names = (name for name in module.__all__ if callable(getattr(module, name)))
        own = (name for name in names if module is voxeval or name not in ("Finding", "Place"))
        links = (f"[`{name}`][{path}.{name}]" for name in sorted(own, key=str.lower))
        sections.append(f"## {path}\n\n{', '.join(links)}")
    return "\n\n".join(sections)


def labelled(table):
    """Give each cell its column's name, for a table that a phone shows as a list of rows."""
    heads = [as_text(head) for head in re.findall(r"(?s)<th\b[^>]*>(.*?)</th>", table)]
    cells = [as_text(cell) for cell in re.findall(r"(?s)<td\b[^>]*>(.*?)</td>", table)]
    longest_word = max(map(len, " ".join(cells).split()), default=0)
    if len(heads) <= 3 and longest_word <= 12 and all(len(cell) < 60 for cell in cells):
        return table  # it fits as it is
    labels = iter(heads * len(cells))
    table = re.sub(r"<td\b", lambda _: f'<td data-label="{next(labels)}"', table)
    return table.replace("<table>", "<table data-stacked>")


def as_text(html):
    return re.sub(r"<[^>]+>", "", html).replace('"', "&quot;").strip()
