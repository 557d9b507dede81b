"""What came of importing one file."""

from dataclasses import asdict, dataclass, field
from typing import Any

_EXAMPLES = 5
_FINDINGS = {
    "unknown": "Labels that the taxonomy lacks, kept as metadata",
    "renumbered": "Codes that a spreadsheet seems to have turned into numbers, restored",
    "numbered": "Codes that a spreadsheet seems to have turned into numbers, beyond recall",
    "repeated": "Records that repeat an id in the file, merged",
    "twin": "Documents with the same text as another",
    "missing": "Labels for documents that are not in the project, not imported",
    "curated": "Documents that a curator had worked on, whose decisions stand",
    "conflict": "Ids already in the project with another text",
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

    def note(self, kind: str, example: str) -> None:
        finding = self.findings.setdefault(kind, Finding())
        finding.count += 1
        if len(finding.examples) < _EXAMPLES and example not in finding.examples:
            finding.examples.append(example)

    @property
    def summary(self) -> str:
        if self.error:
            return self.error
        others = {"updated": self.updated, "already there": self.unchanged}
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
