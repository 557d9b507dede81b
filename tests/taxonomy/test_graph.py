from itertools import permutations

import pytest

from lmtc_assist.errors import UserError
from lmtc_assist.taxonomy import Concept, Taxonomy


def build(**parents):
    return Taxonomy.build(Concept(name, name, tuple(above)) for name, above in parents.items())


def test_a_cycle_is_reported_and_broken_the_same_way_in_any_order():
    edges = {"t": "", "a": "tc", "b": "a", "c": "b"}
    for order in permutations(edges):
        taxonomy, warnings = build(**{name: edges[name] for name in order})
        assert taxonomy.path("c") == ("t", "a", "b", "c")
        assert warnings == ["A cycle of a, b, c was broken: c is no parent of a."]


def test_a_cycle_with_no_way_in_and_a_self_parent_become_reachable():
    taxonomy, warnings = build(a="b", b="a", c="c")
    assert len(warnings) == 2
    assert taxonomy.top_down() == ["a", "c", "b"]
    assert taxonomy.children() == ["a", "c"]


def test_a_concept_comes_after_all_its_parents_and_is_below_each():
    taxonomy, _ = build(d="ac", c="b", b="a", a="", e="")
    assert taxonomy.top_down() == ["a", "e", "b", "c", "d"]
    assert [taxonomy.descendants(c) for c in "acd"] == [set("bcd"), {"d"}, set()]


def test_a_missing_parent_is_reported_and_its_child_kept():
    taxonomy, (warning,) = build(a="z")
    assert taxonomy.children() == ["a"]
    assert warning.endswith("z.")


def test_two_concepts_with_one_id_are_refused():
    with pytest.raises(UserError, match="Two different concepts have the id 'a'"):
        Taxonomy.build([Concept("a", "one"), Concept("a", "other")])


def test_a_path_prefers_a_known_parent():
    taxonomy, _ = build(a="", b="", c="ab")
    assert taxonomy.path("c") == ("a", "c")
    assert taxonomy.path("c", through={"b"}) == ("b", "c")


def test_paths_are_capped_in_a_graph_with_a_billion():
    layers = [Concept("0a", "x"), Concept("0b", "x")]
    layers += [
        Concept(f"{n}{side}", "x", (f"{n - 1}a", f"{n - 1}b"))
        for n in range(1, 31)
        for side in "ab"
    ]
    paths = Taxonomy(layers).paths("30a", limit=5)
    assert len(set(paths)) == 5
    assert {len(path) for path in paths} == {31}


def test_a_concept_survives_its_record():
    concept = Concept("A00", "Cholera", ("A",), notes={"excludes1": ("x",)}, billable=False)
    assert Concept.from_record(concept.to_record()) == concept
    assert Concept("a", "b").to_record() == {"id": "a", "label": "b", "parents": ()}


def test_the_networkx_graph_hangs_from_the_root():
    taxonomy = Taxonomy([Concept("a", "a"), Concept("b", "b", ("a",))])
    assert list(taxonomy.graph.edges) == [("", "a"), ("a", "b")]
