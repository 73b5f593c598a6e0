#!/usr/bin/env bash
set -euo pipefail
cd "$IMBLOGIT_CHECKOUT"
python -m pip install --constraint constraints.txt --editable '.[workflow]'
