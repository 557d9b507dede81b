"""Concepts and warnings, as the JSON that the Review page draws."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.settings import Settings
from lmtc_assist.store.review.decisions import State

Card = dict[str, Any]


class Cards:
    """Names concepts in one language, or in the project's where they have no such name."""

    def __init__(self, data: ProjectData, language: str | None = None) -> None:
        self.data = data
        self.release = data.release
        self.taxonomy, self.system = self.release.taxonomy, self.release.system
        self.settings = Settings(data).get()
        own = data.language
        self.languages = [own, *sorted(self.taxonomy.languages - {own})]
        wanted = (language, self.settings.display_language, own)
        self.language = next(code for code in wanted if code in self.languages)

    def label(self, concept_id: str) -> str:
        concept = self.taxonomy[concept_id]
        if self.language == self.data.language:
            return concept.label
        return concept.translations.get(self.language) or concept.label

    def brief(self, concept_id: str, path: Sequence[str] = ()) -> Card:
        """Enough to list a concept and to choose it."""
        taxonomy, concept = self.taxonomy, self.taxonomy[concept_id]
        return {
            "id": concept.id,
            "label": self.label(concept_id),
            "code": concept.notation,
            "above": [self.label(step) for step in (path or taxonomy.path(concept_id))[:-1]],
            "offered": concept.offered,
            "retired": concept.retired,
            "incomplete": self.system.is_incomplete(concept),
            "narrower": any(not taxonomy[c].retired for c in taxonomy.children(concept_id)),
        }

    def full(self, concept_id: str, path: Sequence[str] = ()) -> Card:
        """With what the taxonomy says about it."""
        taxonomy = self.taxonomy
        notes = [
            {
                "kind": note.kind,
                "text": note.text,
                "on": "" if note.stated_on == concept_id else taxonomy[note.stated_on].notation,
            }
            for note in self.system.notes(concept_id)
        ]
        return self.brief(concept_id, path) | {
            "scope": taxonomy[concept_id].scope_note,
            "related": [self.brief(other) for other in self.related(concept_id)],
            "notes": notes,
        }

    def related(self, concept_id: str) -> list[str]:
        named = dict.fromkeys(self.taxonomy[concept_id].related)
        return [c for c in named if c in self.taxonomy and self.taxonomy[c].offered]

    def warnings(self, state: State) -> list[Card]:
        """Each with the reason for its override, if it has one."""
        return [
            {
                "key": found.key,
                "kind": found.kind,
                **asdict(self.system.kind_of(found)),
                "concepts": found.concepts,
                "message": found.message,
                "choices": [self.brief(choice) for choice in found.choices],
                "replaces": found.replaces,
                "reason": state.overrides.get(found.key),
            }
            for found in self.system.warnings(state.accepted, state.principal)
        ]
