"""The rules for tables of ratings."""

import pandera.pandas as pa

from voxeval.tasks.checks import number_column

_LABEL = {"label": number_column("The true rating.")}
LABELS = pa.DataFrameSchema(_LABEL)
PREDICTIONS = pa.DataFrameSchema({**_LABEL, "prediction": number_column("The predicted rating.")})
