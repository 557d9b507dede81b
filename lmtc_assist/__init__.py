"""Label documents against a large taxonomy."""

__version__ = "0.2.0"
