"""What every layer may use: type names, errors, the memory guard and whole-file writes."""
