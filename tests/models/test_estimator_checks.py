"""scikit-learn's own checks, on every public estimator."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import estimator_checks

import voxeval
from voxeval import BagOfFeatures, ExponentialSVC, TsneEmbedding


def test_no_public_estimator_is_left_out():
    public = [getattr(voxeval, name) for name in voxeval.__all__]
    estimators = {each for each in public if isinstance(each, type) and issubclass(each, BaseEstimator)}
    assert estimators == {BagOfFeatures, ExponentialSVC, TsneEmbedding}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "estimator",
    [ExponentialSVC(), BagOfFeatures(), pytest.param(TsneEmbedding(), marks=pytest.mark.slow)],
    ids=str,
)
def test_the_checks_pass(estimator):
    results = estimator_checks.check_estimator(estimator, on_fail=None)
    assert {each["check_name"]: each["exception"] for each in results if each["status"] == "failed"} == {}


@pytest.mark.parametrize(
    "check",
    [
        "no_attributes_set_in_init",
        "parameters_default_constructible",
        "get_params_invariance",
        "set_params",
        "valid_tag_types",
    ],
)
def test_the_bag_passes_those_that_need_no_flat_table(check):
    getattr(estimator_checks, f"check_{check}")("BagOfFeatures", BagOfFeatures())


def test_an_unfitted_bag_says_so():
    with pytest.raises(NotFittedError):
        BagOfFeatures().transform([np.zeros((3, 2))])
