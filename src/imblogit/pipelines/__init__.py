"""The two ways through the library: `diagnose` labelled data, and `predict` new data."""
