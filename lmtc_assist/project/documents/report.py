"""What came of importing one file."""

from dataclasses import asdict, dataclass, field
from typing import Any

from lmtc_assist.store.documents.unresolved import Unresolved

PROBLEMS = ("unknown", "ambiguous", "retired", "grouping")
"""The findings about labels that are left unresolved."""

LEFT_OUT = {
    "hidden": "Hidden text, rows, columns or sheets, not read",
    "struck": "Text that is struck out, not read",
    "prompts": "Prompts of form fields that nobody filled in, not read",
    "form": "Forms whose values are on no page, not read; print them to a new PDF",
    "symbols": "Symbols that have no known character, read as \ufffd",
    "scanned": "Pages that may be scans, whose pictures are not read; run text recognition (OCR)",
    "pictures": "Pictures, not read",
    "embedded": "Charts, drawings or attached files, not read",
    "comments": "Comments, not read",
    "formula": "Formulas saved without their results, read as blank; save the file in Excel",
    "no_records": "Catalogue files with no records",
    "untitled": "Records with neither a title nor an abstract, not read",
    "withdrawn": "Records that are marked as deleted, not read",
    "not_bibliographic": "Authority, holdings or other records that describe no work, not read",
    "quote": "Quotation marks that would join several rows, read as ordinary characters",
    "quoted_rows": "Quoted cells whose lines look like rows; check for a stray quotation mark",
}
"""The findings about what a file holds and its documents lack."""

_EXAMPLES = 5
_LONGEST_LABEL = 80
_FINDINGS = {
    "unknown": "Labels that the taxonomy lacks, kept as metadata",
    "ambiguous": "Labels that fit several concepts, kept as metadata",
    "retired": "Labels of retired concepts, kept as metadata",
    "grouping": "Labels that only group concepts and cannot be assigned, kept as metadata",
    "unlabelled": "Records left with no label, which finish no document",
    "vocabulary": "Records whose headings were taken for this taxonomy's, since most fit it",
    "other_subjects": "Headings of other vocabularies, kept as metadata; if one of these is this "
    "taxonomy, give its code as the setting vocabulary_code and import the file again",
    "keywords": "Keywords that are no labels, kept as metadata",
    "keyworded": "Records left open, as only some of their keywords are concepts",
    "machine_headings": "Records left open, as a machine made some of their headings",
    "cancelled": "Annotations that were cancelled or skipped, not imported",
    "predictions": "Predictions for tasks that a person has labelled, not imported",
    "other_results": "Tasks with results that are no labels, such as ratings, kept as metadata",
    "disputed": "Tasks whose annotators disagree, left open with the labels that they share",
    "no_results": "Annotated tasks with no labels found, left open; map any column that has them",
    "numbered_labels": "Records with doccano's numbers in place of label names, kept as metadata",
    "mark_malformed": "Marks that are malformed, not imported",
    "mark_key": "Values that are no list of marks, kept as metadata",
    "mark_column": "Tables whose 'marks (words)' were not read, as they lack 'marks (JSON)'",
    "mark_outside": "Marks that lie outside their text or cover no words, not imported",
    "mark_words": "Marks whose 'words' are not those at their spans, not imported",
    "mark_stale": "Marks made on another text or title than the document's, not imported",
    "mark_concept": "Marks whose concept is unknown or ambiguous, not imported",
    "mark_unlabelled": "Marks whose concept is not one of the document's labels, not imported",
    "mark_unrejected": "Suggested wrong marks whose concept is not rejected, not imported",
    "mark_both": "Marks given as both right and wrong, not imported",
    "mark_curated": "Marks that do not count, since a curator decided otherwise",
    "renumbered": "Codes that a spreadsheet seems to have turned into numbers, restored",
    "numbered": "Codes that a spreadsheet seems to have turned into numbers, beyond recall",
    "format": "Files in the same folder or archive whose format is not read",
    "sheet": "Sheets not read; map their columns if they hold documents",
    "above": "Lines above the table, not read",
    **LEFT_OUT,
    "key": "Keys that were chosen, and that no record has",
    "repeated": "Records that repeat an id in the file, merged",
    "retitled": "Records that repeat an id with another title, kept as metadata",
    "textless": "Documents with a title and no text",
    "extension": "Files named like another, whose ids keep their extension",
    "twin": "Documents with the same text as another",
    "missing": "Labels or marks for documents that are not in the project, not imported",
    "curated": "Documents that a curator had worked on, whose decisions stand",
    "comment": "Hold comments kept as metadata, as the document is done or a curator holds it",
    "conflict": "Ids already in the project with another text",
    "title": "Ids already in the project with another title",
    "removal": "Ids already in the project with labels that the file would remove or replace",
    "metadata": "Ids already in the project with other metadata or another hold comment",
    "several": "Ids for which an earlier import still waits too",
    "superseded": "Ids whose complete labels replace those that waited from an earlier import",
}


@dataclass(frozen=True, slots=True)
class Batch:
    """The documents that one file or archive brought."""

    number: int
    source: str
    time: str
    documents: int


@dataclass
class Finding:
    count: int = 0
    examples: list[str] = field(default_factory=list)


@dataclass
class ImportReport:
    source: str
    error: str | None = None
    """Why the file was refused. Nothing of it went in."""
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    findings: dict[str, Finding] = field(default_factory=dict)
    waiting: int = 0
    """Records that would replace a text, a title, labels or metadata, and wait for an answer."""
    unresolved: int = 0
    """Labels that `imports.write_unresolved` lists."""

    def note(self, kind: str, example: str) -> None:
        finding = self.findings.setdefault(kind, Finding())
        finding.count += 1
        if len(finding.examples) < _EXAMPLES and example not in finding.examples:
            finding.examples.append(example)

    def note_unresolved(self, found: Unresolved) -> None:
        self.unresolved += 1
        label = found.label[:_LONGEST_LABEL] + "…" * (len(found.label) > _LONGEST_LABEL)
        shown = self.findings.get(found.problem, Finding()).examples
        # One label on many rows must leave room for the others.
        example = next((e for e in shown if e == label or e.startswith(f"{label} (")), None)
        place = [found.file] * (found.file not in ("", self.source))
        place += [f"line {found.line}"] * bool(found.line)
        self.note(found.problem, example or (f"{label} ({', '.join(place)})" if place else label))

    @property
    def summary(self) -> str:
        if self.error:
            return self.error
        others = {"updated": self.updated, "already there": self.unchanged}
        others["waiting for an answer"] = self.waiting
        counts = [f"{self.added:,} added", *(f"{n:,} {what}" for what, n in others.items() if n)]
        return f"{self.source}: {', '.join(counts)}."

    @property
    def warnings(self) -> list[str]:
        return [
            f"{_FINDINGS[kind]} ({found.count:,})"
            + (f": {', '.join(found.examples)}" if found.examples else "")
            + (", …" if found.count > len(found.examples) == _EXAMPLES else "")
            for kind, found in self.findings.items()
        ]

    def to_record(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "ImportReport":
        findings = {kind: Finding(**found) for kind, found in record["findings"].items()}
        return cls(**{**record, "findings": findings})
