"""TAMLEC's few-shot experiment: withhold tasks from training, then adapt each to a few examples."""

import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from lmtc_assist.documents import Document
from lmtc_assist.models.runtime import Run, pick_device
from lmtc_assist.models.settings import from_table
from lmtc_assist.models.tamlec.adapt import adapt
from lmtc_assist.models.tamlec.model import Tamlec
from lmtc_assist.models.tamlec.settings import Settings
from lmtc_assist.models.tamlec.train import train
from lmtc_assist.systems import Resolver
from lmtc_assist.taxonomy import Task, find_tasks
from training.corpus import markdown_table, read_recipe
from training.tamlec_completion import figure, parser_for, rank_ids, shuffled

SIZES = (5, 20, 100)
_COMPARED = 20
_REACHED = 100
_NEW_TASK = ["Names alone", "Commonest label", "Adapted", "Fine-tuned"]
_GLOBAL = [
    f"{what} {when}" for what in ("RP@5", "Reach") for when in ("before", "adapted", "tuned")
]


def within(documents: Sequence[Document], concepts: frozenset[str]) -> list[Document]:
    """The documents that have a label among the concepts, with only those labels."""
    cut = (replace(d, labels=tuple(x for x in d.accepted if x in concepts)) for d in documents)
    return [document for document in cut if document.labels]


@dataclass
class Trial:
    """One withheld task, and the documents that judge it."""

    task: Task
    base: Tamlec
    tested: Sequence[Document]
    sample: Sequence[Document]

    def __post_init__(self) -> None:
        self.own = within(self.tested, self.task.concepts)

    def names_alone(self) -> float:
        """The better of two ways: the plain name match, and the untrained task's paths."""
        space = self.base.space
        offered = [concept for concept in space.taxonomy.offered if concept in self.task.concepts]
        match = self.base.names.match(self.base.lexicon.read(self.own, self.base.settings).vectors)
        best = match[[space.number[concept] for concept in offered]].argmax(axis=0)
        return max(
            figure("P", 1, [[offered[n]] for n in best], self.own), self.precision(self.base)
        )

    def commonest(self, examples: Sequence[Document]) -> float:
        counts = Counter(x for d in within(examples, self.task.concepts) for x in d.accepted)
        return figure("P", 1, [[counts.most_common(1)[0][0]]] * len(self.own), self.own)

    def precision(self, model: Tamlec) -> float:
        return figure("P", 1, rank_ids(model, self.own, top=1, among=self.task.concepts), self.own)

    def overall(self, model: Tamlec) -> tuple[float, float]:
        """With nothing known: RP@5 over all concepts, and the task's own labels in the top 10."""
        own = self.own[:_REACHED]
        return (
            figure("RP", 5, rank_ids(model, self.sample, top=5), self.sample),
            figure("R", 10, rank_ids(model, own, top=10), own),
        )

    def others(self, model: Tamlec) -> object:
        """Scores, paths and steps within the other tasks, to compare exactly."""
        outside = set(model.space.ids) - self.task.concepts
        return model.rank(self.sample[:_COMPARED], 100, among=outside)

    def rows(
        self, examples: Sequence[Document], earlier: Sequence[Document], run: Run
    ) -> Iterator[tuple[int, list[float]]]:
        names, before, others = self.names_alone(), self.overall(self.base), self.others(self.base)
        for size in SIZES:
            given = [*earlier, *examples[:size]]
            started = time.process_time()
            adapted = adapt(self.base, self.task.root, given, run)
            print(f"Adapted in {time.process_time() - started:.0f} CPU seconds", file=sys.stderr)
            if self.others(adapted) != others:
                raise SystemExit(f"Adapting {self.task.root} changed another task's outputs.")
            tuned = adapt(self.base, self.task.root, given, run, freeze=False)
            new = [names, self.commonest(examples[:size]), *map(self.precision, (adapted, tuned))]
            overall, reach = zip(before, self.overall(adapted), self.overall(tuned), strict=True)
            yield size, [*new, *overall, *reach]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--withhold", nargs="+", default=["100153", "100154", "100155"])
    parser.add_argument("--sample", type=int, default=300, help="documents for global figures")
    args = parser.parse_args()
    taxonomy, run = args.data.taxonomy, Run(pick_device(args.device))
    tasks = {task.root: task for task in find_tasks(taxonomy)}
    roots = [Resolver(taxonomy).find(name) or name for name in args.withhold]
    if not tasks.keys() >= set(roots):
        parser.error(f"--withhold takes roots of tasks: {', '.join(tasks)}")
    documents, tested = (shuffled(args.data.split(name)) for name in ("train", args.split))

    examples = {
        root: [d for d in documents if tasks[root].concepts.intersection(d.accepted)][: max(SIZES)]
        for root in roots
    }
    reserved = {document.id for chosen in examples.values() for document in chosen}
    kept = frozenset(c.id for c in taxonomy).difference(*(tasks[root].concepts for root in roots))
    earlier = within([d for d in documents if d.id not in reserved], kept)[: args.documents]
    settings = from_table(Settings, read_recipe("tamlec", args.recipe))
    base = train(taxonomy, earlier, "en", settings, run)

    rows = []
    for root in roots:
        trial = Trial(tasks[root], base, tested, tested[: args.sample])
        name = f"{taxonomy[root].label} ({len(trial.own)})"
        rows += [(name, *row) for row in trial.rows(examples[root], earlier, run)]
    for size in SIZES:
        columns = zip(*(figures for _, count, figures in rows if count == size), strict=True)
        rows.append(("Mean", size, [fmean(column) for column in columns]))
    cells = [[name, size, *(f"{value:.1f}" for value in figures)] for name, size, figures in rows]
    print(f"Trained on {len(earlier):,} documents. Other tasks' outputs stayed bit-identical.\n")
    print(markdown_table(["Task", "Examples", *_NEW_TASK, *_GLOBAL], cells))


if __name__ == "__main__":
    main()
