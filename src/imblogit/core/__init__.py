"""What every layer may use: arrays, blocks of rows, errors, wording, memory and atomic writes."""
