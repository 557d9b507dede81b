"""A project with model versions that are small enough for git, and how each of them ranks."""

import random

from lmtc_assist.project import Document
from tests.samples import make_project

BRANCHES = {
    "orchard": ["apple", "pear", "quince", "damson"],
    "harbour": ["ferry", "crane", "buoy", "trawler"],
    "kitchen": ["kettle", "ladle", "oven", "sieve"],
}
CONCEPTS = [
    *({"id": top, "label": top.title(), "parents": [], "assignable": False} for top in BRANCHES),
    *({"id": c, "label": c, "parents": [top]} for top, own in BRANCHES.items() for c in own),
]
FILLER = ["report", "winter", "village", "price", "morning", "letter", "market", "road"]
RECIPE = """
extends = "tiny"
[meta-lmtc]
width = 4
[tamlec]
text_width = 4
label_width = 4
[ranker]
trees = 15
leaves = 6
"""


def documents(prefix, count, seed):
    """Each label shows by its name, by a word that only examples can teach, or not at all."""
    chance = random.Random(seed)
    for number in range(count):
        labels = chance.sample(chance.choice(list(BRANCHES.values())), chance.randint(1, 3))
        words = [chance.choice([c, c[::-1], c[::-1], "thing"]) for c in labels]
        words += [chance.choice(CONCEPTS)["id"], *chance.sample(FILLER, 4)]
        chance.shuffle(words)
        yield Document(f"{prefix}{number}", f"{' '.join(words)}.", labels=tuple(labels))


def trained_project(folder):
    """Three versions: from too few documents to judge the models, from enough, and adapted."""
    recipe = folder.with_name("narrow.toml")
    recipe.write_text(RECIPE)
    project = make_project(folder, CONCEPTS, documents("early", 60, 1), name="Trained")
    training = project.training
    training.wait(training.start(recipe, "cpu", activate=True).id)
    project.add(*documents("late", 500, 2))
    training.wait(training.start(recipe, "cpu", activate=True).id)
    training.wait(training.adapt("harbour", "cpu", activate=True).id)
    return project


def rankings(project):
    """For each version and engine: the scores on new texts, half of them with a known label."""
    asked = [
        Document(d.id, d.text, known=d.labels[: number % 2])
        for number, d in enumerate(documents("new", 6, 3))
    ]
    found = {}
    for version in reversed(project.training.versions.all()):
        project.training.versions.activate(version.name)
        for engine in ("combined", "meta-lmtc", "tamlec"):
            ranked = project.suggest(*asked, top=5, engine=engine)
            found[f"{version.name} {engine}"] = [{s.id: s.score for s in own} for _, own in ranked]
    return found
