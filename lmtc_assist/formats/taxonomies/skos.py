"""Concepts from SKOS, as thesauri are published."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from lmtc_assist.formats.io.files import File, clean
from lmtc_assist.formats.taxonomies.headings import is_known_status, says_retired
from lmtc_assist.formats.taxonomies.languages import Text, base_language, standard_tag, translated
from lmtc_assist.formats.taxonomies.rdf import BASE, Statements, Value, read_statements
from lmtc_assist.formats.taxonomies.rdf_properties import local_name, properties_by_role
from lmtc_assist.formats.taxonomies.unread import report
from lmtc_assist.taxonomy import Concept

SKOS = "http://www.w3.org/2004/02/skos/core#"
_XL = "http://www.w3.org/2008/05/skos-xl#"
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_VALUE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#value"
_RDFS = "http://www.w3.org/2000/01/rdf-schema#"
_OWL = "http://www.w3.org/2002/07/owl#"
_EUVOC = "http://publications.europa.eu/ontology/euvoc#"
_EUROVOC_SCHEMA = "http://eurovoc.europa.eu/schema#"
_EUROVOC_DOMAINS = "http://eurovoc.europa.eu/domains"
_STW_GROUP = "http://zbw.eu/namespaces/zbw-extensions/Thsys"
_READ = {
    _TYPE,
    f"{_RDFS}label",
    f"{_EUVOC}domain",
    f"{_EUROVOC_SCHEMA}domain",
    *(base + name for base in (SKOS, _XL) for name in ("prefLabel", "altLabel", "hiddenLabel")),
    *(SKOS + name for name in ("related", "notation", "inScheme", "topConceptOf", "hasTopConcept")),
}
"""With those that `rdf_properties.py` gives a role."""


def read_skos(
    files: Sequence[File], language: str, progress: Callable[[int], None]
) -> tuple[list[Concept], list[str]]:
    """The concepts of the files taken as one graph, and warnings."""
    thesaurus = _Thesaurus(read_statements(files, progress), standard_tag(language))
    if not thesaurus.kinds:
        raise files[0].error("it holds no SKOS concepts.")
    concepts = [thesaurus.concept(uri) for uri in _in_order(thesaurus.kinds)]
    warnings = list(thesaurus.unread(", ".join(file.name for file in files)))
    if not (foreign := thesaurus.without_label):
        return concepts, warnings
    return concepts, [
        f"Concepts with no label in {language!r} are shown in another language or by their id "
        f"({len(foreign)}): {', '.join(foreign[:5])}.",
        *warnings,
    ]


class _Thesaurus:
    def __init__(self, statements: Statements, language: str) -> None:
        self._statements = statements
        self._language = language
        self._own_languages = ("", base_language(language))
        self.without_label: list[str] = []
        self._unknown_statuses: set[str] = set()
        self._outside: set[str] = set()
        roles = self._roles = properties_by_role(statements)
        self._parents = self._links(roles["broader"], roles["narrower"])
        self._related = self._links([f"{SKOS}related"], [f"{SKOS}related"])
        self._replacements = self._links(roles["replaced_by"], roles["replaces"])
        self._retired_types = self._of_type(f"{_OWL}DeprecatedClass")
        wholes = self._links(roles["superclass"], roles["subclass"])
        ancestors = self._links(roles["ancestor"], roles["descendant"])
        uris = self._concept_uris(self._parents, ancestors) or self._class_uris(wholes)
        self.kinds = dict.fromkeys(uris, "concept")
        self._add_parents(wholes, ancestors)
        self._add_groups()
        self._outside |= {u for u, above in self._parents.items() if above} - self.kinds.keys()

    def unread(self, name: str) -> Iterator[str]:
        """Warnings about what was left out. They are complete once every concept is made."""
        read = _READ.union(*self._roles.values())
        unread = (
            local_name(predicate)
            for predicate, objects in self._statements.items()
            if predicate not in read and not objects.keys().isdisjoint(self.kinds)
        )
        yield from report(name, "properties that were not read", sorted(unread))
        members = self._statements[f"{SKOS}member"].keys() | self._statements[f"{SKOS}memberList"]
        if members:
            yield f"{name}: collections were not read as parents ({len(members):,})."
        yield from report(name, "links to what is no concept were ignored", _ids(self._outside))
        unknown = sorted(self._unknown_statuses)
        yield from report(name, "statuses that are not understood, and retire nothing", unknown)

    def concept(self, uri: str) -> Concept:
        notation = self._notation(uri)
        preferred = self._labels(uri, "prefLabel") or self._texts(uri, f"{_RDFS}label")
        # Grouping nodes repeat their number in their label: "04 POLITICS".
        preferred = [(tag, text.removeprefix(f"{notation} ")) for tag, text in preferred]
        names = self._own(preferred)
        if not names:
            self.without_label.append(_id(uri))
        spare = min(preferred, key=lambda t: (base_language(t[0]) != "en", t), default=None)
        label = names[0] if names else spare[1] if spare else _id(uri)
        others = self._labels(uri, "altLabel") + self._texts(uri, *self._roles["synonym"])
        hidden = self._labels(uri, "hiddenLabel")
        foreign = translated(self._other(preferred), self._other(others + hidden), self._language)
        synonyms = dict.fromkeys([*names, *self._own(others)])
        notes = self._texts(uri, *self._roles["note"])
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
            index_terms=tuple(self._own(hidden)),
            translations=foreign.labels,
            translated_alt_labels=foreign.synonyms,
            retired=self._is_retired(uri),
            replaced_by=_ids(self._replacements[uri] & self.kinds.keys()),
        )

    def _concept_uris(self, *hierarchies: dict[str, set[str]]) -> set[str]:
        """Those declared, and those that only their place in the thesaurus gives away."""
        linked = _linked(*hierarchies)
        in_scheme = {*self._statements[f"{SKOS}inScheme"], *self._statements[f"{SKOS}topConceptOf"]}
        labelled = {*self._statements[f"{SKOS}prefLabel"], *self._statements[f"{_XL}prefLabel"]}
        # A retired concept may have lost its type and its preferred label.
        retired = {uri for uri in in_scheme if self._is_retired(uri)}
        found = self._of_type(f"{SKOS}Concept") | retired | (labelled & (linked | in_scheme))
        others = (f"{SKOS}ConceptScheme", f"{SKOS}Collection", f"{_XL}Label")
        return found - (self._of_type(*others) - self._of_type(f"{SKOS}Concept"))

    def _class_uris(self, superclasses: dict[str, set[str]]) -> set[str]:
        """The concepts of an ontology that uses no SKOS: its classes that have a name."""
        classes = self._of_type(f"{_OWL}Class", f"{_RDFS}Class") | self._retired_types
        labelled = {*self._statements[f"{_RDFS}label"], *self._statements[f"{SKOS}prefLabel"]}
        return labelled & (classes | _linked(superclasses))

    def _add_parents(self, wholes: dict[str, set[str]], ancestors: dict[str, set[str]]) -> None:
        """Of all a concept's ancestors, its parents are those that lie above no other."""
        for uri in self.kinds:
            for whole in wholes.get(uri, set()) - {uri, f"{_OWL}Thing", f"{SKOS}Concept"}:
                # OWL states a part as a subclass of "part of some whole".
                relations = self._uris(whole, f"{_OWL}onProperty")
                if any(local_name(r) in ("BFO_0000050", "part_of") for r in relations):
                    self._parents[uri] |= self._uris(whole, f"{_OWL}someValuesFrom")
                elif whole in self.kinds:
                    self._parents[uri].add(whole)
                else:
                    self._outside |= relations or {whole}
        above = {uri: (stated | self._parents[uri]) - {uri} for uri, stated in ancestors.items()}
        for uri, stated in above.items():
            further: set[str] = set()
            level = stated
            while level := {a for u in level for a in above.get(u, self._parents[u])} - further:
                further |= level
            self._parents[uri] |= stated if uri in further else stated - further

    def _add_groups(self) -> None:
        """EuroVoc's top two levels, which `skos:broader` does not reach, and STW's categories."""
        self.kinds |= dict.fromkeys(self._of_type(_STW_GROUP) & self.kinds.keys(), "group")
        tops = self._links([f"{SKOS}topConceptOf"], [f"{SKOS}hasTopConcept"])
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
        flags = {flag.lower() for flag in self._uris(uri, *self._roles["deprecated"])}
        states = set(map(local_name, self._uris(uri, *self._roles["status"])))
        self._unknown_statuses.update(state for state in states if not is_known_status(state))
        if flags & {"true", "1"} or uri in self._retired_types or any(map(says_retired, states)):
            return True
        return bool(self._replacements.get(uri)) and not flags

    def _own(self, texts: list[Text]) -> list[str]:
        """The texts in the project's language: its very tag first, then regions, then no tag."""
        own = (t for t in texts if base_language(t[0]) in self._own_languages)
        ranked = sorted(own, key=lambda t: (t[0] != self._language, not t[0], t))
        return list(dict.fromkeys(text for _, text in ranked))

    def _other(self, texts: list[Text]) -> list[Text]:
        return [text for text in texts if base_language(text[0]) not in self._own_languages]

    def _labels(self, uri: str, kind: str) -> list[Text]:
        nodes = self._uris(uri, _XL + kind)
        reified = [text for node in nodes for text in self._texts(node, f"{_XL}literalForm")]
        return sorted(self._texts(uri, SKOS + kind) + reified)

    def _texts(self, uri: str, *predicates: str) -> list[Text]:
        values: list[Value] = []
        for tag, text in (v for predicate in predicates for v in self._objects(uri, predicate)):
            # A note may be a node of its own, which holds the text.
            values += self._objects(text, _VALUE) if tag is None else [(tag, text)]
        texts = ((tag or "", " ".join(clean(text).split())) for tag, text in values)
        return sorted(text for text in texts if text[1])

    def _objects(self, uri: str, predicate: str) -> list[Value]:
        return self._statements[predicate].get(uri, [])

    def _uris(self, uri: str, *predicates: str) -> set[str]:
        return {text for predicate in predicates for _, text in self._objects(uri, predicate)}

    def _of_type(self, *types: str) -> set[str]:
        typed = self._statements[_TYPE].items()
        return {uri for uri, stated in typed if any(one in types for _, one in stated)}

    def _links(self, predicates: list[str], inverses: list[str]) -> dict[str, set[str]]:
        links: dict[str, set[str]] = defaultdict(set)
        for predicate in predicates:
            for uri in self._statements[predicate]:
                links[uri] |= self._uris(uri, predicate)
        for inverse in inverses:
            for uri in self._statements[inverse]:
                for other in self._uris(uri, inverse):
                    links[other].add(uri)
        return links


def _linked(*hierarchies: dict[str, set[str]]) -> set[str]:
    return {uri for links in hierarchies for low, above in links.items() for uri in (low, *above)}


def _id(uri: str) -> str:
    return clean(uri.removeprefix(BASE))


def _ids(uris: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(_id, _in_order(uris)))


def _in_order(uris: Iterable[str]) -> list[str]:
    """RDF has no order. This one puts 9 before 10."""
    return sorted(uris, key=lambda uri: (re.sub(r"\d+", lambda n: n[0].zfill(12), uri), uri))
