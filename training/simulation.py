"""A simulated curator works through a corpus from nothing, in a real project.

    python -m training.simulation --taxonomy FILE --train FILE --documents 400

The curator accepts the best suggestion if it is right and rejects it if not, and gets a new list
after each decision. After `--patience` wrong ones in a row they search for what is missing, and
mark the document done. Two more curators get the same documents, each in a project of their own:
one passes over wrong suggestions without rejecting them, and one takes the most informative
documents first. Differences come with a 95% interval, paired by document.
"""

import argparse
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.evaluation.metrics import score_ranking
from lmtc_assist.jobs import recipes
from lmtc_assist.jobs.comparison import compare
from lmtc_assist.project import Project
from lmtc_assist.suggest import uncertainty
from lmtc_assist.suggest.engine import Request, Suggestion
from training.corpus import markdown_table
from training.samples import corpus_parser, positive, read_labelled, sample, unlabelled

CURATOR = "simulated"
_STRETCHES = 4

Figures = dict[str, dict[str, float]]
"""Each document's figures, by its id."""


@dataclass
class Curator:
    project: Project
    k: int
    patience: int
    rejects: bool = True
    """Whether wrong suggestions are rejected, or passed over so that the engine never hears."""

    def review(self, gold: Document) -> dict[str, float]:
        """Finish a stored document. Returns its first list's accuracy, and the effort."""
        taxonomy, right = self.project.taxonomy, set(gold.accepted)
        listed = self._suggest(gold.id, max(self.k, self.patience))
        first = listed[: self.k]
        accepted: set[str] = set()
        wrong: set[str] = set()
        misses = 0
        while misses < self.patience and (left := [s for s in listed if s.id not in wrong]):
            best = left[0]
            if best.id in right:
                accepted.add(best.id)
                misses = 0
                self._decide(gold, "accept", concept=best.id, score=best.score)
            else:
                wrong.add(best.id)
                misses += 1
                if self.rejects:
                    self._decide(gold, "reject", concept=best.id, score=best.score)
            if misses < self.patience and (self.rejects or not misses):
                listed = self._suggest(gold.id, len(wrong) + self.patience)
        missed = [
            c for c in gold.accepted if c not in accepted and c in taxonomy and taxonomy[c].offered
        ]
        for concept in missed:
            self._decide(gold, "add", concept=concept)
        shown = [{"id": s.id, "score": s.score} for s in first]
        self._decide(gold, "done", shown=shown, model=self.project.suggesting.version)
        return {
            **score_ranking([s.id for s in first], right, self.k),
            "found": len(accepted) / len(right),
            "accepted": len(accepted),
            "wrong": len(wrong),
            "searched": len(missed),
        }

    def _suggest(self, document_id: str, top: int) -> list[Suggestion]:
        stored = self.project.document(document_id)
        assert stored is not None
        return self.project.suggesting.current().suggest([stored], Request(top, evidence=False))[0]

    def _decide(self, document: Document, kind: str, **payload: object) -> None:
        self.project.review.decide(document.id, kind, CURATOR, **payload)


@dataclass
class Outcome:
    reviewed: Figures = field(default_factory=dict)
    """In the order of review."""
    held_apart: dict[int, Figures] = field(default_factory=dict)
    """By the number of documents that were finished."""


def in_order(
    project: Project, documents: Sequence[Document], by_uncertainty_every: int | None
) -> Iterator[Document]:
    """The documents as given, or the most informative first, judged afresh at intervals."""
    waiting, request = list(documents), Request(uncertainty.SUGGESTIONS, evidence=False)
    while waiting:
        if by_uncertainty_every:
            judged = project.suggesting.suggest(map(unlabelled, waiting), request)
            priorities = {document.id: uncertainty.uncertainty(found) for document, found in judged}
            waiting.sort(key=lambda document: -priorities[document.id])
        taken = by_uncertainty_every or len(waiting)
        yield from waiting[:taken]
        del waiting[:taken]


