"""What pre-indexing would do at any threshold, worked out from a sample of scored documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TypeVar

from lmtc_assist.evaluation.shares import Share, share
from lmtc_assist.project.preindexing.run_summaries import withholding

ENOUGH_HELD_OUT = 20
"""With fewer documents behind it, a measured precision would say next to nothing."""

UNCALIBRATED = (
    "The scores are not calibrated yet, so a score is not the chance of being right. "
    "Train on finished documents first, or check the labels with care."
)

_SAMPLE = 10
_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class Proposal:
    """A suggestion for an open document. That of a blind review has only its figures."""

    document: str
    title: str
    concept: str
    label: str
    score: float
    passage: str
    flags: tuple[str, ...]
    passes_to: float = 1.0
    """The highest threshold at which it is assigned, as the checks allow. 0 if at none."""


@dataclass(frozen=True, slots=True)
class Preview:
    threshold: float
    eligible: int
    """Open documents that are neither on hold nor in a double review."""
    scored: int
    """How many of those the figures rest on. If not all, the next two are estimates."""
    documents: int
    labels: int
    expected: float | None
    """The labels' mean score. None if scores are not calibrated, or there is no label."""
    measured: Share | None
    """Precision on held-out finished documents, if enough of them would get a label."""
    sample: tuple[Proposal, ...]
    """Spread evenly from the lowest score to the highest."""
    withheld: int = 0
    """Suggestions above the threshold that are negated, or would raise a warning."""


@dataclass(frozen=True, slots=True)
class Forecast:
    calibrated: bool
    eligible: int
    proposals: Sequence[Sequence[Proposal]]
    """For each open document that was scored."""
    held_out: Sequence[Sequence[tuple[float, bool]]]
    """For each held-out document: its suggestions' scores, and whether the curator agreed."""
    notes: Sequence[str] = ()
    """What the model lacks on this machine."""

    def at(self, threshold: float) -> Preview:
        likely = [[p for p in found if p.score >= threshold] for found in self.proposals]
        kept = [[p for p in found if p.passes_to >= threshold] for found in likely]
        labels = sorted((p for found in kept for p in found), key=lambda p: p.score)
        scale = self.eligible / max(len(kept), 1)
        tried = ([right for score, right in found if score >= threshold] for found in self.held_out)
        counts = [(sum(verdicts), len(verdicts)) for verdicts in tried if verdicts]
        return Preview(
            threshold,
            self.eligible,
            len(kept),
            round(scale * sum(map(bool, kept))),
            round(scale * len(labels)),
            fmean(p.score for p in labels) if self.calibrated and labels else None,
            share(counts) if len(counts) >= ENOUGH_HELD_OUT else None,
            tuple(spread([p for p in labels if p.concept], _SAMPLE)),
            round(scale * (sum(map(len, likely)) - len(labels))),
        )

    def account(self, threshold: float) -> list[str]:
        """What to tell the lead about the figures, in plain sentences."""
        preview, said = self.at(threshold), [*self.notes]
        if not self.calibrated:
            said.append(UNCALIBRATED)
        elif preview.expected is not None:
            said.append(f"Going by their scores, {preview.expected:.0%} of these labels are right.")
        if found := preview.measured:
            said.append(
                f"On held-out finished documents, {found.hits:,} of {found.total:,} such labels "
                f"were right: {found.value:.0%} (95% interval {found.low:.0%} to {found.high:.0%})."
            )
        else:
            said.append(
                f"Precision is not measured: fewer than {ENOUGH_HELD_OUT} held-out finished "
                "documents get a label at this threshold."
            )
        if preview.withheld:
            said.append(withholding(preview.withheld))
        if preview.scored < preview.eligible:
            of = f"{preview.scored:,} of the {preview.eligible:,} documents"
            said.append(f"The counts are estimated from {of}.")
        return said


def spread(items: Sequence[_T], most: int) -> list[_T]:
    """Up to `most` items at even steps, from the first."""
    count = min(most, len(items))
    return [items[n * len(items) // count] for n in range(count)]
