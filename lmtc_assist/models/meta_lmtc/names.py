"""The frozen path: how well a document's words match each concept's names. Nothing here learns."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from lmtc_assist.taxonomy import Concept
from lmtc_assist.text import Terms, Tfidf, stemmer
from lmtc_assist.text.words import term_id

_CELLS_AT_ONCE = 500_000
_USUAL_WEIGHT, _WEIGHT_SPREAD = 25, 5
_TITLE_SHARE = 0.02  # Of a document's squared length. The title counts in the body as well.


def word_matrix(
    names: Sequence[str], split: Callable[[str], list[str]]
) -> tuple[sparse.csr_array, list[str]]:
    """Which words each name holds, as ones of shape (names, words), and those words.

    Each distinct token is split once, which keeps 100,000 names to a fraction of a second.
    """
    by_token, tokens = _incidence([name.split() for name in names])
    by_word, words = _incidence([split(token) for token in tokens])
    return (by_token @ by_word).sign(), words


def _incidence(rows: list[list[str]]) -> tuple[sparse.csr_array, list[str]]:
    numbers: dict[str, int] = {}
    columns = np.array([numbers.setdefault(x, len(numbers)) for row in rows for x in row], np.int32)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    ones = np.ones(len(columns), np.float32)
    return sparse.csr_array((ones, columns, starts), (len(rows), len(numbers))), list(numbers)


def selection(columns: NDArray[np.integer], width: int) -> sparse.csr_array:
    """Shape (columns, width): a one in each row's column, or nothing where that is -1."""
    found = columns >= 0
    starts = np.concatenate([[0], np.cumsum(found)]).astype(np.int32)
    ones = np.ones(starts[-1], np.float32)
    return sparse.csr_array((ones, columns[found].astype(np.int32), starts), (len(columns), width))


def normalised(matrix: sparse.csr_array, power: int = 1) -> sparse.csr_array:
    """Rows that sum to 1, or with `power` 2 have length 1. Empty rows stay empty."""
    sizes = matrix.power(power).sum(axis=1) ** (1 / power)
    return sparse.diags_array(1 / sizes.clip(min=1e-9)).tocsr() @ matrix


def strongest(scores: NDArray[np.float32], most: int) -> sparse.csr_array:
    """The `most` highest positive scores of each row."""
    columns = (
        torch.from_numpy(scores).topk(min(most, scores.shape[1]), sorted=False).indices.numpy()
    )
    values = np.take_along_axis(scores, columns, axis=1).clip(min=0)
    starts = np.arange(len(scores) + 1, dtype=np.int32) * columns.shape[1]
    kept = sparse.csr_array(
        (values.ravel(), columns.ravel().astype(np.int32), starts), scores.shape
    )
    kept.eliminate_zeros()
    return kept


def fit_weight(
    similarity: NDArray[np.float32], targets: NDArray[np.float32], priors: NDArray[np.float32]
) -> float:
    """The slope of a logistic regression of (documents, concepts) targets on similarity.

    Names say far more in some taxonomies than in others. A normal prior holds the slope near
    the usual one while there are few documents, which it could otherwise separate perfectly.
    """

    def loss(point: NDArray[np.float64]) -> tuple[float, list[float]]:
        deviation, intercept = point
        logits = priors + intercept + (_USUAL_WEIGHT + _WEIGHT_SPREAD * deviation) * similarity
        errors = expit(logits) - targets
        total = (np.logaddexp(0, logits) - targets * logits).sum() + deviation**2 / 2
        return total, [_WEIGHT_SPREAD * (errors * similarity).sum() + deviation, errors.sum()]

    deviation = minimize(loss, [0, 0], jac=True, method="L-BFGS-B").x[0]
    return max(0.0, round(float(_USUAL_WEIGHT + _WEIGHT_SPREAD * deviation), 1))


class NameSimilarity:
    """The mean of two TF-IDF cosines: with a concept's best name, and with all its names.

    A name is the label, a synonym or an entry of an alphabetic index.
    """

    def __init__(self, concepts: Sequence[Concept], language: str, frequencies: Tfidf) -> None:
        """`frequencies` says how rare each word is in the training documents."""
        groups = [(c.label, *c.alt_labels, *c.index_terms) for c in concepts]
        starts = np.cumsum([0, *map(len, groups)], dtype=np.int32)
        names = [name for group in groups for name in group]
        matrix, stems = word_matrix(names, stemmer(language).stems)
        # The last entry, for words of no training document, is what column -1 finds.
        rarity = np.append(frequencies.idf, frequencies.idf.max(initial=1))
        ids, first = np.unique(np.array([term_id(s) for s in stems], np.uint32), return_index=True)
        idf = rarity[frequencies.columns(stems)][first]
        title_ids = np.array([term_id(stems[i], in_title=True) for i in first], np.uint32)
        self._tfidf = Tfidf(np.append(ids, title_ids), np.tile(idf, 2))
        each = normalised(matrix[:, first] @ sparse.diags_array(idf), 2)
        self._owners = np.repeat(np.arange(len(groups)), np.diff(starts))
        self._each = each.T.tocsr()
        self._together = normalised(selection(self._owners, len(groups)).T @ each, 2).T.tocsr()

    def score(self, texts: Sequence[Terms]) -> NDArray[np.float32]:
        """Shape (texts, concepts). A good match scores about 0.15."""
        blocks = self._tfidf.transform(texts, _TITLE_SHARE)
        stems, concepts = self._together.shape
        rows = blocks[:, :stems] + blocks[:, stems:]
        matches = rows @ self._each
        cells = np.repeat(np.arange(len(texts)) * concepts, np.diff(matches.indptr))
        best = np.zeros(len(texts) * concepts, np.float32)
        np.maximum.at(best, cells + self._owners[matches.indices], matches.data)
        return (best.reshape(-1, concepts) + (rows @ self._together).toarray()) / 2

    def strongest(self, texts: Sequence[Terms], most: int) -> sparse.csr_array:
        """`score`, with only each text's `most` best concepts, so that a corpus fits in memory."""
        concepts = self._together.shape[1]
        step = max(1, _CELLS_AT_ONCE // concepts)
        starts = range(0, len(texts), step)
        parts = [strongest(self.score(texts[i : i + step]), most) for i in starts]
        return sparse.vstack(parts, format="csr")
