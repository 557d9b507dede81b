"""The alphabetic index of ICD-10-CM and its tables, as terms that lead to codes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, product
from xml.etree.ElementTree import Element

from lmtc_assist.formats.io.files import File
from lmtc_assist.formats.taxonomies.icd_tabular import text_of
from lmtc_assist.formats.taxonomies.icd_titles import bare_title, spellings

_TERMS_PER_ENTRY = 6
_LARGEST_BORROWED_BRANCH = 40
_LONGEST_REFERRAL = 4
# The index sends these words to a column of the neoplasm table "by site", without listing sites.
_WORDS_FOR_COLUMN = {
    "Malignant Primary": ("cancer", "carcinoma", "adenocarcinoma"),
    "Malignant Secondary": ("metastasis", "metastases", "metastatic"),
}
CODE = re.compile(r"[A-Z]\w\w(?:\.\w+)?")


@dataclass(slots=True, eq=False)
class _Entry:
    title: str
    spellings: list[str]
    codes: list[tuple[str, str]]
    """Each code with the heading of its column, which is empty outside the tables."""
    see: str
    children: list["_Entry"]
    size: int
    by_name: dict[str, "_Entry"] = field(default_factory=dict)

    def child(self, name: str) -> "_Entry | None":
        if not self.by_name:
            for entry in self.children:
                self.by_name.setdefault(entry.title.lower(), entry)
            for entry in self.children:
                for spelling in entry.spellings:
                    self.by_name.setdefault(spelling.lower(), entry)
        return self.by_name.get(name.lower())


def is_index(file: File) -> bool:
    return "<ICD10CM.index" in file.start()


def index_terms(roots: Sequence[Element]) -> dict[str, list[str]]:
    """The terms of each code. The files are read together, as they refer to one another."""
    books = sorted((_book(root) for root in roots), key=lambda book: -book.size)
    terms: dict[str, dict[str, None]] = defaultdict(dict)
    for book in books:
        for entry in book.children:
            for code, term in _terms(entry, (entry.spellings,), [book, *books]):
                terms[code][term] = None
    return {code: list(found) for code, found in terms.items()}


def _book(root: Element) -> _Entry:
    headings = {
        head.get("col"): bare_title(text_of(head)) for head in root.findall("indexHeading/head")
    }
    entries = [_entry(node, headings) for node in root.findall("letter/mainTerm")]
    return _Entry("", [], [], "", entries, sum(entry.size for entry in entries))


def _entry(node: Element, headings: dict[str | None, str]) -> _Entry:
    title, see, codes, children = "", "", [], []
    for part in node:
        if part.tag == "term":
            children.append(_entry(part, headings))
        elif part.tag == "title":
            title = bare_title(" ".join([part.text or "", *(m.tail or "" for m in part)]))
        elif part.tag == "see":
            see = text_of(part)
        elif part.tag in ("code", "manif", "subcat", "seecat", "cell") and (
            code := CODE.match(text_of(part))
        ):
            codes.append((code[0], headings.get(part.get("col"), "")))
    size = 1 + sum(child.size for child in children)
    return _Entry(title, spellings(title), codes, see, children, size)


def _terms(
    entry: _Entry, chain: tuple[list[str], ...], books: list[_Entry], borrowed: bool = False
) -> Iterator[tuple[str, str]]:
    codes, borrowed_children = entry.codes, []
    if entry.see and not codes and (target := _follow(entry.see, books)):
        codes = target.codes
        # "Failure, kidney: see Failure, renal" also stands for its subterms "acute" and "chronic".
        if not borrowed and target.size <= _LARGEST_BORROWED_BRANCH:
            borrowed_children = target.children
    if codes:
        for titles in islice(product(*chain), _TERMS_PER_ENTRY):
            for code, heading in codes:
                if term := ", ".join(filter(None, (*titles, heading))):
                    yield code, term
                if len(titles) > 1 and not borrowed:
                    for word in _WORDS_FOR_COLUMN.get(heading, ()):
                        yield code, ", ".join((word, *titles[1:]))
    for child in entry.children:
        yield from _terms(child, (*chain, child.spellings), books, borrowed)
    for child in borrowed_children:
        yield from _terms(child, (*chain, child.spellings), books, borrowed=True)


def _follow(reference: str, books: list[_Entry]) -> _Entry | None:
    """The entry at the end of a chain of "see" references, if there is one."""
    for _ in range(_LONGEST_REFERRAL):
        names = [name.strip() for name in bare_title(reference).split(",")]
        names = [name for name in names if not name.startswith("by ")]  # "by site", "by type"
        target = next(filter(None, (_look_up(book, names) for book in books)), None)
        if target is None or target.codes or not target.see:
            return target
        reference = target.see
    return None


def _look_up(entry: _Entry, names: list[str]) -> _Entry | None:
    if not names:
        return entry if entry.title else None
    for count in range(1, len(names) + 1):  # A title may hold commas of its own.
        child = entry.child(", ".join(names[:count]))
        if child and (found := _look_up(child, names[count:])):
            return found
    # A table's column comes last, as in "Neoplasm, skin, benign".
    column = [(code, "") for code, head in entry.codes if names[0].lower() in head.lower()]
    return _Entry(entry.title, [], column[:1], "", [], 1) if column and len(names) == 1 else None
