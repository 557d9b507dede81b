"""Read, search, block and adopt the phrases that a project has learned."""

import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import chain

from lmtc_assist.errors import UserError
from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.suggestions.suggesting import Suggesting
from lmtc_assist.project.taxonomy import blocking
from lmtc_assist.project.taxonomy.editing import Editor
from lmtc_assist.project.taxonomy.searching import NO_PHRASES, PhraseHits
from lmtc_assist.store import blocked_phrases
from lmtc_assist.store.blocked_phrases import Block
from lmtc_assist.store.concepts import Hit
from lmtc_assist.suggest import vocabulary
from lmtc_assist.suggest.index import CorpusIndex, Hidden
from lmtc_assist.suggest.phrases.occurrences import Phrase
from lmtc_assist.suggest.vocabulary import LearnedPhrase, Meaning
from lmtc_assist.taxonomy import Concept

_LONGEST_SEARCH = 200


class LearnedPhrases:
    """A concept is named as for `Project.resolve`. Each change returns a message for its user."""

    def __init__(
        self,
        data: ProjectData,
        suggesting: Suggesting,
        editor: Editor,
        blind_sample: Callable[[], Hidden],
    ) -> None:
        """`blind_sample` tells the documents whose marks nobody may be shown yet."""
        self._data = data
        self._suggesting = suggesting
        self._editor = editor
        self._blind_sample = blind_sample
        self._loading = threading.Lock()

    def of(self, concept: str) -> list[LearnedPhrase]:
        """The most useful first, less the concept's own names. It waits for the indexes."""
        known, index = self._concept(concept), self._suggesting.current(wait=False).index
        found, names = (
            vocabulary.phrases_of(index, known.id, self._blind_sample()),
            self._names(known),
        )
        return [own for own in found if self._phrase(own.words) not in names]

    def blocked(self, concept: str) -> list[str]:
        known = self._concept(concept)
        with self._data.store.read() as db:
            return [block.words for block in blocked_phrases.every(db) if block.concept == known.id]

    def block(self, concept: str, words: str) -> str:
        """Stop learning these words for a concept, in any order, letter case or inflection."""
        known, words = self._concept(concept), " ".join(words.split())
        block = Block(known.id, words)
        if self._phrase(words) in self._names(known):
            raise UserError(f"“{words}” is a name of {known.label}, and not a learned phrase.")
        if self._blocks(known, words):
            return f"“{words}” was already blocked for {known.label}."
        with self._data.store.write() as db:
            if not blocking.has_source(db, block, self._data.language):
                raise UserError("No document has these words, so there is nothing to block.")
            blocked_phrases.add(db, block)
        return f"Blocked “{words}”. It is no longer evidence for {known.label}."

    def unblock(self, concept: str, words: str) -> str:
        known = self._concept(concept)
        if not (blocks := self._blocks(known, words)):
            raise UserError(f"These words are not blocked for {known.label}.")
        with self._data.store.write() as db:
            blocked_phrases.remove(db, blocks)
        return f"Unblocked “{blocks[0].words}”. It counts for {known.label} again."

    def make_synonym(self, concept: str, words: str) -> str:
        """Add the words to the taxonomy, where they outlast new releases and their documents."""
        known, name = self._concept(concept), " ".join(words.replace("…", " ").split())
        if self._phrase(name) in self._names(known):
            return f"“{name}” was already a name of {known.label}."
        with self._data.store.read() as db:
            languages = blocking.languages_with(db, Block(known.id, name), self._data.language)
        languages &= known.translations.keys() - {self._data.language}
        self._editor.apply(self._editor.preview_synonyms(known.id, [name], languages))
        return (
            f"“{name}” is now a synonym of {known.label}. "
            "It stays in the taxonomy even if its documents are deleted."
        )

    def load(self) -> None:
        """Build the indexes now, with what the first search would build."""
        index = self._suggesting.current().index
        vocabulary.meanings_of(index, "any words")
        vocabulary.completions_of(index, "any words")

    def prepare(self) -> bool:
        """Whether `of` would answer without waiting. If not, a thread builds the indexes."""
        if self._suggesting.ready_index():
            return True
        if self._loading.acquire(blocking=False):
            threading.Thread(target=self._load_apart, daemon=True).start()
        return False

    def search(self, typed: str) -> PhraseHits:
        """What typed words were learned to mean. Nothing, until the indexes are built."""
        if len(typed) > _LONGEST_SEARCH or not (index := self._ready_index()):
            return NO_PHRASES
        hidden = self._blind_sample()
        exact = vocabulary.meanings_of(index, " ".join(typed.split()), hidden)
        begun = vocabulary.completions_of(index, typed, hidden)
        # Half a word may have the stem of another: "hiper" has that of "hipo".
        unlike = [own for own in exact if own.marks and begun and own not in begun]
        return PhraseHits(
            marked=_hits([own for own in exact if own.marks and own not in unlike]),
            guessed=_hits([own for own in exact if not own.marks]),
            begun=_hits(begun + unlike),
        )

    def marked_elsewhere(self, concept: str, document: str) -> list[str]:
        """The words that other documents have as marks, commonest first. It never waits."""
        if not (index := self._ready_index()):
            return []
        known, is_blind = self._concept(concept), self._blind_sample()
        found = vocabulary.marked_for(index, known.id, lambda d: d.id == document or is_blind(d))
        names = self._names(known)
        return [own.words for own in found if self._phrase(own.words) not in names]

    def _ready_index(self) -> CorpusIndex | None:
        index = self._suggesting.ready_index()
        if index is None and self._suggesting.in_use:
            self.prepare()
        return index

    def _load_apart(self) -> None:
        try:
            with suppress(UserError):  # Whoever asks next meets the same error.
                self.load()
        finally:
            self._loading.release()

    def _concept(self, name: str) -> Concept:
        release = self._data.release
        return release.taxonomy[
            name if name in release.taxonomy else release.resolver.resolve(name)
        ]

    def _phrase(self, words: str) -> Phrase:
        return vocabulary.phrase_of(words, self._data.language)

    def _names(self, concept: Concept) -> set[Phrase]:
        translated = chain(concept.translations.values(), *concept.translated_alt_labels.values())
        names = (concept.label, *concept.alt_labels, *translated)
        return set(filter(None, map(self._phrase, names)))

    def _blocks(self, concept: Concept, words: str) -> list[Block]:
        same = (own for own in self.blocked(concept.id) if self._phrase(own) == self._phrase(words))
        return [Block(concept.id, own) for own in same]


def _hits(meanings: list[Meaning]) -> list[Hit]:
    return [Hit(own.concept, own.words, learned=True) for own in meanings]
