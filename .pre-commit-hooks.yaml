- id: voxeval-audit-code
  name: voxeval audit code
  description: Find leaks and scoring faults in evaluation scripts and notebooks.
  entry: voxeval audit code
  language: python
  files: \.(py|ipynb)$
  require_serial: true # one run sees all the files, so it can follow imports between them
