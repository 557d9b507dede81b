"""Parse RDF with Oxigraph, which fetches nothing, once the text is known to be within limits."""

import io
import json
import re
import xml.sax
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import IO, Any
from xml.sax.saxutils import XMLGenerator

from pyoxigraph import Literal, Quad, RdfFormat, Triple, parse

from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.files import File, clean
from lmtc_assist.formats.io.json_records import Record, read_json
from lmtc_assist.formats.io.xml_trees import check_xml

RDF_SUFFIXES = (".ttl", ".nt", ".rdf", ".owl", ".skos", ".jsonld")
BASE = "https://relative.invalid/"
"""Stands in for the file's own address, so that relative ids do not depend on where it lies."""

Value = tuple[str | None, str]
"""A literal's language tag, empty if it has none, and its text. Or None and a node's URI."""
Statements = dict[str, dict[str, list[Value]]]
"""Objects by predicate, then by subject."""

_SIGNS = re.compile(r'rdf-syntax-ns#|"@(context|graph|id)"')
_REPORT_EVERY = 1000
_NEXT_BRACKET = re.compile(
    r"""(?:
        [^][()<>{}"'\#\\]++ | \\. | \#[^\n]*+ | <(?!<)[^>]*+>?
      | \"{3} (?:[^"\\]++ | \\. | "(?!""))*+ (?:\"{3})? | " (?:[^"\\]++ | \\.)*+ "?
      | '{3} (?:[^'\\]++ | \\. | '(?!''))*+ (?:'{3})? | ' (?:[^'\\]++ | \\.)*+ '?
    )*+ (?: (?P<opens> [\[({] | << ) | (?P<closes> [])}] | >> ) | . | \Z )""",
    re.VERBOSE | re.DOTALL,
)
"""Of Turtle, past its URIs, strings and comments."""


def is_rdf(file: File) -> bool:
    return file.suffix in RDF_SUFFIXES or bool(_SIGNS.search(file.start()))


def read_statements(files: Sequence[File], progress: Callable[[int], None]) -> Statements:
    statements: Statements = defaultdict(lambda: defaultdict(list))
    count = 0
    for file in files:
        syntax, data = _prepare(file)
        try:
            for quad in _parse(data, syntax):
                statements[quad.predicate.value][_uri(quad.subject)].append(_value(quad.object))
                if (count := count + 1) % _REPORT_EVERY == 0:
                    progress(count)
        except MemoryError as error:
            statements.clear()  # Room for the message.
            if "buffer" in str(error):  # Oxigraph's own limit.
                raise file.error("one text or URI in it is longer than 16 MB.") from None
            raise
        except SyntaxError as error:
            cause = re.sub(r"^Parser error .*?: ", "", error.msg)[:200].rstrip(".")
            line = _faulty_line(data) if syntax == RdfFormat.RDF_XML else error.lineno
            place = None if syntax == RdfFormat.JSON_LD else line  # It was put on one line.
            raise file.error(f"this is not valid RDF ({syntax.name}): {cause}.", place) from None
    return statements


def _parse(data: bytes | IO[bytes], syntax: RdfFormat) -> Iterator[Quad]:
    """Leniently, since published files have URIs with spaces and tags such as `en_GB`."""
    return parse(data, syntax, base_iri=BASE, rename_blank_nodes=True, lenient=True)


def _uri(node: Any) -> str:
    return str(node) if isinstance(node, Triple) else node.value


def _value(term: Any) -> Value:
    if isinstance(term, Literal):
        return (term.language or "").lower().replace("_", "-"), term.value
    return None, _uri(term)


def _prepare(file: File) -> tuple[RdfFormat, bytes]:
    if file.suffix in (".json", ".jsonld"):
        records = [record for _, record in read_json(file)]
        for context in _contexts(records):
            _check_context(file, context)
        return RdfFormat.JSON_LD, clean(json.dumps(records, ensure_ascii=False)).encode()
    text = file.text(limits.TAXONOMY_BYTES)
    if not re.match(r"\s*<(\?xml|!|[\w.-]+:RDF\s|RDF\s)", text):
        _check_brackets(file, text)
        return RdfFormat.TURTLE, text.encode()  # N-Triples is Turtle too.
    text = re.sub(r"^\s*<\?xml[^>]*>", "", text)  # Its encoding no longer applies.
    check_xml(file, text)
    return RdfFormat.RDF_XML, _without_entities(text) if "<!DOCTYPE" in text else text.encode()


def _check_brackets(file: File, turtle: str) -> None:
    """Oxigraph follows brackets to any depth, until the memory or the stack is full."""
    depth = 0
    for bracket in _NEXT_BRACKET.finditer(turtle):
        depth = max(0, depth + bool(bracket["opens"]) - bool(bracket["closes"]))
        if depth > limits.NESTING:
            raise file.error(limits.TOO_DEEP, turtle.count("\n", 0, bracket.end()) + 1)


def _without_entities(text: str) -> bytes:
    """Expanded by the parser that checked them, with each tag on the line where it was.

    Oxigraph refuses single quotes there, and expands a second declaration that XML ignores.
    """

    class Writer(XMLGenerator):
        line = 1

        def startDocument(self) -> None:  # noqa: N802
            """A declaration would take a line."""

        def startElement(self, name: str, attrs: Any) -> None:  # noqa: N802
            behind = max(0, (reader.getLineNumber() or 0) - self.line)
            self.line += behind
            # Inside the tag, where a line break is no part of any text.
            super().startElement(name + "\n" * behind, attrs)

        def characters(self, content: str) -> None:
            self.line += content.count("\n")
            super().characters(content)

    reader: Any = xml.sax.make_parser()
    reader.setContentHandler(Writer(written := io.BytesIO(), "utf-8"))
    reader.parse(io.StringIO(text))
    return written.getvalue()


def _faulty_line(rdf_xml: bytes) -> int:
    """Oxigraph gives no place in XML, so it reads again, a line at a time, until it fails."""

    class Lines(io.BytesIO):
        def read(self, size: int | None = -1) -> bytes:
            return self.readline(size)

    stream = Lines(rdf_xml)
    with suppress(SyntaxError):
        deque(_parse(stream, RdfFormat.RDF_XML), maxlen=0)
    return rdf_xml.count(b"\n", 0, stream.tell() - 1) + 1


def _contexts(value: Any, is_context: bool = False) -> Iterator[str | Record]:
    if is_context and isinstance(value, str | dict):
        yield value
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _contexts(item, key in ("@context", "@import"))
    elif isinstance(value, list):
        for item in value:
            yield from _contexts(item, is_context)


def _check_context(file: File, context: str | Record) -> None:
    """Oxigraph recurses from a term to those that define it, and a long chain ends the process."""
    if isinstance(context, str):
        raise file.error(
            "its JSON-LD context is in another file, which is never fetched. "
            "Paste the context in, or use the Turtle edition."
        )
    needs = {}
    for term, meaning in context.items():
        parts = (term, *(meaning.values() if isinstance(meaning, dict) else [meaning]))
        named = {n for part in parts if isinstance(part, str) for n in (part, part.split(":")[0])}
        needs[term] = named - {term}
    for _ in range(limits.NESTING):
        needs = {term: named for term, named in needs.items() if any(n in needs for n in named)}
    if needs:
        raise file.error(
            f"its JSON-LD context defines a term through more than {limits.NESTING} others, "
            "or in a circle."
        )
