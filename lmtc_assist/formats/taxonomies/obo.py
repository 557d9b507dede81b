"""Ontologies in OBO's text format, and in OBO Graphs JSON."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from lmtc_assist.formats.io.files import File, clean
from lmtc_assist.formats.io.json_records import Record, read_json
from lmtc_assist.formats.taxonomies.unread import Reading, report
from lmtc_assist.taxonomy import Concept

_Term = defaultdict[str, list[str]]
"""Values by OBO's tag. A relationship counts as a tag of its own."""

_PURL = "http://purl.obolibrary.org/obo/"
_TAGS = {
    **dict.fromkeys(("part_of", "BFO:0000050", "BFO_0000050", "subClassOf"), "is_a"),
    **dict.fromkeys(("BFO_0000051", "BFO:0000051"), "has_part"),
    **{f"{scope}_synonym": "synonym" for scope in ("exact", "narrow", "broad", "related")},
    "IAO_0100001": "replaced_by",
    "use_term": "consider",
    "hasAlternativeId": "alt_id",
    "definition": "def",
    "synonyms": "synonym",
    "comments": "comment",
    "deprecated": "is_obsolete",
}
_LINKS = ("is_a", "replaced_by", "consider", "alt_id")
_READ = {"id", "name", "synonym", "def", "comment", "is_obsolete", *_LINKS}
_LINE = re.compile(r"([\w-]+)\s*:(.*)", re.DOTALL)
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"')
_COMMENT = re.compile(r"(?:^|\s)!(?:\s|$)")
_QUALIFIERS = re.compile(r"\s\{[^{}=]*=[^{}]*\}$")
_ESCAPES = {"n": " ", "t": " ", "W": " "}


def is_obo(file: File) -> bool:
    begins = re.search(r"^(format-version:|\[Term\]\s*$)", file.start(), re.MULTILINE)
    return file.suffix == ".obo" or begins is not None


def is_obo_graph(file: File) -> bool:
    return re.search(r'"graphs"\s*:\s*\[', file.start()) is not None


def read_obo(file: File) -> Reading:
    terms: list[_Term] = []
    others: list[str] = []
    imports: list[str] = []
    for line, stanza, values in _stanzas(file):
        if stanza == "Term":
            if len(set(values["id"])) != 1:
                raise file.error("a [Term] must have one id.", line)
            terms.append(values)
        elif not stanza:
            imports = values["import"]
        elif stanza != "Typedef":
            others.append(f"[{stanza}]")
    yield from _concepts(file, terms)
    yield from report(file.name, "stanzas that were not read", others)
    yield from report(file.name, "imports, which are never fetched", imports)


def _stanzas(file: File) -> Iterator[tuple[int, str, _Term]]:
    """Each with its line and its type. The header comes first, with no type."""
    start, stanza = 1, ""
    values: _Term = defaultdict(list)
    begun: list[str] = []
    for number, line in enumerate(file.lines(), 1):
        text = clean(line).strip()
        if (len(text) - len(text.rstrip("\\"))) % 2:  # It goes on in the next line.
            begun.append(clean(line).rstrip()[:-1])
            continue
        text, begun = ("".join(begun) + text).strip(), []
        if not text or text.startswith("!"):
            continue
        if heading := re.fullmatch(r"\[(\w+)\]\s*(!.*)?", text):
            yield start, stanza, values
            start, stanza, values = number, heading[1], defaultdict(list)
        elif match := _LINE.fullmatch(text):
            tag, value = _statement(match[1], match[2].strip())
            if value:
                values[tag].append(value)
        else:
            raise file.error("a line of OBO must hold a tag, a colon and a value.", number)
    if begun:
        raise file.error("its last line ends in a backslash, so it is incomplete.")
    yield start, stanza, values


def _statement(tag: str, value: str) -> tuple[str, str]:
    if tag == "relationship" or (tag == "property_value" and value.startswith("IAO:0100001")):
        tag, _, value = " ".join(value.replace("IAO:0100001", "replaced_by").split()).partition(" ")
    tag = _TAGS.get(tag, tag)
    if tag != "name" and (quoted := _QUOTED.match(value)):
        value = quoted[1]
    else:
        value = _QUALIFIERS.sub("", _COMMENT.split(value)[0].strip())
        if tag == "intersection_of" and len(value.split()) == 1:  # The genus of a definition.
            tag = "is_a"
        if tag in ("id", "is_obsolete", *_LINKS):
            value = re.split(r"[\s!{]", value)[0]
    return tag, re.sub(r"\\(.)", lambda m: _ESCAPES.get(m[1], m[1]), value).strip()


