import json
import random
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logit

from lmtc_assist.documents import Document, fingerprint, is_held_out
from lmtc_assist.errors import UserError
from lmtc_assist.models.base import Scored
from lmtc_assist.models.runtime import Run
from lmtc_assist.models.settings import from_table
from lmtc_assist.suggest.engine import Request, Suggester
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.phrases import examples
from lmtc_assist.suggest.signals import neural_models
from lmtc_assist.suggest.signals.linear import LinearTree, Predicted
from lmtc_assist.suggest.training.settings import Settings
from lmtc_assist.suggest.training.trainer import Trainer, reserved
from lmtc_assist.suggest.version import RANKER, load_version
from lmtc_assist.taxonomy import Concept, Taxonomy
from lmtc_assist.text import Tfidf, as_example

LEAVES = [f"{group}{n}" for group in "abc" for n in range(6)]
TAXONOMY = Taxonomy(
    [
        *(Concept(group, f"group{group}", assignable=False) for group in "abc"),
        Concept("inner", "nameinner", ("a",)),
        *(Concept(c, f"name{c}", ("inner" if c[0] == "a" else c[0],)) for c in LEAVES),
        *(Concept(f"new{n}", f"namenew{n}", ("c",)) for n in range(3)),
    ]
)
SETTINGS = Settings(trees=60, rate=0.2)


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
    index = CorpusIndex(taxonomy, "en")
    index.learn(as_example(document, "en") for document in documents)
    return index


def train(documents, settings=SETTINGS, models=None, notes=None, language="en"):
    index = CorpusIndex(TAXONOMY, language)
    run = Run() if notes is None else Run(note=notes.append)
    return Trainer(index, documents, settings, run).train(as_signals(index, models))


def as_signals(index, models):
    return [neural_models()[name](index, model) for name, model in (models or {}).items()]


def using(index, ranking=None, models=None):
    trained = [*(ranking.signals if ranking else ()), *as_signals(index, models)]
    return Suggester(index, ranking and ranking.ranker, trained)


def saved(ranking, folder):
    (folder / RANKER).mkdir(parents=True)
    ranking.save(folder / RANKER)
    return folder


def scores(suggester, document, hidden=None, **options):
    (found,) = suggester.suggest([document], Request(100, **options), hidden)
    return {suggestion.id: suggestion.score for suggestion in found}


FINISHED = cases(400)
NOTE = Document("note", "We saw no namea1. We saw nameb2. We saw namec3.")


@pytest.fixture(scope="module")
def trained():
    return train(FINISHED)


@pytest.fixture(scope="module")
def with_tree():
    """The names leave a linear tree nothing to add here, so only `prune` off keeps it."""
    return train(FINISHED[:100], replace(SETTINGS, prune=False))


@pytest.fixture
def suggester(trained):
    return using(knowing(FINISHED), trained)


def test_it_learns_that_a_denied_concept_does_not_apply(suggester):
    found = scores(suggester, NOTE)
    assert min(found["b2"], found["c3"]) > 0.8
    assert found["a1"] < 0.1


def test_a_concept_taught_after_the_training_is_suggested_from_its_examples(trained):
    text = "A derelict upper stage drifts in a graveyard orbit"
    taught = [Document(f"t{n}", f"{text}, year {n}.", labels=("new0",)) for n in range(3)]
    index, note = knowing([*FINISHED, *taught]), Document("note", f"{text}. We saw nameb2.")
    untrained = scores(Suggester(index), note)["new0"]
    assert scores(using(index, trained), note)["new0"] >= untrained * 0.999 > 0.1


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
    twin = Document("twin", f"{NOTE.text} Again.", labels=("c3",))
    suggester.index.learn([as_example(twin, "en")])
    unassigned = scores(suggester, NOTE)["b2"]
    suggester.index.learn([as_example(replace(twin, rejected=("b2",)), "en")])
    assert logit(scores(suggester, NOTE)["b2"]) < logit(unassigned) - 0.3


def test_among_ranks_unseen_concepts_and_ancestors_are_lifted(suggester):
    document = Document("d", "We saw namenew1. We saw namea2.")
    listed = scores(suggester, document, among=["new0", "new1", "new2"])
    assert next(iter(listed)) == "new1"
    assert len(listed) == 3
    assert scores(suggester, document, ancestors=True)["inner"] >= scores(suggester, document)["a2"]


def test_neither_a_document_nor_hidden_ones_count_for_it(trained):
    def score(labels):
        twins = [replace(NOTE, id=name, labels=labels) for name in ("note", "twin")]
        suggester = using(knowing([*FINISHED, *twins]), trained)
        return scores(suggester, NOTE, lambda d: d.id == "twin")

    assert score(("a5",)) == score(("c1", "b2"))


@pytest.mark.parametrize("text", ["", "Nothing familiar."])
def test_a_text_without_clues_is_answered_even_with_no_finished_document(trained, text):
    found = scores(using(knowing([]), trained), Document("d", text), among=["a1"])
    assert 0 < found["a1"] < 0.5


def test_the_held_out_fold_is_not_learned():
    marked = [replace(d, labels=("new0",)) if is_held_out(d.text) else d for d in FINISHED[:100]]
    assert any(d.labels == ("new0",) for d in marked)
    assert train(marked).ranker.learned == set(LEAVES)


