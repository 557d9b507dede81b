"""The parts of a Word file, and the formatting that its styles give to a run of text."""

import posixpath
import zipfile
from functools import cache
from typing import Any

from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.files import File
from lmtc_assist.formats.io.office import open_package

Properties = dict[str, dict[str, str]]
"""The attributes of each formatting element, such as `strike`."""


def name(node: Any) -> str:
    """Without its namespace, which Strict Open XML spells differently."""
    return node.tag.rpartition("}")[2]


def attributes(node: Any) -> dict[str, str]:
    return {} if node is None else {k.rpartition("}")[2]: v for k, v in node.items()}


def child(node: Any, *path: str) -> Any:
    for step in path:
        node = None if node is None else next(node.iterchildren(f"{{*}}{step}"), None)
    return node


def value(node: Any, *path: str) -> str:
    return attributes(child(node, *path)).get("val", "")


def properties(node: Any) -> Properties:
    return {} if node is None else {name(one): attributes(one) for one in node}


def is_on(found: Properties, key: str) -> bool:
    return key in found and found[key].get("val") not in ("0", "false", "off")


class WordPackage:
    def __init__(self, file: File) -> None:
        self._file = file
        self._zip = zipfile.ZipFile(
            open_package(file, limits.WHOLE_FILE_BYTES, limits.MARKUP_BYTES)
        )
        self._names = {part.lower(): part for part in self._zip.namelist()}
        self._size = self._tags = 0
        main = next(part for kind, part in self._links("").values() if kind == "officeDocument")
        self.body = child(self._tree(main), "body")
        if self.body is None:
            raise ValueError("no body")
        self.links = self._links(main)
        """The kind and the part for each id by which the body refers to one."""
        self.part = cache(self._tree)
        styles = self.of_kind("styles")
        self._defaults = properties(child(styles, "docDefaults", "rPrDefault", "rPr"))
        listed = () if styles is None else styles.iterchildren("{*}style")
        self._styles = {attributes(style).get("styleId"): style for style in listed}
        self._style = cache(self._inherited)

    def of_kind(self, wanted: str) -> Any:
        parts = (self.part(part) for kind, part in self.links.values() if kind == wanted)
        return next(parts, None)

    def formatting(self, run: Any, paragraph_style: str) -> Properties:
        own = properties(child(run, "rPr"))
        styled = self._style(own.get("rStyle", {}).get("val", ""))
        return self._defaults | self._style(paragraph_style) | styled | own

    def _inherited(self, style_id: str) -> Properties:
        found: Properties = {}
        for _ in range(limits.NESTING):  # Styles may be based on each other in a circle.
            if (style := self._styles.get(style_id)) is None:
                break
            found, style_id = properties(child(style, "rPr")) | found, value(style, "basedOn")
        return found

    def _links(self, part: str) -> dict[str, tuple[str, str]]:
        folder, own = posixpath.split(part)
        tree = self._tree(posixpath.join(folder, "_rels", f"{own}.rels"))
        return {
            link.get("Id"): (
                link.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/"),
            )
            for link in (() if tree is None else tree)
        }

    def _tree(self, part: str) -> Any:
        """None for a part that is absent. The limits hold for all that are read, together."""
        from lxml import etree

        if part.lower() not in self._names:
            return None
        info = self._zip.getinfo(self._names[part.lower()])
        self._size += info.file_size
        self._file.check_size(self._size, limits.MARKUP_BYTES)
        data = self._zip.read(info)
        self._tags += data.count(b"<")
        if self._tags > limits.HELD_TAGS:
            raise self._file.error(limits.TOO_MANY)
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        tree = etree.fromstring(data, parser)
        etree.strip_elements(tree, etree.Entity, with_tail=False)
        return tree
