"""Find hashed terms in a vocabulary."""

import numpy as np
from numpy.typing import NDArray

from lmtc_assist.compiled import compiled


class Lookup:
    """Hashes are spread evenly, so their top bits say nearly where each is in the sorted order."""

    def __init__(self, ids: NDArray[np.uint32]) -> None:
        self._places = np.argsort(ids, kind="stable").astype(np.int32)
        self._ids = ids[self._places].astype(np.uint32)
        bits = len(ids).bit_length() + 1
        self._shift = 32 - bits
        sizes = np.bincount(self._ids >> self._shift, minlength=1 << bits)
        self._buckets = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32)

    def find(self, wanted: NDArray[np.uint32]) -> NDArray[np.int32]:
        """The place of each among the ids that were given, or -1."""
        wanted = np.require(wanted, np.uint32, ["C", "A", "W"])
        return _find(self._ids, self._places, self._buckets, self._shift, wanted)


@compiled
def _find(ids: NDArray, places: NDArray, buckets: NDArray, shift: int, wanted: NDArray) -> NDArray:
    found = np.empty(len(wanted), np.int32)
    for n in range(len(wanted)):
        bucket, place = wanted[n] >> shift, -1
        for at in range(buckets[bucket], buckets[bucket + 1]):
            if ids[at] == wanted[n]:
                place = places[at]
        found[n] = place
    return found