def test_records_that_share_a_stock_text_are_each_learned():
    records = [
        Document(f"r{n}", "No abstract available.", f"On topic{n % 3}", labels=(f"new{n % 3}",))
        for n in range(60)
    ]
    learned = train(FINISHED[:100] + records).ranker.learned
    assert {"new0", "new1", "new2"} <= learned


@pytest.mark.parametrize(
    "documents", [FINISHED[:8], [replace(d, labels=()) for d in FINISHED[:30]]]
)
def test_with_nothing_to_learn_from_the_fixed_weights_stay(documents):
    notes = []
    assert train(documents, notes=notes).ranker.first is None
    assert "fixed weights" in notes[0]


def test_a_saved_ranker_follows_ids_into_another_release(trained, suggester, tmp_path):
    saved(trained, tmp_path)
    later = Taxonomy([Concept("first", "added", ("b",)), *reversed(list(TAXONOMY))])
    for taxonomy, tolerance in ((TAXONOMY, 1e-5), (later, 0.1)):
        loaded = load_version(tmp_path, knowing(FINISHED, taxonomy))
        assert scores(loaded, NOTE) == pytest.approx(scores(suggester, NOTE), abs=tolerance)


@pytest.mark.parametrize("name", ["first.txt", "linear/tree.npz", "linear/weights.npz"])
def test_a_damaged_file_is_reported(with_tree, tmp_path, name):
    file = saved(with_tree, tmp_path) / RANKER / name
    file.write_bytes(file.read_bytes()[:200])
    with pytest.raises(UserError, match="could not be loaded"):
        load_version(tmp_path, knowing([]))


def test_a_version_keeps_its_weights_when_the_program_gets_others(tmp_path):
    file = saved(train(FINISHED[:8]), tmp_path) / RANKER / "model.json"
    before = scores(load_version(tmp_path, knowing([])), NOTE)["b2"]
    assert before == scores(using(knowing([])), NOTE)["b2"]
    about = json.loads(file.read_text())
    about["parameters"]["blend"]["bias"] -= 3
    file.write_text(json.dumps(about))
    assert scores(load_version(tmp_path, knowing([])), NOTE)["b2"] < before / 5


def test_a_trained_ranker_needs_no_omikuji(with_tree, tmp_path, monkeypatch):
    saved(with_tree, tmp_path)
    monkeypatch.setitem(sys.modules, "omikuji", None)
    suggester = load_version(tmp_path, knowing(FINISHED))
    assert [signal.name for signal in suggester.trained] == ["linear"]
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


def test_a_signal_that_adds_nothing_gets_no_weight_and_is_not_run(monkeypatch):
    # Omikuji takes no seed, and a real tree would now and then seem to help by chance.
    nothing = Predicted(np.empty(0, np.intp), np.empty(0, np.float32))
    untrained = LinearTree(Tfidf.fit([]), [], None, None)
    monkeypatch.setattr(LinearTree, "train", lambda *_: untrained)
    monkeypatch.setattr(LinearTree, "predict", lambda _, texts: [nothing] * len(texts))
    notes, models = [], {"meta-lmtc": Oracle([*FINISHED, replace(NOTE, labels=())])}
    models["tamlec"] = Mute()
    learned = train(FINISHED, SETTINGS, models, notes)
    assert [note.split(" added too little")[0] for note in notes] == ["The linear tree", "TAMLEC"]
    assert learned.signals == []
    alone = using(knowing(FINISHED), learned, {"meta-lmtc": models["meta-lmtc"]})
    beside_a_broken_one = using(knowing(FINISHED), learned, models | {"tamlec": None})
    assert scores(beside_a_broken_one, NOTE) == scores(alone, NOTE)


@pytest.mark.parametrize("prune", [True, False])
def test_pruning_gives_no_weight_to_a_model_that_cannot_be_judged(prune):
    settings, models = replace(SETTINGS, prune=prune), {"tamlec": Mute()}
    learned = train(FINISHED[:100], settings, models)
    assert ("tamlec" in learned.ranker.signals) is not prune
    assert using(knowing(FINISHED), learned, models).calibrated is prune


def test_a_model_added_after_the_ranker_ends_the_calibration(trained):
    assert not using(knowing(FINISHED), trained, {"tamlec": Mute()}).calibrated


def test_a_linear_tree_that_helps_is_kept(monkeypatch):
    """One word that names nothing decides each label. Neighbours follow the noise around it."""
    monkeypatch.setattr(examples, "TOKENS", 500)  # As in a project too large for the phrases.
    chance, documents = random.Random(0), []
    for number in range(500):
        label, noise = chance.choice(LEAVES), (f"w{chance.randrange(400)}" for _ in range(60))
        documents.append(Document(str(number), f"clue{label} {' '.join(noise)}", labels=(label,)))
    settings = replace(SETTINGS, thorough=False)
    assert train(documents, settings).signals[0].name == "linear"


def test_a_model_is_judged_on_the_reserved_texts_and_a_good_one_is_believed():
    tested = [d for d in cases(20, seed=2) if "a0" in d.labels]
    models = {"meta-lmtc": Oracle(FINISHED + tested)}
    learned = train(FINISHED, SETTINGS, models)
    assert models["meta-lmtc"].asked == reserved(FINISHED) != set()
    suggester = using(knowing(FINISHED), learned, models)
    assert np.mean([scores(suggester, document)["a0"] for document in tested]) > 0.6


def test_a_bad_setting_is_refused():
    with pytest.raises(UserError, match="leaves must be a whole number from 2"):
        from_table(Settings, {"leaves": 1})
