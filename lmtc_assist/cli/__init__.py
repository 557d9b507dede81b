"""The `lmtc-assist` command. Results go to standard output, and messages to standard error."""

from lmtc_assist.cli import (  # noqa: F401  Importing a module adds its commands.
    auditing,
    doctor,
    exporting,
    importing,
    lexicon,
    never_suggested,
    preindexing,
    projects,
    relabelling,
    serving,
    suggestions,
    taxonomy,
    team,
    training,
    upkeep,
)
from lmtc_assist.cli.common import main

__all__ = ["main"]
