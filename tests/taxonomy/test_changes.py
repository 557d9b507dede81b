from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from lmtc_assist.taxonomy import Concept, Taxonomy
from lmtc_assist.taxonomy.changes import Local, describe, differing, merge_release

TOP = Concept("top", "Top", assignable=False)
FRUIT = Concept("fruit", "fruit", ("top",))
APPLE = Concept("apple", "apple", ("fruit",), index_terms=("malus",))


def merged(old, new, local=None):
    return merge_release(Taxonomy(old), Taxonomy(new), local or Local())


def kinds(old, new):
    old, new = Taxonomy(old), merged(old, new)
    return {(c.kind, c.concept) for one in differing(old, new) for c in describe(old, new, one)}


def test_each_kind_of_change_is_told_apart():
    pear, plum = Concept("pear", "pear", ("fruit",), billable=True), Concept("plum", "plum")
    new = [
        TOP,
        replace(FRUIT, assignable=False),
        replace(APPLE, label="eating apple", parents=("top",)),
        replace(pear, billable=False),
        Concept("nashi", "nashi", ("pear",)),
    ]
    assert kinds([TOP, FRUIT, APPLE, pear, plum], new) == {
        ("unassignable", "fruit"),
        ("renamed", "apple"),
        ("moved", "apple"),
        ("unbillable", "pear"),
        ("added", "nashi"),
        ("retired", "plum"),
    }
    assert kinds([replace(plum, retired=True)], [plum]) == {("added", "plum")}
    assert kinds([plum], [replace(plum, scope_note="Fresh.")]) == {("edited", "plum")}


def test_the_publishers_successor_is_followed_through_later_retirements():
    gone = replace(APPLE, parents=(), retired=True, replaced_by=("pome",))
    pome = Concept("pome", "pome", retired=True, replaced_by=("apple", "core"))
    new = merged([TOP, FRUIT, APPLE], [TOP, FRUIT, gone, pome, Concept("core", "core fruit")])
    assert new["apple"].replaced_by == ("core",)


def test_a_namesake_or_else_a_close_newcomer_or_else_an_ancestor_is_proposed():
    old = [TOP, FRUIT, replace(APPLE, label="red eating apple")]

    def heirs(*newcomers):
        return merged(old, [TOP, FRUIT, *newcomers])["apple"].replaced_by

    assert heirs(Concept("a", "Red Eating Apple")) == ("a",)
    assert heirs(Concept("a", "pome", alt_labels=("red eating apple",))) == ("a",)
    assert heirs(Concept("a", "red eating apple, fresh", ("fruit",))) == ("a", "fruit")
    assert heirs(Concept("a", "red eating apple"), Concept("b", "red eating apple")) == ("fruit",)
    assert merged(old, [TOP, Concept("a", "nut", ("top",))])["apple"].replaced_by == ()


def test_index_terms_outlast_a_release_without_an_index_but_not_one_with():
    old = [TOP, FRUIT, APPLE]
    bare = replace(APPLE, index_terms=())
    assert merged(old, [TOP, FRUIT, bare])["apple"].index_terms == ("malus",)
    assert merged(old, [TOP, FRUIT])["fruit"].index_terms == ("malus",)
    indexed = replace(FRUIT, index_terms=("produce",))
    assert merged(old, [TOP, indexed, bare])["apple"].index_terms == ()


def test_a_local_concept_moves_up_when_its_parent_is_retired():
    local = Local(["cox"], {"fruit": ["produce"]})
    new = merged([TOP, FRUIT, APPLE, Concept("cox", "Cox", ("apple",))], [TOP, FRUIT], local)
    assert new["cox"] == Concept("cox", "Cox", ("fruit",))
    assert new["fruit"].alt_labels == ("produce",)


@st.composite
def releases(draw):
    ids = draw(st.lists(st.sampled_from("abcdefgh"), min_size=1, unique=True))
    parents = [draw(st.sets(st.sampled_from(ids[:n]))) if n else () for n in range(len(ids))]
    return Taxonomy(Concept(c, c, tuple(sorted(p))) for c, p in zip(ids, parents, strict=True))


@settings(deadline=None, max_examples=60)
@given(st.lists(releases(), min_size=2, max_size=4))
def test_any_run_of_releases_loses_nothing_stays_acyclic_and_settles(run):
    local = Local(["own"])
    taxonomy = Taxonomy([*run[0], Concept("own", "own", (run[0].offered[-1],))])
    for release in run[1:]:
        old, taxonomy = taxonomy, merge_release(taxonomy, release, local)
        assert all(concept.id in taxonomy for concept in old)
        assert set(taxonomy.offered) == {*release.offered, "own"}
        assert len(taxonomy.top_down()) == len(taxonomy)
        assert all(taxonomy[heir].offered for c in taxonomy for heir in c.replaced_by)
        assert differing(taxonomy, merge_release(taxonomy, release, local)) == []
