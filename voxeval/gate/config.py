"""``voxeval.toml``: its keys, and messages that suggest the right one for a misspelt one."""

import os
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Self, cast

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    create_model,
    model_validator,
)

from voxeval.catalogue.corpus import CLIP_CODES
from voxeval.data.class_maps import names_a_file
from voxeval.data.options import OPTIONS, TableOptions, accepted_codes, is_number, names_a_schema_file
from voxeval.errors import InputError, options_as_keys, refuse_unknown, unknown
from voxeval.findings import Finding, FindingsError, Place
from voxeval.metrics.kinds import AlarmFormula, CountFormula, EventFormula, PsdsFormula
from voxeval.metrics.metric import UNBOUNDED, Metric
from voxeval.metrics.registry import lookup
from voxeval.metrics.resolving import as_metric, as_metrics
from voxeval.models.specs import is_own
from voxeval.tasks import DEFAULT_TASK, TASKS


def _beside_the_file(given: Any, info: ValidationInfo) -> Any:
    """From Python, a source may also be a data frame or a loaded table. A list names several runs."""
    if isinstance(given, list):
        return [_beside_the_file(each, info) for each in given]
    if isinstance(given, str | os.PathLike):
        return Path((info.context or {}).get("folder", ""), os.fspath(given).replace("\\", "/"))
    if info.context:
        raise ValueError("Give a path, in quotes.")
    return given


def _checked_metrics(given: list[Any]) -> list[str | Metric]:
    """Names stay names, and a team's module is not imported before a rule runs. Python may also give functions."""
    for name in given:
        if isinstance(name, str) and not is_own(name):
            lookup(name)
    others = iter(as_metrics(each for each in given if not isinstance(each, str)))
    return [each if isinstance(each, str) else next(others) for each in given]


def _within_bounds(given: dict[Any, float]) -> dict[str | Metric, float]:
    limits = dict(zip(_checked_metrics(list(given)), given.values(), strict=True))
    for metric, limit in limits.items():
        least, most = UNBOUNDED if isinstance(metric, str) and is_own(metric) else as_metric(metric).bounds
        if not least <= limit <= most:
            raise ValueError(
                f"{metric} lies between {least:g} and {most:g}, so {limit:g} cannot be its limit."
            )
    return limits


def _extractor(given: Any) -> Any:
    """``features`` is a set's name, or a table of its settings. A gate without it loads no audio library."""
    from voxeval.features.registry import FeatureSettings, extractor_for

    return FeatureSettings(**given) if isinstance(given, dict) else extractor_for(given)


def _names_or_file(given: Any, info: ValidationInfo) -> Any:
    return _beside_the_file(given, info) if names_a_file(given) else given


def _number_or_file(given: Any, info: ValidationInfo) -> Any:
    return given if is_number(given) else _beside_the_file(given, info)


def _name_or_file(given: Any, info: ValidationInfo) -> Any:
    return _beside_the_file(given, info) if names_a_schema_file(given) else given


def _with_reasons(given: Any) -> Any:
    if not isinstance(given, dict) or not all(isinstance(why, str) and why.strip() for why in given.values()):
        raise ValueError('Give each rule a reason, as in { better-than-null = "there is only one class" }.')
    return given


def _one(given: Any) -> Any:
    if isinstance(given, list) and all(isinstance(each, Path) for each in given):
        raise ValueError("Give one path, not a list.")
    return given


