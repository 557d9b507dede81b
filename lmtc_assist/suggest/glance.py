"""Brief evidence for suggestions in bulk: what matching found, without reading the text again."""

from collections.abc import Sequence
from itertools import islice

from lmtc_assist.suggest.evidence import Evidence, Explainer, Passage
from lmtc_assist.suggest.lexical import Matches
from lmtc_assist.suggest.neighbours import Neighbour
from lmtc_assist.suggest.terms import TermIndex

_MOST_SIMILAR = 3


def glance(
    index: TermIndex,
    matches: Matches,
    explainer: Explainer,
    concept: str,
    neighbours: Sequence[Neighbour],
) -> Evidence:
    having = (n for n in neighbours if concept in n.document.accepted)
    similar = tuple((n.document.id, n.similarity) for n in islice(having, _MOST_SIMILAR))
    row = index.row.get(concept, -1)
    at = int(matches.rows.searchsorted(row))
    if at == len(matches.rows) or matches.rows[at] != row or matches.terms[at] < 0:
        return Evidence(similar=similar) if similar else explainer.explain(concept, ())
    sentence = int(matches.sentences[at])
    passage = Passage(sentence == 0, *matches.spans[sentence], words=())
    return Evidence(index.names[matches.terms[at]], (passage,), similar)
