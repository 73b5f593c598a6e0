"""Users' files and objects, as they really come, to one form: a `Sheet` (docs/your-data.md)."""
