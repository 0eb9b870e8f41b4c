"""The rules for tables of trials."""

import pandera.pandas as pa

from voxeval.columns.standard import TEST_COLUMN, TEST_PREFIX
from voxeval.tasks.checks import filled_column
from voxeval.tasks.detection import schema as detection

_TEST = {
    TEST_COLUMN: filled_column("The test clip, which is compared with the one in 'path'.", required=True),
    f"{TEST_PREFIX}speaker": filled_column("Who speaks in the test clip."),
}
LABELS, PREDICTIONS = (
    pa.DataFrameSchema({**_TEST, **each.columns}, each.checks)
    for each in (detection.LABELS, detection.PREDICTIONS)
)
