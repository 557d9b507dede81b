from dataclasses import replace

import numpy as np
import pytest

from lmtc_assist.documents import Document
from lmtc_assist.models.runtime import Run
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.signals.base import TrainingSet
from lmtc_assist.suggest.signals.semantic import Semantic
from lmtc_assist.suggest.training.settings import Settings
from lmtc_assist.suggest.version import load_version
from lmtc_assist.taxonomy import Concept, Taxonomy
from lmtc_assist.text import analyze
from tests.models.small_transformer import build_transformer
from tests.suggest.test_ranker import FINISHED, NOTE, knowing, saved, scores, train

FRUIT = Taxonomy([Concept("p", "pippin", ("a",)), Concept("a", "apple"), Concept("l", "lemon")])


@pytest.fixture
def encoder(tmp_path):
    return build_transformer(tmp_path / "encoder", ["apple", "lemon", "pippin", "we", "saw"])


def test_a_concept_with_no_room_borrows_its_ancestors_vector(encoder, tmp_path):
    document = Document("d", "apple", title="lemon")
    settings = Settings(encoder=encoder, name_characters=10, text_characters=100)
    data = TrainingSet(CorpusIndex(FRUIT, "en"), [document], [], settings, Run())
    Semantic.fit(data).save(tmp_path)
    semantic = Semantic.load(
        tmp_path, CorpusIndex(Taxonomy([*FRUIT, Concept("n", "nut")]), "en"), "cpu"
    )
    (state,) = semantic.encode([analyze(document, "en")])
    closest, opening, _ = semantic.features(state, None, np.arange(4)).values()
    assert closest[:3] == pytest.approx(1, abs=1e-2)
    assert opening[0] == opening[1] < opening[2]
    assert np.isnan(closest[3])


def test_without_the_encoder_the_other_signals_carry_on(encoder, tmp_path):
    notes, finished = [], FINISHED[:60]
    settings = Settings(linear=False, encoder=encoder, trees=20, prune=False)
    assert train(finished, replace(settings, prune=True)).signals == []  # Its weights are random.
    version = saved(train(finished, settings), tmp_path / "v1")
    assert [s.name for s in load_version(version, knowing(finished)).trained] == ["semantic"]
    assert train(finished, settings, language="es").signals == []

    for file in (tmp_path / "encoder").iterdir():  # The folder stays, so no hub is asked.
        file.unlink()
    loaded = load_version(version, knowing(finished))
    assert next(iter(scores(loaded, NOTE))) in ("b2", "c3")
    assert train(finished, settings, notes=notes).ranker.first
    assert ["carry on" in note for note in (*loaded.notes, *notes)] == [True, True]
