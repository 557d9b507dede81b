import random
import sys
from dataclasses import replace

import numpy as np
import pytest

from lmtc_assist.documents import Document, fingerprint, is_held_out
from lmtc_assist.errors import InputError, UserError
from lmtc_assist.models.base import Scored
from lmtc_assist.models.runtime import Run
from lmtc_assist.suggest import ranker, training
from lmtc_assist.suggest.engine import Request, Suggester
from lmtc_assist.suggest.knowledge import Knowledge
from lmtc_assist.suggest.linear import LinearTree
from lmtc_assist.suggest.signals import Signals
from lmtc_assist.taxonomy import Concept, Taxonomy
from lmtc_assist.text import Indexed

LEAVES = [f"{group}{n}" for group in "abc" for n in range(6)]
TAXONOMY = Taxonomy(
    [
        *(Concept(group, f"group{group}", assignable=False) for group in "abc"),
        Concept("inner", "nameinner", ("a",)),
        *(Concept(c, f"name{c}", ("inner" if c[0] == "a" else c[0],)) for c in LEAVES),
        *(Concept(f"new{n}", f"namenew{n}", ("c",)) for n in range(3)),
    ]
)
SETTINGS = training.Settings(trees=60, rate=0.2)


def cases(count, seed=0):
    """Two concepts are named and one is denied. No text betrays a0, and b0 always goes with it."""
    chance, made = random.Random(seed), []
    for number in range(count):
        first, second, denied = chance.sample([c for c in LEAVES if c not in ("a0", "b0")], 3)
        parts = [f"We saw name{first}.", f"We saw name{second}.", f"We saw no name{denied}."]
        chance.shuffle(parts)
        labels = (first, second, *(("a0", "b0") if chance.random() < 0.25 else ()))
        text = f"{' '.join(parts)} Case {seed}x{number}."
        made.append(Document(f"{seed}-{number}", text, labels=labels))
    return made


def knowing(documents, taxonomy=TAXONOMY):
    knowledge = Knowledge(taxonomy, "en")
    knowledge.learn(Indexed.of(document, "en") for document in documents)
    return knowledge


def scores(suggester, document, hidden=None, **options):
    (found,) = suggester.suggest([document], Request(100, **options), hidden)
    return {suggestion.id: suggestion.score for suggestion in found}


FINISHED = cases(400)
NOTE = Document("note", "We saw no namea1. We saw nameb2. We saw namec3.")


@pytest.fixture(scope="module")
def trained():
    return training.train(TAXONOMY, FINISHED, "en", SETTINGS, Run())


@pytest.fixture(scope="module")
def with_tree(trained):
    """The names leave a linear tree nothing to add here, so training drops it."""
    tree = LinearTree.train([Indexed.of(document, "en") for document in FINISHED], threads=1)
    return replace(trained, signals=Signals(TAXONOMY, tree, None))


@pytest.fixture
def suggester(trained):
    return Suggester(knowing(FINISHED), ranker=trained)


def test_it_learns_that_a_denied_concept_does_not_apply(suggester):
    found = scores(suggester, NOTE)
    assert min(found["b2"], found["c3"]) > 0.8
    assert found["a1"] < 0.1


def test_a_concept_taught_after_the_training_is_suggested_from_its_examples(trained):
    text = "A derelict upper stage drifts in a graveyard orbit"
    taught = [Document(f"t{n}", f"{text}, year {n}.", labels=("new0",)) for n in range(3)]
    knowledge, note = knowing([*FINISHED, *taught]), Document("note", f"{text}. We saw nameb2.")
    untrained = scores(Suggester(knowledge), note)["new0"]
    assert scores(Suggester(knowledge, ranker=trained), note)["new0"] >= untrained * 0.999 > 0.1


def test_scores_are_the_chance_of_being_assigned(suggester):
    tested = cases(60, seed=1)
    assert suggester.calibrated
    assert np.mean([scores(suggester, d)["a0"] for d in tested]) == pytest.approx(0.25, abs=0.1)


