"""Parts of the engine with a signal taken out, or with their answers remembered."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from lmtc_assist.documents import Document
from lmtc_assist.models.base import Model
from lmtc_assist.suggest.knowledge import Knowledge
from lmtc_assist.suggest.neighbours import Neighbour
from lmtc_assist.suggest.semantic import Semantic
from lmtc_assist.taxonomy import Taxonomy


class Nameless(Knowledge):
    """No text has any concept's name."""

    def __init__(self, taxonomy: Taxonomy, language: str) -> None:
        renamed = (replace(c, label="zzzzzz", alt_labels=(), index_terms=()) for c in taxonomy)
        super().__init__(Taxonomy(renamed), language)


class Friendless(Knowledge):
    """No document has a neighbour."""

    def nearest(self, *_: Any, **__: Any) -> list[Neighbour]:
        return []


def remember(semantic: Semantic | None, models: Iterable[Model]) -> None:
    """Have the slow signals answer each question once, for all the rows of a table."""
    for owner, method in [(semantic, "compare"), *((model, "rank") for model in models)]:
        if owner is not None:
            setattr(owner, method, _remembering(getattr(owner, method)))


def _remembering(ask: Callable[..., list[Any]]) -> Callable[..., list[Any]]:
    answers: dict[Hashable, Any] = {}

    def recall(documents: Sequence[Document], *options: Any, **named: Any) -> list[Any]:
        how = hash(repr((options, named)))
        keys = [(document.id, document.known, how) for document in documents]
        if new := {key: d for key, d in zip(keys, documents, strict=True) if key not in answers}:
            answers.update(zip(new, ask(list(new.values()), *options, **named), strict=True))
        return [answers[key] for key in keys]

    return recall
