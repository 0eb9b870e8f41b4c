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
  label:
    description: The true tags, as in dog|rain. There may be none.
    dtype: string[pyarrow]
    nullable: true
  prediction:
    description: The predicted tags.
    dtype: string[pyarrow]
    nullable: true
    required: false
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
- pattern: score_.+
  columns: null
  options:
    check_name: voxeval_finite_numbers
    n_failure_cases: 10
    ignore_na: false
    description: These columns, and those whose names fit the pattern, hold finite
      numbers.
    error: voxeval_finite_numbers(pattern=score_.+)
- predicted: true
  options:
    check_name: voxeval_tag_names
    n_failure_cases: 10
    ignore_na: false
    description: Some clip has a tag, and each tag is spelt in one way. A model gives
      such tags, or scores for all.
    error: voxeval_tag_names(predicted=True)
coerce: true
name: predictions for tagging
