from itertools import combinations, pairwise

from hypothesis import given
from hypothesis import strategies as st

from lmtc_assist.taxonomy import Concept, Taxonomy
from lmtc_assist.taxonomy.completion import complete_paths
from tests.taxonomy.dags import seeded, taxonomies


def dag(**parents):
    return Taxonomy(Concept(name, name, tuple(above.split())) for name, above in parents.items())


def fewest_by_brute_force(taxonomy, labels):
    others = [concept.id for concept in taxonomy if concept.id not in labels]
    for count in range(len(others) + 1):
        for added in combinations(others, count):
            kept = {*labels, *added}
            if all(kept & set(taxonomy[c].parents) for c in kept if taxonomy[c].parents):
                return len(kept)
    raise AssertionError("the whole taxonomy is always complete")


@seeded
@given(taxonomies(largest=14), st.data())
def test_paths_are_valid_and_add_the_fewest_concepts(taxonomy, data):
    labels = data.draw(st.sets(st.sampled_from([c.id for c in taxonomy]), max_size=5))
    paths = complete_paths(taxonomy, labels, seed=data.draw(st.integers(0, 9)))
    assert set(paths) == labels
    for label, path in paths.items():
        assert path[-1] == label
        assert not taxonomy[path[0]].parents
        assert all(parent in taxonomy[child].parents for parent, child in pairwise(path))
    assert len(set().union(*paths.values())) == fewest_by_brute_force(taxonomy, labels)


def test_a_shared_long_way_beats_each_labels_shortest():
    taxonomy = dag(a="", b="", c="", top="", mid="top", x="a mid", y="b mid", z="c mid")
    assert complete_paths(taxonomy, "xyz") == {label: ("top", "mid", label) for label in "xyz"}


def test_ties_follow_the_seed_and_not_the_order_of_labels():
    taxonomy = dag(a="", b="", x="a b", y="b a")
    tops = set()
    for seed in range(20):
        paths = complete_paths(taxonomy, "xy", seed=seed)
        assert paths == complete_paths(taxonomy, "yxy", seed=seed)
        tops.add(paths["x"][0])
    assert tops == {"a", "b"}


def test_paths_start_below_the_concepts_set_aside():
    taxonomy = dag(domain="", field="domain", x="domain field")
    assert complete_paths(taxonomy, ["x"], above={"domain"}) == {"x": ("field", "x")}


def test_exponentially_many_paths_are_not_enumerated():
    ladder = {f"{side}{n}": f"l{n - 1} r{n - 1}" for n in range(1, 200) for side in "lr"}
    assert len(complete_paths(dag(l0="", r0="", **ladder), ["l199"])["l199"]) == 200


def test_too_many_choices_still_give_valid_paths():
    tops = {f"t{n}": "" for n in range(30)}
    labels = {f"x{n}": " ".join(f"t{(n * k + k) % 30}" for k in (1, 7, 11, 13)) for n in range(30)}
    taxonomy = dag(**tops, **labels)
    paths = complete_paths(taxonomy, labels)
    assert all(top in taxonomy[label].parents for top, label in paths.values())
    assert len({top for top, _ in paths.values()}) < 15
