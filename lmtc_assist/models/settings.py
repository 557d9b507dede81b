"""Settings from a table, validated by pydantic. Importing this loads neither it nor torch."""

import json
from collections.abc import Hashable, Mapping
from functools import cache
from typing import Annotated, Any, TypeVar, cast, get_type_hints

from annotated_types import Ge, Interval

from lmtc_assist.errors import UserError

S = TypeVar("S")

Count = Annotated[int, Ge(0)]
Size = Annotated[int, Ge(1)]
Amount = Annotated[float, Ge(0)]
Share = Annotated[float, Interval(ge=0, le=1)]

_KINDS = {
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "string": "text",
}


def from_table(cls: type[S], table: Mapping[str, Any]) -> S:
    """The dataclass `cls` with the values of a TOML or JSON table, if they fit its annotations."""
    from pydantic import TypeAdapter, ValidationError

    # Strict validation takes a table for a dataclass only as JSON.
    data = json.dumps([dict(table)], default=str)
    try:
        return _adapter(cast(Hashable, cls)).validate_json(data)[0]
    except ValidationError as error:
        name, hints = str(error.errors()[0]["loc"][1]), get_type_hints(cls, include_extras=True)
    if name not in hints:
        raise UserError(f"Unknown setting {name!r}. The settings are: {', '.join(hints)}.")
    if name not in table:
        raise UserError(f"The setting {name} is missing.")
    valid = _describe(TypeAdapter(hints[name]).json_schema())
    raise UserError(f"The setting {name} must be {valid}, not {table[name]!r}.")


@cache
def _adapter(cls: Any) -> Any:
    """Of a list, since pydantic takes no configuration for a bare dataclass."""
    from pydantic import ConfigDict, TypeAdapter

    config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)
    return TypeAdapter(list[cls], config=config)


def _describe(schema: Mapping[str, Any]) -> str:
    """The values that a JSON schema allows, in words."""
    if "anyOf" in schema:
        return " or ".join(_describe(one) for one in schema["anyOf"] if one["type"] != "null")
    if "const" in schema:
        return repr(schema["const"])
    if "enum" in schema:
        return "one of " + ", ".join(map(repr, schema["enum"]))
    if "items" in schema:
        return f"a list, each item {_describe(schema['items'])}"
    kind = _KINDS[schema["type"]]
    if "maximum" in schema:
        return f"{kind} from {schema['minimum']} to {schema['maximum']}"
    return f"{kind} of at least {schema['minimum']}" if "minimum" in schema else kind
