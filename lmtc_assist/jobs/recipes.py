"""Recipes: which settings each part of a version is trained with."""

import tomllib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from lmtc_assist.errors import InputError, UserError
from lmtc_assist.formats.io.decoding import as_text
from lmtc_assist.models.settings import Amount, Size, from_table
from lmtc_assist.resources import RECIPES
from lmtc_assist.suggest.signals import neural_models
from lmtc_assist.suggest.training.settings import Settings as RankerSettings
from lmtc_assist.suggest.version import RANKER

DEFAULT = "cpu"

_NONE = "none"
_FILE_SETTINGS = ("word_vectors", "word_vectors_file")


@dataclass(frozen=True)
class About:
    description: str = ""
    fewest_documents: Size = 3
    checkpoint_seconds: Amount = 60
    rough_seconds: Amount = 0
    """With the next three, a rough time on two cores. Zero where none was measured."""
    rough_seconds_per_thousand: Amount = 0
    rough_seconds_per_thousand_scored: Amount = 0
    """Of the documents that the ranker scores, which are at most its `documents`."""
    rough_seconds_per_thousand_concepts: Amount = 0


@dataclass(frozen=True)
class Recipe:
    name: str
    about: About
    settings: dict[str, dict[str, Any]]
    """Every setting, by part. A part that the recipe leaves out has none."""


def names() -> list[str]:
    """The built-in recipes, the default first and the papers' last."""
    found = (path.stem for path in RECIPES.glob("*.toml"))
    return sorted(found, key=lambda name: (name != DEFAULT, name.startswith("paper-"), name))


def load(recipe: str | Path) -> Recipe:
    """A built-in recipe by name, or a user's file, which changes the recipe that it `extends`."""
    if recipe in names():
        path = RECIPES / f"{recipe}.toml"
        return _build(str(recipe), path, read_toml(path), None)
    path = Path(recipe)
    if path.suffix != ".toml":
        choices = ", ".join(names())
        raise UserError(f"Unknown recipe {str(recipe)!r}. Give a .toml file, or one of: {choices}.")
    table = read_toml(path)
    if (extends := table.pop("extends", DEFAULT)) not in names():
        raise InputError(str(path), f"extends must be one of: {', '.join(names())}")
    return _build(path.name, path, table, load(extends))


def read_toml(path: Path) -> dict[str, Any]:
    try:
        with as_text(lambda: path.open("rb"), str(path), "en") as text:
            return tomllib.loads(text.read())
    except OSError as error:
        raise InputError(str(path), error.strerror or "cannot be read") from error
    except ValueError as error:
        raise InputError(str(path), f"not valid TOML: {error}") from error


def _tables() -> dict[str, Any]:
    """The dataclass of each part's settings."""
    return {name: kind.settings for name, kind in neural_models().items()} | {
        RANKER: RankerSettings
    }


def _build(name: str, path: Path, table: dict[str, Any], parent: Recipe | None) -> Recipe:
    try:
        settings = {
            part: _settings(part, table.pop(part, {}), parent, path.parent) for part in _tables()
        }
        if not any(settings.values()):
            raise UserError("The recipe leaves out every part.")
        if stray := [key for key, value in table.items() if isinstance(value, dict)]:
            raise UserError(f"Unknown table [{stray[0]}]. The tables are: {', '.join(_tables())}.")
        # The parent's times say nothing about other settings.
        inherited = {"fewest_documents": parent.about.fewest_documents} if parent else {}
        return Recipe(name, from_table(About, inherited | table), settings)
    except UserError as error:
        raise InputError(str(path), str(error)) from error


def _settings(part: str, table: Any, parent: Recipe | None, beside: Path) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise UserError(f"{part} must be a table, headed [{part}].")
    start = parent.settings[part] if parent else {}
    if table == {"settings": _NONE} or (parent and not start and not table):
        return {}
    if "settings" in table:
        files = {path.stem: path for path in (RECIPES / part.replace("-", "_")).glob("*.toml")}
        if (chosen := str(table.pop("settings"))) not in files:
            raise UserError(f"The settings of {part} must be one of: {', '.join(sorted(files))}.")
        start = read_toml(files[chosen])
    for key in _FILE_SETTINGS:
        if isinstance(file := table.get(key), str) and file:  # A worker starts in any directory.
            table[key] = str((beside / Path(file).expanduser()).resolve())
    return asdict(from_table(_tables()[part], start | table))
