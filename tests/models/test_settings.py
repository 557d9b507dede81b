from dataclasses import dataclass
from typing import Literal

import pytest

from lmtc_assist.errors import UserError
from lmtc_assist.models.settings import Share, from_table


@dataclass(frozen=True)
class Example:
    steps: int
    rate: Share = 0.1
    kind: Literal["bag", "gru"] = "bag"
    sizes: tuple[int, ...] = ()
    file: str | None = None


def test_a_table_fills_the_dataclass():
    table = {"steps": 3, "rate": 1, "kind": "gru", "sizes": [1, 2], "file": "a.txt"}
    assert from_table(Example, table) == Example(3, 1.0, "gru", (1, 2), "a.txt")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"steps": 1, "stpes": 1}, "'stpes'. The settings are: steps, rate, kind, sizes, file"),
        ({}, "steps is missing"),
        ({"steps": True}, "steps must be a whole number"),
        ({"steps": 1, "rate": float("nan")}, "rate must be a number"),
        ({"steps": 1, "rate": 2}, "rate must be a number from 0 to 1, not 2"),
        ({"steps": "3"}, "steps must be a whole number, not '3'"),
        ({"steps": 1, "kind": "cnn"}, "one of 'bag', 'gru', not 'cnn'"),
        ({"steps": 1, "sizes": [1, "2"]}, "a list, each item a whole number"),
        ({"steps": 1, "file": 3}, "file must be text, not 3"),
    ],
)
def test_a_mistake_says_what_is_valid(table, message):
    with pytest.raises(UserError, match=message):
        from_table(Example, table)
