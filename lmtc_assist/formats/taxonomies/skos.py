"""Concepts from SKOS, as thesauri are published."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from lmtc_assist.formats.io.files import File, clean
from lmtc_assist.formats.taxonomies.rdf import BASE, Statements, read_statements
from lmtc_assist.taxonomy import Concept

SKOS = "http://www.w3.org/2004/02/skos/core#"
_XL = "http://www.w3.org/2008/05/skos-xl#"
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_VALUE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#value"
_RDFS = "http://www.w3.org/2000/01/rdf-schema#"
_DEPRECATED = "http://www.w3.org/2002/07/owl#deprecated"
_EUVOC = "http://publications.europa.eu/ontology/euvoc#"
_EUROVOC_SCHEMA = "http://eurovoc.europa.eu/schema#"
_EUROVOC_DOMAINS = "http://eurovoc.europa.eu/domains"
_STW_GROUP = "http://zbw.eu/namespaces/zbw-extensions/Thsys"
_REPLACED_BY = (
    "http://purl.org/dc/terms/isReplacedBy",
    f"{_EUVOC}useInstead",
    f"{_EUROVOC_SCHEMA}useInstead",
)

_Text = tuple[str, str]
"""A language tag, empty if there is none, and a text."""


def read_skos(
    files: Sequence[File], language: str, progress: Callable[[int], None]
) -> tuple[list[Concept], list[str]]:
    """The concepts of the files taken as one graph, and warnings."""
    thesaurus = _Thesaurus(read_statements(files, progress), language.lower().replace("_", "-"))
    if not thesaurus.kinds:
        raise files[0].error("it holds no SKOS concepts.")
    concepts = [thesaurus.concept(uri) for uri in _in_order(thesaurus.kinds)]
    if not (foreign := thesaurus.without_label):
        return concepts, []
    return concepts, [
        f"Concepts with no label in {language!r} are shown in another language or by their id "
        f"({len(foreign)}): {', '.join(foreign[:5])}."
    ]


class _Thesaurus:
    def __init__(self, statements: Statements, language: str) -> None:
        self._statements = statements
        self._language = language
        self.without_label: list[str] = []
        self._parents = self._links(f"{SKOS}broader", f"{SKOS}narrower")
        self._related = self._links(f"{SKOS}related", f"{SKOS}related")
        self.kinds = dict.fromkeys(self._concept_uris(), "concept")
        self._add_groups()

    def concept(self, uri: str) -> Concept:
        notation = self._notation(uri)
        preferred = self._labels(uri, "prefLabel") or self._texts(uri, f"{_RDFS}label")
        # Grouping nodes repeat their number in their label: "04 POLITICS".
        preferred = [(tag, text.removeprefix(f"{notation} ")) for tag, text in preferred]
        names = self._own(preferred)
        if not names:
            self.without_label.append(_id(uri))
        fallback = min(preferred, key=lambda t: (_primary(t[0]) != "en", t), default=("", _id(uri)))
        label = names[0] if names else fallback[1]
        synonyms = dict.fromkeys([*names, *self._own(self._labels(uri, "altLabel"))])
        notes = self._texts(uri, f"{SKOS}scopeNote") + self._texts(uri, f"{SKOS}definition")
        return Concept(
            _id(uri),
            label,
            _ids(self._parents[uri]),
            tuple(name for name in synonyms if name != label),
            kind=self.kinds[uri],
            assignable=self.kinds[uri] == "concept",
            notation=notation,
            related=_ids(self._related[uri] & self.kinds.keys()),
            scope_note="\n".join(self._own(notes)),
            index_terms=tuple(self._own(self._labels(uri, "hiddenLabel"))),
            translations={
                _primary(tag): text
                for tag, text in reversed(preferred)
                if tag and _primary(tag) != _primary(self._language)
            },
            retired=self._is_retired(uri),
            replaced_by=_ids(self._uris(uri, *_REPLACED_BY) & self.kinds.keys()),
        )

    def _concept_uris(self) -> set[str]:
        """Those declared, and those that only their place in the thesaurus gives away."""
        linked = {*self._parents, *(uri for above in self._parents.values() for uri in above)}
        in_scheme = {*self._statements[f"{SKOS}inScheme"], *self._statements[f"{SKOS}topConceptOf"]}
        labelled = {*self._statements[f"{SKOS}prefLabel"], *self._statements[f"{_XL}prefLabel"]}
        # A retired concept may have lost its type and its preferred label.
        retired = {uri for uri in in_scheme if self._is_retired(uri)}
        found = self._of_type(f"{SKOS}Concept") | retired | (labelled & (linked | in_scheme))
        others = (f"{SKOS}ConceptScheme", f"{SKOS}Collection", f"{_XL}Label")
        return found - (self._of_type(*others) - self._of_type(f"{SKOS}Concept"))

    def _add_groups(self) -> None:
        """EuroVoc's top two levels, which `skos:broader` does not reach, and STW's categories."""
        self.kinds |= dict.fromkeys(self._of_type(_STW_GROUP) & self.kinds.keys(), "group")
        tops = self._links(f"{SKOS}topConceptOf", f"{SKOS}hasTopConcept")
        domains = self._of_type(f"{_EUVOC}Domain", f"{_EUROVOC_SCHEMA}Domain") | {
            uri
            for uri in self.kinds
            if _EUROVOC_DOMAINS in tops[uri] | self._uris(uri, f"{SKOS}inScheme")
        }
        self.kinds |= dict.fromkeys(domains, "domain")
        by_number = {self._notation(uri): uri for uri in _in_order(domains)}
        microthesauri = set()
        for uri in self._of_type(f"{SKOS}ConceptScheme", f"{_EUVOC}MicroThesaurus"):
            self.kinds.setdefault(uri, "microthesaurus")
            number = self._notation(uri)
            above = self._uris(uri, f"{_EUVOC}domain", f"{_EUROVOC_SCHEMA}domain") & domains
            if not above and re.fullmatch(r"\d{4}", number) and number[:2] in by_number:
                above = {by_number[number[:2]]}
            if above:
                self._parents[uri] |= above
                microthesauri.add(uri)
            elif self.kinds[uri] == "microthesaurus":
                del self.kinds[uri]
        for uri in self.kinds.keys() - microthesauri:
            self._parents[uri] |= tops[uri] & microthesauri
            if not self._parents[uri]:
                self._parents[uri] = self._uris(uri, f"{SKOS}inScheme") & microthesauri

    def _notation(self, uri: str) -> str:
        if stated := self._texts(uri, f"{SKOS}notation"):
            return stated[0][1]
        if self.kinds[uri] in ("domain", "microthesaurus"):
            for _, label in self._labels(uri, "prefLabel"):
                if number := re.match(r"(\d\d|\d{4}) ", label):
                    return number[1]
        return ""

    def _is_retired(self, uri: str) -> bool:
        flags = {flag.lower() for flag in self._uris(uri, _DEPRECATED)}
        states = (state.lower() for state in self._uris(uri, f"{_EUVOC}status"))
        return bool(flags & {"true", "1"}) or any(s.endswith("/deprecated") for s in states)

    def _own(self, texts: list[_Text]) -> list[str]:
        """The texts in the project's language: its very tag first, then regions, then no tag."""
        own = (t for t in texts if _primary(t[0]) in ("", _primary(self._language)))
        ranked = sorted(own, key=lambda t: (t[0] != self._language, not t[0], t))
        return list(dict.fromkeys(text for _, text in ranked))

    def _labels(self, uri: str, kind: str) -> list[_Text]:
        nodes = self._uris(uri, _XL + kind)
        reified = [text for node in nodes for text in self._texts(node, f"{_XL}literalForm")]
        return sorted(self._texts(uri, SKOS + kind) + reified)

    def _texts(self, uri: str, predicate: str) -> list[_Text]:
        values = []
        for value in self._objects(uri, predicate):
            # A note may be a node of its own, which holds the text.
            values += [value] if hasattr(value, "language") else self._objects(str(value), _VALUE)
        texts = (
            ((getattr(value, "language", None) or "").lower(), " ".join(clean(str(value)).split()))
            for value in values
        )
        return sorted(text for text in texts if text[1])

    def _objects(self, uri: str, predicate: str) -> list[Any]:
        return self._statements[predicate].get(uri, [])

    def _uris(self, uri: str, *predicates: str) -> set[str]:
        return {str(value) for predicate in predicates for value in self._objects(uri, predicate)}

    def _of_type(self, *types: str) -> set[str]:
        typed = self._statements[_TYPE].items()
        return {uri for uri, stated in typed if any(str(one) in types for one in stated)}

    def _links(self, predicate: str, inverse: str) -> dict[str, set[str]]:
        links: dict[str, set[str]] = defaultdict(set)
        for uri in self._statements[predicate]:
            links[uri] |= self._uris(uri, predicate)
        for uri in self._statements[inverse]:
            for other in self._uris(uri, inverse):
                links[other].add(uri)
        return links


def _primary(tag: str) -> str:
    return tag.partition("-")[0]


def _id(uri: str) -> str:
    return clean(uri.removeprefix(BASE))


def _ids(uris: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(_id, _in_order(uris)))


def _in_order(uris: Iterable[str]) -> list[str]:
    """RDF has no order. This one puts 9 before 10."""
    return sorted(uris, key=lambda uri: (re.sub(r"\d+", lambda n: n[0].zfill(12), uri), uri))
