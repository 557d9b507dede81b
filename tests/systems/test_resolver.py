import pytest

from lmtc_assist.errors import AmbiguousConceptError
from lmtc_assist.systems import Resolver
from lmtc_assist.taxonomy import Concept, Taxonomy

RESOLVER = Resolver(
    Taxonomy(
        [
            Concept("0406", "political framework"),
            Concept("100163", "a microthesaurus", notation="0406"),
            Concept("100164", "another", notation="0411"),
            Concept("http://example.org/v/1274", "Crude Oil"),
            Concept("T36.0", "Penicillins"),
            Concept("T36.0X", "Penicillins, padded"),
            Concept("W19.XXXA", "Fall"),
            Concept("001.0", "twin"),
            Concept("E11.9", "twin"),
        ]
    )
)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("0406", "0406"),  # An id wins over another concept's notation.
        ("0411", "100164"),
        ("<http://example.org/v/1274>", "http://example.org/v/1274"),
        ("1274", "http://example.org/v/1274"),
        ("http://example.org/100163", "100163"),
        (" crude  oil ", "http://example.org/v/1274"),
        ("e119", "E11.9"),
        ("T360X", "T36.0X"),
        ("t360", "T36.0"),
        ("W19.A", "W19.XXXA"),
        ("0010", "001.0"),
        ("1", None),
        ("", None),
    ],
)
def test_names_resolve_in_order(name, expected):
    assert RESOLVER.find(name) == expected


def test_a_tie_lists_the_candidates():
    with pytest.raises(AmbiguousConceptError, match=r"001\.0 \(twin\); E11\.9 \(twin\)"):
        RESOLVER.find("Twin")
