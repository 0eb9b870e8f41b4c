site_name: voxeval
site_description: Tells you whether an audio classifier's score is real.
site_dir: build/site
use_directory_urls: false  # so that the site also opens from disk
strict: true
hooks: [docs/theme/hooks.py]
exclude_docs: |
  theme/*.py
  theme/templates/
  __pycache__/
watch: [README.md, CHANGELOG.md, voxeval]

theme:
  name: readthedocs
  highlightjs: false  # it would be loaded from another host
  navigation_depth: 2
extra_css: [theme/manual.css]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - toc: { permalink: "#" }
  - pymdownx.highlight: { noclasses: true }
  - pymdownx.superfences

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: numpy
            docstring_options: { warn_unknown_params: false }  # keywords behind **options are listed too
            docstring_section_style: list
            show_root_heading: true
            filters: ["!^_"]
            extensions: [docs/theme/docstrings.py]
            heading_level: 3
            show_source: false
            show_bases: false
            separate_signature: true
            merge_init_into_class: true

nav:
  - Overview: index.md
  - Start here:
      - tutorial.md
      - how-to-tasks.md
      - events.md
      - verification.md
      - how-to-frameworks.md
      - glossary.md
  - Input:
      - data.md
      - other-tools.md
      - tasks.md
      - features.md
      - embeddings.md
  - Evaluating and gating:
      - evaluation.md
      - gate.md
      - baselines.md
      - regressions.md
      - report.md
      - recipes.md
      - running.md
  - Checks:
      - check.md
      - leakage.md
      - groups.md
      - shortcuts.md
      - stress.md
  - Audits:
      - audit-code.md
      - audit-metric.md
      - audit-scores.md
  - Reference:
      - reference/commands.md
      - reference/gate-keys.md
      - reference/findings.md
      - api.md
      - metrics.md
      - metrics-of-tags-and-ratings.md
      - statistics.md
      - benchmarks.md
      - changelog.md
      - development.md
