"""Fitting, transforming and predicting, in scikit-learn, Keras and PyTorch."""

import re

from voxeval.audit.code.hints import names_a_ratio
from voxeval.audit.code.library.arrays import RANKED
from voxeval.audit.code.library.call import Call, handles
from voxeval.audit.code.library.splitting import cross_validate
from voxeval.audit.code.syntax import text_of
from voxeval.audit.code.values import (
    DataFacts,
    Mark,
    Role,
    Rows,
    Step,
    Value,
    computed,
    lineage,
    literal,
    sequence,
)

_LEARNS = re.compile(
    r".*Scaler|.*PCA|TSNE|UMAP|Isomap|MDS|NMF|FastICA|TruncatedSVD|FactorAnalysis|Select\w+|RFE(CV)?|.*Imputer|"
    r"(Quantile|Power|Column)Transformer|LinearDiscriminantAnalysis|LDA|.*KMeans|.*Embedding|Normalization|"
    r"SequentialFeatureSelector|KBinsDiscretizer|NeighborhoodComponentsAnalysis|TfidfVectorizer|BorutaPy"
)
_ENCODERS = {"LabelEncoder", "OneHotEncoder", "LabelBinarizer", "OrdinalEncoder", "MultiLabelBinarizer"}
_CLASSIFIER = re.compile(
    r".*Classifier(CV)?|.*SVC|LogisticRegression(CV)?|.*NB|.*DiscriminantAnalysis|NearestCentroid|Perceptron"
)
_REGRESSOR = re.compile(r".*Regress(or|ion)|.*SVR|(Kernel|Bayesian)?Ridge(CV)?|(Lasso|ElasticNet)(CV)?")
_ESTIMATOR = re.compile(rf"{_CLASSIFIER.pattern}|.*SearchCV|Pipeline|make_pipeline")
SAVED_CHECKPOINT = "The best checkpoint is saved"
_NETWORKS = {"Sequential", "Model", "load_model", "model_from_json"}
_ACCURACIES = ("acc", "accuracy", "categorical_accuracy", "sparse_categorical_accuracy", "binary_accuracy")
_CURVES = (*_ACCURACIES, "auc", "loss")
_OVERSAMPLER = re.compile(r".*SMOTE.*|ADASYN|RandomOverSampler")


def _note_fit(call: Call, model: Value, data: Value) -> None:
    model.fitted = data.own_rows()
    model.fitted_at = call.step.with_note(f"{model.kind or 'the model'} is fitted")
    model.fitted_on = data


def learned(model: Value, facts: DataFacts) -> DataFacts:
    """Mark data that has passed through a fitted preprocessing step."""
    seen = model.fitted_on
    if (
        not (seen and model.fitted and model.fitted_at)
        or seen.facts.unit == "clip"
        or not _step_of(model, _LEARNS)
    ):
        return facts
    step = model.fitted_at.with_note(f"{model.kind} is fitted on all rows")
    return facts.adding(Mark("fitted", step, model.fitted, model))


def _step_of(model: Value, kinds: re.Pattern[str], depth: int = 4) -> str:
    """Name the model, or the first step of a pipeline, that is of one of these kinds."""
    if kinds.fullmatch(model.kind):
        return model.kind
    steps = [*model.members, *model.entries.values()] if depth else []
    return next(filter(None, (_step_of(step, kinds, depth - 1) for step in steps)), "")


def encoded(facts: DataFacts, step: Step) -> DataFacts:
    if facts.labels == "number":
        return facts
    return facts._replace(labels="sorted").through(step.with_note("classes are numbered in sorted order"))


@handles("transform fit_transform inverse_transform")
def _transform(call: Call) -> Value | None:
    model, data = call.receiver, call.argument(0, "X", "y")
    if model is None or data is None:
        return None
    if model.kind in _ENCODERS:
        known = model.fitted_on = data if call.name == "fit_transform" else model.fitted_on or data
        return Value(data.facts if known.facts.labels == "number" else encoded(data.facts, call.step))
    if call.name == "fit_transform":
        _note_fit(call, model, data)
    return Value(learned(model, data.facts))


