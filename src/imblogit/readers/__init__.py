"""Users' files, as they really save them (docs/your-data.md)."""
