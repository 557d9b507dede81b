"""The public Python API: a `Project`, and what its methods take and return."""

from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.formats import Columns
from lmtc_assist.project.home import Home
from lmtc_assist.project.project import Project
from lmtc_assist.project.report import Batch, ImportReport
from lmtc_assist.store.documents import Filter, Summary
from lmtc_assist.suggest.engine import Suggestion

__all__ = [
    "Batch",
    "Columns",
    "Document",
    "Filter",
    "Home",
    "ImportReport",
    "Project",
    "Suggestion",
    "Summary",
    "UserError",
]
