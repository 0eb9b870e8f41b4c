schema_type: dataframe
api: pandas
columns:
  path:
    description: The audio file, relative to the table.
    dtype: string[pyarrow]
    required: false
    voxeval_filled:
      ignore_na: false
      error: is empty
  test:
    description: The test clip, which is compared with the one in 'path'.
    dtype: string[pyarrow]
    voxeval_filled:
      ignore_na: false
      error: is empty
  test_speaker:
    description: Who speaks in the test clip.
    dtype: string[pyarrow]
    required: false
    voxeval_filled:
      ignore_na: false
      error: is empty
  label:
    description: One of two classes.
    dtype: string[pyarrow]
    voxeval_filled:
      ignore_na: false
      error: is empty
  prediction:
    description: The model's decision.
    dtype: string[pyarrow]
    required: false
    voxeval_filled:
      ignore_na: false
      error: is empty
  speaker:
    description: Who speaks.
    dtype: string[pyarrow]
    required: false
    voxeval_filled:
      ignore_na: false
      error: is empty
  recording:
    description: The recording that the clip was cut from.
    dtype: string[pyarrow]
    required: false
    voxeval_filled:
      ignore_na: false
      error: is empty
  start:
    description: Seconds into the file.
    dtype: float64
    nullable: true
    required: false
    less_than:
      max_value: .inf
      error: is not a number
    greater_than_or_equal_to:
      min_value: 0
      error: is not a time in the file
  end:
    description: Seconds into the file.
    dtype: float64
    nullable: true
    required: false
    less_than:
      max_value: .inf
      error: is not a number
    greater_than:
      min_value: 0
      error: is not a time in the file
  split:
    description: train, validation or test.
    dtype: string[pyarrow]
    required: false
    voxeval_filled:
      ignore_na: false
      error: is empty
  fold:
    description: The fold in which the row is held out.
    dtype: string[pyarrow]
    required: false
    voxeval_filled:
      ignore_na: false
      error: is empty
checks:
- options:
    check_name: voxeval_has_rows
    n_failure_cases: 10
    ignore_na: false
    description: The table has rows.
- options:
    check_name: voxeval_end_after_start
    n_failure_cases: 10
    ignore_na: false
    description: A segment ends after it starts.
- options:
    check_name: voxeval_has_score
    n_failure_cases: 10
    ignore_na: false
    description: There is a column of scores.
- pattern: score_.+
  columns: null
  options:
    check_name: voxeval_finite_numbers
    n_failure_cases: 10
    ignore_na: false
    description: These columns, and those whose names fit the pattern, hold finite
      numbers.
    error: voxeval_finite_numbers(pattern=score_.+)
- columns:
  - label
  - prediction
  options:
    check_name: voxeval_class_names
    n_failure_cases: 10
    ignore_na: false
    description: These columns name the same classes, each in one way, and nothing
      that looks like a missing value.
    error: voxeval_class_names(columns=['label', 'prediction'])
- options:
    check_name: voxeval_two_classes
    n_failure_cases: 10
    ignore_na: false
    description: There are no more than two classes.
coerce: true
name: predictions for verification
