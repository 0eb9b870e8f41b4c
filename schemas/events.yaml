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
    description: The true events. Empty if there is none.
    dtype: string[pyarrow]
    nullable: true
    voxeval_events:
      error: is not a list of events
  duration:
    description: The recording's seconds, if they are known.
    dtype: float64
    nullable: true
    required: false
    in_range:
      min_value: 0
      max_value: 10000000
      include_min: false
      include_max: true
      error: is not a time in a recording
  prediction:
    description: The detected events.
    dtype: string[pyarrow]
    nullable: true
    required: false
    voxeval_events:
      error: is not a list of events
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
    check_name: voxeval_events_within_recordings
    n_failure_cases: 10
    ignore_na: false
    description: No event ends well after its recording does.
- options:
    check_name: voxeval_detections_or_frames
    n_failure_cases: 10
    ignore_na: false
    description: There are detections, or else frames with a score for each label.
coerce: true
name: predictions for events
