name: checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12", "3.13", "3.14"]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: constraints.txt
      - run: .ci/run
      - run: make ARGS="all verify --configfile config/quick.yaml"
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: figures-${{ matrix.python }}
          path: |
            quick/figures
            quick/results/claims.*
