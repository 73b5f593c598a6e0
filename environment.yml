name: imblogit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.11,<3.15
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[workflow,dev]
