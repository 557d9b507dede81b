"""The records of catalogues, repositories and reference managers."""