def simulate(
    options: argparse.Namespace,
    unreviewed: Path,
    documents: Sequence[Document],
    held_apart: Sequence[Document],
    rejects: bool = True,
    by_uncertainty: bool = False,
) -> Outcome:
    """Orders are compared up to half way: at the end, both have finished the same documents."""
    outcome, k = Outcome(), options.k
    checks = {len(documents) // 4, len(documents) // 2} if held_apart else set()
    with (
        TemporaryDirectory() as scratch,
        Project(shutil.copytree(unreviewed, Path(scratch) / "project")) as project,
    ):
        curator = Curator(project, k, options.patience, rejects)
        queue = in_order(project, documents, options.reorder_every if by_uncertainty else None)
        for done, document in enumerate(queue, 1):
            outcome.reviewed[document.id] = curator.review(document)
            if options.retrain_every and done % options.retrain_every == 0:
                _retrain(project, options.recipe)
            if done in checks:
                scored = project.suggesting.suggest(held_apart, Request(k, evidence=False))
                outcome.held_apart[done] = {
                    d.id: score_ranking([s.id for s in found], d.accepted, k) for d, found in scored
                }
            if by_uncertainty and done >= max(checks):
                break
    return outcome


def _retrain(project: Project, recipe: str) -> None:
    """As from the Training page: the held-out gate decides whether the new version is used."""
    job = project.training.wait(project.training.start(recipe).id)
    if job.version is None:
        raise UserError(job.message)


def progress_table(reviewed: Figures, k: int) -> str:
    figures, step = list(reviewed.values()), -(-len(reviewed) // _STRETCHES)
    stretches = [(start, figures[start : start + step]) for start in range(0, len(figures), step)]
    rows = (
        [
            f"{start + 1:,} to {start + len(part):,}",
            *(f"{100 * fmean(f[name] for f in part):.1f}" for name in ("RP", "nDCG", "found")),
            *(f"{fmean(f[name] for f in part):.2f}" for name in ("accepted", "wrong", "searched")),
        ]
        for start, part in [*stretches, (0, figures)]
    )
    accuracy = f"First list, RP@{k}", f"nDCG@{k}", "Labels found without a search, %"
    return markdown_table(["Documents", *accuracy, "Accepted", "Rejected", "Searched for"], rows)


def paired(before: Figures, after: Figures, name: str) -> list[str]:
    """One figure without and with a change, and the difference with its interval."""
    found = compare(*({key: f[name] for key, f in side.items()} for side in (before, after)))
    assert found is not None
    interval = f"{100 * found.difference:+.2f} ({100 * found.low:+.2f} to {100 * found.high:+.2f})"
    return [f"{100 * found.before:.2f}", f"{100 * found.after:.2f}", interval]


def prepare(options: argparse.Namespace, folder: Path) -> tuple[list[Document], list[Document]]:
    """Make the project that every curator starts from. Returns its documents, and those apart."""
    wanted = options.documents + (options.held_apart if "order" in options.compare else 0)
    with Project.create(folder, options.taxonomy, options.language) as project:
        drawn = sample(read_labelled(options.train, project.taxonomy), wanted, options.seed)
        if len(drawn) < wanted:
            raise UserError(f"{wanted:,} labelled documents are needed. There are {len(drawn):,}.")
        project.add(*map(unlabelled, drawn[: options.documents]))
    return drawn[: options.documents], drawn[options.documents :]


def tables(options: argparse.Namespace, folder: Path) -> Iterator[str]:
    documents, held_apart = prepare(options, folder)
    titles = {"RP": f"RP@{options.k}", "nDCG": f"nDCG@{options.k}"}
    usual = simulate(options, folder, documents, held_apart)
    yield progress_table(usual.reviewed, options.k)
    if "rejections" in options.compare:
        silent = simulate(options, folder, documents, [], rejects=False)
        rows = (
            [title, *paired(silent.reviewed, usual.reviewed, name)]
            for name, title in {**titles, "found": "Found without a search"}.items()
        )
        yield markdown_table(["Rejections", "Ignored", "Used", "Difference"], rows)
    if "order" in options.compare:
        chosen = simulate(options, folder, documents, held_apart, by_uncertainty=True)
        rows = (
            [f"{title} after {done:,}", *paired(before, chosen.held_apart[done], name)]
            for done, before in usual.held_apart.items()
            for name, title in titles.items()
        )
        yield markdown_table(["Held apart", "As added", "By uncertainty", "Difference"], rows)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = corpus_parser(__doc__)
    add, comparisons = parser.add_argument, ["rejections", "order"]
    add("--documents", type=positive, default=400, metavar="N", help="to review")
    add("--held-apart", type=positive, default=200, metavar="N", help="to judge the orders on")
    add("--patience", type=positive, default=3, metavar="N")
    add("--compare", nargs="*", choices=comparisons, default=comparisons)
    add("--reorder-every", type=positive, default=25, metavar="N")
    add("--retrain-every", type=positive, metavar="N", help="default: never")
    add("--recipe", default="quick")
    options = parser.parse_args(arguments)
    try:
        if options.documents < _STRETCHES:
            raise UserError(f"--documents must be at least {_STRETCHES}.")
        recipes.load(options.recipe)
        with TemporaryDirectory() as scratch:
            for table in tables(options, Path(scratch) / "project"):
                print(table, end="\n\n", flush=True)
    except UserError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