@handles("get_dummies")
def _get_dummies(call: Call) -> Value:
    return Value(encoded(call.subject.facts, call.step))


@handles("scale minmax_scale robust_scale maxabs_scale zscore quantile_transform power_transform whiten")
def _scale(call: Call) -> Value | None:
    data = call.subject
    axis = call.argument(1 if call.name in ("scale", "zscore") else None, "axis")
    if data.facts.unit == "clip" or (axis and axis.constant != 0):
        return None
    step = call.step.with_note(f"{call.name} takes its statistics from all rows")
    return Value(data.facts.adding(Mark("fitted", step, data.own_rows())))


@handles("normalize")
def _normalize_columns(call: Call) -> Value | None:
    return _scale(call) if "sklearn" in call.path and call.option("axis") == 0 else None


@handles("eig eigh eigs eigsh svd svds pca_lowrank kmeans kmeans2")
def _decompose(call: Call) -> Value | None:
    """The core of a hand-written projection or codebook."""
    data = call.subject
    if data.facts.unit in ("clip", "batch"):
        return None
    step = call.step.with_note(f"{call.name} finds its components in all rows")
    return Value(data.facts.adding(Mark("fitted", step, data.own_rows())))


@handles("mutual_info_classif f_classif chi2 corr corrwith permutation_importance mrmr_classif")
@handles("ttest_ind mannwhitneyu ranksums f_oneway kruskal pearsonr spearmanr pointbiserialr")
def _rank_features(call: Call) -> Value | None:
    if call.facts.role:  # a correlation of predictions with the truth is a score
        return None
    step = call.step.with_note(RANKED)
    data = call.argument(1, "X") if call.name == "permutation_importance" else call.subject
    return Value(DataFacts().adding(Mark("fitted", step, (data or Value()).own_rows())))


@handles("fit_resample fit_sample")
def _resample(call: Call) -> Value:
    kind = call.receiver.kind if call.receiver else ""
    data = call.operands[1:3]
    makes_copies = _step_of(call.subject, _OVERSAMPLER)
    step = call.step.with_note(makes_copies or kind or call.name)
    if makes_copies or computed(data).facts.held:
        marks = [Mark("augmented", step)] if makes_copies else []
        data = [Value(call.ledger.changed(value.facts, step).adding(*marks)) for value in data]
    elif "Under" in kind or kind == "NearMiss":
        data = [thinned(value, step) for value in data]
    return sequence(data)


def thinned(data: Value, step: Step) -> Value:
    return Value(data.facts.adding(Mark("thinned", step)) if data.facts.is_whole else data.facts)


@handles("resample sample", first=True)
def _draw_with_replacement(call: Call) -> Value | None:
    if call.option("replace", "sklearn" in call.path) is not True:
        return None
    if call.facts.role or (call.facts.held and call.ledger.loops):  # a bootstrap of the score
        drawn = [Value(each.facts) for each in ([call.receiver] if call.receiver else call.arguments)]
        return drawn[0] if len(drawn) == 1 else sequence(drawn)
    step = call.step.with_note("drawing with replacement")
    return Value(call.ledger.changed(call.subject.facts, step).adding(Mark("augmented", step)))


@handles("make_pipeline")
def _make_pipeline(call: Call) -> Value:
    return Value(maker=call.path, entries={"steps": sequence(call.arguments)})


