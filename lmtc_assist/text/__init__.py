"""Words, sentences and TF-IDF vectors, shared by every signal and model."""

from lmtc_assist.text.features import Terms, Tfidf, count_terms
from lmtc_assist.text.words import Analyzer, analyzer, sentences

__all__ = ["Analyzer", "Terms", "Tfidf", "analyzer", "count_terms", "sentences"]
