"""One node of a taxonomy."""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields, replace
from typing import Any


@dataclass(frozen=True, slots=True)
class Concept:
    id: str
    label: str
    parents: tuple[str, ...] = ()
    alt_labels: tuple[str, ...] = ()
    kind: str = "concept"
    assignable: bool = True
    """False for grouping nodes such as domains, chapters and blocks."""
    notation: str = ""
    related: tuple[str, ...] = ()
    scope_note: str = ""
    index_terms: tuple[str, ...] = ()
    """Entries of an alphabetic index that lead here: for search and matching, not for display."""
    notes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Notes by kind, such as `excludes1` or `code_first`, as stated on this very node."""
    translations: Mapping[str, str] = field(default_factory=dict)
    """The preferred label in other languages, by language code."""
    billable: bool | None = None
    """None where the taxonomy has no such notion."""
    retired: bool = False
    replaced_by: tuple[str, ...] = ()
    translated_alt_labels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The synonyms in other languages, by language code."""

    @property
    def offered(self) -> bool:
        """Whether a curator may be offered this concept as a label."""
        return self.assignable and not self.retired

    def in_language(self, language: str) -> "Concept":
        """With that language's label and synonyms as its own, or itself if it has neither."""
        label, synonyms = self.translations.get(language), self.translated_alt_labels.get(language)
        if label:
            return replace(self, label=label, alt_labels=synonyms or (), index_terms=())
        return replace(self, alt_labels=(*synonyms, *self.alt_labels)) if synonyms else self

    def to_record(self) -> dict[str, Any]:
        """The concept as JSON, without the optional keys that hold their default."""
        record: dict[str, Any] = {"id": self.id, "label": self.label, "parents": self.parents}
        for name, default in _DEFAULTS.items():
            if (value := getattr(self, name)) != default:
                record[name] = value
        return record

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Concept":
        """The inverse of `to_record`, for trusted records. Users' files go through `formats`."""
        values = dict(record)
        for name, value in record.items():
            if type(value) is list:
                values[name] = tuple(value)
            elif name in ("notes", "translated_alt_labels"):
                values[name] = {key: tuple(texts) for key, texts in value.items()}
        return cls(**values)


_DEFAULTS: dict[str, Any] = {
    f.name: {} if f.default is MISSING else f.default for f in fields(Concept)[2:]
}
