"""The ranker's regression on a model's semantic path, with a real Meta-LMTC."""

import random
import subprocess
import sys
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from lmtc_assist.documents import Document
from lmtc_assist.models.meta_lmtc.train import train
from lmtc_assist.models.runtime import Run
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.ranking import logistic
from lmtc_assist.suggest.training.boosting import Examples
from lmtc_assist.suggest.training.regression import Regression
from lmtc_assist.suggest.training.settings import Settings
from lmtc_assist.suggest.training.trainer import Trainer, reserved
from lmtc_assist.suggest.version import load_version
from lmtc_assist.taxonomy import Concept, Taxonomy
from tests.models.meta_lmtc.harbour import recipe
from tests.models.small_transformer import build_transformer
from tests.suggest.test_ranker import as_signals, knowing, saved, scores, using

RARE = ["".join(letters) for letters in product("bdfgklmn", "aiou", "prtvz", "ao")]
COMMON = ["cod", "tuna", "eel", "plaice"]
SYNONYMS = {f"qx{name[::-1]}w": name for name in RARE}
"""Only the encoder knows what these mean. They have vectors since a grouping node names them."""
GLOSSARY = Concept("glossary", "glossary", alt_labels=tuple(SYNONYMS), assignable=False)
TAXONOMY = Taxonomy([GLOSSARY, *(Concept(name, name) for name in (*COMMON, *RARE))])
SUGGEST = """
import sys
from pathlib import Path
from lmtc_assist.documents import Document
from lmtc_assist.suggest.engine import Request
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.version import load_version
from lmtc_assist.taxonomy import Concept, Taxonomy
folder, word, *among = sys.argv[1:]
index = CorpusIndex(Taxonomy([Concept(name, name) for name in among]), "en")
(found,) = load_version(Path(folder), index).suggest([Document("", word)], Request(among=among))
print(found[0].id, "torch" in sys.modules)
"""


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
    for frequency, added in ((0, 1.0), (3, 1.0), (99, 0.2)):
        features = {"frequency": frequency, "model_semantic": 0.5}
        assert logistic.correction(weights, -12.0, features) == pytest.approx(added, abs=1e-4)
    assert logistic.correction(weights, -4.0, {"frequency": 0}) == 0
    assert logistic.correction({}, -4.0, {"frequency": 0}) == 0


def test_unseen_concepts_are_found_by_words_that_only_the_encoder_knows(learned):
    ranking, models, notes = learned
    assert "meta-lmtc_semantic" in ranking.ranker.regression
    assert notes == ["Of Meta-LMTC, only the part for rare concepts helps the ranker here."]
    suggester = using(knowing(FINISHED, TAXONOMY), ranking, models)
    assert suggester.calibrated
    unseen = RARE[310:]
    assert [next(iter(scores(suggester, d, among=unseen))) for d in TESTED] == unseen


def test_a_saved_version_keeps_the_regression_and_runs_it_without_torch(learned, tmp_path):
    ranking, models, _ = learned
    (saved(ranking, tmp_path) / "meta-lmtc").mkdir()
    models["meta-lmtc"].save(tmp_path / "meta-lmtc")
    index = knowing(FINISHED, TAXONOMY)
    before = scores(using(index, ranking, models), TESTED[0])
    assert scores(load_version(tmp_path, index), TESTED[0]) == pytest.approx(before, rel=1e-3)
    command = [sys.executable, "-c", SUGGEST, tmp_path, TESTED[3].id, *RARE[310:]]
    assert subprocess.check_output(command, text=True).split() == [RARE[313], "False"]


def test_a_path_that_knows_nothing_gets_no_weight(tmp_path):
    finished = [replace(d, labels=d.labels[:1]) for d in FINISHED]
    assert learn(tmp_path, {}, finished)[0].ranker.regression == {}


def test_a_weight_that_no_example_bears_on_is_its_prior():
    hit, rows = np.arange(400) % 4 == 0, np.arange(400, dtype=np.int32)
    table = np.column_stack([np.ones(400), np.zeros(400)])
    examples = Examples(["bias", "score"], table, hit, np.ones(400), np.zeros(400), rows, rows)
    weights = Regression(examples, [], {"bias": (0, 10), "score": (3, 0.7)}).fit()
    assert weights == pytest.approx({"bias": -np.log(3), "score": 3}, abs=1e-3)


def test_a_project_that_shows_the_path_right_trusts_it_more(learned):
    assert learned[0].ranker.regression["meta-lmtc_semantic_unseen"] > 4
