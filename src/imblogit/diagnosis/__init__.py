"""`imblogit diagnose` and `imblogit predict`."""
