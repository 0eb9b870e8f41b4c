schema_type: dataframe
api: pandas
columns:
  path:
    description: The audio file, relative to the table.
    dtype: string[pyarrow]
    required: false
    str_length:
      min_value: 1
      max_value: null
      exact_value: null
  label:
    description: The true rating.
    dtype: float64
    greater_than: -.inf
    less_than: .inf
  speaker:
    dtype: string[pyarrow]
    nullable: true
    required: false
  recording:
    description: The recording that the clip was cut from.
    dtype: string[pyarrow]
    nullable: true
    required: false
  start:
    description: Seconds into the file.
    dtype: float64
    nullable: true
    required: false
    greater_than_or_equal_to: 0
    less_than: .inf
  end:
    description: Seconds into the file.
    dtype: float64
    nullable: true
    required: false
    greater_than: 0
    less_than: .inf
  split:
    description: train, validation or test.
    dtype: string[pyarrow]
    required: false
    str_length:
      min_value: 1
      max_value: null
      exact_value: null
  fold:
    description: The fold in which the row is held out.
    dtype: string[pyarrow]
    required: false
    str_length:
      min_value: 1
      max_value: null
      exact_value: null
  prediction:
    description: The predicted rating.
    dtype: float64
    greater_than: -.inf
    less_than: .inf
coerce: true
name: Rating
description: The predictions of a model of ratings.
