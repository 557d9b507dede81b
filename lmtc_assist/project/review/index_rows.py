"""What the picker lists of the alphabetic index: one level of it, or the terms that were typed."""

import sys

from sqlite_utils import Database

from lmtc_assist.formats import index_advice
from lmtc_assist.project.review.cards import Card, Cards
from lmtc_assist.project.review.index_search import IndexSearch, Match
from lmtc_assist.store import alphabetic_index
from lmtc_assist.store.alphabetic_index import FIRST_PART, TOP, Entry
from lmtc_assist.store.search import query_words
from lmtc_assist.taxonomy.alphabetic_index import CrossReference, IndexCode

_MOST_CHILDREN = 100
_MOST_MATCHES = 40
_BEFORE_FOCUS = 20
_LONGEST_KEY = 12


def index_status(cards: Cards) -> Card:
    """Whether the project has an index and, if one is published that it lacks, where to get it."""
    with cards.data.store.read() as db:
        present = alphabetic_index.count_children(db, TOP) > 0
    return {"present": present, "advice": None if present else index_advice(cards.taxonomy)}


def index_rows(cards: Cards, query: Card) -> Card:
    """The rows below the query's `entry`, or the index's parts.

    The focus goes to the child `from`, or else to the code whose heading has words of `column`.
    """
    with cards.data.store.read() as db:
        return {"token": query["token"], **_Rows(cards, db).answer(query)}


