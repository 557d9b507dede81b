import numpy as np
import pytest
from scipy.special import expit

from lmtc_assist.models.meta_lmtc.names import NameSimilarity, fit_weight
from lmtc_assist.taxonomy import Concept
from lmtc_assist.text import Tfidf
from lmtc_assist.text.features import name_terms


def test_similarity_is_the_mean_of_the_best_name_and_of_all_names():
    concepts = [
        Concept("1", "herring", alt_labels=("kipper",)),
        Concept("2", "the"),
        Concept("3", "cod"),
    ]
    names = NameSimilarity(concepts, "en", Tfidf.fit([]))
    scores = names.score([name_terms("", text, "en") for text in ("Kippers!", "")])
    np.testing.assert_allclose(scores, [[(1 + 0.5**0.5) / 2, 0, 0], [0, 0, 0]], rtol=1e-6)


def test_the_fitted_weight_finds_the_slope_and_needs_evidence_to_move():
    random = np.random.default_rng(0)
    similarity, priors = random.uniform(0, 0.5, (2_000, 10)), np.full(10, -3.0)
    targets = random.random(similarity.shape) < expit(priors + 10 * similarity)
    assert fit_weight(similarity, targets, priors) == pytest.approx(10, abs=0.5)
    assert fit_weight(similarity[:0], targets[:0], priors) == 25
