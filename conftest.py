"""Shared fixtures. Tests use their own cache, and property tests are seeded."""

import gc
import os
import re
import sys
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, Phase, settings

pytest_plugins = ["pytester"]
# These import torch, and have no examples.
collect_ignore = ["voxeval/features/pretrained/encoders.py", "voxeval/features/pretrained/loading.py"]

ROOT = Path(__file__).parent
NO_SKIPS = bool(os.environ.get("VOXEVAL_NO_SKIPS"))
OPTIONAL = re.compile("could not import 'torch'|needs the public corpora")
settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, suppress_health_check=[HealthCheck.too_slow]
)
settings.register_profile(
    "thorough", deadline=None, max_examples=2000, suppress_health_check=[HealthCheck.too_slow]
)
settings.register_profile("brief", settings.get_profile("seeded"), max_examples=12, phases=[Phase.generate])
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))
gc.set_threshold(50_000, 20, 20)  # the collector would else walk all the libraries' objects again and again


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("VOXEVAL_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def pytester(pytester, monkeypatch):
    """Keep what an inner run imports: compiled modules cannot be imported a second time."""

    def forget_own_modules(_snapshot):
        for name, module in list(sys.modules.items()):
            if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(pytester.path)):
                del sys.modules[name]

    monkeypatch.setattr("_pytest.pytester.SysModulesSnapshot.restore", forget_own_modules)
    monkeypatch.setattr(
        "_pytest.pytester.SysPathsSnapshot.restore", lambda _snapshot: None
    )  # nor their import hooks
    monkeypatch.setattr(sys, "path", list(sys.path))
    return pytester


@pytest.fixture(scope="session")
def fixtures():
    return ROOT / "fixtures"


@pytest.fixture(scope="session")
def corpora():
    """The folder of public corpora, which are not part of the project."""
    folder = Path(os.environ.get("VOXEVAL_CORPORA", ROOT.parent / "shared" / "data"))
    if not (folder / "ravdess").is_dir():
        pytest.skip("needs the public corpora; VOXEVAL_CORPORA names their folder")
    return folder


@pytest.fixture(scope="session")
def voices(tmp_path_factory):
    """Synthetic voices: 6 speakers say 4 vowels 3 times each."""
    from voxeval.audio.synthetic import write_corpus

    folder = tmp_path_factory.mktemp("corpus") / "voices"
    write_corpus(folder, speakers=6, takes=3)
    return folder


@pytest.fixture
def flags():
    """Have messages name options as the command line does."""
    from voxeval.errors import options_as_flags

    with options_as_flags():
        yield


@pytest.fixture
def cli(capsys):
    """Run the command line, and return its exit status, output and errors."""
    from voxeval.cli import main

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return ended.value.code, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def example_result(voices):
    import voxeval

    options = {"pattern": "{label}/{speaker}_*", "features": "log-mel-bands", "models": "knn"}
    return voxeval.evaluate(voices, importance=True, **options)


@pytest.fixture(autouse=True)
def _examples(request):
    """Give the docstrings' examples a folder with 'voices' and two tables in it, and a 'result' to plot."""
    if not isinstance(request.node, pytest.DoctestItem):
        return
    from teams import predictions

    folder, voices, monkeypatch, names = map(
        request.getfixturevalue, ["tmp_path", "voices", "monkeypatch", "doctest_namespace"]
    )
    monkeypatch.chdir(folder)
    (folder / "voices").symlink_to(voices)
    predictions().to_csv("validation.csv", index=False)
    predictions(speakers=[20]).drop(columns="prediction").to_csv("train.csv", index=False)
    if ".plots." in request.node.name:
        names["result"] = request.getfixturevalue("example_result")


@pytest.fixture(autouse=True)
def _registries():
    """Forget the metrics and feature sets that a test adds."""
    from voxeval.features import registry as features
    from voxeval.metrics import registry as metrics

    with patch.dict(features._registered), patch.dict(metrics._registered):
        yield
    features._files.clear()
    metrics._files.clear()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With VOXEVAL_NO_SKIPS, only a test that lacks something which CI need not have may skip."""
    report = yield
    if report.skipped and NO_SKIPS and not OPTIONAL.search(str(report.longrepr)):
        report.outcome = "failed"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    report = yield
    if report.skipped and NO_SKIPS:
        report.outcome = "failed"
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"corpora", "browser"} & set(getattr(item, "fixturenames", ())):
            item.add_marker("slow")
