"""The `lmtc-assist` command. Results go to standard output, and messages to standard error."""

from lmtc_assist.cli import projects, serving, suggestions, taxonomy, training
from lmtc_assist.cli.common import main

__all__ = ["main", "projects", "serving", "suggestions", "taxonomy", "training"]
