"""Record what this version stores and offers, for every later one to be tested against.

    python -m tests.released.record

It writes tests/released/VERSION/, and pins only the names that README.md and docs/ show.
Run it once for each release, and never change an older folder.
"""

import inspect
import json
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import lmtc_assist.project as public
from lmtc_assist import __version__
from lmtc_assist.cli import main
from lmtc_assist.project import Document, upkeep
from tests.released.documented import documented
from tests.released.trained import rankings, trained_project
from tests.samples import ORCHARD, make_project

HERE = Path(__file__).parent


def contents(project):
    """All that a user stored, as JSON."""
    stored = {
        "name": project.name,
        "status": project.status(),
        "settings": asdict(project.settings.get()),
        "concepts": [concept.to_record() for concept in project.taxonomy],
        "documents": [asdict(document) for document in project.documents()],
        "events": [asdict(event) for event in project.review.events()],
        "states": {d.id: asdict(project.review.state(d.id)) for d in project.documents()},
        "conflicts": project.imports.conflicts(),
        "queue": project.review.queue(100),
    }
    return json.loads(json.dumps(stored))


def surface(project):
    """Each command, class, function and attribute, with its parameters in order."""
    names = {
        f"lmtc-assist {name}": [word for p in command.params for word in p.opts + p.secondary_opts]
        for name, command in main.commands.items()
    }
    offered = {name: getattr(public, name) for name in public.__all__}
    owners = {name: found for name, found in offered.items() if inspect.isclass(found)}
    owners |= {f"project.{n}": type(part) for n, part in vars(project).items() if n != "data"}
    owners["project.training.versions"] = type(project.training.versions)
    members = {name: found for name, found in offered.items() if name not in owners}
    for name, owner in owners.items():
        if not name.startswith("project.") and not issubclass(owner, Exception):
            members[name] = owner
        members |= {f"{name}.{n}": getattr(owner, n) for n in vars(owner) if n[0] != "_"}
    for name, member in members.items():
        names[name] = list(inspect.signature(member).parameters) if callable(member) else []
    return dict(sorted(names.items()))


def used_project(folder):
    """A project with every kind of decision. It has no model."""
    texts = {
        "coded": "An apple and a pear, picked from an orchard ladder.",
        "held": "=Pippins, “poires” and 梨.",
        "double": "The cider press takes any apple.",
        "indexed": "A pear for the cider press.",
        "deleted": "A note that was never meant for this project.",
    }
    opened = [Document(name, text, metadata={"year": 2026}) for name, text in texts.items()]
    project = make_project(folder, documents=[*ORCHARD, *opened], name="Orchard")
    project.settings.change(cut_off=0.1, demote_absent=True)
    decide = project.review.decide
    decide("coded", "accept", "ana", concept="apple", score=0.9, rank=1)
    decide("coded", "add", "ana", concept="pear", instead_of="fruit")
    decide("coded", "undo", "ana", target=decide("coded", "reject", "ana", concept="ladder").id)
    decide("coded", "order", "ana", concepts=["pear", "apple"])
    decide("coded", "principal", "ana", concept="pear")
    decide("coded", "override", "ana", warning="ancestor:apple:fruit", reason="Both are meant.")
    decide("coded", "done", "ana", shown=[{"id": "apple", "score": 0.9}])
    decide("d2", "reopen", "ben")
    decide("d2", "skip", "ben")
    decide("held", "hold", "ben", comment="Which language?")
    project.team.mark("double", "lead")
    for curator, concept in (("ana", "apple"), ("ben", "cider")):
        decide("double", "accept", curator, concept=concept)
        decide("double", "done", curator)
    project.team.settle("double", "lead", ["apple", "cider"])
    project.team.delete(["deleted"], "lead")
    project.preindexing.apply(0.05, "lead")
    project.add(Document("d1", "A new text that waits to replace the old."))
    return project


def write(path, recorded):
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in recorded.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def record_used(folder):
    with TemporaryDirectory() as scratch, used_project(Path(scratch, "orchard")) as made:
        upkeep.backup(made, folder / "project.zip")
        write(folder / "contents.json", contents(made))
        write(folder / "surface.json", documented(surface(made), HERE.parents[1]))


def record_trained(folder):
    with TemporaryDirectory() as scratch, trained_project(Path(scratch, "trained")) as made:
        upkeep.backup(made, folder / "trained.zip")
        write(folder / "rankings.json", rankings(made))


if __name__ == "__main__":
    (HERE / __version__).mkdir()
    record_used(HERE / __version__)
    record_trained(HERE / __version__)
