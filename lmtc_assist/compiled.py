"""Compile the few loops that NumPy cannot vectorise.

Ranking one document takes thousands of tiny steps over sparse rows. Through NumPy and SciPy,
nearly all of that time is the cost of calling them.
"""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeVar, cast

Loop = TypeVar("Loop", bound=Callable[..., Any])


def compiled(loop: Loop) -> Loop:
    """Numba loads on the first call, and keeps the machine code on disk.

    A compiled loop takes arrays and numbers, calls no other, and checks no index. Set
    NUMBA_BOUNDSCHECK=1 or NUMBA_DISABLE_JIT=1 to debug one.
    """

    @cache
    def machine_code() -> Callable[..., Any]:
        from numba import njit

        try:
            return njit(cache=True, nogil=True)(loop)
        except RuntimeError:  # Neither the package's folder nor the user's cache can be written.
            return njit(nogil=True)(loop)

    @wraps(loop)
    def call(*arguments: Any) -> Any:
        try:
            return machine_code()(*arguments)
        except OSError:  # On a full disk. Numba keeps the code that it could not save.
            return machine_code()(*arguments)

    return cast(Loop, call)
