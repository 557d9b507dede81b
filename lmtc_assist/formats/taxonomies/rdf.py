"""Parse RDF with rdflib, without letting it fetch anything."""

import json
import logging
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any

from lmtc_assist.formats.io import limits
from lmtc_assist.formats.io.files import File
from lmtc_assist.formats.io.json_records import read_json
from lmtc_assist.formats.io.xml_trees import check_xml

RDF_SUFFIXES = (".ttl", ".nt", ".rdf", ".owl", ".skos", ".jsonld")
BASE = "https://relative.invalid/"
"""Stands in for the file's own address, so that relative ids do not depend on where it lies."""

Statements = dict[str, dict[str, list[Any]]]
"""Objects by predicate, then by subject."""

_SIGNS = re.compile(r'rdf-syntax-ns#|"@(context|graph|id)"')
_LONG_LINE = re.compile(r"\n.{100000}")

# It logs a traceback for each ill-formed date, of which published thesauri have many.
logging.getLogger("rdflib").addHandler(logging.NullHandler())


def is_rdf(file: File) -> bool:
    return file.suffix in RDF_SUFFIXES or bool(_SIGNS.search(file.start()))


def read_statements(files: Sequence[File], progress: Callable[[int], None]) -> Statements:
    import rdflib.store

    rdflib.NORMALIZE_LITERALS = False  # Or the notation "0406"^^xsd:int would become 406.
    statements: Statements = defaultdict(lambda: defaultdict(list))
    counter = count(1)

    class Sink(rdflib.store.Store):
        """Takes statements as they are parsed. A real store would index each of them three ways."""

        context_aware = graph_aware = True  # JSON-LD has named graphs.

        def add(self, triple: Any, context: Any, quoted: bool = False) -> None:
            subject, predicate, value = triple
            statements[str(predicate)][sys.intern(str(subject))].append(value)
            progress(next(counter))

    for file in files:
        graph = rdflib.Graph(Sink())
        syntax, data = _prepare(file)
        try:
            graph.parse(data=data, format=syntax, publicID=BASE)
        except RecursionError:
            raise file.error("it is nested too deeply.") from None
        except MemoryError:
            statements.clear()  # Room for the message.
            raise
        except Exception as error:  # Each of rdflib's parsers raises its own kinds.
            line = getattr(error, "lines", None)
            cause = getattr(error, "_why", None) or str(error)[:200]
            place = line + 1 if isinstance(line, int) else None
            raise file.error(f"this is not valid RDF ({syntax}): {cause}.", place) from None
    return statements


def _prepare(file: File) -> tuple[str, str]:
    if file.suffix in (".json", ".jsonld"):
        records = [record for _, record in read_json(file)]
        if any(_remote_contexts(records)):
            raise file.error(
                "its JSON-LD context is in another file, which is never fetched. "
                "Paste the context in, or use the Turtle edition."
            )
        return "json-ld", json.dumps(records)
    text = file.text(limits.TAXONOMY_BYTES)
    if not re.match(r"\s*<(\?xml|!|[\w.-]+:RDF\s|RDF\s)", text):
        # N-Triples is also Turtle. Its own parser is faster, but quadratic in a line's length.
        is_triples = file.suffix == ".nt" and not _LONG_LINE.search("\n" + text)
        return "nt" if is_triples else "turtle", text
    text = re.sub(r"^\s*<\?xml[^>]*>", "", text)  # Its encoding no longer applies.
    check_xml(file, text)
    return "xml", text


def _remote_contexts(value: Any, is_context: bool = False) -> Iterator[bool]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _remote_contexts(item, key in ("@context", "@import"))
    elif isinstance(value, list):
        for item in value:
            yield from _remote_contexts(item, is_context)
    elif is_context and isinstance(value, str):
        yield True
