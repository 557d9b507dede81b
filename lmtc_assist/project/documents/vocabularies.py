"""Published vocabularies, by the MARC source codes that catalogue records call them."""

import re
from collections import Counter
from functools import lru_cache

from lmtc_assist.taxonomy import Taxonomy

_IDS = {
    "agrovoc": r"https?://aims\.fao\.org/aos/agrovoc/.+",
    "eurovoc": r"https?://eurovoc\.europa\.eu/.+",
    "fast": r"https?://id\.worldcat\.org/fast/.+|fst\d{8}",
    "gnd": r"https?://d-nb\.info/gnd/.+|[47]\d{6}-[\dX]",
    "lcsh": r"https?://id\.loc\.gov/authorities/subjects/.+|sh\d{8,10}",
    "mesh": r"https?://id\.nlm\.nih\.gov/mesh/.+|D\d{6}(\d{3})?",
    "stw": r"https?://zbw\.eu/stw/.+",
    "yso": r"https?://www\.yso\.fi/onto/yso/.+",
}
_PATTERN = re.compile("|".join(f"(?P<{code}>{ids})" for code, ids in _IDS.items()))
_OLDER_CODES = {"swd": "gnd", "jel": "jelc"}

WIDESPREAD = {
    *("aat", "bicssc", "bidex", "bisacsh", "bk", "cash", "ddc", "embne", "fast", "gnd", "gsafd"),
    *("jelc", "lcc", "lcgft", "lcsh", "lcshac", "mesh", "nal", "ram", "rvk", "rvm", "sao"),
    *("sears", "thema", "udc"),
}
"""Those that come with copied records. A few of their headings fit any taxonomy by chance."""


def plain_code(code: str) -> str:
    """Without its language, as in `yso/fin` and `eurovocen`."""
    code = code.strip().rstrip(".").lower().partition("/")[0]
    return "eurovoc" if code.startswith("eurovoc") else _OLDER_CODES.get(code, code)


def code_of_id(identifier: str) -> str:
    return (match.lastgroup or "") if (match := _PATTERN.fullmatch(identifier)) else ""


@lru_cache(maxsize=1)
def code_of(taxonomy: Taxonomy) -> str:
    """Empty unless it is known to be a published one."""
    codes = Counter(map(code_of_id, taxonomy.offered))
    if code := max(codes, key=codes.__getitem__, default=""):
        return code
    # Copies of EuroVoc often have bare numbers for ids, and MeSH's trees have headings.
    if any(concept.kind == "microthesaurus" and concept.id.isdigit() for concept in taxonomy):
        return "eurovoc"
    is_mesh = any(c.kind == "descriptor" and c.notation == "A01" for c in taxonomy)
    return "mesh" if is_mesh else ""