class _Rows:
    def __init__(self, cards: Cards, db: Database) -> None:
        self._cards = cards
        self._db = db
        self._search = IndexSearch(db, cards.data.language)

    def answer(self, query: Card) -> Card:
        entry = self._search.entry(_key(query.get("entry")))
        trail = self._search.trail(entry) if entry else []
        frame = {"trail": [{"entry": step.key, "name": step.name} for step in trail]}
        if query_words(typed := query.get("typed", "")):
            return frame | self._matches(typed, entry, len(trail))
        # The "sel" that found selenium does not mean the column for self-harm.
        named = query_words(" ".join(piece for step in trail[1:] for piece in step.title))
        column = [word for word in query_words(query.get("column", "")) if not _begins(word, named)]
        return frame | self._level(entry, _key(query.get("from")), column)

    def _matches(self, typed: str, below: Entry | None, depth: int) -> Card:
        lexicon = self._cards.data.lexicon
        # An abbreviation is spelled out, unless the index itself has it for a word.
        spellings = [typed, *(lexicon.expansions(typed) if lexicon else ())]
        found = (self._search.find(spelling, below) for spelling in spellings)
        matches, unmatched = min(found, key=_distance)
        rows = [self._match(match, depth) for match in matches[:_MOST_MATCHES]]
        if below:  # Typing "benign" at a site of a table means that column.
            words = query_words(typed)
            own = [row for row in self._own(below) if _in_heading(row, words) == len(words)]
            if own:
                rows, unmatched = own + ([] if unmatched else rows), []
        more = len(matches) > _MOST_MATCHES
        return {"cards": rows, "place": 0, "more": more, "unmatched": unmatched}

    def _level(self, entry: Entry | None, focus: int, column: list[str]) -> Card:
        parent = entry.key if entry else TOP
        before = alphabetic_index.count_children(self._db, parent, focus)
        skipped = before - _BEFORE_FOCUS if before >= _MOST_CHILDREN else 0
        children = alphabetic_index.children(self._db, parent, _MOST_CHILDREN, skipped)
        own = self._own(entry) if entry else []
        rows = own + [self._term(child) for child in children]
        fits = [_in_heading(row, column) for row in own]
        place = fits.index(max(fits)) if fits else 0
        place = next((n for n, row in enumerate(rows) if row.get("entry") == focus), place)
        more = alphabetic_index.count_children(self._db, parent) > len(children)
        return {"cards": rows, "place": place, "more": more, "unmatched": []}

    def _own(self, entry: Entry) -> list[Card]:
        """A row for each of an entry's codes and cross-references."""
        rows: list[Card] = []
        for n, code in enumerate(entry.codes):
            card = self._code(code)
            rows.append(
                {
                    "id": f"{entry.key}-code-{n}",
                    "term": [code.column] if code.column else entry.title,
                    "column": code.column,
                    "codes": [card],
                    "code": card,
                    "then": None if n else self._then(entry),
                }
            )
        for n, card in enumerate(map(_reference, entry.references)):
            rows.append({"id": f"{entry.key}-see-{n}", "references": [card], "follow": card})
        return rows

    def _match(self, match: Match, depth: int) -> Card:
        trail = self._search.trail(match.entry)
        row = self._term(match.entry)
        # A cross-reference leads out of the entry on view.
        row["above"] = [step.name for step in trail[1 if match.via else max(depth, 1) : -1]]
        if match.via or not depth:
            row["part"] = trail[0].name if trail[0].key != FIRST_PART else None
        if match.via:
            row["via"] = {"name": match.via[0].name, **_reference(match.via[1])}
        return row

    def _term(self, entry: Entry) -> Card:
        """Enter takes its `code`, or else goes where `follow` says, or else opens the entry."""
        in_table = any(code.column for code in entry.codes)
        codes = [] if in_table else [self._code(code) for code in entry.codes]
        references = [_reference(reference) for reference in entry.references]
        has_subterms = entry.last > entry.key
        # A "see" must be followed, and a "see also" only where the entry offers nothing else.
        leads = [r for r in references if not has_subterms or (r["target"] and not r["also"])]
        return {
            "id": str(entry.key),
            "entry": entry.key,
            "term": entry.title,
            "codes": codes,
            "columns": len(entry.codes) if in_table else 0,
            "references": references,
            "code": codes[0] if codes else None,
            "then": self._then(entry),
            "follow": leads[0] if leads and not entry.codes else None,
            "opens": has_subterms or in_table or len(codes) + len(references) > 1,
        }

    def _then(self, entry: Entry) -> Card | None:
        """The manifestation code that is assigned after the entry's first."""
        found = (n for n, code in enumerate(entry.codes) if n and code.is_manifestation)
        if (place := next(found, None)) is None:
            return None
        concept, _ = self._concept(entry.codes[place])
        return {"entry": entry.key, "row": f"{entry.key}-code-{place}", "concept": concept}

    def _code(self, code: IndexCode) -> Card:
        concept, missing = self._concept(code)
        card = self._cards.full(concept) if concept else None
        return {"printed": code.printed, "concept": card, "missing": missing}

    def _concept(self, code: IndexCode) -> tuple[str | None, bool]:
        """Its concept or, if the release lacks that, the nearest ancestor; and whether it does."""
        taxonomy = self._cards.taxonomy
        first = code.ids[0]
        if first in taxonomy:
            above = taxonomy.path(first)[::-1]
        else:
            above = tuple(first[:end] for end in range(len(first), 0, -1))
        current = (c for c in (*code.ids, *above) if c in taxonomy and not taxonomy[c].retired)
        concept = next(current, None)
        return concept, concept not in code.ids


def _reference(reference: CrossReference[int]) -> Card:
    return reference._asdict()


def _in_heading(row: Card, typed: list[str]) -> int:
    """How many of the words are in the heading of the row's column."""
    return sum(_begins(word, query_words(row.get("column", ""))) for word in typed)


def _begins(typed: str, words: list[str]) -> bool:
    return any(word.startswith(typed) for word in words)


def _distance(found: tuple[list[Match], list[str]]) -> tuple[int, float]:
    matches, unmatched = found
    return (len(unmatched), matches[0].cost) if matches else (sys.maxsize, 0)


def _key(given: object) -> int:
    """Anything that is no key stands for the top."""
    text = str(given)
    return int(text) if text.isdecimal() and len(text) < _LONGEST_KEY else TOP
