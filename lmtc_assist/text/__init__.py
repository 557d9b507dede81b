"""The analysis of a text, and the TF-IDF vectors that signals and models share."""

from lmtc_assist.text.analysis import AnalyzedText, Span, analyze, as_example
from lmtc_assist.text.features import Indexed, Terms, Tfidf
from lmtc_assist.text.words import stemmer

__all__ = ["AnalyzedText", "Indexed", "Span", "Terms", "Tfidf", "analyze", "as_example", "stemmer"]
