"""Concepts from tables: one a row, under a header or without one."""

import re
from collections import defaultdict
from dataclasses import replace

from lmtc_assist.formats.documents.columns import match_headings, plain_heading, split_names
from lmtc_assist.formats.io.files import File
from lmtc_assist.formats.io.json_records import RecordError
from lmtc_assist.formats.io.tables import Table, check_code, open_tables
from lmtc_assist.formats.io.uris import from_uri
from lmtc_assist.formats.taxonomies.code_lists import is_code, with_headings
from lmtc_assist.formats.taxonomies.headings import (
    HEADINGS,
    NAME_LISTS,
    as_flag,
    is_known_status,
    is_retired,
    label_languages,
    list_role,
    synonym_languages,
)
from lmtc_assist.formats.taxonomies.languages import base_language, standard_tag, translated
from lmtc_assist.formats.taxonomies.level_columns import Outline, find_levels
from lmtc_assist.formats.taxonomies.links import with_children
from lmtc_assist.formats.taxonomies.unread import Reading, report
from lmtc_assist.taxonomy import Concept

_HEADED = 3
_NO_COLUMNS = (
    "a taxonomy needs columns headed 'id' and 'label'; 'parent' may follow. It may also have "
    "columns headed 'level 1', 'level 2' and so on, or a code and a title in each row."
)


def read_concept_table(file: File) -> Reading:
    """The label of a repeated id may be blank. Sheets such as a cover or a legend are named."""

    def recognise(cells: list[str]) -> int:
        """A header counts for most, then a row that begins with a code, then any other."""
        headings = len(match_headings(cells, HEADINGS)) + bool(label_languages(cells))
        lists = any(list_role(cell, file.language) for cell in cells)
        if (known := headings + len(find_levels(cells)) + lists) > 1:
            return _HEADED + known
        filled = [cell for cell in cells if cell.strip()]
        return 1 + is_code(filled[0]) if len(filled) > 1 else known

    concepts: list[Concept] = []
    children: list[tuple[str, str]] = []
    warnings: list[str] = []
    with open_tables(file, recognise) as tables:
        enough = min(_HEADED, max(recognise(table.header[1]) for table in tables))
        for table in tables:
            if recognise(table.header[1]) < enough:
                warnings.append(f"{table.name} was not read: it has no columns of a taxonomy.")
            else:
                warnings += _read_rows(table, file.language, concepts, children)
    yield from with_children(file.name, concepts, children)
    yield from warnings


def _read_rows(
    table: Table, language: str, concepts: list[Concept], children: list[tuple[str, str]]
) -> list[str]:
    """Adds to the two lists, and returns the warnings."""
    columns = _Columns(table, language)
    warnings: list[str] = []
    if not columns.are_enough:
        has_header = "id" in columns.roles or "label" in columns.roles
        if (has_header and not is_code(table.header[1][0])) or not (found := with_headings(table)):
            raise table.error(_NO_COLUMNS)
        table, warnings = found
        columns = _Columns(table, language)
    outline = Outline(columns.levels)
    unread = [heading for heading in table.headings if heading not in columns.read]
    filled: set[str] = set()
    statuses: set[str] = set()
    below: list[tuple[str, ...]] = []
    own: list[Concept] = []
    for line, row in table.rows():
        try:
            concept = columns.concept(row)
            below.append(columns.names(row, "children"))
            if columns.levels:
                outline.add(row, concept)
            elif concept.id:
                own.append(concept)
            else:
                raise RecordError("the concept has no id.")
        except RecordError as error:
            raise table.error(str(error), line) from None
        filled.update(heading for heading in unread if row[heading].strip())
        statuses.add(row.get(columns.roles.get("status", ""), "").strip())
    placed = list(outline.concepts()) or [(concept, True) for concept in own]
    concepts += (concept for concept, _ in placed)
    ids = (concept.id for concept, has_row in placed if has_row)
    children += ((i, name) for i, names in zip(ids, below, strict=True) for name in names)
    unknown = sorted(status for status in statuses if not is_known_status(status))
    return [
        *warnings,
        *report(table.name, "columns that were not read", (h for h in unread if h in filled)),
        *report(table.name, "statuses that are not understood, and retire nothing", unknown),
    ]


