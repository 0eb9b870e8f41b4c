"""The contracts as pandera schemas. pandera takes as long to load as pandas, so it is loaded only when needed."""

import numpy as np
import pandas as pd
import pandera.pandas as pa
from pandera.config import ValidationDepth, config_context

from voxeval.data.schemas import CONTRACTS, Rule


def _column(rule: Rule, coerce: bool = False) -> pa.Column:
    checks = {
        "filled": [pa.Check.str_length(min_value=1)],
        "text": [],
        "number": [pa.Check.gt(-np.inf), pa.Check.lt(np.inf)],
        "start": [pa.Check.ge(0), pa.Check.lt(np.inf)],
        "end": [pa.Check.gt(0), pa.Check.lt(np.inf)],
    }
    return pa.Column(
        float if rule.is_numeric else str,
        list(checks[rule.kind]),
        nullable=rule.kind in ("text", "start", "end"),
        coerce=coerce,
        required=rule.required,
        regex=rule.is_pattern,
        description=rule.description,
    )


SCHEMAS = {
    kind: pa.DataFrameSchema(
        {name: _column(rule) for name, rule in columns.items()},
        coerce=True,
        name=title,
        description=description,
    )
    for kind, (title, description, columns) in CONTRACTS.items()
}


def failure_cases(rows: pd.DataFrame, rules: dict[str, Rule]) -> pd.DataFrame | None:
    schema = pa.DataFrameSchema({name: _column(rule, coerce=True) for name, rule in rules.items()})
    try:
        # An environment variable can switch pandera off; a gate must not depend on it.
        with config_context(validation_enabled=True, validation_depth=ValidationDepth.SCHEMA_AND_DATA):
            schema.validate(rows, lazy=True, inplace=True)
    except pa.errors.SchemaErrors as error:
        cases: pd.DataFrame = error.failure_cases
        return cases
    return None
