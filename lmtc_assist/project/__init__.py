"""The public Python API: a `Project`, and what its methods take and return."""

from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.formats import Columns, Preview
from lmtc_assist.project.auditing import AuditRun, Missing
from lmtc_assist.project.deleting import Deletion
from lmtc_assist.project.export_targets import WouldOverwriteError
from lmtc_assist.project.forecasts import Forecast
from lmtc_assist.project.home import Home
from lmtc_assist.project.project import Project
from lmtc_assist.project.replacing import Change
from lmtc_assist.project.report import Batch, ImportReport
from lmtc_assist.project.review_figures import Sample
from lmtc_assist.project.reviewing import Assignment
from lmtc_assist.project.settings import Preferences
from lmtc_assist.project.team import Agreement, Hold
from lmtc_assist.rules.findings import Finding, Note
from lmtc_assist.store.decisions import Event, Resolution, State
from lmtc_assist.store.documents import Filter, Summary
from lmtc_assist.store.machine import Run
from lmtc_assist.suggest.engine import Suggestion

__all__ = [
    "Agreement",
    "Assignment",
    "AuditRun",
    "Batch",
    "Change",
    "Columns",
    "Deletion",
    "Document",
    "Event",
    "Filter",
    "Finding",
    "Forecast",
    "Hold",
    "Home",
    "ImportReport",
    "Missing",
    "Note",
    "Preferences",
    "Preview",
    "Project",
    "Resolution",
    "Run",
    "Sample",
    "State",
    "Suggestion",
    "Summary",
    "UserError",
    "WouldOverwriteError",
]