class _Columns:
    """Which column of a table holds what."""

    def __init__(self, table: Table, language: str) -> None:
        roles = self.roles = match_headings(table.headings, HEADINGS)
        self._language = language
        by_language = {standard_tag(t): h for h, t in label_languages(table.headings).items()}
        own = (h for tag, h in by_language.items() if base_language(tag) == base_language(language))
        if heading := by_language.get(standard_tag(language)) or next(own, None):
            roles["label"] = heading
        elif by_language and "label" not in roles:
            raise table.error(f"it has labels in {', '.join(by_language)}, but not in {language}.")
        self._translations = {code: h for code, h in by_language.items() if h != roles["label"]}
        self._synonyms = synonym_languages(table.headings, language)
        self._lists: dict[str, list[str]] = {}
        for heading in table.headings:
            if role := list_role(heading, language):
                self._lists.setdefault(role, []).append(heading)
        for role in self._lists.keys() - NAME_LISTS:  # "parent name" repeats "parent id".
            ids = [h for h in self._lists[role] if not re.search("label|name", h.lower())]
            self._lists[role] = ids or self._lists[role]
        self.levels = [] if "parents" in self._lists else find_levels(table.headings)
        if self.levels and plain_heading(roles.get("label", "")) == "description":
            roles.setdefault("scope_note", roles["label"])
            del roles["label"]
        named = len(roles.keys() & {"id", "label"})
        self.are_enough = bool(self.levels) or named + bool(self._lists) >= 2
        self.read = {
            *roles.values(),
            *self._translations.values(),
            *self._synonyms,
            *(heading for group in (*self._lists.values(), *self.levels) for heading in group),
        }

    def concept(self, row: dict[str, str]) -> Concept:
        for role in self.roles.keys() & {"id", "notation"}:
            check_code(row[self.roles[role]], self.roles[role])
        cell = defaultdict(str, {role: row[h].strip() for role, h in self.roles.items()})
        foreign = translated(
            ((tag, row[heading].strip()) for tag, heading in self._translations.items()),
            ((tag, name) for h, tag in self._synonyms.items() for name in _texts(row, h)),
            self._language,
        )
        is_coded = plain_heading(self.roles.get("id", "")) in ("code", "notation")
        replaced_by = self.names(row, "replaced_by")
        concept = Concept(
            from_uri(re.sub(r"^<(.+)>$", r"\1", cell["id"])),
            cell["label"] or next(iter(foreign.labels.values()), ""),
            self.names(row, "parents"),
            self.names(row, "alt_labels"),
            kind=cell["kind"] or "concept",
            assignable=as_flag(cell["assignable"], "assignable", blank=True),
            notation=cell["notation"] or (cell["id"] if is_coded else ""),
            related=self.names(row, "related"),
            scope_note=cell["scope_note"],
            index_terms=self.names(row, "index_terms"),
            translations=foreign.labels,
            translated_alt_labels=foreign.synonyms,
            retired=is_retired(cell["retired"], cell["active"], cell["status"])
            or bool(replaced_by and not (cell["retired"] or cell["active"])),
            replaced_by=replaced_by,
        )
        return concept if "id" in self.roles or self.levels else replace(concept, id=concept.label)

    def names(self, row: dict[str, str], role: str) -> tuple[str, ...]:
        names: list[str] = []
        for heading in self._lists.get(role, ()):
            if role in NAME_LISTS:
                names += _texts(row, heading)
            else:
                names += split_names(check_code(row[heading], heading).strip(), heading)
        return tuple(dict.fromkeys(names))


def _texts(row: dict[str, str], heading: str) -> tuple[str, ...]:
    return split_names(re.sub(r"[|\n]", ";", row[heading]), heading, ";")
