"""Search the wordings as a coder types: in shorthand, and with the last word unfinished."""

from collections.abc import Sequence

from lmtc_assist.systems.icd10cm.lexicon.matching import Wordings
from lmtc_assist.systems.icd10cm.lexicon.words import Splitter
from lmtc_assist.systems.lexicon import Fit

_MOST = 25
_SHORTEST_BEGINNING = 3
_EXTRA_WORD = 0.7
"""Against a tier: what each word of a wording costs that was not typed."""


def search(
    wordings: Wordings, splitter: Splitter, typed: str, expansions: Sequence[str]
) -> list[tuple[str, str, Fit]]:
    """By how they fit and, among equals, with the commonest codes first."""
    ranks: dict[str, tuple[tuple[float, ...], str]] = {}
    for sense, text in enumerate([*expansions, typed]):
        if not (words := splitter.split(text, 0, len(text))):
            continue
        keys, last = frozenset(word.key for word in words), words[-1]
        begun = last.written.lower() if text is typed and typed.endswith(last.written) else ""
        endings = wordings.words_beginning(begun) if len(begun) >= _SHORTEST_BEGINNING else set()
        for wording in wordings.with_any(keys | endings):
            own, missing = wording.keys, keys - wording.keys
            rank: tuple[float, ...]
            # CAP is "community acquired pneumonia", whose code is that of any pneumonia.
            if own == keys or (own < keys and last.key in own and text is not typed):
                rank = Fit.WHOLE, wording.added, sense, len(missing), wording.tier
            elif not missing or (missing == {last.key} and not endings.isdisjoint(own - keys)):
                rank = (
                    Fit.BEGUN,
                    wording.added,
                    sense,
                    wording.tier + _EXTRA_WORD * (len(own) - len(keys)),
                )
            elif own < keys and len(missing) <= len(own) + 1:
                rank = Fit.WITHIN, wording.added, len(missing), wording.tier
            else:
                continue
            ranks[wording.code] = min(
                ranks.get(wording.code, (rank, wording.text)), (rank, wording.text)
            )
    best = sorted(ranks.items(), key=lambda item: (item[1][0], item[0]))[:_MOST]
    return [(code, text, Fit(int(rank[0]))) for code, (rank, text) in best]
