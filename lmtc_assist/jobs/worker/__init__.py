"""A job's own process. All of `jobs` that imports torch is here."""
