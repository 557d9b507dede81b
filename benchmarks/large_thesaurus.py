"""Make a project of an invented SKOS file of EuroVoc's size and shape, and measure it.

    python -m benchmarks.large_thesaurus FOLDER

It prints a line of JSON for `init` on the RDF/XML, for `init` on its zip, and for opening and
searching the project. The files and the projects stay in FOLDER.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import sys
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.processes import run
from lmtc_assist.project import Project
from training.samples import positive

LANGUAGES = "bg cs da de el en es et fi fr ga hr hu it lt lv mt nl pl pt ro sk sl sv".split()  # noqa: SIM905
DOMAINS, MICROTHESAURI = 21, 127

_BASE = "http://eurovoc.europa.eu/"
_SKOS = "http://www.w3.org/2004/02/skos/core#"
_LETTERS = {"bg": ("бвгдзклмнпрст", "аеиоу"), "el": ("βγδκλμνπρστ", "αεηιοω")}
_LATIN = ("bcdfghklmnprstvz", "aaeeiioouué")
_WORDS = 8000
_SYNONYMS = (0, 0, 0, 1, 1, 2, 3, 4, 6, 9)
_SEARCHES = 100


class _Writer:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._words = {code: [self._word(code) for _ in range(_WORDS)] for code in LANGUAGES}

    def descriptions(self, concepts: int) -> Iterator[str]:
        for n in range(DOMAINS):
            yield self._group(f"d{n}", "Concept", f"{10 + n}", _link("inScheme", "domains"))
        for n in range(MICROTHESAURI):
            yield self._group(f"m{n}", "ConceptScheme", f"{10 + n % DOMAINS}{n // DOMAINS:02}")
        for n in range(concepts):
            yield self._concept(n)

    def _concept(self, number: int) -> str:
        row, scheme = divmod(number, MICROTHESAURI)
        lines = [_link("inScheme", "100141"), _link("inScheme", f"m{scheme}")]
        if row < 4:
            lines.append(_link("topConceptOf", f"m{scheme}"))
        else:
            lines.append(_link("broader", self._random.randrange(row) * MICROTHESAURI + scheme))
            lines.append(_link("related", self._random.randrange(number)))
        for code in LANGUAGES:
            lines.append(self._text("prefLabel", code, 3))
            lines += (
                self._text("altLabel", code, 4) for _ in range(self._random.choice(_SYNONYMS))
            )
            if number % 3 == 0:
                lines.append(self._text("scopeNote", code, 48))
        return _description(number, "Concept", lines)

    def _group(self, name: str, kind: str, notation: str, *links: str) -> str:
        labels = (self._text("prefLabel", code, 3, f"{notation} ") for code in LANGUAGES)
        return _description(name, kind, [f"<notation>{notation}</notation>", *links, *labels])

    def _text(self, tag: str, code: str, most: int, start: str = "") -> str:
        words = self._random.choices(self._words[code], k=self._random.randint(1, most))
        return f'<{tag} xml:lang="{code}">{start}{" ".join(words)}</{tag}>'

    def _word(self, code: str) -> str:
        letters, syllables = _LETTERS.get(code, _LATIN), self._random.randint(2, 6)
        return "".join(self._random.choice(kind) for _ in range(syllables) for kind in letters)


def _link(tag: str, name: object) -> str:
    return f'<{tag} rdf:resource="{_BASE}{name}"/>'


def _description(name: object, kind: str, lines: list[str]) -> str:
    body = "".join(
        f"    {line}\n" for line in (f'<rdf:type rdf:resource="{_SKOS}{kind}"/>', *lines)
    )
    return f'<rdf:Description rdf:about="{_BASE}{name}">\n{body}</rdf:Description>\n'


def write_thesaurus(path: Path, concepts: int, seed: int = 0) -> None:
    with path.open("w", encoding="utf-8") as stream:
        stream.write(
            '<?xml version="1.0" encoding="UTF-8"?>\n'
            f'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="{_SKOS}">\n'
        )
        stream.writelines(_Writer(seed).descriptions(concepts))
        stream.write("</rdf:RDF>\n")


def _init(file: Path, project: Path) -> dict[str, object]:
    shutil.rmtree(project, ignore_errors=True)
    command = [sys.executable, "-m", "lmtc_assist", "init", str(project), "--taxonomy", str(file)]
    before = os.times()
    cost = run({project.with_suffix(".out"): command})
    after = os.times()
    used = after.children_user + after.children_system
    return {
        "step": f"init {file.name}",
        "file, MB": round(file.stat().st_size / 1e6, 1),
        "seconds": round(cost.seconds, 1),
        "CPU seconds": round(used - before.children_user - before.children_system, 1),
        "GB": round(cost.memory / 1e9, 2),
        "database, MB": round((project / "project.db").stat().st_size / 1e6),
    }


def _use(folder: Path, seed: int) -> dict[str, object]:
    """In CPU time. A search is the first one to six letters of a label or a foreign synonym."""
    started = time.process_time()
    with Project(folder) as project:
        concepts, opened = list(project.taxonomy), time.process_time() - started
        names = [concept.label for concept in concepts]
        names += (name for c in concepts for name in c.translated_alt_labels.get("de", ()))
        times = []
        for number, name in enumerate(random.Random(seed).choices(names, k=_SEARCHES)):
            started = time.process_time()
            project.search_concepts(name[: 1 + number % 6], 20)
            times.append(1000 * (time.process_time() - started))
    return {
        "step": "open and search",
        "concepts": len(concepts),
        "open, CPU seconds": round(opened, 2),
        "median search, CPU ms": round(statistics.median(times), 1),
        "slowest search, CPU ms": round(max(times), 1),
    }


def measure(folder: Path, concepts: int, seed: int) -> Iterator[dict[str, object]]:
    folder.mkdir(parents=True, exist_ok=True)
    plain, packed = folder / "thesaurus.rdf", folder / "thesaurus.zip"
    write_thesaurus(plain, concepts, seed)
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(plain, plain.name)
    yield _init(plain, folder / "thesaurus-plain")
    yield _init(packed, folder / "thesaurus-zipped")
    yield _use(folder / "thesaurus-zipped", seed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--concepts", type=positive, default=7400)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for figures in measure(args.folder, args.concepts, args.seed):
        print(json.dumps(figures), flush=True)


if __name__ == "__main__":
    main()
