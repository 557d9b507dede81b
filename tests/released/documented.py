"""Which names the user docs show. Only those are promised to later versions."""

import re


def code_by_page(root):
    """The code blocks and code spans of each page."""
    pages = [root / "README.md", *sorted((root / "docs").glob("*.md"))]
    texts = (page.read_text(encoding="utf-8") for page in pages if page.stem != "architecture")
    return [" ".join(re.findall(r"(?s)```.*?```|`[^`]+`", text)) for text in texts]


def documented(surface, root):
    """The part of a surface that the docs below `root` show."""
    pages = code_by_page(root)

    def shown(word, among=pages):
        return any(re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", page) for page in among)

    def is_shown(name):
        owner, _, member = name.rpartition(".")
        if not owner or owner == "Project":
            return shown(member) or member == "close"  # The docs say "Close it".
        if owner[0].isupper():
            return shown(owner) and shown(member)
        # A page may name a part once, and then list its calls alone.
        return shown(name) or any(shown(owner, [p]) and f"`{member}`" in p for p in pages)

    kept = {}
    for name, parameters in surface.items():
        if name.startswith("lmtc-assist "):
            kept[name] = [word for word in parameters if word.startswith("-") and shown(word)]
        elif is_shown(name):
            kept[name] = list(parameters)
            while "." not in name and kept[name] and not shown(kept[name][-1]):
                kept[name].pop()  # A class's last fields may be its own business.
    return kept
