"""The ranker's regression on a model's semantic path, with a real Meta-LMTC."""

import random
from dataclasses import replace
from itertools import product

import pytest

from lmtc_assist.documents import Document
from lmtc_assist.models.meta_lmtc.train import train
from lmtc_assist.models.runtime import Run
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.ranking import logistic
from lmtc_assist.suggest.training.settings import Settings
from lmtc_assist.suggest.training.trainer import Trainer, reserved
from lmtc_assist.suggest.version import load_version
from lmtc_assist.taxonomy import Concept, Taxonomy
from tests.models.meta_lmtc.harbour import recipe
from tests.models.small_transformer import build_transformer
from tests.suggest.test_ranker import as_signals, knowing, saved, scores, using

RARE = ["".join(letters) for letters in product("bdfgklmn", "aiou", "prtvz", "ao")]
COMMON = ["cod", "tuna", "eel", "plaice"]
TAXONOMY = Taxonomy([Concept(name, name) for name in (*COMMON, *RARE)])
SYNONYMS = {f"qx{name[::-1]}w": name for name in RARE}
"""Only the encoder knows these."""


def cases(words):
    """Each names a common concept, and has a synonym of a rare one that no other has."""
    chance, made = random.Random(0), []
    for word in words:
        common, other = chance.sample(COMMON, 2)
        text = f"We saw {word} and {common}. We saw no {other}."
        made.append(Document(word, text, labels=(common, SYNONYMS[word])))
    return made


FINISHED, TESTED = cases(list(SYNONYMS)[:310]), cases(list(SYNONYMS)[310:])
# A word that few texts have makes the common concepts' names weigh less than a synonym.
FINISHED[:6] = [replace(d, text=f"{d.text} Indeed.") for d in FINISHED[:6]]


def learn(folder, synonyms, finished=FINISHED):
    encoder = build_transformer(folder, [*COMMON, *RARE, *SYNONYMS], synonyms)
    settings = recipe("tiny", meta="none", encoder=encoder, keywords=1)
    kept_back, notes = reserved(finished), []
    learned = [d for d in finished if d.fingerprint not in kept_back]
    models = {"meta-lmtc": train(TAXONOMY, learned, "en", settings, Run())}
    index = CorpusIndex(TAXONOMY, "en")
    trainer = Trainer(index, finished, Settings(linear=False, trees=20), Run(note=notes.append))
    return trainer.train(as_signals(index, models)), models, notes


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    return learn(tmp_path_factory.mktemp("encoder"), SYNONYMS)


def test_the_correction_fades_with_examples_and_needs_the_models_score():
    weights = {"bias": -4.0, "first": -0.25, "model_semantic": 3.0, "model_semantic_unseen": 1.0}
    for frequency, added in ((0, 3.0), (3, 1.0), (99, 0.2)):
        features = {"frequency": frequency, "model_semantic": 0.5}
        assert logistic.correction(weights, -12.0, features) == pytest.approx(added, abs=1e-4)
    assert logistic.correction(weights, -4.0, {"frequency": 0}) == 0
    assert logistic.correction({}, -4.0, {"frequency": 0}) == 0


def test_unseen_concepts_are_found_by_words_that_only_the_encoder_knows(learned):
    ranking, models, notes = learned
    assert "meta-lmtc_semantic" in ranking.ranker.regression
    assert notes == []
    ranking = ranking._replace(ranker=replace(ranking.ranker, second=None))
    suggester = using(knowing(FINISHED, TAXONOMY), ranking, models)
    assert suggester.calibrated
    unseen = RARE[310:]
    assert [next(iter(scores(suggester, d, among=unseen))) for d in TESTED] == unseen


def test_a_saved_version_keeps_the_regression(learned, tmp_path):
    ranking, models, _ = learned
    (saved(ranking, tmp_path) / "meta-lmtc").mkdir()
    models["meta-lmtc"].save(tmp_path / "meta-lmtc")
    index = knowing(FINISHED, TAXONOMY)
    before = scores(using(index, ranking, models), TESTED[0])
    assert scores(load_version(tmp_path, index), TESTED[0]) == pytest.approx(before, rel=1e-3)


def test_a_path_that_knows_nothing_gets_no_weight(tmp_path):
    finished = [replace(d, labels=d.labels[:1]) for d in FINISHED]
    assert learn(tmp_path, {}, finished)[0].ranker.regression == {}
