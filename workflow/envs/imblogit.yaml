# The jobs' environment under `--sdm conda`. The post-deploy script beside it installs the rest.
channels:
  - conda-forge
dependencies:
  - python >=3.11,<3.15
  - pip
