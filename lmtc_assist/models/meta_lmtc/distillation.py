"""Make the semantic path, by running a sentence encoder once on each label and on each word."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.models.embedded_concepts import FEW_DOCUMENTS, broadest
from lmtc_assist.models.meta_lmtc.names import normalised, selection
from lmtc_assist.models.meta_lmtc.network import Corpus, Space
from lmtc_assist.models.meta_lmtc.semantic import Keywords, SemanticPath, unit
from lmtc_assist.models.meta_lmtc.settings import Settings
from lmtc_assist.models.runtime import Run
from lmtc_assist.models.vectors import SentenceEncoder, embed_texts
from lmtc_assist.text import Tfidf, analyze, stemmer
from lmtc_assist.text.words import term_id, words_of

_SYNONYMS, _PARENTS, _RELATED = 0.7, 0.3, 0.2
"""Their shares of a concept's vector, where its label has 1."""
_POPULARITY = 0.15
"""Its weight in a score, where the cosine with the keywords has 1."""
_RIDGE = 10
_UNNAMED = 0.5
"""What is left of the weight of a word that no concept's name has, such as a person's name."""
_SAMPLE = 500
"""So many documents give the words that no name has, and the mean of the project's texts."""
_MOST_WORDS = 15_000
_TOKENS_A_WORD = 12


def distil(
    settings: Settings, space: Space, corpus: Corpus, frequencies: Tfidf, run: Run
) -> SemanticPath:
    """Raises UnavailableError if the encoder cannot be had."""
    name = settings.encoder_for(space.language)
    is_small = len(corpus.documents) < FEW_DOCUMENTS
    concepts = broadest(space.taxonomy, settings.name_characters, brief=is_small)
    numbers = space.find(np.array(concepts))
    vectors = _names(space, concepts, name, settings.name_characters, run)
    vectors -= vectors.mean(axis=0)
    vectors = unit(vectors @ _whitening(vectors))
    related = normalised(space.matrix([concept.related for concept in space.concepts]))
    around = (_PARENTS * space.parents() + _RELATED * related)[numbers][:, numbers]
    vectors = unit(vectors + around @ vectors)

    sample = run.random("centre").permutation(len(corpus.documents))[:_SAMPLE]
    weights, words = _vocabulary(space, corpus, sample, frequencies)
    embedded = SentenceEncoder(name, _TOKENS_A_WORD, run.device, fast=True).embed(words)
    embedded = unit(embedded - embedded.sum(axis=0) / max(len(embedded), 1))
    # Their mean is saved, so no word that only one text has may go into it.
    sampled = (corpus.terms[n] for n in sample)
    shared = [terms[frequencies.find(terms["id"]) >= 0] for terms in sampled]
    read = Keywords(weights, embedded, settings.keywords).embed(shared)
    return SemanticPath(
        {
            **weights.arrays(),
            "words": embedded.astype(np.float16),
            "keywords": np.array(settings.keywords),
            # What all of the project's texts say tells no concept from another.
            "centre": read.sum(axis=0) / (len(read) + 1),
            "concepts": space.ids(numbers),
            "vectors": vectors.astype(np.float16),
            "popularity": _POPULARITY * _popularity(vectors, corpus.counts[numbers]),
        }
    )


def _vocabulary(
    space: Space, corpus: Corpus, sample: Iterable[int], frequencies: Tfidf
) -> tuple[Tfidf, list[str]]:
    """The weight of each stem that gets a vector, and a word that has that stem.

    They are those of the names, and those that the documents share. A word of only one document
    is not in `frequencies`, and so leaves no trace. If there are too many, the rarest go.
    """
    names = " ".join(name for c in space.concepts for name in (c.label, *c.alt_labels))
    stem = stemmer(space.language).stem
    spelled = reversed(dict.fromkeys(words_of(names.lower())))
    named = {term_id(stem(word)): word for word in spelled if stem(word)}
    used: dict[int, str] = {}
    for text in (analyze(corpus.documents[n], space.language) for n in sample):
        ids, first = np.unique(text.tokens.ids, return_index=True)
        first = first[frequencies.find(ids) >= 0]
        places = text.tokens.ids[first], text.tokens.starts[first], text.tokens.ends[first]
        for id_, start, end in zip(*(own.tolist() for own in places), strict=True):
            if id_ not in used:
                used[id_] = text.normal[start:end].lower()
    words = {id_: word for id_, word in (used | named).items() if word[0].isalpha()}
    ids = np.array(sorted(words), np.uint32)
    # The last entry, for words of no training document, is what column -1 finds.
    rarity = np.append(frequencies.idf, frequencies.idf.max(initial=1))[frequencies.find(ids)]
    kept = np.sort(rarity.argsort(kind="stable")[:_MOST_WORDS])
    weights = rarity[kept] * np.where(np.isin(ids[kept], list(named)), 1, _UNNAMED)
    return Tfidf(ids[kept], weights.astype(np.float32)), [words[n] for n in ids[kept].tolist()]


def _names(
    space: Space, concepts: Sequence[str], encoder: str, characters: int, run: Run
) -> NDArray[np.float32]:
    """Each concept's label and, if all of them fit in the `characters` too, its synonyms."""
    labels = [space.taxonomy[concept].label for concept in concepts]
    vectors = embed_texts(labels, encoder, run)
    groups = [space.taxonomy[concept].alt_labels for concept in concepts]
    synonyms = [synonym for group in groups for synonym in group]
    is_whole = len(concepts) == len(space.taxonomy.offered)
    if synonyms and is_whole and sum(map(len, labels + synonyms)) <= characters:
        owners = selection(np.repeat(np.arange(len(groups)), list(map(len, groups))), len(groups))
        means = normalised(owners.T.tocsr()) @ embed_texts(synonyms, encoder, run)
        vectors = vectors + _SYNONYMS * means
    return unit(vectors)


def _whitening(centred: NDArray[np.float32]) -> NDArray[np.float32]:
    """A matrix that shrinks the directions in which labels vary most, so that details count."""
    variances, axes = np.linalg.eigh((centred.T @ centred).astype(np.float64))
    scales = (1 + variances / max(variances.mean(), 1e-9)) ** -0.5
    return ((axes * scales) @ axes.T).astype(np.float32)


def _popularity(vectors: NDArray[np.float32], counts: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each concept's standardised log count, as a ridge regression on the others predicts it."""
    targets = np.log1p(counts)
    targets = (targets - targets.mean()) / max(targets.std(), 1e-9)
    solved = vectors @ np.linalg.inv(vectors.T @ vectors + _RIDGE * np.eye(vectors.shape[1]))
    leverage = (solved * vectors).sum(axis=1)
    fitted = solved @ (vectors.T @ targets)
    return ((fitted - leverage * targets) / (1 - leverage)).astype(np.float32)
