"""A simulated curator works through a corpus from nothing, in a real project.

    python -m training.simulation --taxonomy FILE --train FILE --documents 400
    python -m training.simulation --data DIR --split dev-es-marked --language es

The curator accepts the best suggestion if it is right and rejects it if not, and gets a new list
after each decision. After `--patience` wrong ones in a row they search for what is missing, and
mark the document done. Other curators get the same documents, each in a project of their own:
one passes over wrong suggestions without rejecting them, one takes the most informative
documents first, and one marks the words of each label. Differences come with a 95% interval,
paired by document.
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
from lmtc_assist.formats import Source, read_documents
from lmtc_assist.jobs import recipes
from lmtc_assist.jobs.comparison import compare
from lmtc_assist.project import Project
from lmtc_assist.suggest import uncertainty
from lmtc_assist.suggest.engine import Request
from training.corpus import markdown_table, split_file, taxonomy_files
from training.curator import Curator
from training.samples import corpus_parser, positive, read_labelled, sample, unlabelled

_DOCUMENTS = 400
_STRETCHES = 4
_EFFORT = {
    "accepted": "Accepted",
    "wrong": "Rejected",
    "searched": "Searched for",
    "keys": "Keys",
    "keys_by_code": "Keys, searching by code",
}
_EFFORT_IN_PARTS = {
    "listed": "Taken from the list for selected words",
    "deciding": "Keys to decide and finish",
    "correcting": "Keys to correct evidence",
    "selecting": "Keys to select a missing label's words",
    "choosing": "Keys to search and choose",
}

Figures = dict[str, dict[str, float]]
"""Each document's figures, by its id."""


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
    marks: bool = False,
) -> Outcome:
    """Orders are compared up to half way: at the end, both have finished the same documents."""
    outcome, k = Outcome(), options.k
    checks = {len(documents) // 4, len(documents) // 2} if held_apart else set()
    with (
        TemporaryDirectory() as scratch,
        Project(shutil.copytree(unreviewed, Path(scratch) / "project")) as project,
    ):
        curator = Curator(project, k, options.patience, rejects, marks)
        queue = in_order(project, documents, options.reorder_every if by_uncertainty else None)
        for done, document in enumerate(queue, 1):
            outcome.reviewed[document.id] = curator.review(document)
            if options.retrain_every and done % options.retrain_every == 0:
                _retrain(project, options.recipe)
            if done in checks:
                scored = project.suggesting.suggest(
                    map(unlabelled, held_apart), Request(k, evidence=False)
                )
                outcome.held_apart[done] = {
                    gold.id: score_ranking([s.id for s in found], gold.accepted, k)
                    for gold, (_, found) in zip(held_apart, scored, strict=True)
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
            *(f"{fmean(f[name] for f in part):.2f}" for name in _EFFORT),
        ]
        for start, part in [*stretches, (0, figures)]
    )
    accuracy = f"First list, RP@{k}", f"nDCG@{k}", "Labels found without a search, %"
    return markdown_table(["Documents", *accuracy, *_EFFORT.values()], rows)


def paired(before: Figures, after: Figures, name: str, scale: int = 100) -> list[str]:
    """One figure without and with a change, and the difference with its interval."""
    # `compare` takes fractions of 1, and would cut a count's interval off there.
    unit = max(1, *(f[name] for side in (before, after) for f in side.values()))
    found = compare(*({key: f[name] / unit for key, f in side.items()} for side in (before, after)))
    assert found is not None
    gains = found.difference, found.low, found.high
    difference, low, high = (f"{scale * unit * gain:+.2f}" for gain in gains)
    means = (f"{scale * unit * mean:.2f}" for mean in (found.before, found.after))
    return [*means, f"{difference} ({low} to {high})"]


def prepare(options: argparse.Namespace, folder: Path) -> tuple[list[Document], list[Document]]:
    """Make the project that every curator starts from. Returns its documents, and those apart."""
    apart = options.held_apart if "order" in options.compare else 0
    with Project.create(folder, options.taxonomy, options.language) as project:
        labelled = read_labelled(options.train, project.taxonomy, marks=True)
        count = options.documents or max(_STRETCHES, min(_DOCUMENTS, len(labelled) - apart))
        drawn = sample(labelled, wanted := count + apart, options.seed)
        if len(drawn) < wanted:
            raise UserError(f"{wanted:,} labelled documents are needed. There are {len(drawn):,}.")
        if "marking" in options.compare and not any(d.marks for d in drawn[:count]):
            raise UserError(f"To compare marking, {options.train.name} needs `marks`.")
        project.add(*map(unlabelled, drawn[:count]))
    return drawn[:count], drawn[count:]


def tables(options: argparse.Namespace, folder: Path) -> Iterator[str]:
    documents, held_apart = prepare(options, folder)
    titles = {"RP": f"RP@{options.k}", "nDCG": f"nDCG@{options.k}"}
    shares = {**titles, "found": "Found without a search"}
    usual = simulate(options, folder, documents, held_apart)
    yield progress_table(usual.reviewed, options.k)
    if "rejections" in options.compare:
        silent = simulate(options, folder, documents, [], rejects=False)
        rows = (
            [title, *paired(silent.reviewed, usual.reviewed, name)]
            for name, title in shares.items()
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
    if "marking" in options.compare:
        marked = simulate(options, folder, documents, [], marks=True)
        yield progress_table(marked.reviewed, options.k)
        rows = (
            [title, *paired(usual.reviewed, marked.reviewed, name, 100 if name in shares else 1)]
            for name, title in (shares | _EFFORT | _EFFORT_IN_PARTS).items()
        )
        yield markdown_table(["Marking", "Without", "With", "Difference"], rows)


def _find_files(options: argparse.Namespace) -> None:
    """`--data` stands for the files that are not named."""
    if options.data:
        options.taxonomy = options.taxonomy or taxonomy_files(options.data)
        options.train = options.train or split_file(options.data, options.split)
    elif not (options.taxonomy and options.train):
        raise UserError("Give either --data, or --taxonomy and --train.")


def _usual_comparisons(options: argparse.Namespace) -> list[str]:
    if not options.data:
        return ["rejections", "order"]
    documents = read_documents(Source(options.train, options.train.name))
    return ["marking"] if any(document.marks for document in documents) else []


def main(arguments: Sequence[str] | None = None) -> None:
    parser = corpus_parser(__doc__, required=False)
    add = parser.add_argument
    add("--data", type=Path, metavar="DIR", help="a corpus, instead of --taxonomy and --train")
    add("--split", default="dev", help="of that corpus")
    add("--documents", type=positive, metavar="N", help=f"default: at most {_DOCUMENTS}")
    add("--held-apart", type=positive, default=200, metavar="N", help="to judge the orders on")
    add("--patience", type=positive, default=3, metavar="N")
    add(
        "--compare",
        nargs="*",
        choices=["rejections", "order", "marking"],
        help="default: the first two or, with --data, marking if the split has marks",
    )
    add("--reorder-every", type=positive, default=25, metavar="N")
    add("--retrain-every", type=positive, metavar="N", help="default: never")
    add("--recipe", default="quick")
    options = parser.parse_args(arguments)
    try:
        if options.documents and options.documents < _STRETCHES:
            raise UserError(f"--documents must be at least {_STRETCHES}.")
        _find_files(options)
        if options.compare is None:
            options.compare = _usual_comparisons(options)
        recipes.load(options.recipe)
        with TemporaryDirectory() as scratch:
            for table in tables(options, Path(scratch) / "project"):
                print(table, end="\n\n", flush=True)
    except UserError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
