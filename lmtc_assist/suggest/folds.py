"""Score finished documents with signals that never learned from them."""

from lmtc_assist.documents import fold
from lmtc_assist.suggest.engine import Suggester
from lmtc_assist.suggest.index import Hidden
from lmtc_assist.text import Indexed


def leave_out(suggester: Suggester, number: int) -> tuple[Suggester, Hidden]:
    """A suggester for the documents of one fold, and what it must be told to hide.

    Trained signals are fitted again without the fold, or left out if that would take too long.
    The ranker's trees stay: they know neither concepts nor words.
    """

    def hidden(document: Indexed) -> bool:
        return fold(document.fingerprint) == number

    others = [document for document in suggester.index.finished() if not hidden(document)]
    refitted = (signal.refit(others) for signal in suggester.trained)
    return suggester.apart([signal for signal in refitted if signal]), hidden
