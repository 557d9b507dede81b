"""The characters of fonts that draw symbols in the places of letters."""

import re

UNKNOWN = "\ufffd"
"""Stands for a symbol that cannot be read, so that "50 µg" never passes for "50 g"."""
TICKED, UNTICKED = "☒", "☐"

_PRIVATE = 0xF000  # Windows gives a symbol font's 256 places these code points too.
_SYMBOL = {
    0x20: " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
    0x60: "‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼",
    0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑",
    0xF1: "⟩∫",
}
_WINGDINGS = {
    0x20: " ",
    0x28: "☎",
    0x4A: "☺😐☹",
    0x6C: "●❍■☐☐☐☐⬧⧫◆❖⬥☒",
    0x9F: "•▪○",
    0xA7: "▪☐",
    0xD8: "➢",
    0xDF: "←→↑↓↖↗↙↘←→↑↓",
    0xEF: "⇦⇨⇧⇩⬄",
    0xFB: "✗✓☒☑",
}
_WINGDINGS_2 = {0x20: " ", 0x2A: "☐", 0x4F: "✗✓☒☑☒☒", 0x97: "•", 0xA3: "☐"}
_FONTS = {
    font: {start + n: symbol for start, run in runs.items() for n, symbol in enumerate(run)}
    for font, runs in {
        "symbol": _SYMBOL,
        "wingdings": _WINGDINGS,
        "wingdings2": _WINGDINGS_2,
        "wingdings3": {0x20: " "},
        "webdings": {0x20: " "},
    }.items()
}
_DECORATION = re.compile(r"^[a-z]{6}\+|(mt|[-,]?regular)$| ")  # As in "ABCDEF+SymbolMT".
_PRIVATE_USE = re.compile("[\ue000-\uf8ff]")


def as_drawn(text: str, font: str) -> str:
    """What a font shows for a text."""
    symbols = _FONTS.get(_DECORATION.sub("", font.lower()))
    if symbols is None:
        return _PRIVATE_USE.sub(UNKNOWN, text)
    places = (ord(c) - _PRIVATE if ord(c) >= _PRIVATE else ord(c) for c in text)
    return "".join(
        symbols.get(place, UNKNOWN) if place < 0x100 or is_private(character) else character
        for place, character in zip(places, text, strict=True)
    )


def is_private(character: str) -> bool:
    """Whether only its font can tell what it is."""
    return bool(_PRIVATE_USE.match(character))
