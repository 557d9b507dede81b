"""Load a model version's folder into a suggester. Torch is imported only if there is a model."""

from importlib import import_module
from pathlib import Path

from lmtc_assist.errors import UserError
from lmtc_assist.suggest.engine import Suggester
from lmtc_assist.suggest.knowledge import Knowledge

MANIFEST = "manifest.json"
SCORES = "scores.json"

_MODELS = {
    "meta-lmtc": "lmtc_assist.models.meta_lmtc.model",
    "tamlec": "lmtc_assist.models.tamlec.model",
}


def load_version(
    folder: Path | None, knowledge: Knowledge, device: str = "cpu", cache: Path | None = None
) -> Suggester:
    """The suggester of a version, or of none. Raises UserError if any part cannot be loaded."""
    if folder is None:
        return Suggester(knowledge)
    if not (parts := [part for part in _MODELS if (folder / part).is_dir()]):
        raise UserError(f"The model {folder.name} is missing from {folder.parent}.")
    try:
        models = {
            part: import_module(_MODELS[part]).load(
                folder / part, knowledge.taxonomy, device, cache
            )
            for part in parts
        }
    except Exception as error:  # Damaged files and a broken torch fail in every possible way.
        cause = str(error).rstrip(".") if isinstance(error, UserError) else type(error).__name__
        raise UserError(f"The model {folder.name} could not be loaded ({cause}).") from error
    return Suggester(knowledge, models)
