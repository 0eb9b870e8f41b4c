name: Model gate

on: [pull_request]

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # Set the repository variable VOXEVAL_SOURCE to a wheel, or to git+URL of a clone of voxeval.
      - run: python -m pip install "$SOURCE"
        env:
          SOURCE: ${{ vars.VOXEVAL_SOURCE }}
      - run: python train.py
      - run: pytest --voxeval-report=gate.md
      - if: always() && hashFiles('gate.md') != ''
        run: cat gate.md >> "$GITHUB_STEP_SUMMARY"
