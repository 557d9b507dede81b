"""A made-up project: documents use words of their concepts' own, which the names do not hold."""

import random
import tomllib

from lmtc_assist.documents import Document
from lmtc_assist.models.settings import from_table
from lmtc_assist.models.tamlec.settings import Settings
from lmtc_assist.resources import RECIPES
from lmtc_assist.taxonomy import Concept, Taxonomy


def branch(root):
    """Ten concepts: a grouping root, three inner concepts, and two leaves below each."""
    concepts = [Concept(root, f"name{root}", assignable=False)]
    for inner in (f"{root}{n}" for n in range(3)):
        concepts.append(Concept(inner, f"name{inner}", (root,)))
        concepts += [Concept(f"{inner}{n}", f"name{inner}{n}", (inner,)) for n in range(2)]
    return concepts


# Tasks a and b share s and all below it, and within a there are two paths to it.
SHARED = [
    Concept("s", "names", ("a0", "a1", "b00")),
    Concept("s0", "names0", ("s",)),
    Concept("s1", "names1", ("s", "a2")),
]
TAXONOMY = Taxonomy([*branch("a"), *branch("b"), *branch("c"), *SHARED])


def documents(labels, count, seed=0, each=1):
    chance = random.Random(seed)
    made = []
    for number in range(count):
        own = {labels[number % len(labels)], *chance.sample(labels, each - 1)}
        words = [f"word{label}x{n}" for label in sorted(own) for n in chance.sample(range(5), 4)]
        words += [f"noise{chance.randrange(30)}" for _ in range(4)]
        chance.shuffle(words)
        made.append(Document(f"{seed}-{number}", " ".join(words), labels=tuple(sorted(own))))
    return made


def recipe(name="tiny", **changes):
    table = tomllib.loads((RECIPES / "tamlec" / f"{name}.toml").read_text())
    return from_table(Settings, table | changes)


def accuracy(model, tested, **options):
    ranked = model.rank(tested, 1, **options)
    return sum(r[0].id in d.labels for r, d in zip(ranked, tested, strict=True)) / len(tested)


def scores(model, document, **options):
    return {scored.id: scored.score for scored in model.rank([document], 1_000, **options)[0]}
