"""Load a model version's folder into a suggester. Torch is imported only if there is a model."""

from importlib import import_module
from pathlib import Path

from lmtc_assist.errors import UserError
from lmtc_assist.models.base import Model
from lmtc_assist.suggest import ranker
from lmtc_assist.suggest.engine import Suggester
from lmtc_assist.suggest.knowledge import Knowledge
from lmtc_assist.taxonomy import Taxonomy

MANIFEST = "manifest.json"
SCORES = "scores.json"
RANKER = "ranker"
FIXED_WEIGHTS = "fixed-weights"
"""An empty file in place of a ranker that could not be trained, or did no better."""

_MODELS = {
    "meta-lmtc": "lmtc_assist.models.meta_lmtc.model",
    "tamlec": "lmtc_assist.models.tamlec.model",
}


def load_version(folder: Path | None, knowledge: Knowledge, device: str = "cpu") -> Suggester:
    """The suggester of a version, or of none. Raises UserError if any part cannot be loaded."""
    if folder is None:
        return Suggester(knowledge)
    if not any((folder / part).is_dir() for part in (*_MODELS, RANKER)):
        raise UserError(f"The model {folder.name} is missing from {folder.parent}.")
    notes: list[str] = []
    try:
        models, trained = load_models(folder, knowledge.taxonomy, device), None
        if (folder / RANKER).is_dir() and not (folder / RANKER / FIXED_WEIGHTS).exists():
            trained = ranker.load(folder / RANKER, knowledge.taxonomy, notes.append)
    except Exception as error:  # Damaged files and a broken torch fail in every possible way.
        cause = str(error).rstrip(".") if isinstance(error, UserError) else type(error).__name__
        raise UserError(f"The model {folder.name} could not be loaded ({cause}).") from error
    return Suggester(knowledge, models, trained, notes)


def load_models(folder: Path, taxonomy: Taxonomy, device: str) -> dict[str, Model]:
    """The neural models that a version has."""
    return {
        part: import_module(module).load(folder / part, taxonomy, device)
        for part, module in _MODELS.items()
        if (folder / part).is_dir()
    }
