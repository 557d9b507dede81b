"""Build a model's settings from a table of a recipe. Importing this does not load torch."""

import math
from collections.abc import Mapping
from dataclasses import MISSING, fields
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from lmtc_assist.errors import UserError

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

S = TypeVar("S", bound="DataclassInstance")

_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def from_table(cls: type[S], table: Mapping[str, Any]) -> S:
    """The dataclass `cls` with the values of a TOML or JSON table.

    A field may be a bool, int, float, str, Literal, `tuple[X, ...]`, or a union of those and None.
    """
    hints = get_type_hints(cls)
    names = [field.name for field in fields(cls)]
    if unknown := [key for key in table if key not in names]:
        raise UserError(f"Unknown setting {unknown[0]!r}. The settings are: {', '.join(names)}.")
    for field in fields(cls):
        if field.name not in table and field.default is field.default_factory is MISSING:
            raise UserError(f"The setting {field.name} is missing.")
    values = {}
    for name, value in table.items():
        if not _fits(value, hints[name]):
            raise UserError(f"The setting {name} must be {_describe(hints[name])}, not {value!r}.")
        values[name] = tuple(value) if isinstance(value, list) else value
    return cls(**values)


def require_range(settings: object, names: str, low: float, high: float = math.inf) -> None:
    """Refuse any of the space-separated fields that lies outside [low, high]."""
    for name in names.split():
        if not low <= (value := getattr(settings, name)) <= high:
            allowed = f"at least {low}" if high == math.inf else f"from {low} to {high}"
            raise UserError(f"The setting {name} must be {allowed}, not {value}.")


def _fits(value: Any, hint: Any) -> bool:
    origin, options = get_origin(hint), get_args(hint)
    if origin is Literal:
        return any(value == option and type(value) is type(option) for option in options)
    if origin in (Union, UnionType):
        return any(_fits(value, option) for option in options)
    if origin is tuple:
        return isinstance(value, list | tuple) and all(_fits(item, options[0]) for item in value)
    if hint is float:
        return type(value) in (int, float) and math.isfinite(value)
    return type(value) is hint  # Not isinstance: a bool is an int.


def _describe(hint: Any) -> str:
    origin, options = get_origin(hint), get_args(hint)
    if origin is Literal:
        return "one of " + ", ".join(map(repr, options))
    if origin in (Union, UnionType):
        return " or ".join(_describe(option) for option in options if option is not NoneType)
    if origin is tuple:
        return f"a list, each item {_describe(options[0])}"
    return _KINDS[hint]
