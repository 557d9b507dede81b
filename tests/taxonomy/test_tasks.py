from itertools import permutations

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from lmtc_assist.formats import read_taxonomy
from lmtc_assist.taxonomy import ROOT, Concept, Taxonomy, find_tasks
from tests.taxonomy.dags import seeded, taxonomies

levels = st.integers(1, 3)


def set_aside(taxonomy, level):
    tasks = find_tasks(taxonomy, level)
    return {c.id for c in taxonomy}.difference(*(task.concepts for task in tasks))


@seeded
@given(taxonomies(), levels)
def test_conditions_1_to_3_of_definition_3_6(taxonomy, level):
    assume(not taxonomy.is_flat)
    tasks = find_tasks(taxonomy, level)
    assert tasks
    for task in tasks:
        # 1: a weak semilattice, so one member is at or above all the others.
        assert task.root in task.concepts
        assert all(task.root in taxonomy.ancestors(c) for c in task.concepts - {task.root})
        # 3: whatever lies below a member is a member.
        assert all(c.id in task.concepts for c in taxonomy if task.concepts & set(c.parents))
    # 2: no task lies within another.
    assert not any(a.concepts <= b.concepts for a, b in permutations(tasks, 2))


@seeded
@given(taxonomies())
def test_condition_4_leaves_out_only_the_root(taxonomy):
    assume(not taxonomy.is_flat)
    above_all = {c.id for c in taxonomy if len(taxonomy.descendants(c.id)) == len(taxonomy) - 1}
    assert set_aside(taxonomy, 1) == above_all


@seeded
@given(taxonomies(), levels)
def test_widths_and_depths(taxonomy, level):
    assume(not taxonomy.is_flat)
    children = {p.id: [c.id for c in taxonomy if p.id in c.parents] for p in taxonomy}

    def depth(concept):
        return max((1 + depth(child) for child in children[concept]), default=0)

    for task in find_tasks(taxonomy, level):
        assert task.width == max(len(children[concept]) for concept in task.concepts)
        assert task.depth == depth(task.root)


@seeded
@given(taxonomies(), levels)
def test_each_level_sets_aside_the_grouping_roots_and_splits_their_tasks(taxonomy, level):
    assume(not taxonomy.is_flat)
    coarse = find_tasks(taxonomy, level)
    groups = {t.root for t in coarse if not taxonomy[t.root].assignable and t.depth}
    assert set_aside(taxonomy, level + 1) == set_aside(taxonomy, level) | groups
    for task in find_tasks(taxonomy, level + 1):
        assert any(task.concepts <= wider.concepts for wider in coarse)


@pytest.mark.parametrize("parents", [(), ("top",)])
def test_a_flat_vocabulary_is_one_task(parents):
    taxonomy = Taxonomy([Concept("top", ""), Concept("a", "", parents), Concept("b", "", parents)])
    [task] = find_tasks(taxonomy)
    assert (task.root, task.concepts) == (ROOT, {"top", "a", "b"})


def test_a_wholly_retired_branch_is_no_task():
    branches = [("a", False), ("b", False), ("c", True)]
    tops = [Concept(name, "", retired=retired) for name, retired in branches]
    leaves = [Concept(f"{name}1", "", (name,), retired=retired) for name, retired in branches]
    assert [task.root for task in find_tasks(Taxonomy(tops + leaves))] == ["a", "b"]


@pytest.mark.realdata
@pytest.mark.parametrize(
    ("name", "level", "count"), [("eurovoc", 1, 21), ("eurovoc", 2, 127), ("mesh", 1, 18)]
)
def test_published_taxonomies(real_data, name, level, count):
    taxonomy, _ = read_taxonomy([real_data / name / "taxonomy.jsonl.gz"])
    assert len(find_tasks(taxonomy, level)) == count
