"""Annif's forms that have no header: the TSV corpus, subject files and the TSV vocabulary."""

import re
from collections.abc import Iterator
from itertools import islice

from lmtc_assist.formats.files import File, clean
from lmtc_assist.formats.json_records import Record
from lmtc_assist.taxonomy import Concept

SUBJECT_SUFFIXES = (".tsv", ".key")

_URI = re.compile(r"<([^<>\s]+)>")
_SUBJECT_LINE = re.compile(r"\s*<[^<>\s]+>[ ]*(\t|$)")
_URI_LIST = re.compile(r"\s*(<[^<>\s]+>\s*)+")


def is_corpus(file: File) -> bool:
    """Whether the lines are a text, a tab and URIs, with no header above them."""
    rows = [line.split("\t", 1) for _, line in islice(_lines(file), 20)]
    subjects = [row[1] if len(row) == 2 else "" for row in rows]
    return any(subjects) and all(not cell or _URI_LIST.fullmatch(cell) for cell in subjects)


def read_corpus(file: File) -> Iterator[tuple[int, Record]]:
    for number, line in _lines(file):
        text, _, subjects = line.partition("\t")
        yield number, {"text": text, "labels": subjects}


def is_subject_list(file: File) -> bool:
    """Whether a file lists concepts: those of a text beside it, or a whole vocabulary."""
    first = next(_lines(file), None)
    return file.suffix == ".key" or first is None or bool(_SUBJECT_LINE.match(first[1]))


def read_subjects(file: File) -> tuple[str, ...]:
    """Each line's URI or, where it has none, its label."""
    names = (line.partition("\t")[0].strip() for _, line in _lines(file))
    return tuple(dict.fromkeys(m[1] if (m := _URI.match(name)) else name for name in names if name))


def read_vocabulary(file: File) -> Iterator[Concept]:
    for number, line in _lines(file):
        uri, label, notation, *_ = (cell.strip() for cell in f"{line}\t\t".split("\t"))
        if not (match := _URI.fullmatch(uri)) or not label:
            raise file.error("a line must hold a <URI>, a tab and a label.", number)
        yield Concept(match[1], label, notation=notation)


def _lines(file: File) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(file.lines(), 1):
        if not line.isspace():
            yield number, clean(line).rstrip()