@handles("fit fit_generator partial_fit adapt search")
def _fit(call: Call) -> Value | None:
    model, data = call.receiver, call.argument(0, "X", "x", "generator")
    if model is None or data is None or (call.name == "search" and "validation_data" not in call.keywords):
        return None
    _note_fit(call, model, data)
    if model.kind in _ENCODERS or _LEARNS.fullmatch(model.kind):
        return model
    if truth := call.argument(1, "y"):
        model.facts = model.facts._replace(labels=truth.facts.labels)
    is_network = model.kind in _NETWORKS or bool(call.keywords.keys() & {"epochs", "nb_epoch", "batch_size"})
    resumes = (is_network and not _ESTIMATOR.fullmatch(model.kind)) or model.option("warm_start") is True
    call.ledger.train(model, data, call.step.with_note("the model is fitted"), resumes=resumes)
    has_metrics = model.option("#metrics", True) and truth is not data
    if model.kind.endswith("SearchCV"):
        cross_validate(call, data, model.entries.get("cv"), inner=True)
        call.ledger.choose(data.facts, call.step.with_note("The search is run"), code="tuned-on-test")
    if call.option("validation_split", 0) not in (0, None) and not call.argument(None, "validation_data"):
        step = call.step.with_note("validation_split cuts off rows")
        sides = [Rows(side, lineage(data.facts.rows), call.step) for side in ("train", "held")]
        call.ledger.split(data.facts, step, "inner", sides if has_metrics else ())
        model.fitted = frozenset(sides[:1])
    watched = call.argument(None, "validation_data", "eval_set")
    if watched and "eval_set" in call.keywords:
        watched = _deciding_set(watched, model.maker)
    if watched and has_metrics and ("eval_set" not in call.keywords or "eval_metric" in call.keywords):
        call.ledger.monitored.append(watched.facts)
    if watched and (how := _chooses(call, model)):
        call.ledger.choose(watched.facts, call.step.with_note(how))
    if not is_network:
        return model
    model.maker = "keras.Model"
    return _history(watched.facts if watched else DataFacts(), call.step)


@handles("train")
def _train_boosted_trees(call: Call) -> Value | None:
    watched = call.argument(None, "evals", "valid_sets")
    if watched is None:
        return None
    if how := _chooses(call, Value()):
        call.ledger.choose(_deciding_set(watched, call.path).facts, call.step.with_note(how))
    return Value(maker="Booster")


def _deciding_set(watched: Value, library: str) -> Value:
    """LightGBM stops when any set stops improving, and the others when the last does."""
    sets = watched.items or [watched]
    held = [each for each in sets if each.facts.held and re.search("lightgbm|LGBM", library)]
    return (held or sets)[-1]


@handles("get_support get_feature_names_out")
def _selected_columns(call: Call) -> Value:
    return Value(learned(call.subject, DataFacts()))


def _history(watched: DataFacts, step: Step) -> Value:
    curve = Value(watched._replace(role="metric").through(step.with_note("scored after each epoch")))
    curves = {f"val_{name}": curve for name in _CURVES} | dict.fromkeys(
        _CURVES, Value(DataFacts(role="metric"))
    )
    return Value(entries={"history": Value(entries=curves, maker="history")})


def _chooses(call: Call, model: Value) -> str:
    """Say how the fit uses the rows that it watches, if it does more than log their score."""
    if call.name == "search":
        return "The search picks its best trial"
    if call.option("early_stopping_rounds", model.option("early_stopping_rounds")):
        return "Early stopping decides"
    keeps_best = call.option("use_best_model", model.option("use_best_model", True))
    if model.kind.startswith("CatBoost") and keeps_best:
        return "The best iteration is chosen"
    callbacks = call.argument(5, "callbacks") or Value()
    how = ""
    for callback in [callbacks, *callbacks.members, *callbacks.entries.values()]:
        positional = callback.option({"EarlyStopping": "#0", "ModelCheckpoint": "#1"}.get(callback.kind, ""))
        monitor = callback.option("monitor", positional)
        if isinstance(monitor, str) and not monitor.startswith("val"):
            continue
        if callback.kind in ("EarlyStopping", "early_stopping") or _stops_by_validation(callback):
            return "Early stopping decides"
        if callback.kind == "ModelCheckpoint" and callback.option("save_best_only", callback.option("#3")):
            how = SAVED_CHECKPOINT
    return how


