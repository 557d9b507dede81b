"""Read the codes that a note of the ICD-10-CM tabular list refers to."""

import re
from dataclasses import dataclass
from functools import lru_cache

_CODE = r"(?:[A-Z]\d[0-9A-Z]|QA\d)(?:\.[0-9A-Z]{1,4})?"
CODE = re.compile(_CODE)
_REFERENCE = re.compile(
    rf"(?<![\w.])(?<!itamin )(?P<first>{_CODE})(?!\w)"
    rf"(?:(?:\.?-?\s*-\s*|\.?-? to )(?P<last>{_CODE})(?!\w))?"
    r"(?:\.?-?,?\s*with (?P<condition>(?:(?![A-Z]\d\w)[^()])*))?"
)
_BRACKETED = re.compile(r"\(([^()]*)\)")
_ORDINALS = {"fifth": 5, "5th": 5, "sixth": 6, "six": 6, "6th": 6, "seventh": 7, "7th": 7}
_ORDINAL = "|".join(_ORDINALS)
_POSITION = re.compile(
    rf"(?P<at>{_ORDINAL})(?P<either> or (?:{_ORDINAL}))?(?: to (?:{_ORDINAL}))?[ -]characters? "
    r"\.?(?P<values>[0-9A-Z]+(?:(?:-|,? or |, )[0-9A-Z]\b)*)"
)
_DECIMALS = re.compile(r"\.(?P<low>\w+)(?:-\.(?P<high>\w+))?-?")
_FINAL = re.compile(r"final characters -?(\w+)")
_OPEN_FRACTURE = "[BCEFHJMNQR]"

# These categories are printed out of alphabetical order, and ranges follow the print.
_PRINTED_AFTER = {
    "C4A": "C43",
    "C7A": "C75",
    "C7B": "C75",
    "D3A": "D36",
    "I5A": "I51",
    "M1A": "M08",
    "Z3A": "Z36",
}


@dataclass(frozen=True, slots=True)
class Reference:
    """The codes from `first` to `last` and all below them, perhaps with certain characters."""

    first: str
    last: str
    characters: re.Pattern[str] | None = None
    """What a code must have after its dot."""

    def covers(self, code: str) -> bool:
        place, last = _place(code), _place(self.last)
        return (
            _place(self.first) <= place
            and place[: len(last)] <= last
            and (self.characters is None or self.characters.match(code[4:]) is not None)
        )

    def categories(self) -> "Reference":
        """The whole of each category that this touches."""
        return Reference(self.first[:3], self.last[:3])


def _place(code: str) -> str:
    category = code[:3]
    after = _PRINTED_AFTER.get(category)
    return (f"{after}{category}" if after else f"{category}   ") + code[4:]


@lru_cache(maxsize=10_000)
def references(note: str) -> tuple[Reference, ...]:
    """The codes in a note's brackets or, if there are none, in its prose.

    A note with a condition that cannot be read gives none: too wide a range would warn wrongly.
    """
    bracketed = [m for part in _BRACKETED.findall(note) for m in _REFERENCE.finditer(part)]
    found = []
    for match in bracketed or _REFERENCE.finditer(note):
        characters = None
        if match["condition"] is not None:
            if (pattern := _characters(match["condition"].strip(" ,"))) is None:
                return ()
            characters = re.compile(pattern)
        found.append(Reference(match["first"], match["last"] or match["first"], characters))
    return tuple(found)


def _characters(condition: str) -> str | None:
    """A pattern for what follows the dot."""
    if match := _DECIMALS.fullmatch(condition):
        low, high = match["low"], match["high"] or match["low"]
        return (
            f"{low[:-1]}[{low[-1]}-{high[-1]}]" if low[:-1] == high[:-1] and low <= high else None
        )
    if match := _FINAL.fullmatch(condition):
        return f".{match[1]}"
    if condition == "open fracture 7th character":
        return f"...{_OPEN_FRACTURE}"
    if condition.endswith("character to indicate intent"):
        return ""
    if not (match := _POSITION.fullmatch(condition)):
        return None
    values = "|".join(map(_values, re.split(r",? or |, ", match["values"])))
    if match["either"]:
        # The fifth counts only where the sixth is a placeholder: T36.5X1 is no adverse effect.
        return f"..(?:{values})|.(?:{values})(?:X|$)"
    return f"{'.' * (_ORDINALS[match['at']] - 4)}(?:{values})"


def _values(stated: str) -> str:
    is_range = re.fullmatch(r"\w-\w", stated) and stated[0] <= stated[2]
    return f"[{stated}]" if is_range else stated
