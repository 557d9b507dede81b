"""Find hashed terms in a vocabulary."""

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.compiled import compiled


class Lookup:
    """Hashes are spread evenly, so their top bits say nearly where each is in the sorted order."""

    def __init__(self, ids: NDArray[np.uint32]) -> None:
        order = np.argsort(ids, kind="stable")
        bits = len(ids).bit_length() + 1
        self._shift = 32 - bits
        sizes = np.bincount(ids.astype(np.uint32) >> self._shift, minlength=1 << bits)
        self._buckets = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32)
        # The last stops every search.
        self._ids = np.append(ids[order], np.iinfo(np.uint32).max).astype(np.uint32)
        self._places = np.append(order, -1).astype(np.int32)

    def find(self, wanted: NDArray[np.uint32]) -> NDArray[np.int32]:
        """The place of each among the ids that were given, or -1."""
        wanted = np.require(wanted, np.uint32, ["C", "A", "W"])
        return _find(self._ids, self._places, self._buckets, self._shift, wanted)


@compiled
def _find(ids: NDArray, places: NDArray, buckets: NDArray, shift: int, wanted: NDArray) -> NDArray:
    found = np.empty(len(wanted), np.int32)
    for n in range(len(wanted)):
        at = buckets[wanted[n] >> shift]
        at += ids[at] < wanted[n]  # Two steps with no branch are nearly always enough.
        at += ids[at] < wanted[n]
        while ids[at] < wanted[n]:
            at += 1
        found[n] = places[at] if ids[at] == wanted[n] else -1
    return found
