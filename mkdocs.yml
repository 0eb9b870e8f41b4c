site_name: voxeval
site_description: Tells you whether an audio classifier's score is real.
site_dir: build/site
strict: true
hooks: [docs/theme/hooks.py]
exclude_docs: |
  theme/*.py
  theme/templates/
  __pycache__/
watch: [README.md, CHANGELOG.md, voxeval]

theme:
  name: material
  font: false  # web fonts would be loaded from another host
  features: [content.code.copy, navigation.footer, navigation.top, search.highlight, toc.follow]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      toggle: { icon: material/weather-night, name: Switch to dark mode }
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      toggle: { icon: material/weather-sunny, name: Switch to light mode }
extra_css: [theme/manual.css]
extra:
  polyfills:  # the theme loads these before its own script
    - theme/iframe-worker.js  # without a file of this name, the offline plugin loads one from another host
    - theme/search.js

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - toc: { permalink: "#" }
  - pymdownx.highlight
  - pymdownx.superfences

plugins:
  - search:
      # metrics.f1 is found in voxeval.metrics.f1, and a flag or a finding code stays one word.
      separator: '[\s,:;!?=*\[\](){}"''“”`/]+|\.(?!\d)'
      pipeline: []  # no stemming and no trimming, so that names are found as they are spelt
  - offline  # so that the site and its search also work from disk
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: numpy
            docstring_options:
              warn_unknown_params: false  # keywords behind **options are listed too
              warn_missing_types: false  # names that share an entry have their types in the signature
            docstring_section_style: list
            show_root_heading: true
            filters: ["!^_"]
            extensions: [docs/theme/docstrings.py]
            heading_level: 2
            show_source: false
            show_bases: false
            separate_signature: true
            merge_init_into_class: true

nav:
  - Overview: index.md
  - Start here:
      - install.md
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
      - Commands: reference/commands.md
      - Gate keys: reference/gate-keys.md
      - Finding codes: reference/findings.md
      - metrics.md
      - metrics-of-tags-and-ratings.md
      - statistics.md
      - benchmarks.md
  - Python API:
      - Index: api.md
      - api/jobs.md
      - api/data.md
      - api/results.md
      - api/findings.md
      - api/scikit-learn.md
      - voxeval.metrics: api/metrics.md
      - voxeval.stats: api/stats.md
      - voxeval.schemas: api/schemas.md
      - voxeval.features: api/features.md
      - voxeval.plots: api/plots.md
      - voxeval.testing: api/testing.md
      - voxeval.strategies: api/strategies.md
      - voxeval.audit.code: api/audit-code.md
      - voxeval.audit.metric: api/audit-metric.md
      - voxeval.audit.scores: api/audit-scores.md
  - changelog.md
  - development.md
