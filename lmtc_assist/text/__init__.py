"""Words, sentences and TF-IDF vectors, shared by every signal and model."""

from lmtc_assist.text.features import Indexed, Terms, Tfidf, count_terms
from lmtc_assist.text.words import Analyzer, analyzer, sentences

__all__ = ["Analyzer", "Indexed", "Terms", "Tfidf", "analyzer", "count_terms", "sentences"]