Locations = Annotated[Any, AfterValidator(_beside_the_file)]
Location = Annotated[Locations, AfterValidator(_one)]
AS_LIST = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
Names = Annotated[list[str], AS_LIST]
ByMetric = Annotated[dict[Any, float], AfterValidator(_within_bounds)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _no_unknown_keys(cls, given: Any) -> Any:
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        if isinstance(given, dict) and (strange := [key for key in given if key not in keys]):
            raise ValueError(" ".join(unknown("key", key, keys) for key in strange))
        return given


class Limits(Section):
    """``min`` and ``max`` are for the value; the ``_bound`` ones for the end of its 95% interval."""

    min: ByMetric = {}
    """The least that each metric may be, as in ``{ f1_macro = 0.6 }``."""
    max: ByMetric = {}
    """The most that each metric may be, as in ``{ equal_error_rate = 0.1 }``."""
    min_bound: ByMetric = {}
    """The least that the lower end of each metric's 95% interval may be."""
    max_bound: ByMetric = {}
    """The most that the upper end of each metric's 95% interval may be."""
    min_support: Annotated[int, Field(ge=1)] | None = None
    """The fewest clips that each class may have or, under ``slices``, each slice."""

    def each(self) -> Iterator[tuple[str, str | Metric, float]]:
        for kind in ("min", "max", "min_bound", "max_bound"):
            yield from ((kind, metric, limit) for metric, limit in getattr(self, kind).items())


class ClassLimits(Limits):
    @model_validator(mode="after")
    def _of_one_class(self) -> Self:
        if not self.model_fields_set:
            raise ValueError("This sets no limit. Add one, such as min = { recall = 0.5 }.")
        for _, name, _ in self.each():
            metric = lookup(name) if isinstance(name, str) else name
            is_ratio = isinstance(metric.formula, CountFormula) and metric.formula.is_binary
            is_of_events = isinstance(metric.formula, EventFormula | PsdsFormula | AlarmFormula)
            if not (metric.takes == "scores" or is_ratio or is_of_events):
                raise ValueError(
                    f"{name} is not a metric of one class. Use one such as recall, precision or roc_auc."
                )
        return self


class SliceLimits(Limits):
    max_gap: ByMetric = {}
    """The most by which the best and the worst slice may differ, for each metric."""
    bands: Annotated[list[float], AfterValidator(lambda edges: sorted(set(edges)))] = []
    """The edges at which a column of numbers is cut into slices, as in ``[30, 60]``."""

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        if not self.model_fields_set - {"bands"}:
            raise ValueError("This sets no limit. Add one, such as min = { f1_macro = 0.5 }.")
        return self


class Baseline(Section):
    """A sure drop of more than ``margin`` fails. With ``rule_out``, so does one that large which may be there."""

    file: Location
    """The file of earlier predictions, which ``pytest --voxeval-update`` writes."""
    metrics: Annotated[list[Any], AS_LIST, Field(min_length=1), AfterValidator(_checked_metrics)] = []
    """The metrics to compare with the baseline, in place of the task's usual ones."""
    margin: Annotated[float, Field(ge=0)] | None = None
    """The drop that always passes. Default: 0.025, or a quarter of the baseline's error if that is less."""
    rule_out: Annotated[float, Field(gt=0)] | None = None
    """Also fail unless the 95% interval rules out a drop of this size."""


class StressLimits(Section):
    min_unchanged: Annotated[float, Field(ge=0, le=1)] | None = None
    """The least share of predictions that stay as they were on clean audio, overall and for each label."""
    max_drop: Annotated[float, Field(ge=0, le=1)] | None = None
    """The most by which the headline metric, or any other that is watched, may get worse."""


def _subtle_conditions() -> dict[str, StressLimits]:
    from voxeval.probes.stress.conditions import SUBTLE

    return dict.fromkeys(SUBTLE, StressLimits())


def _by_condition(given: Any) -> Any:
    names = [given] if isinstance(given, str) else given
    are_names = isinstance(names, list) and all(isinstance(name, str) for name in names)
    return {name: {} for name in names} if are_names else given


class Stress(StressLimits):
    """``conditions`` are names, or a table of each one's own limits. ``model`` is for a gate of predictions."""

    conditions: Annotated[dict[str, StressLimits], BeforeValidator(_by_condition)] = Field(
        default_factory=_subtle_conditions
    )
    """A list of conditions, or a table of each one's own limits. Default: the six subtle ones."""
    model: str | None = None
    """In a gate of predictions, the ``module:name`` of the model that made them."""

    @model_validator(mode="after")
    def _each_is_known_and_limited(self, info: ValidationInfo) -> Self:
        from voxeval.probes.stress.conditions import conditions_named

        for name in conditions_named(list(self.conditions), Path((info.context or {}).get("folder", ""))):
            if not self.limits_of(name):
                raise ValueError(
                    f"{name} has no limit. Add one, such as min_unchanged = 0.9 or max_drop = 0.05."
                )
        return self

    def limits_of(self, condition: str) -> dict[str, float]:
        shared = self.model_dump(include=set(StressLimits.model_fields), exclude_none=True)
        return shared | self.conditions[condition].model_dump(exclude_none=True)


class Audit(Section):
    """The files and folders of evaluation code, and the options of ``voxeval audit code``."""

    paths: Annotated[list[Location], AS_LIST, Field(min_length=1)]
    """The scripts, notebooks and folders to audit."""
    select: Names = []
    """Report only the findings with these codes."""
    ignore: Names = []
    """Leave out the findings with these codes."""
    baseline: Location = None
    """A file of known findings, which ``voxeval audit code --update-baseline`` writes."""


def _clip_codes(given: dict[str, float]) -> dict[str, float]:
    refuse_unknown("issue of a clip", given, CLIP_CODES)
    return given


class CorpusLimits(Section):
    """``corpus`` is the gate's own table, unless another is named. ``max_share`` is of the clips, by code."""

    corpus: Location = None
    """The folder or table of clips to check. Default: the gate's own table."""
    features: Annotated[Any, AfterValidator(_extractor)] = None
    """The feature set by which labels and speakers are judged, or a table of its settings."""
    max_share: Annotated[dict[str, Annotated[float, Field(ge=0, lt=1)]], AfterValidator(_clip_codes)] = {}
    """The largest share of clips that may have each issue, by its finding code."""


_KEY_TYPES = {list: Names, dict: dict[str, Any] | Names, Path: Location}
# A gate's own limits and pydantic have other uses for these names.
_RENAMED = {"classes": "class_names", "schema": "own_schema"}
_READING_KEYS: dict[str, Any] = {
    name: (_KEY_TYPES.get(each.kind, each.kind), None)
    for name, each in OPTIONS.items()
    if name not in _RENAMED
}
_Reading = create_model("_Reading", __base__=Section, **_READING_KEYS)
_OF_VALIDATION_ALONE = {"rename", "columns", "where", "join", "join_on", "sample", "sample_seed"}
TRAINING_KEYS = {"folds", "reduce", "balanced", "tune", "seed"}


class Gate(_Reading, Limits):  # type: ignore[misc, valid-type]
    """One ``[gates.NAME]`` section, with the tables' options too. The manual lists each key with its docstring."""

    predictions: Locations = None
    """Your model's table of predictions. A list or a glob names several training runs."""
    train: Locations = None
    """The clips that the model was trained on: a table, a folder, a list of them or a glob."""
    train_audio_dir: Location = None
    """The folder that the training table's paths start from, if that is not ``audio_dir``."""
    train_columns: dict[str, str] | Names = {}
    """Renames the training table's columns or, as a list, names those of a file without a header."""
    data: Location = None
    """The clips on which the gate runs ``model`` itself, in place of ``predictions``."""
    model: str | None = None
    """A built-in model or your own ``module:name``. One that is not yet trained is cross-validated."""

    expected_reading: Annotated[dict[str, str] | None, Field(alias="reading")] = None
    """How the table is to be read, as ``init`` writes it. A table that would be read in another way fails."""
    train_reading: dict[str, str] | None = None
    """How the training table is to be read, in the same form as ``reading``."""

    class_names: Annotated[Any, AfterValidator(_names_or_file)] = None
    """Class names by id, as a list or a file. It may be called ``classes`` if there are no limits on classes."""
    classes: dict[str, ClassLimits] = {}
    """Limits for one class against the rest, by its name. The name ``"*"`` stands for each class."""
    slices: dict[str, SliceLimits] = {}
    """Limits that must hold for every value of a column, by the column's name."""
    baseline: Annotated[
        Baseline | None,
        BeforeValidator(lambda given: {"file": given} if isinstance(given, str | os.PathLike) else given),
    ] = None
    """The file of earlier predictions that the model may not fall below, or a table of settings."""
    stress: Stress | None = None
    """Limits on what altered audio may do to the predictions."""
    check: CorpusLimits | None = None
    """Limits on the bad recordings and doubtful labels that ``voxeval check`` finds."""
    audit: Annotated[
        Audit | None,
        BeforeValidator(lambda given: {"paths": given} if isinstance(given, str | list) else given),
    ] = None
    """The evaluation code to audit, as one or more paths, or a table of settings."""
    leakage: bool = True
    """``false`` switches both leakage rules off."""
    audio_match: bool = True
    """``false`` switches off the search for copied audio, which is the rule ``leakage-audio``."""
    infer_groups: bool = False
    """``true`` infers groups from the sound, for tables without speakers or recordings."""
    cues: Names = []
    """More columns that should not reveal the label, such as the device."""
    off: Annotated[dict[str, str], BeforeValidator(_with_reasons)] = {}
    """Rules to skip, each with its reason, as in ``{ shortcuts = "why" }``. ``*`` stands for any text."""
    threshold: Annotated[Any, AfterValidator(_number_or_file)] = None
    """A score at or over this is positive, or gives a tag. Or other predictions to choose it on."""
    own_schema: Annotated[Any, AfterValidator(_name_or_file), Field(alias="schema")] = None
    """Your own pandera schema to check too, as ``module:name`` or a YAML file."""
    vote: str | None = None
    """A column, such as the recording. The clips of each of its values vote on one prediction."""

    features: Annotated[Any, AfterValidator(_extractor)] = None
    """The feature set that ``model`` takes, or a table of its settings."""
    folds: int | None = None
    """The number of folds in cross-validation. Default: the table's own, or else 10."""
    reduce: str | None = None
    """Reduces the features' dimensions inside each fold: ``pca``, ``pca:N`` or ``tsne``."""
    balanced: bool = False
    """``true`` gives rare classes more weight when a built-in model is trained."""
    tune: bool = False
    """``true`` tunes a built-in model's settings by nested cross-validation."""
    seed: int = 0
    """The random seed for folds and models. Default: 0."""

    @model_validator(mode="before")
    @classmethod
    def _classes_may_be_names(cls, given: Any) -> Any:
        """``classes`` is a reading option too. A gate that also has limits on classes calls it ``class_names``."""
        if (
            not isinstance(given, dict)
            or "class_names" in given
            or isinstance(given.get("classes", {}), dict)
        ):
            return given
        return {"class_names" if key == "classes" else key: value for key, value in given.items()}

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.has_no_model:
            reading = {*_READING_KEYS, *_RENAMED.values(), "audio_match"} if self.check else set()
            others = self.model_fields_set - {"audit", "check", "off", *reading}
            self.refuse(others, "a gate without predictions or data")
            if self.check and self.check.corpus is None:
                raise ValueError('Name what to check, as in check = { corpus = "clips.csv" }.')
            return self
        if (self.predictions is None) == (self.data is None):
            raise ValueError("Give either predictions, or data with a model.")
        if self.data is None:
            self.refuse({"model", "features", "feature_columns", *TRAINING_KEYS}, "a gate of predictions")
        elif self.model is None:
            raise ValueError('data needs a model, such as model = "svc-rbf".')
        else:
            ignored = {"balanced", "tune"} if is_own(self.model) else {"train"}
            self.refuse({"prediction", *ignored}, f"a gate of the model {self.model}")
        if self.data is not None and self.stress is not None and self.stress.model is not None:
            raise ValueError("The gate's own model is stressed. Remove model from the stress table.")
        if self.infer_groups:
            self.refuse({"independent"}, "a gate that infers groups")
        if self.train is None:
            self.refuse({"train_columns", "train_audio_dir", "train_reading"}, "a gate without train")
        with options_as_keys():
            accepted_codes(self.accept)
        refuse_unknown("task", [self.task or DEFAULT_TASK.name], TASKS)
        return self

    def refuse(self, keys: set[str], kind: str) -> None:
        if ignored := sorted(self.model_fields_set & keys):
            raise InputError(f"{ignored[0]} has no effect on {kind}. Remove it.")

    @property
    def has_no_model(self) -> bool:
        return bool(self.audit or self.check) and self.predictions is None and self.data is None

    @property
    def reading(self) -> TableOptions:
        return cast(TableOptions, {name: getattr(self, _RENAMED.get(name, name)) for name in OPTIONS})

    @property
    def reading_train(self) -> TableOptions:
        """``train_columns`` renames columns or, as a list, names those of a file without a header."""
        shared = {name: value for name, value in self.reading.items() if name not in _OF_VALIDATION_ALONE}
        own = {"rename" if isinstance(self.train_columns, dict) else "columns": self.train_columns}
        own["audio_dir"] = self.train_audio_dir or self.audio_dir
        return cast(TableOptions, shared | own)

    @property
    def metrics(self) -> set[str | Metric]:
        """All that the gate names."""
        limits: list[Limits] = [self, *self.classes.values(), *self.slices.values()]
        gaps = (name for each in self.slices.values() for name in each.max_gap)
        watched = self.baseline.metrics if self.baseline else ()
        return {*(name for each in limits for _, name, _ in each.each()), *gaps, *watched}

    @property
    def switched_off(self) -> dict[str, str]:
        """The reason for each name of a rule, in which * stands for any text."""
        reasons = {} if self.audio_match else {"leakage-audio": "audio_match = false"}
        if not self.leakage:
            reasons |= dict.fromkeys(["leakage", "leakage-audio"], "leakage = false")
        return reasons | self.off

    def why_off(self, rule: str) -> str | None:
        reasons = (why for name, why in self.switched_off.items() if is_named(rule, name))
        return next(reasons, None)


def is_named(rule: str, name: str) -> bool:
    return re.fullmatch(re.escape(name).replace(r"\*", ".*"), rule) is not None


class _File(Section):
    gates: Annotated[dict[str, Gate], Field(min_length=1)]


def read_gates(file: Path) -> dict[str, Gate]:
    """Return a file's gates by name. Paths in it are relative to it."""
    try:
        content = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{file} is not valid TOML: {error}. Correct that line.") from None
    try:
        gates = _File.model_validate(content, context={"folder": file.parent}).gates
    except ValidationError as error:
        raise FindingsError(problems(error, str(file))) from None
    baselines = [gate.baseline.file for gate in gates.values() if gate.baseline]
    if len(set(baselines)) < len(baselines):
        raise InputError(
            f"{file}: two gates name one baseline file, and would overwrite each other. Give each its own."
        )
    return gates


def problems(error: ValidationError, source: str) -> Iterator[Finding]:
    for each in error.errors():
        key, message = ".".join(map(str, each["loc"])), each["msg"].removeprefix("Value error, ").rstrip(".")
        if key == "gates":
            message = "There is no gate. Add a section such as [gates.main]"
        yield Finding(
            "invalid-configuration",
            "error",
            f"{key}: {message}." if key else f"{message}.",
            place=Place(source),
        )
