"""Concepts from id/label/parent tables, and from MeSH's tree file."""

import re
from collections import defaultdict
from collections.abc import Iterator

from lmtc_assist.formats.documents.columns import match_headings, plain_heading, split_names
from lmtc_assist.formats.io.files import File, clean
from lmtc_assist.formats.io.json_records import RecordError
from lmtc_assist.formats.io.tables import check_code, read_tables
from lmtc_assist.formats.io.uris import from_uri
from lmtc_assist.taxonomy import Concept

_HEADINGS = {
    "id": "id conceptid uri code identifier notation",
    "label": "label preflabel preferredlabel name term title description",
    "parents": "parents parent parentid parentids parentcode parenturi broader",
    "alt_labels": "altlabels altlabel synonyms synonym",
    "notation": "notation code",
    "related": "related",
    "scope_note": "scopenote definition description",
    "kind": "kind",
    "assignable": "assignable",
}
_LABEL_IN = re.compile(r"(?:pref)?label[_@ -]([a-z]{2,3}(?:-[a-z]{2})?)", re.IGNORECASE)
_FLAGS = {
    **dict.fromkeys(("", "1", "true", "yes", "y"), True),
    **dict.fromkeys(("0", "false", "no", "n"), False),
}
_TREE_NUMBER = re.compile(r"[A-Z]\d\d(\.\d+)*")
# The tree file leaves out its top level, which only the first letter of a number gives.
_MESH_CATEGORIES = {
    "A": "Anatomy",
    "B": "Organisms",
    "C": "Diseases",
    "D": "Chemicals and Drugs",
    "E": "Analytical, Diagnostic and Therapeutic Techniques, and Equipment",
    "F": "Psychiatry and Psychology",
    "G": "Phenomena and Processes",
    "H": "Disciplines and Occupations",
    "I": "Anthropology, Education, Sociology, and Social Phenomena",
    "J": "Technology, Industry, and Agriculture",
    "K": "Humanities",
    "L": "Information Science",
    "M": "Named Groups",
    "N": "Health Care",
    "V": "Publication Characteristics",
    "Z": "Geographicals",
}


def read_concept_table(file: File) -> Iterator[Concept]:
    """One concept a row. The label of a repeated id may be blank."""
    language = file.language

    def recognise(cells: list[str]) -> int:
        return len(match_headings(cells, _HEADINGS)) + any(map(_LABEL_IN.fullmatch, cells))

    for table in read_tables(file, recognise):
        roles = match_headings(table.headings, _HEADINGS)
        by_language = {m[1].lower(): h for h in table.headings if (m := _LABEL_IN.fullmatch(h))}
        own = (h for code, h in by_language.items() if code[:2] == language[:2].lower())
        if heading := by_language.get(language.lower()) or next(own, None):
            roles["label"] = heading
        elif by_language and "label" not in roles:
            raise table.error(f"it has labels in {', '.join(by_language)}, but not in {language}.")
        if not roles.keys() >= {"id", "label"}:
            raise table.error(
                "a taxonomy needs columns headed 'id' and 'label'; 'parent' may follow."
            )
        others = {code: h for code, h in by_language.items() if h != roles["label"]}
        for line, row in table.rows():
            try:
                yield _concept(row, roles, others)
            except RecordError as error:
                raise table.error(str(error), line) from None


def _concept(row: dict[str, str], roles: dict[str, str], languages: dict[str, str]) -> Concept:
    for role in roles.keys() & {"id", "parents", "notation", "related"}:
        check_code(row[roles[role]], roles[role])
    cell = defaultdict(str, {role: row[heading].strip() for role, heading in roles.items()})
    if not cell["id"]:
        raise RecordError("the concept has no id.")
    if cell["assignable"].lower() not in _FLAGS:
        raise RecordError(f"'assignable' must be true or false, not {cell['assignable']!r}.")
    translations = {code: row[h].strip() for code, h in languages.items() if row[h].strip()}
    is_coded = plain_heading(roles["id"]) in ("code", "notation")
    return Concept(
        from_uri(re.sub(r"^<(.+)>$", r"\1", cell["id"])),
        cell["label"] or next(iter(translations.values()), ""),
        split_names(cell["parents"], "parents"),
        split_names(cell["alt_labels"].replace("|", ";").replace("\n", ";"), "alt_labels", ";"),
        kind=cell["kind"] or "concept",
        assignable=_FLAGS[cell["assignable"].lower()],
        notation=cell["notation"] or (cell["id"] if is_coded else ""),
        related=split_names(cell["related"], "related"),
        scope_note=cell["scope_note"],
        translations=translations,
    )


def read_mesh_trees(file: File) -> Iterator[Concept]:
    """A heading is its own id: the file has no other, and tree numbers move every year."""
    heading_at: dict[str, str] = {}
    for line, text in enumerate(file.lines(), 1):
        if text := clean(text).strip():
            heading, _, number = (part.strip() for part in text.rpartition(";"))
            if not heading or not _TREE_NUMBER.fullmatch(number):
                raise file.error("a line must hold a heading, a semicolon and a tree number.", line)
            heading_at[number] = heading
    for letter in sorted({number[0] for number in heading_at}):
        label = _MESH_CATEGORIES.get(letter, letter)
        yield Concept(letter, label, kind="category", assignable=False, notation=letter)
    for number, heading in heading_at.items():
        above = number.rpartition(".")[0]
        parent = heading_at.get(above, above) or number[0]
        yield Concept(heading, heading, (parent,), kind="descriptor", notation=number)
