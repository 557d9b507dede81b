"""The concepts that are not suggested, since the text denies them or says them of a relative."""

from collections.abc import Iterable, Iterator

from lmtc_assist.documents import Document, Mark
from lmtc_assist.suggest.engine import Suggestion

_Places = frozenset[tuple[str, int]]


def distinct_findings(document: Document, found: Iterable[Suggestion]) -> Iterator[Suggestion]:
    """Of the lowered suggestions, best first, one for each finding that the text names whole.

    Words that a curator has decided on are spent, or each decision would bring up their next code.
    """
    decided = (*document.accepted, *document.rejected)
    taken = _Taken(document)
    for mark in (*document.marks, *document.wrong_marks):
        if mark.concept in decided:
            taken.add(mark)
    for suggestion in found:
        mentions = suggestion.evidence.mentions if suggestion.evidence else ()
        whole = [mention.mark for mention in mentions if mention.whole and mention.spans]
        if suggestion.demoted and not all(map(taken.has, whole)):
            yield suggestion
            for mark in whole:
                taken.add(mark)


class _Taken:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._places: list[_Places] = []
        self._letters: set[str] = set()

    def add(self, mark: Mark) -> None:
        self._places.append(self._places_of(mark))
        self._letters.add(self._letters_of(mark))

    def has(self, mark: Mark) -> bool:
        """One shared word is not enough: "no bone or liver mets" has two findings."""
        own = self._places_of(mark)
        adds_nothing = not own.difference(*self._places)
        repeats = self._letters_of(mark) in self._letters
        return adds_nothing or repeats or any(other and other <= own for other in self._places)

    def _places_of(self, mark: Mark) -> _Places:
        text = getattr(self._document, mark.field)
        places = (at for span in mark.spans for at in range(*span))
        return frozenset((mark.field, at) for at in places if text[at].isalnum())

    def _letters_of(self, mark: Mark) -> str:
        return "".join(filter(str.isalnum, mark.words(self._document))).casefold()
