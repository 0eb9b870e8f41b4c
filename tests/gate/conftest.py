import pytest
from teams import GATE, predictions


@pytest.fixture
def project(pytester):
    """Write a user's repository, run pytest in it, and return the names of the failed rules with the result."""

    def run(*arguments, gate=GATE, validation=None, train=None):
        for file, rows in {
            "out/validation.csv": predictions() if validation is None else validation,
            "data/train.csv": predictions(speakers=range(20, 30)).drop(columns="prediction")
            if train is None
            else train,
        }.items():
            (pytester.path / file).parent.mkdir(exist_ok=True)
            rows.to_csv(pytester.path / file, index=False)
        (pytester.path / "voxeval.toml").write_text(gate)
        result = pytester.runpytest("-rf", "-p", "no:cacheprovider", *arguments)
        return {
            line.split()[1].split("::")[-1] for line in result.outlines if line.startswith("FAILED")
        }, result

    return run
