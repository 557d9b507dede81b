"""Translate the names in a text through a multilingual taxonomy. It needs no encoder."""

import numpy as np

from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.suggest.name_matcher import match_names
from lmtc_assist.text import AnalyzedText, Terms
from lmtc_assist.text.compounds import has_compounds
from lmtc_assist.text.features import count_ids


def translated(index: CorpusIndex, text: AnalyzedText) -> list[Terms]:
    """For each other language of the finished documents, the terms of a text in that language that
    has the labels of the concepts which this one names."""
    languages = [own for own in index.other_languages(text.language) if index.has_names(own)]
    if not languages or not index.has_names(text.language):
        return []
    (found,) = match_names(index, [text], split=has_compounds(text.language))
    whole = found.matches.whole
    rows, in_title = found.terms.owner[whole.term[whole.own]], whole.sentence[whole.own] == 0
    translations = []
    for terms in map(index.terms_in, languages):
        labels = [terms.columns(t) if t >= 0 else [] for t in terms.first_term[rows].tolist()]
        columns = np.array([column for label in labels for column in label], np.intp)
        title = [terms.stems[column] for label in labels[: in_title.sum()] for column in label]
        translations.append(count_ids(terms.stem_ids[columns], title))
    return translations
