"""What a pre-indexing run has done, in words."""

from lmtc_assist.store.review.machine import Run
from lmtc_assist.wording import counted


def run_summary(run: Run) -> str:
    """What it did or, once it is undone, what that did."""
    if run.undone:
        kept = f", and {run.kept:,} kept for another run" * bool(run.kept)
        removed = f"{counted(run.removed, 'label')} taken back{kept}"
        return f"Run {run.id} is undone: {removed}. What curators decided stays."
    assigned = f"{counted(run.labels, 'label')} to {counted(run.documents, 'document')}"
    return f"Run {run.id} assigned {assigned}. {withholding(run.withheld)}".strip()


def withholding(count: int) -> str:
    return bool(count) * (
        f"Left for a curator: {counted(count, 'suggestion')} that the text denies or gives to a "
        "relative, or that would raise a warning."
    )
