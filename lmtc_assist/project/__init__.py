"""The public Python API: a `Project`, and what its methods take and return."""

from lmtc_assist.documents import Document, Mark
from lmtc_assist.errors import UserError
from lmtc_assist.formats import Columns, Preview
from lmtc_assist.project.documents.deleting import Deletion
from lmtc_assist.project.documents.export_targets import WouldOverwriteError
from lmtc_assist.project.documents.replacing import Change
from lmtc_assist.project.documents.report import Batch, ImportReport
from lmtc_assist.project.home import Home
from lmtc_assist.project.insights.auditing import AuditRun, Missing
from lmtc_assist.project.insights.review_figures import Sample
from lmtc_assist.project.preindexing.forecasts import Forecast
from lmtc_assist.project.project import Project
from lmtc_assist.project.relabelling.previews import RelabelPreview
from lmtc_assist.project.review.reviewing import Assignment
from lmtc_assist.project.review.team import Agreement, Hold
from lmtc_assist.project.settings import Preferences
from lmtc_assist.project.taxonomy.never_suggested import Exclusion
from lmtc_assist.store.documents.documents import Filter, Summary
from lmtc_assist.store.relabelling import RelabelRun
from lmtc_assist.store.review.decisions import Event, Resolution, State
from lmtc_assist.store.review.machine import Run
from lmtc_assist.suggest.engine import Suggestion
from lmtc_assist.suggest.vocabulary import LearnedPhrase
from lmtc_assist.systems.findings import Finding, Note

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
    "Exclusion",
    "Filter",
    "Finding",
    "Forecast",
    "Hold",
    "Home",
    "ImportReport",
    "LearnedPhrase",
    "Mark",
    "Missing",
    "Note",
    "Preferences",
    "Preview",
    "Project",
    "RelabelPreview",
    "RelabelRun",
    "Resolution",
    "Run",
    "Sample",
    "State",
    "Suggestion",
    "Summary",
    "UserError",
    "WouldOverwriteError",
]
