"""Score a project's suggestions against documents whose labels are known."""

from collections.abc import Iterable
from dataclasses import replace

from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.evaluation.metrics import mean_scores
from lmtc_assist.project.suggesting import Suggesting
from lmtc_assist.suggest.engine import Request


def evaluate(
    suggesting: Suggesting, gold: Iterable[Document], texts: set[str], request: Request, k: int
) -> dict[str, float]:
    """Percentages at k, over documents with a label to find.

    `texts` holds the fingerprints of all the gold documents. Stored copies of them are hidden
    from the neighbours, so that no document predicts itself.
    """
    rankings, truths = [], []
    request = replace(request, top=max(request.top, k), evidence=False)
    for document, found in suggesting.suggest(gold, request, lambda d: d.fingerprint in texts):
        truth = set(document.labels or ()) - set(document.known)
        truths.append(truth if request.among is None else truth.intersection(request.among))
        rankings.append([suggestion.id for suggestion in found])
    scores = mean_scores(rankings, truths, k)
    count = scores.pop("documents")
    if not count:
        raise UserError("No document has a label to score. Give documents with `labels`.")
    return {"documents": count, "k": k, **{name: round(100 * v, 2) for name, v in scores.items()}}
