"""Score finished documents with signals that never learned from them."""

from dataclasses import replace

from lmtc_assist.documents import fold
from lmtc_assist.suggest.engine import Suggester
from lmtc_assist.suggest.knowledge import Hidden
from lmtc_assist.suggest.linear import LinearTree
from lmtc_assist.suggest.signals import Signals
from lmtc_assist.text import Indexed


def leave_out(suggester: Suggester, number: int) -> tuple[Suggester, Hidden]:
    """A suggester for the documents of one fold, and what it must be told to hide.

    The linear tree is trained again without the fold. The neural models would take too long, so
    they are left out. The ranker's trees stay: they know neither concepts nor words.
    """

    def hidden(document: Indexed) -> bool:
        return fold(document.fingerprint) == number

    knowledge, ranker = suggester.knowledge, suggester.ranker
    if ranker is not None:
        linear = None
        if ranker.signals.linear is not None and LinearTree.can_train():
            others = [document for document in knowledge.finished() if not hidden(document)]
            linear = LinearTree.train(others, threads=1)
        signals = Signals(knowledge.taxonomy, linear, ranker.signals.semantic)
        ranker = replace(ranker, signals=signals, second=None, judged=())
    return suggester.apart(ranker), hidden
