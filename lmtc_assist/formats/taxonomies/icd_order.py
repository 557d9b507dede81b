"""The order file of ICD-10-CM, as CMS publishes it: one code a line, in fixed columns."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from lmtc_assist.formats.io.files import File, clean
from lmtc_assist.taxonomy import Concept

NO_NOTES = (
    "The order file has no notes, so there are no Excludes1, code first or use additional code "
    "checks, and no inclusion terms. The tabular list has them: add it with `update-taxonomy`."
)

# The file names no chapters. These are numbered as in the tabular list.
_CHAPTERS = (
    ("A00-B99", "Certain infectious and parasitic diseases"),
    ("C00-D49", "Neoplasms"),
    (
        "D50-D89",
        "Diseases of the blood and blood-forming organs and certain disorders involving the "
        "immune mechanism",
    ),
    ("E00-E89", "Endocrine, nutritional and metabolic diseases"),
    ("F01-F99", "Mental, Behavioral and Neurodevelopmental disorders"),
    ("G00-G99", "Diseases of the nervous system"),
    ("H00-H59", "Diseases of the eye and adnexa"),
    ("H60-H95", "Diseases of the ear and mastoid process"),
    ("I00-I99", "Diseases of the circulatory system"),
    ("J00-J99", "Diseases of the respiratory system"),
    ("K00-K95", "Diseases of the digestive system"),
    ("L00-L99", "Diseases of the skin and subcutaneous tissue"),
    ("M00-M99", "Diseases of the musculoskeletal system and connective tissue"),
    ("N00-N99", "Diseases of the genitourinary system"),
    ("O00-O9A", "Pregnancy, childbirth and the puerperium"),
    ("P00-P96", "Certain conditions originating in the perinatal period"),
    ("Q00-QA0", "Congenital malformations, deformations and chromosomal abnormalities"),
    (
        "R00-R99",
        "Symptoms, signs and abnormal clinical and laboratory findings, not elsewhere classified",
    ),
    ("S00-T88", "Injury, poisoning and certain other consequences of external causes"),
    ("V00-Y99", "External causes of morbidity"),
    ("Z00-Z99", "Factors influencing health status and contact with health services"),
    ("U00-U85", "Codes for special purposes"),
)
_STARTS = sorted((span[:3], number) for number, (span, _) in enumerate(_CHAPTERS, 1))
_BEGINNING = re.compile(r"^[ \t]*\d{5} +[A-Z0-9]{3,7} +[01] +\S", re.MULTILINE)
_LINE = re.compile(r"\d{5} (?P<code>.{7}) (?P<flag>.) .{60} (?P<title>(?!.*\d{5} .{7} [01] )\S.*)")
"""A title that holds another code's line has lost the break before that."""
_CODE = re.compile(r"(?:[A-Z]\d|QA)[0-9A-Z]{1,5}")
_CATEGORY_LENGTH = 3
_FULL_LENGTH = 7


class _Line(NamedTuple):
    title: str
    billable: bool


def is_order_file(file: File) -> bool:
    return _BEGINNING.search(file.start()) is not None


def read_order_file(file: File) -> Iterator[Concept]:
    lines = _lines(file)
    chapters: set[int] = set()
    # Above the only category of an excerpt, a chapter would group nothing.
    has_chapters = len({code[:_CATEGORY_LENGTH] for code in lines}) > 1
    for code, (title, billable) in lines.items():
        prefixes = (code[:end] for end in range(len(code) - 1, _CATEGORY_LENGTH - 1, -1))
        kind = "category" if len(code) == _CATEGORY_LENGTH else "subcategory"
        parents: tuple[str, ...] = ()
        if above := next((prefix for prefix in prefixes if prefix in lines), None):
            parents = (_dotted(above),)
            if len(code) == _FULL_LENGTH and _extends(code, title, above, lines[above].title):
                kind = "extension"
        elif has_chapters:
            number = _STARTS[bisect_right(_STARTS, code, key=lambda start: start[0]) - 1][1]
            parents = (f"chapter-{number}",)
            if number not in chapters:
                chapters.add(number)
                span, name = _CHAPTERS[number - 1]
                yield Concept(parents[0], name, kind="chapter", assignable=False, notation=span)
        dotted = _dotted(code)
        yield Concept(dotted, title, parents, kind=kind, notation=dotted, billable=billable)


def _lines(file: File) -> dict[str, _Line]:
    lines: dict[str, _Line] = {}
    for number, text in enumerate(file.lines(), 1):
        if not (text := clean(text).replace("\N{NO-BREAK SPACE}", " ").strip()):
            continue
        if not (match := _LINE.fullmatch(text)):
            raise file.error(
                "this is not a line of an order file, which has a number of five digits, the code "
                "from column 7, 0 or 1 in column 15, and the long title from column 78.",
                number,
            )
        code, flag = match["code"].rstrip(), match["flag"]
        if not _CODE.fullmatch(code):
            cause = f"{code!r} is not an ICD-10-CM code without its dot. ICD-10-PCS is not read."
            raise file.error(cause, number)
        if flag not in "01":
            raise file.error(f"the billable flag of {code} is {flag!r}, and not 0 or 1.", number)
        line = _Line(" ".join(match["title"].split()), flag == "1")
        if lines.setdefault(code, line) != line:
            raise file.error(f"{code} is listed again, with another title or flag.", number)
    return lines


def _extends(code: str, title: str, above: str, title_above: str) -> bool:
    """Whether the last of seven characters is a "7th character", and no mere subdivision.

    The file does not say. Such a character is a letter, follows padding, or adds to the title.
    """
    padded = len(above) < _FULL_LENGTH - 1
    return code[-1].isalpha() or padded or title.startswith(f"{title_above}, ")


def _dotted(code: str) -> str:
    return f"{code[:_CATEGORY_LENGTH]}.{code[_CATEGORY_LENGTH:]}".rstrip(".")
