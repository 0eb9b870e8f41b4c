"""What the site adds to the Markdown in docs/: the README, the changelog and the audits' finding codes."""

import re
from pathlib import Path

from mkdocs.structure.files import File

from voxeval.audit.code import RULES
from voxeval.audit.metric.remedies import REMEDIES

ROOT = Path(__file__).parents[2]
OUTSIDE = {"README.md": "index.md", "CHANGELOG.md": "changelog.md"}


def on_files(files, config):
    for name, page in OUTSIDE.items():
        text = (ROOT / name).read_text(encoding="utf-8").replace("](docs/", "](")
        files.append(File.generated(config, page, content=text))
    return files


def on_page_markdown(markdown, **_):
    for name, page in OUTSIDE.items():
        markdown = re.sub(rf"\]\((\.\./)?{re.escape(name)}", f"]({page}", markdown)
    rules = [
        f"| [`{code}`](audit-code.md#{code}) | {rule.severity} | {rule.summary} | {rule.remedy} |"
        for code, rule in RULES.items()
    ]
    table = "\n".join(["| Code | Severity | Meaning | Remedy |", "|---|---|---|---|", *rules])
    links = ", ".join(f"[`{code}`](audit-metric.md#finding-codes)" for code in sorted(REMEDIES))
    markdown = markdown.replace("<!-- codes of audit code -->", table)
    return markdown.replace("<!-- codes of audit metric -->", links)
