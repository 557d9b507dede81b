from dataclasses import replace

import numpy as np
import pytest

from lmtc_assist.documents import Document
from lmtc_assist.models.runtime import Run
from lmtc_assist.suggest import ranker, training
from lmtc_assist.suggest.engine import Suggester
from lmtc_assist.suggest.semantic import Semantic
from lmtc_assist.taxonomy import Concept, Taxonomy
from tests.models.small_transformer import build_transformer
from tests.suggest.test_ranker import FINISHED, NOTE, TAXONOMY, knowing, scores

FRUIT = Taxonomy([Concept("p", "pippin", ("a",)), Concept("a", "apple"), Concept("l", "lemon")])


@pytest.fixture
def encoder(tmp_path):
    return build_transformer(tmp_path / "encoder", ["apple", "lemon", "pippin", "we", "saw"])


def test_a_concept_with_no_room_borrows_its_ancestors_vector(encoder, tmp_path):
    Semantic.build(FRUIT, encoder, 10, 100, Run()).save(tmp_path / "saved")
    semantic = Semantic.load(tmp_path / "saved", Taxonomy([*FRUIT, Concept("n", "nut")]))
    (cosines,) = semantic.compare([Document("d", "apple", title="lemon")])
    closest, opening, _ = cosines[:, semantic.columns]
    assert closest[:3] == pytest.approx(1, abs=1e-2)
    assert opening[0] == opening[1] < opening[2]
    assert np.isnan(closest[3])


def test_without_the_encoder_the_other_signals_carry_on(encoder, tmp_path):
    notes, finished = [], FINISHED[:60]
    settings = training.Settings(linear=False, encoder=encoder, trees=20, prune=False)
    pruned = training.train(TAXONOMY, finished, "en", replace(settings, prune=True), Run())
    assert pruned.signals.semantic is None  # Its weights are random.
    training.train(TAXONOMY, finished, "en", settings, Run()).save(tmp_path / "ranker")
    assert ranker.load(tmp_path / "ranker", TAXONOMY, notes.append).signals.semantic
    assert not training.train(TAXONOMY, finished, "es", settings, Run()).signals.semantic

    for file in (tmp_path / "encoder").iterdir():  # The folder stays, so no hub is asked.
        file.unlink()
    loaded = ranker.load(tmp_path / "ranker", TAXONOMY, notes.append)
    assert next(iter(scores(Suggester(knowing(finished), ranker=loaded), NOTE))) in ("b2", "c3")
    assert training.train(TAXONOMY, finished, "en", settings, Run(note=notes.append))
    assert ["carry on" in note for note in notes] == [True, True]
