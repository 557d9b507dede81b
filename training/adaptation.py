"""Withhold tasks from training, add a few examples of each, adapt them, and score Review's list.

    python -m training.adaptation FOLDER --data DATA/eurovoc

It makes a project in FOLDER, from documents with no label in the tasks, and trains it. "Reach" is
the share of a task's labels in the top ten, over that task's documents, with no label known. Each
figure is the mean over the tasks, except the last, which is over all the scored documents.
"""

import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

from lmtc_assist.documents import Document
from lmtc_assist.evaluation.metrics import score_ranking
from lmtc_assist.project import Project
from lmtc_assist.project.training.training import DEFAULT_RECIPE, UNLESS_WORSE, Job
from training.corpus import argument_parser, markdown_table, taxonomy_files
from training.samples import sample

HEADER = ("Step", "Reach", "RP@5, the tasks' documents", "RP@5, all")
_TOP = 10
_SCORED_A_TASK = 100

Scores = dict[str, dict[str, float]]
"""By document, its suggestions' scores, best first."""


def within(documents: Sequence[Document], concepts: frozenset[str]) -> list[Document]:
    return [document for document in documents if not concepts.isdisjoint(document.accepted)]


def suggest(project: Project, documents: Sequence[Document]) -> Scores:
    blank = (Document(f"scored-{d.id}", d.text, d.title) for d in documents)
    found = project.suggest(*blank, top=_TOP, evidence=False)
    return {
        document.id: {s.id: s.score for s in listed}
        for document, (_, listed) in zip(documents, found, strict=True)
    }


def figures(
    scores: Scores, own: Mapping[frozenset[str], Sequence[Document]], every: Sequence[Document]
) -> list[str]:
    def precision(documents: Sequence[Document]) -> float:
        return fmean(score_ranking(list(scores[d.id]), set(d.accepted), 5)["RP"] for d in documents)

    def reach(concepts: frozenset[str]) -> float:
        lists = ((list(scores[d.id]), concepts.intersection(d.accepted)) for d in own[concepts])
        return fmean(score_ranking(listed, gold, _TOP)["R"] for listed, gold in lists)

    found = fmean(map(reach, own)), fmean(map(precision, own.values())), precision(every)
    return [f"{100 * figure:.1f}" for figure in found]


def changed_outside(before: Scores, after: Scores, inside: frozenset[str]) -> int:
    """How many scores of other concepts differ, of those that both lists have."""
    return sum(
        score != before[document].get(concept, score)
        for document, listed in after.items()
        for concept, score in listed.items()
        if concept not in inside
    )


def finish(project: Project, job: Job) -> None:
    began, ended = time.monotonic(), project.training.wait(job.id)
    print(f"{ended.message} It took {time.monotonic() - began:.0f} s.", file=sys.stderr)
    if ended.version is None:
        raise SystemExit(1)


def main(words: Sequence[str] | None = None) -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--withhold", nargs="+", default=["100153", "100154", "100155"])
    parser.add_argument("--recipe", default=DEFAULT_RECIPE, help="or none, to train nothing")
    parser.add_argument("--train", default="dev", help="the split to learn from")
    parser.add_argument("--score", default="test", help="the split to score")
    parser.add_argument("--finished", type=int, default=2_000)
    parser.add_argument("--examples", type=int, default=20, help="for each task")
    parser.add_argument("--scored", type=int, help="a sample of so many for the last figure")
    args = parser.parse_args(words)
    pool, scored = (sample(args.data.split(name), None, 0) for name in (args.train, args.score))

    with Project.create(args.folder, taxonomy_files(args.data.folder)) as project:
        tasks = {task.root: task.concepts for task in project.tasks}
        if not tasks.keys() >= set(roots := [project.resolve(name) for name in args.withhold]):
            parser.error(f"--withhold takes roots of tasks: {', '.join(tasks)}")
        inside = frozenset[str]().union(*(tasks[root] for root in roots))
        own = {tasks[root]: within(scored, tasks[root])[:_SCORED_A_TASK] for root in roots}
        every = scored[: args.scored]
        asked = list({d.id: d for some in (every, *own.values()) for d in some}.values())

        project.add(*[d for d in pool if inside.isdisjoint(d.accepted)][: args.finished])
        if args.recipe != "none":
            finish(project, project.training.start(args.recipe, activate=UNLESS_WORSE))
        examples = (d for root in roots for d in within(pool, tasks[root])[: args.examples])
        project.add(*{d.id: d for d in examples}.values())
        before = suggest(project, asked)
        for root in roots:
            finish(project, project.training.adapt(root, activate=UNLESS_WORSE))
        after = suggest(project, asked)

    steps = {"Examples added": before, "Adapted": after}
    print(markdown_table(HEADER, ([step, *figures(s, own, every)] for step, s in steps.items())))
    print(f"\nScores outside the tasks that changed: {changed_outside(before, after, inside)}")


if __name__ == "__main__":
    main()
