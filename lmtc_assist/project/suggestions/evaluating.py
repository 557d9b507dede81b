"""Score a project's suggestions against documents whose labels are known."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.evaluation.metrics import mean_scores
from lmtc_assist.project.documents.reading import Warn
from lmtc_assist.project.suggestions.suggesting import Suggesting
from lmtc_assist.suggest.engine import Request


def evaluate(
    suggesting: Suggesting,
    gold: Iterable[Document],
    texts: set[str],
    request: Request,
    k: int,
    include_trained: bool,
    warn: Warn,
) -> dict[str, float]:
    """Percentages at k, over documents with a label to find that the model did not train on.

    `texts` holds the fingerprints of all the gold documents. Stored copies of those that are
    scored are hidden from the neighbours, so that no document predicts itself.
    """
    learned, model, trained_on = suggesting.trained_on(), suggesting.version, 0
    hidden = texts if include_trained else texts - learned

    def scored() -> Iterator[Document]:
        nonlocal trained_on
        for document in gold:
            if _truth(document, request):
                is_learned = document.fingerprint in learned
                trained_on += is_learned
                if include_trained or not is_learned:
                    yield document

    rankings, truths = [], []
    request = replace(request, top=max(request.top, k), evidence=False)
    ranked = suggesting.suggest(scored(), request, lambda d: d.fingerprint in hidden, warn)
    for document, found in ranked:
        truths.append(_truth(document, request))
        rankings.append([suggestion.id for suggestion in found])
    scores = mean_scores(rankings, truths, k)
    if not (count := scores.pop("documents")):
        raise UserError(
            f"{model} was trained on all {trained_on:,} of these texts, so they cannot test it. "
            "Give other documents, or use --include-trained for figures that flatter it."
            if trained_on
            else "No document has a label to score. Give documents with `labels`."
        )
    if trained_on:
        fate = "The figures flatter it" if include_trained else "The figures leave them out"
        warn(f"{model} was trained on {trained_on:,} of these texts. {fate}.")
    figures = {name: round(100 * value, 2) for name, value in scores.items()}
    return {"documents": count, "trained_on": trained_on, "k": k, **figures}


def _truth(document: Document, request: Request) -> set[str]:
    truth = set(document.labels or ()) - set(document.known)
    return truth if request.among is None else truth.intersection(request.among)
