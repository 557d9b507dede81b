"""Documents, concepts and suggestions, as the JSON that the desk draws."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from lmtc_assist.project import Document, Project, Suggestion
from lmtc_assist.suggest.engine import Request, Suggester
from lmtc_assist.suggest.evidence import Evidence
from lmtc_assist.taxonomy import Taxonomy

Card = dict[str, Any]

SUGGESTIONS = 20
_MOST_CHOICES = 200
_SEARCH_RESULTS = 25


def concept_card(taxonomy: Taxonomy, concept_id: str, path: Sequence[str] = ()) -> Card:
    concept = taxonomy[concept_id]
    return {
        "id": concept.id,
        "label": concept.label,
        "code": concept.notation,
        "above": [taxonomy[step].label for step in (path or taxonomy.path(concept_id))[:-1]],
        "offered": concept.offered,
        "retired": concept.retired,
        "scope": concept.scope_note,
    }


def decisions_and_suggestions(
    project: Project, suggester: Suggester, document: Document, engine: str
) -> Card:
    taxonomy = suggester.knowledge.taxonomy
    unfinished = replace(document, labels=None, known=document.accepted)
    (found,) = suggester.suggest([unfinished], Request(SUGGESTIONS, engine=engine))
    explainer = suggester.prepare(document)[1]
    titles = project.summaries(
        similar for s in found if s.evidence for similar, _ in s.evidence.similar
    )

    def suggestion_card(suggestion: Suggestion) -> Card:
        card = concept_card(taxonomy, suggestion.id, suggestion.path)
        card |= {"score": suggestion.score, "steps": suggestion.steps}
        if evidence := suggestion.evidence:
            card |= _evidence(evidence)
            card["similar"] = [
                {"id": similar, "title": titles[similar].title, "similarity": similarity}
                for similar, similarity in evidence.similar
                if similar in titles
            ]
        return card

    offered = {suggestion.id: suggestion_card(suggestion) for suggestion in found}
    first = [
        (offered.pop(concept, None) or concept_card(taxonomy, concept)) | {"successor": True}
        for concept in _successors(taxonomy, document)
    ]
    return {
        "done": document.done,
        "suggestions": [*first, *offered.values()],
        "labels": [
            concept_card(taxonomy, label) | _evidence(explainer.explain(label, []))
            for label in document.accepted
        ],
        "rejected": [concept_card(taxonomy, concept) for concept in document.rejected],
    }


def choices(project: Project, query: Card) -> Card:
    """What the picker lists: search results, or the concepts above or below one."""
    taxonomy, typed = project.taxonomy, str(query.get("typed", ""))
    if query["mode"] == "search":
        hits = project.search_concepts(typed, _SEARCH_RESULTS)
        cards = [_choice(taxonomy, hit.concept) | {"term": hit.term} for hit in hits]
        return {"token": query["token"], "cards": cards, "more": 0}
    if query["mode"] == "broader":
        above = [c for c in taxonomy.ancestors(query["concept"]) if taxonomy[c].offered]
        ids = sorted(above, key=lambda c: (-len(taxonomy.path(c)), c))
    else:
        ids = [c for c in taxonomy.graph[query["concept"]] if not taxonomy[c].retired]
    words = typed.casefold().split()
    ids = [
        c
        for c in ids
        if all(word in f"{taxonomy[c].notation} {taxonomy[c].label}".casefold() for word in words)
    ]
    cards = [_choice(taxonomy, concept) for concept in ids[:_MOST_CHOICES]]
    return {"token": query["token"], "cards": cards, "more": len(ids) - len(cards)}


def _evidence(evidence: Evidence) -> Card:
    passages = [
        {"in_title": p.in_title, "start": p.start, "end": p.end, "words": p.words}
        for p in evidence.passages
    ]
    return {"term": evidence.term, "passages": passages}


def _choice(taxonomy: Taxonomy, concept: str) -> Card:
    narrower = any(not taxonomy[child].retired for child in taxonomy.graph[concept])
    return concept_card(taxonomy, concept) | {"narrower": narrower}


def _successors(taxonomy: Taxonomy, document: Document) -> list[str]:
    """What could take the place of a document's retired labels, and has not been decided."""
    retired = [taxonomy[label] for label in document.accepted if taxonomy[label].retired]
    proposed = dict.fromkeys(new for concept in retired for new in concept.replaced_by)
    decided = {*document.accepted, *document.rejected}
    return [c for c in proposed if c in taxonomy and taxonomy[c].offered and c not in decided]
