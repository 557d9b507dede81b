"""What may be said of an error. Its own message is kept only if it cannot quote a document."""

import dis
import re
import traceback
from collections.abc import Iterator

from lmtc_assist.errors import UserError

_WITHHELD = "(its message is left out, since it might quote a document)"
_TORCH = re.compile(r"torch(\.|$)")
_CALLS_KERNELS = re.compile(
    r"lmtc_assist\.models\.|lmtc_assist\.jobs\.worker\.devices|higher\.|transformers\..*modeling_"
)
_FIXED_WORDS = re.compile(
    r"\bCU(BLAS|DNN|SOLVER|SPARSE)_STATUS_[A-Z_]+"
    r"|can't convert (cuda|mps):\d+ device type tensor to numpy"
    r"|Cannot convert a MPS Tensor to float64"
)


def safe_message(error: BaseException) -> str | None:
    """Judged by where an error comes from, since a document may hold any words."""
    if isinstance(error, UserError | ImportError | MemoryError) or _is_from_torch(error):
        return str(error).strip() or None
    if isinstance(error, OSError):
        return error.strerror
    return found[0] if (found := _FIXED_WORDS.search(str(error))) else None


def summary(error: BaseException) -> str:
    """The error's type, and the first line of its message if that is safe."""
    name, message = type(error).__name__, safe_message(error)
    return f"{name}: {message.splitlines()[0].rstrip('.')}" if message else name


def report(error: BaseException) -> str:
    """A traceback for the log, with the errors that led to this one first."""
    return "\nThat led to:\n".join(
        "".join(traceback.format_tb(link.__traceback__))
        + f"{type(link).__name__}: {safe_message(link) or _WITHHELD}"
        for link in reversed(list(_chain(error)))
    )


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)


def _is_from_torch(error: BaseException) -> bool:
    """Torch is given numbers and never text."""
    if _TORCH.match(type(error).__module__):
        return True
    last = error.__traceback__
    if last is None or not isinstance(error, RuntimeError | AssertionError):
        return False
    while last.tb_next:
        last = last.tb_next
    module = last.tb_frame.f_globals.get("__name__", "")
    # A kernel has no frame, so its error shows in its caller's, though not at a `raise`.
    raised = dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] in ("RAISE_VARARGS", "RERAISE")
    return bool(_TORCH.match(module) or (_CALLS_KERNELS.match(module) and not raised))
