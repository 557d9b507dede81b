import math
from dataclasses import replace

import pytest

from lmtc_assist.documents import Document
from lmtc_assist.errors import InputError
from lmtc_assist.models.meta_lmtc.model import load
from lmtc_assist.models.meta_lmtc.train import train
from lmtc_assist.models.runtime import Run
from lmtc_assist.taxonomy import Concept, Taxonomy
from tests.models.meta_lmtc.harbour import BASES, CUES, TAXONOMY, documents, recipe, small

COD = Document("new", "atlantic fillet report")


@pytest.fixture(scope="module")
def model():
    settings = recipe("tiny", shortlist=1, meta_steps=2, min_steps=40)
    return train(TAXONOMY, documents(24), "en", settings, Run())


def scores(model, document=COD, top=99, **options):
    return {s.id: s.score for s in model.rank([document], top, **options)[0]}


def test_only_undecided_offered_concepts_are_ranked(model):
    found = scores(model, replace(COD, known=("tuna", "sea"), rejected=("eel", "gone")))
    assert set(found) == set(TAXONOMY.offered) - {"tuna", "eel"}
    assert list(found.values()) == sorted(found.values(), reverse=True)
    assert next(iter(found)) == "cod"
    assert model.rank([], 5) == []


def test_among_scores_every_listed_concept_and_no_other(model):
    assert set(scores(model, among=["barge", "eel", "sea", "gone"])) == {"barge", "eel"}
    assert scores(model, among=[]) == {}


def test_the_shortlist_keeps_an_unseen_concept_that_a_synonym_names(model):
    assert list(scores(model, Document("new", "kippers today"), top=1)) == ["herring"]


def test_an_ancestor_applies_if_any_descendant_does(model):
    plain, lifted = scores(model), scores(model, ancestors=True)
    none = math.prod(1 - plain[id_] for id_ in ("fish", "cod", "tuna", "eel", "herring"))
    assert lifted["fish"] == pytest.approx(1 - none)
    assert lifted["cod"] == plain["cod"]
    assert scores(model, replace(COD, known=("yacht",)), ancestors=True)["ships"] > 0.99


def test_a_new_concept_is_found_by_its_name(model, tmp_path):
    model.save(tmp_path)
    later = load(tmp_path, Taxonomy([Concept("new", "lobster pots", ("fish",)), *TAXONOMY]))
    assert list(scores(later, Document("new", "a lobster pot"), top=1)) == ["new"]


@pytest.mark.parametrize("base", BASES)
def test_a_saved_model_follows_ids_into_a_later_taxonomy(base, transformer, tmp_path):
    trained = train(TAXONOMY, documents(12), "en", small(base, transformer, meta="none"), Run())
    trained.save(tmp_path)
    before = scores(trained)
    assert len({before[id_] for id_ in ("herring", "barge")}) == 2, "both are unseen"
    reordered = load(tmp_path, Taxonomy(reversed(list(TAXONOMY))))
    assert scores(reordered) == pytest.approx(before, rel=1e-4)

    kept = [replace(c, retired=c.id == "cod") for c in TAXONOMY if c.id != "eel"]
    later = load(tmp_path, Taxonomy([Concept("new", "river ferry", ("ships",)), *kept]))
    assert set(scores(later)) == set(before) - {"cod", "eel"} | {"new"}
    assert all(0 < score < 1 for score in scores(later).values())


@pytest.mark.parametrize("base", BASES)
def test_a_score_does_not_depend_on_the_other_documents(base, transformer):
    trained = train(TAXONOMY, documents(12), "en", small(base, transformer, meta="none"), Run())
    together = trained.rank([Document("long", "crude spill " * 9), COD], 9, among=CUES)[1]
    assert {s.id: s.score for s in together} == pytest.approx(scores(trained, among=CUES), rel=1e-4)


@pytest.mark.parametrize("name", ["model.json", "network.npz", "weights.safetensors"])
def test_a_damaged_model_is_explained(model, tmp_path, name):
    model.save(tmp_path)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:40])
    with pytest.raises(InputError, match="damaged"):
        load(tmp_path, TAXONOMY)
