"""What a taxonomy's column headings and keys mean, and the words that retire a concept."""

import re
from collections.abc import Collection, Iterable, Iterator

from lmtc_assist.formats.documents.columns import plain_heading
from lmtc_assist.formats.io.json_records import RecordError
from lmtc_assist.formats.taxonomies.languages import base_language, is_common_language

HEADINGS = {
    "id": "id conceptid termid uniqueid uri concepturi classid code identifier notation",
    "label": "label preflabel preferredlabel preferredterm preferredname name term title "
    "descriptor description",
    "notation": "notation code",
    "scope_note": "scopenote sn definition description",
    "kind": "kind",
    "assignable": "assignable",
    "retired": "retired isretired deprecated isdeprecated obsolete isobsolete inactive withdrawn",
    "active": "active isactive",
    "status": "status",
}
"""Roles that one column plays, with the headings that are understood for each."""

NAME_LISTS = ("alt_labels", "index_terms")
"""The roles that list a concept's own names, and not other concepts."""

_LISTS = {
    "parents": "parent|broader|bt|isa|subclassof|superclass|partof",
    "children": "child|children|narrower|nt|subclasses",
    "alt_labels": "(alt|alternat(iv)?e)(label|name|term)|synonym|used?for|uf|alias|aliases"
    "|entryterm|nonpreferred|variant",
    "index_terms": "hiddenlabel|indexterm",
    "related": "related|rt|seealso",
    "replaced_by": "(is)?replacedby|supersededby|replacement|successor|useinstead",
}
_LIST_HEADINGS = {
    role: re.compile(rf"(skos)?({names})\d*(term|concept)?(id|code|uri|label|name)?s?\d*")
    for role, names in _LISTS.items()
}
_IN_LANGUAGE = re.compile(
    r"(.+?)[_@ (\[.:-]+([a-z]{2,3}(?:[-_](?:[a-z]{2}|[a-z]{4}|\d{3}))?)[)\]]?(?:[_ ]?\d+)?",
    re.IGNORECASE,
)
_LABEL = re.compile(r"(skos)?(pref|preferred)?label")
_FLAGS = {
    **dict.fromkeys(("1", "true", "t", "yes", "y", "x"), True),
    **dict.fromkeys(("0", "false", "f", "no", "n", "-"), False),
}
_RETIRED = re.compile(
    r"retired|deprecated|obsolete|inactive|withdrawn|deleted|superseded|replaced|discontinued",
    re.IGNORECASE,
)
_CURRENT = ("", "active", "current", "valid", "approved", "published", "accepted", "stable", "new")
_DATE = re.compile(r"\d{4}|\d+[-./]\d+[-./]\d+.*")


def list_role(heading: str, language: str) -> str | None:
    """A role that any number of columns may share, as `parent 1` and `parent 2` do."""
    tagged = _IN_LANGUAGE.fullmatch(heading.strip())
    is_own = tagged and base_language(tagged[2]) == base_language(language)
    for name in (heading, tagged[1]) if tagged and is_own else (heading,):
        plain = re.sub(r"[().#]", "", plain_heading(name))
        if role := next((r for r, form in _LIST_HEADINGS.items() if form.fullmatch(plain)), None):
            return role
    return None


def label_languages(headings: Iterable[str]) -> dict[str, str]:
    """The language tag of each heading such as `label_de`."""
    return {
        heading: tag
        for heading, name, tag in _tagged(headings)
        if _LABEL.fullmatch(plain_heading(name))
    }


def synonym_languages(headings: Collection[str], language: str) -> dict[str, str]:
    """The language tag of each heading such as `synonyms_de`, but for the project's language."""
    labelled = set(map(base_language, label_languages(headings).values()))
    return {
        heading: tag
        for heading, name, tag in _tagged(headings)
        if list_role(name, language) in NAME_LISTS
        and (base_language(tag) in labelled or is_common_language(tag))
        and not list_role(heading, language)
    }


def _tagged(headings: Iterable[str]) -> Iterator[tuple[str, str, str]]:
    """Each heading that ends like a language tag, with its two parts."""
    for heading in headings:
        if parts := _IN_LANGUAGE.fullmatch(heading.strip()):
            yield heading, parts[1], parts[2]


def as_flag(value: str, heading: str, blank: bool) -> bool:
    if value and value.lower() not in _FLAGS:
        raise RecordError(f"{heading!r} must be true or false, not {value!r}.")
    return _FLAGS.get(value.lower(), blank)


def says_retired(status: str) -> bool:
    return _RETIRED.fullmatch(status.strip()) is not None


def is_known_status(status: str) -> bool:
    return says_retired(status) or status.lower() in _CURRENT


def is_retired(retired: str, active: str, status: str) -> bool:
    """From the values of those three roles. The first may be the date of the retirement."""
    if says_retired(retired) or _DATE.fullmatch(retired) or says_retired(active):
        return True
    return (
        says_retired(status)
        or (not is_known_status(retired) and as_flag(retired, "retired", blank=False))
        or (not is_known_status(active) and not as_flag(active, "active", blank=True))
    )