def read_obo_graph(file: File) -> Reading:
    terms: dict[str, _Term] = {}
    others: set[str] = set()
    with file.parsing("OBO Graphs JSON"):
        graphs = [graph for _, record in read_json(file) for graph in record["graphs"]]
        for node in (node for graph in graphs for node in graph.get("nodes") or ()):
            if node.get("type") in (None, "CLASS"):
                term = terms.setdefault(node["id"].strip(), defaultdict(list))
                for tag, value in _node_statements(node):
                    term[_tag(tag)].append(value.strip())
            elif node["type"] != "PROPERTY":
                others.add(f"nodes of type {node['type']}")
        for graph in graphs:
            others |= {key for key in graph if key.endswith(("Axioms", "Sets")) and graph[key]}
            for edge in graph.get("edges") or ():
                if (subject := edge.get("sub") or edge["subj"]) in terms:
                    terms[subject][_tag(edge["pred"])].append(edge["obj"].strip())
                elif _tag(edge["pred"]) == "is_a":
                    others.add(f"the parent of {subject}, which is no class")
    for term in terms.values():
        for tag in _LINKS:  # Nodes have addresses, but their properties give short ids.
            term[tag] = [_address(name, term["id"][0], terms) for name in term[tag]]
    yield from _concepts(file, list(terms.values()))
    yield from report(file.name, "parts that were not read", sorted(others))


def _node_statements(node: Record) -> Iterator[tuple[str, Any]]:
    yield "id", node["id"]
    if label := node.get("lbl") or node.get("label"):
        yield "name", label
    for key, stated in (node.get("meta") or {}).items():
        for item in stated if isinstance(stated, list) else [stated]:
            if not isinstance(item, dict):
                yield key, str(item or "")
            else:
                yield item["pred"] if key == "basicPropertyValues" else key, item.get("val") or ""


def _tag(predicate: str) -> str:
    name = re.split("[/#]", predicate)[-1].removeprefix("rdfs:")
    return _TAGS.get(name, name)


def _address(name: str, beside: str, terms: dict[str, _Term]) -> str:
    is_short = name not in terms and beside.startswith(_PURL) and re.fullmatch(r"\w+:\w+", name)
    return _PURL + name.replace(":", "_") if is_short else name


def _concepts(file: File, terms: list[_Term]) -> Reading:
    ids = {term["id"][0] for term in terms}
    named = {term["id"][0] for term in terms if any(term["name"])}
    unread = sorted({tag for term in terms for tag in term} - _READ)
    merged: dict[str, Concept] = {}
    concepts = []
    for term in terms:
        concept_id = term["id"][0]
        label, *names = [*filter(None, term["name"])] or [""]
        concept = Concept(
            concept_id,
            label,
            tuple(dict.fromkeys(term["is_a"])),
            tuple(dict.fromkeys(n for n in names + term["synonym"] if n not in ("", label))),
            related=tuple(other for other in term["consider"] if other in ids),
            scope_note="\n".join(filter(None, term["def"] + term["comment"])),
            retired="true" in map(str.lower, term["is_obsolete"]),
            replaced_by=tuple(dict.fromkeys(term["replaced_by"])),
        )
        concepts.append(concept)
        for old in filter(None, term["alt_id"]):  # The id of a term that was merged into this one.
            merged[old] = Concept(old, label or old, retired=True, replaced_by=(concept_id,))
    for concept in concepts:
        if concept.id in named:
            yield concept
        else:
            yield replace(concept, label=merged.get(concept.id, concept).label or concept.id)
    yield from (concept for old, concept in merged.items() if old not in named)
    unnamed = (c.id for c in concepts if c.id not in named and c.id not in merged)
    yield from report(file.name, "terms with no name are shown by their id", unnamed)
    yield from report(file.name, "tags and relations that were not read", unread)
