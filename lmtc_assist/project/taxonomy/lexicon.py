"""Read and edit a project's lexicon: the code system's own, with the project's changes."""

from collections.abc import Callable

from lmtc_assist.errors import UserError
from lmtc_assist.project.data import ProjectData
from lmtc_assist.store import lexicon_edits
from lmtc_assist.systems.lexicon import Edit, Lexicon
from lmtc_assist.text.words import words_of

_LONGEST_WORDING, _LONGEST_ABBREVIATION = 12, 4


class ProjectLexicon:
    """A concept is named as for `Project.resolve`. Each change returns a message for its user."""

    def __init__(self, data: ProjectData) -> None:
        self._data = data

    @property
    def exists(self) -> bool:
        """Whether the code system has one for the project's language."""
        return self._data.release.system.has_lexicon(self._data.language)

    def edits(self) -> list[Edit]:
        """What the project has added, changed and removed."""
        return list(self._data.edits)

    def wordings(self, concept: str) -> list[str]:
        """The project's own come first."""
        return self._current().wordings(self._concept(concept))

    def senses(self, abbreviation: str) -> list[str]:
        return self._current().senses(abbreviation)

    def add(self, concept: str, words: str) -> str:
        """Have some words suggest a concept, ahead of any other that the lexicon has for them."""
        code, words = self._concept(concept), _tidy(words, "wording", _LONGEST_WORDING)
        if not self._data.release.taxonomy[code].offered:
            raise UserError(f"{code} cannot be assigned, so it can have no wording.")
        if self._current().same(words, ""):
            raise UserError(f"“{words}” has no word that could be matched.")
        self._put(Edit("wording", words, code), self._is_wording(code, words))
        return f"“{words}” now suggests {code}."

    def remove(self, concept: str, words: str) -> str:
        """The words may be given in any order, letter case or inflection."""
        code, lexicon = self._concept(concept), self._current()
        listed = next((own for own in lexicon.wordings(code) if lexicon.same(own, words)), None)
        if listed is None:
            raise UserError(f"The lexicon does not have “{words}” for {code}.")
        self._put(Edit("wording", listed, code, removed=True), self._is_wording(code, words))
        return f"“{listed}” is no longer a wording of {code}."

    def expand(self, abbreviation: str, expansion: str) -> str:
        """Give an abbreviation one sense, in place of any that it had."""
        short = _tidy(abbreviation, "abbreviation", _LONGEST_ABBREVIATION)
        long, _ = _tidy(expansion, "expansion", _LONGEST_WORDING), self._current()
        self._put(Edit("abbreviation", short, long), _is_abbreviation(short))
        return f"“{short}” is now read as “{long}”."

    def unexpand(self, abbreviation: str) -> str:
        if not self.senses(abbreviation):
            raise UserError(f"The lexicon has no abbreviation “{abbreviation}”.")
        short = " ".join(abbreviation.split())
        self._put(Edit("abbreviation", short, "", removed=True), _is_abbreviation(short))
        return f"“{short}” is no longer read as an abbreviation."

    def revert(self, words: str) -> str:
        """Drop the project's changes to a wording or an abbreviation."""
        lexicon, is_abbreviation = self._current(), _is_abbreviation(words)

        def is_about(edit: Edit) -> bool:
            return is_abbreviation(edit) or (
                edit.kind == "wording" and lexicon.same(edit.words, words)
            )

        if not any(map(is_about, self._data.edits)):
            raise UserError(f"The project has made no change to “{words}”.")
        self._put(None, is_about)
        return f"“{words}” is again as in the starter lexicon."

    def _put(self, edit: Edit | None, replaces: Callable[[Edit], bool]) -> None:
        with self._data.store.write() as db:
            kept = [own for own in map(Edit._make, lexicon_edits.every(db)) if not replaces(own)]
            lexicon_edits.save(db, [*kept, edit] if edit else kept)

    def _is_wording(self, code: str, words: str) -> Callable[[Edit], bool]:
        same = self._current().same
        return lambda edit: (
            (edit.kind, edit.meaning) == ("wording", code) and same(edit.words, words)
        )

    def _current(self) -> Lexicon:
        if (lexicon := self._data.lexicon) is None:
            raise UserError(
                "This project's taxonomy and language have no lexicon. Add synonyms to its "
                "concepts instead."
            )
        return lexicon

    def _concept(self, name: str) -> str:
        return self._data.release.resolver.resolve(name)


def _is_abbreviation(written: str) -> Callable[[Edit], bool]:
    words = words_of(written.lower())
    return lambda edit: edit.kind == "abbreviation" and words_of(edit.words.lower()) == words


def _tidy(words: str, what: str, most: int) -> str:
    if not 0 < len(words_of(words)) <= most:
        raise UserError(f"The {what} must have from 1 to {most} words.")
    return " ".join(words.split())