def test_accepting_a_label_raises_its_companion(suggester):
    after = scores(suggester, replace(NOTE, known=("a0",), rejected=("c3",)))
    assert after["b0"] > 0.7 > scores(suggester, NOTE)["b0"]
    assert not {"a0", "c3"} & after.keys()


def test_a_known_grouping_node_raises_what_lies_below_it(suggester):
    assert scores(suggester, replace(NOTE, known=("a", "b", "c")))["a0"] > 0.6


def test_a_rejection_lowers_a_concept_on_similar_documents_at_once(suggester):
    before = scores(suggester, NOTE)["b2"]
    twin = Document("twin", f"{NOTE.text} Again.", labels=("c3",))
    suggester.knowledge.learn([Indexed.of(twin, "en")])
    unassigned = scores(suggester, NOTE)["b2"]
    suggester.knowledge.learn([Indexed.of(replace(twin, rejected=("b2",)), "en")])
    assert scores(suggester, NOTE)["b2"] < min(before, unassigned)


def test_among_ranks_unseen_concepts_and_ancestors_are_lifted(suggester):
    document = Document("d", "We saw namenew1. We saw namea2.")
    listed = scores(suggester, document, among=["new0", "new1", "new2"])
    assert next(iter(listed)) == "new1"
    assert len(listed) == 3
    assert scores(suggester, document, ancestors=True)["inner"] >= scores(suggester, document)["a2"]


def test_neither_a_document_nor_hidden_ones_count_for_it(trained):
    def score(labels):
        twins = [replace(NOTE, id=name, labels=labels) for name in ("note", "twin")]
        suggester = Suggester(knowing([*FINISHED, *twins]), ranker=trained)
        return scores(suggester, NOTE, lambda d: d.id == "twin")

    assert score(("a5",)) == score(("c1", "b2"))


@pytest.mark.parametrize("text", ["", "Nothing familiar."])
def test_a_text_without_clues_is_answered_even_with_no_finished_document(trained, text):
    found = scores(Suggester(knowing([]), ranker=trained), Document("d", text), among=["a1"])
    assert 0 < found["a1"] < 0.5


def test_the_held_out_fold_is_not_learned():
    marked = [replace(d, labels=("new0",)) if is_held_out(d.text) else d for d in FINISHED[:100]]
    assert any(d.labels == ("new0",) for d in marked)
    assert training.train(TAXONOMY, marked, "en", SETTINGS, Run()).learned == set(LEAVES)


def test_records_that_share_a_stock_text_are_each_learned():
    records = [
        Document(f"r{n}", "No abstract available.", f"On topic{n % 3}", labels=(f"new{n % 3}",))
        for n in range(60)
    ]
    learned = training.train(TAXONOMY, FINISHED[:100] + records, "en", SETTINGS, Run()).learned
    assert {"new0", "new1", "new2"} <= learned


@pytest.mark.parametrize(
    "documents", [FINISHED[:8], [replace(d, labels=()) for d in FINISHED[:30]]]
)
def test_with_nothing_to_learn_from_the_fixed_weights_stay(documents):
    notes = []
    assert training.train(TAXONOMY, documents, "en", SETTINGS, Run(note=notes.append)) is None
    assert "fixed weights" in notes[0]


def test_a_saved_ranker_follows_ids_into_another_release(trained, suggester, tmp_path):
    trained.save(tmp_path)
    later = Taxonomy([Concept("first", "added", ("b",)), *reversed(list(TAXONOMY))])
    for taxonomy, tolerance in ((TAXONOMY, 1e-5), (later, 0.1)):
        loaded = Suggester(
            knowing(FINISHED, taxonomy), ranker=ranker.load(tmp_path, taxonomy, print)
        )
        assert scores(loaded, NOTE) == pytest.approx(scores(suggester, NOTE), abs=tolerance)


