"""The properties with which RDF vocabularies state a hierarchy, a synonym or a retirement."""

import re
from collections import defaultdict

from lmtc_assist.formats.taxonomies.rdf import Statements

_SUBPROPERTY = "http://www.w3.org/2000/01/rdf-schema#subPropertyOf"
# By local name, since ISO 25964, XKOS, MADS, the Getty and the GND each have a namespace.
_ROLES = {
    "ancestor": r"broader(Transitive|\w*Extended)",
    "descendant": r"narrower(Transitive|\w*Extended)",
    "broader": r"(has)?[bB]roader(?!External)\w*|specializes",
    "narrower": r"(has)?[nN]arrower(?!External)\w*|generalizes",
    "superclass": "subClassOf|isPartOf|partOf",
    "subclass": "hasPart",
    "synonym": r"(has\w*)?[sS]ynonym|alternateName|alternative|variantName\w*|IAO_0000118",
    "note": "scopeNote|definition|IAO_0000115",
    "deprecated": "deprecated",
    "status": "status|term_status",
    "replaced_by": "isReplacedBy|replacedBy|useInstead|supersededBy|IAO_0100001",
    "replaces": "replaces",
}


def local_name(uri: str) -> str:
    return re.split("[/#:]", uri.rstrip("/#"))[-1]


def properties_by_role(statements: Statements) -> dict[str, list[str]]:
    """The properties that the files use. One declared a subproperty has the role of the other."""
    general = statements[_SUBPROPERTY]
    found = defaultdict(list)
    for predicate in statements:
        level, seen = {predicate}, {predicate}
        while level:
            names = [local_name(uri) for uri in level]
            roles = (r for r, form in _ROLES.items() if any(re.fullmatch(form, n) for n in names))
            if role := next(roles, "synonym" if "altLabel" in names and len(seen) > 1 else None):
                found[role].append(predicate)
                break
            level = {other for uri in level for _, other in general.get(uri, ())} - seen
            seen |= level
    return found
