"""Small projects for tests, made from the demo's legal taxonomy and documents."""

import json

from lmtc_assist.project import Document, Project
from lmtc_assist.resources import ASSETS

LEGAL_TAXONOMY = ASSETS / "demo" / "legal-taxonomy.jsonl"
LEGAL_DOCUMENTS = ASSETS / "demo" / "legal-documents.jsonl"

FOOD = [
    {"id": "food", "label": "Food", "parents": [], "assignable": False},
    {"id": "fruit", "label": "fruit", "parents": ["food"]},
    {"id": "apple", "label": "apple", "parents": ["fruit"], "alt_labels": ["pippin"]},
    {"id": "pear", "label": "pear", "parents": ["fruit"]},
    {"id": "cider", "label": "cider press", "parents": ["food", "tools"]},
    {"id": "tools", "label": "Tools", "parents": [], "assignable": False},
    {"id": "ladder", "label": "orchard ladder", "parents": ["tools"], "notation": "T1.5"},
]
FLAT = [{"id": c["id"], "label": c["label"], "parents": []} for c in FOOD if "assignable" not in c]
ORCHARD = [
    Document("d1", "We picked each apple from an orchard ladder.", labels=("apple", "ladder")),
    Document("d2", "A pear ripens slowly in the cellar.", labels=("pear",)),
    Document("d3", "Scrumpy ferments in oak barrels all winter.", labels=("cider",)),
]


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def make_project(folder, concepts=FOOD, documents=(), **options):
    taxonomy = write_jsonl(folder.with_name(f"{folder.name}-taxonomy.jsonl"), concepts)
    project = Project.create(folder, [taxonomy], **options)
    project.add(*documents)
    return project


def legal_project(folder):
    """95 concepts in 6 TATs, with 45 finished documents and 15 open ones."""
    project = Project.create(folder, [LEGAL_TAXONOMY])
    project.add(LEGAL_DOCUMENTS)
    return project