@pytest.mark.parametrize("name", ["first.txt", "linear/tree.npz", "linear/weights.npz"])
def test_a_damaged_file_is_reported(with_tree, tmp_path, name):
    with_tree.save(tmp_path)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:200])
    with pytest.raises(InputError, match="damaged"):
        ranker.load(tmp_path, TAXONOMY, print)


def test_a_trained_ranker_needs_no_omikuji(with_tree, tmp_path, monkeypatch):
    with_tree.save(tmp_path)
    monkeypatch.setitem(sys.modules, "omikuji", None)
    notes = []
    suggester = Suggester(knowing(FINISHED), ranker=ranker.load(tmp_path, TAXONOMY, notes.append))
    assert notes == []
    assert set(list(scores(suggester, NOTE))[:2]) == {"b2", "c3"}


class Oracle:
    """Knows what no text betrays."""

    def __init__(self, documents):
        self._labels = {d.text: d.labels for d in documents}
        self.asked = set()

    def rank(self, documents, top, among=None, ancestors=False, least=0):
        self.asked.update(fingerprint(d.text) for d in documents)
        return [[Scored(c, 0.9) for c in self._labels[d.text]] for d in documents]


class Mute:
    def rank(self, documents, top, among=None, ancestors=False, least=0):
        return [[] for _ in documents]


def test_a_signal_that_adds_nothing_gets_no_weight_and_is_not_run():
    notes, models = [], {"meta-lmtc": Oracle([*FINISHED, replace(NOTE, labels=())])}
    models["tamlec"] = Mute()
    learned = training.train(TAXONOMY, FINISHED, "en", SETTINGS, Run(note=notes.append), models)
    assert [note.split(" added nothing")[0] for note in notes] == ["The linear tree", "TAMLEC"]
    assert learned.signals.linear is None
    alone = Suggester(knowing(FINISHED), {"meta-lmtc": models["meta-lmtc"]}, learned)
    beside_a_broken_one = Suggester(knowing(FINISHED), models | {"tamlec": None}, learned)
    assert scores(beside_a_broken_one, NOTE) == scores(alone, NOTE)


@pytest.mark.parametrize("prune", [True, False])
def test_pruning_gives_no_weight_to_a_model_that_cannot_be_judged(prune):
    settings, models = replace(SETTINGS, prune=prune), {"tamlec": Mute()}
    learned = training.train(TAXONOMY, FINISHED[:100], "en", settings, Run(), models)
    assert learned.heeds("tamlec") is not prune
    assert Suggester(knowing(FINISHED), models, learned).calibrated is prune


def test_a_model_added_after_the_ranker_ends_the_calibration(trained):
    assert not Suggester(knowing(FINISHED), {"tamlec": Mute()}, trained).calibrated


def test_a_linear_tree_that_helps_is_kept():
    """One word that names nothing decides each label. Neighbours follow the noise around it."""
    chance, documents = random.Random(0), []
    for number in range(500):
        label, noise = chance.choice(LEAVES), (f"w{chance.randrange(400)}" for _ in range(60))
        documents.append(Document(str(number), f"clue{label} {' '.join(noise)}", labels=(label,)))
    settings = replace(SETTINGS, thorough=False)
    assert training.train(TAXONOMY, documents, "en", settings, Run()).signals.linear is not None


def test_a_model_is_judged_on_the_reserved_texts_and_a_good_one_is_believed():
    tested = [d for d in cases(20, seed=2) if "a0" in d.labels]
    models = {"meta-lmtc": Oracle(FINISHED + tested)}
    learned = training.train(TAXONOMY, FINISHED, "en", SETTINGS, Run(), models)
    assert models["meta-lmtc"].asked == training.reserved(FINISHED) != set()
    suggester = Suggester(knowing(FINISHED), models, learned)
    assert np.mean([scores(suggester, document)["a0"] for document in tested]) > 0.6


def test_a_bad_setting_is_refused():
    with pytest.raises(UserError, match="leaves must be from 2"):
        training.Settings(leaves=1)