def _stops_by_validation(callback: Value) -> bool:
    hook = (callback.method("on_epoch_end") or Value()).definition
    text = text_of(hook.node, hook.block) if hook else ""
    return "stop_training" in text and "val_" in text


@handles("compile")
def _compile(call: Call) -> Value | None:
    if call.receiver is None:
        return None
    call.receiver.maker = "keras.Model"
    call.receiver.entries["#metrics"] = literal(bool(call.argument(2, "metrics", "weighted_metrics")))
    for metric in (call.argument(2, "metrics") or Value()).members:
        name = getattr(metric.definition.node, "name", "") if metric.definition else ""
        code = text_of(metric.definition.node, metric.definition.block) if metric.definition else ""
        if metric.maker != "class" and names_a_ratio(name) and "axis=-1" not in code:  # that is of each row
            message = f"Keras calls the function {name} on each batch, and reports the mean of its values."
            trail = [call.step.with_note("given as a metric")]
            call.ledger.report("batch-averaged-metric", call.step, message, trail)
    return Value()


def _is_classifier(model: Value) -> bool:
    """A model of unknown make that is fitted without epochs follows scikit-learn's habits."""
    if _ESTIMATOR.fullmatch(model.kind):
        return bool(_step_of(model, _CLASSIFIER) or not _step_of(model, _REGRESSOR))
    return bool(not model.maker and model.fitted_on)


def dataset_of(data: Value) -> Value:
    return next((mark.source for mark in data.facts.marked("batched") if mark.source), data)


def _fitted_rows(model: Value, data: Value) -> frozenset[Rows]:
    """Return the model's training rows, or unrelated ones if the data may be a selection that was not followed."""
    if not model.fitted:
        return frozenset()
    certain = (
        dataset_of(data) is model.fitted_on
        or any(data in rows.divided for rows in model.fitted)
        or any(model.fitted_on in rows.divided for rows in data.facts.rows)
        or (data.facts.is_split and model.fitted_on and model.fitted_on.facts.marked("augmented"))
    )
    return model.fitted if certain else frozenset({Rows("some")})


def predicted(model: Value, data: Value, role: Role, step: Step) -> Value:
    facts = data.facts.without("predicted", "train-mode", "run", "swept")._replace(
        role=role, labels=model.facts.labels
    )
    if model.fitted_at:
        facts = facts.through(model.fitted_at)
    step = step.with_note("predicted classes" if role == "hard" else "predictions")
    return Value(facts.adding(Mark("predicted", step, _fitted_rows(model, data), model)).through(step))


@handles("predict predict_classes predict_proba predict_log_proba decision_function predict_generator")
@handles("predict_on_batch fit_predict score_samples")
def _predict(call: Call) -> Value | None:
    model, data = call.receiver, call.argument(0, "X", "x")
    if model is None or data is None:
        return None
    if model.kind.endswith("KMeans"):
        if call.name == "fit_predict":
            _note_fit(call, model, data)
        return Value(learned(model, data.facts))
    role: Role = "score"
    if call.name == "predict_classes" or (call.name == "predict" and _is_classifier(model)):
        role = "hard"
    elif call.name == "predict" and model.kind not in _NETWORKS:
        role = "output"
    return predicted(model, data, role, call.step)


@handles("score evaluate evaluate_generator")
def _evaluate(call: Call) -> Value | None:
    model, data = call.receiver, call.argument(0, "X", "x")
    if model is None or data is None or "Mixture" in model.kind or "HMM" in model.kind:
        return None
    if call.name == "score" and len(call.operands) == 2:
        return None  # without labels, it is a likelihood
    return call.measured(predicted(model, data, "metric", call.step).facts)


@handles("fillna")
def _impute(call: Call) -> Value | None:
    statistics = call.facts.marked("statistic")
    return Value(call.subject.facts.adding(statistics[0]._replace(kind="fitted"))) if statistics else None
