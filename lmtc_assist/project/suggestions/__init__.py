"""The engine that a project keeps loaded, and its evaluation."""
