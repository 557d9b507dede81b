"""Score a project on notes in shorthand, and its search on what coders type.

    python -m training.clinical_notes PROJECT NOTES.jsonl [--searches FILE.tsv]

A note has `labels`, its `principal` diagnosis, and as `absent` the codes of what it denies or says
of a relative. A line of the searches has the typed words, a tab and the usual code.
"""

import argparse
import json
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from lmtc_assist.documents import Document
from lmtc_assist.project import Project
from lmtc_assist.project.review.headings import Headings
from lmtc_assist.project.review.principal import propose_principal

TOP, FIRST_HITS = 10, 3


def score_notes(project: Project, notes: Sequence[Mapping[str, Any]]) -> dict[str, object]:
    """The principal diagnosis is proposed among the right codes, in the order of the code list."""
    suggester, headings = project.suggesting.current(), Headings(project.language)
    blank = [Document(note["id"], note["text"]) for note in notes]
    shares, absent, principal, warnings = [], 0, 0, 0
    for note, (_, found) in zip(notes, project.suggest(*blank, top=TOP), strict=True):
        listed, labels = {suggestion.id for suggestion in found}, note["labels"]
        shares.append(len(listed.intersection(labels)) / min(TOP, len(labels)))
        absent += len(listed.intersection(note["absent"]))
        coded = Document(note["id"], note["text"], known=tuple(sorted(labels)))
        mentions = partial(suggester.mentions, coded)
        proposed = propose_principal(project.system, coded, headings.of(coded), mentions)
        principal += proposed == note["principal"]
        warnings += len(project.checks.warnings(labels, note["principal"]))
    return {
        f"RP@{TOP}": round(100 * fmean(shares), 1),
        "absent codes suggested": f"{absent} of {sum(len(note['absent']) for note in notes)}",
        "principal diagnoses proposed": f"{principal} of {len(notes)}",
        "warnings on the right codes": warnings,
    }


def score_searches(project: Project, lines: Sequence[str]) -> dict[str, object]:
    found = 0
    for typed, code in (line.split("\t") for line in lines):
        found += code in (hit.concept for hit in project.search_concepts(typed, FIRST_HITS))
    return {f"usual codes among the first {FIRST_HITS} hits": f"{found} of {len(lines)}"}


def main(words: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("notes", type=Path)
    parser.add_argument("--searches", type=Path)
    args = parser.parse_args(words)
    with Project(args.project) as project:
        notes = list(map(json.loads, args.notes.read_text(encoding="utf-8").splitlines()))
        figures = score_notes(project, notes)
        if args.searches:
            figures |= score_searches(project, args.searches.read_text("utf-8").splitlines())
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
