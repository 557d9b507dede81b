import math
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import pytest
import torch

from lmtc_assist.documents import Document
from lmtc_assist.models.tamlec.predictor import Query, step_odds
from tests.models.tamlec.corpus import TAXONOMY, documents, scores

VAGUE = Document("vague", "noise1 noise2 words0x1 worda1x2 wordb00x3")


@torch.no_grad()
def exhaustive(model, document, known_path=()):
    """Every path of every task, one query at a time, with no beam."""
    reading = model.read(model.lexicon.read([document], model.settings))
    totals = Counter()

    def walk(task, path, probability):
        if not TAXONOMY.children(path[-1]):
            totals[path[-1]] += probability
            return
        steps = model.step(reading, [Query(0, task, path)])
        chances = step_odds(steps.logits, steps.calibration).sigmoid()[0].tolist()
        for option, chance in zip(steps.options[0], chances, strict=True):
            concept = model.space.ids[option // 2]
            if concept == path[-1]:
                totals[concept] += probability * chance
            elif concept not in known_path:
                walk(task, (*path, concept), probability * chance)

    for root, task in model.space.tasks.items():
        if root not in known_path:
            walk(root, (root,), model.enter(reading, root).sigmoid().item())
        for end, concept in enumerate(known_path, 1):
            if concept in task.concepts:
                walk(root, known_path[:end], 1)
    return {concept: min(total, 1) for concept, total in totals.items()}


@pytest.mark.parametrize("path", [(), ("a", "a0"), ("b", "b0", "b00", "s")])
def test_a_wide_beam_equals_exhaustive_search(model, path):
    known = path[1:]
    expected = {c: p for c, p in exhaustive(model, VAGUE, path).items() if c not in known}
    assert set(expected) == set(TAXONOMY.offered) - set(known)
    assert scores(model, replace(VAGUE, known=known)) == pytest.approx(expected, rel=1e-3)


def test_a_narrow_search_finds_the_same_best(model):
    for document in documents(TAXONOMY.offered, 5, seed=1, each=2):
        wide = list(scores(model, document))
        assert [scored.id for scored in model.rank([document], 2)[0]] == wide[:2]


def test_a_batch_ranks_like_its_documents_alone(model):
    batch = [VAGUE, Document("empty", ""), replace(VAGUE, known=("c",), rejected=("s0",))]
    for document, ranked in zip(batch, model.rank(batch, 1_000), strict=True):
        assert {s.id: s.score for s in ranked} == pytest.approx(scores(model, document), rel=1e-3)


def test_each_suggestion_has_its_path_and_the_probability_of_each_step(model):
    for scored in model.rank([VAGUE], 1_000)[0]:
        assert scored.path[0] in "abc"
        assert scored.path[-1] == scored.id
        assert all(parent in TAXONOMY[child].parents for parent, child in pairwise(scored.path))
        assert len(scored.steps) == len(scored.path)
        assert all(0 <= step <= 1 for step in scored.steps)
        if not TAXONOMY.children(scored.id) and len(TAXONOMY.paths(scored.id, 2)) == 1:
            assert scored.score == pytest.approx(math.prod(scored.steps))


def test_decided_concepts_are_left_out_and_labels_are_not_read(model):
    decided = replace(VAGUE, known=("c00", "gone"), rejected=("s0",))
    found = scores(model, decided)
    assert set(found) == set(TAXONOMY.offered) - {"c00", "s0"}
    assert scores(model, replace(decided, labels=("b1",))) == found


def test_a_known_group_chooses_the_task(model):
    assert not model.rank([VAGUE], 1)[0][0].id.startswith("c")
    before, after = scores(model, VAGUE), scores(model, replace(VAGUE, known=("c",)))
    assert after["c00"] > 2 * before["c00"]
    assert after["b00"] < before["b00"] / 2


def test_among_scores_every_listed_concept_and_no_other(model):
    everything = scores(model, VAGUE)
    listed = scores(model, VAGUE, among={"s1", "c2", "c21", "a", "gone"})
    assert listed == pytest.approx({c: everything[c] for c in ("s1", "c2", "c21")}, rel=1e-3)
    assert model.rank([VAGUE], 5, among=[]) == [[]]


def test_with_ancestors_no_concept_outranks_a_parent(model):
    [document] = documents(["s0"], 1, seed=2)
    found = scores(model, document, ancestors=True)
    assert all(found[p] >= found[c] for c in found for p in TAXONOMY[c].parents if p in found)
    assert set(list(found)[:6]) == {"s0", "s", "a0", "a1", "b00", "b0"}
