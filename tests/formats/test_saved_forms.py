"""However a file was saved and packed, it gives what the clean one gives."""

import csv
import gzip
import html
import io
import json
import random

import docx
import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib.namespace import RDF, SKOS

from lmtc_assist.documents import Document
from lmtc_assist.errors import InputError
from lmtc_assist.taxonomy import Concept
from tests.formats.properties import SEEDED
from tests.formats.test_reading import pdf

WORDS = ["Café", "größer", "5 €", "“so”", '"said"', "it's", "a,b", "c;d", "e|f", "<g>", "&", "7"]
texts = st.lists(st.sampled_from(WORDS), min_size=1, max_size=4).map(" ".join)
codes = st.sampled_from(["001.0", "0406", "250.10", "J45.909", "A00-A09", "12"])
code_lists = st.lists(codes, min_size=1, max_size=3, unique=True).map(tuple)
savings = st.tuples(
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
packings = st.sampled_from(
    [
        lambda name, data: (name, data),
        lambda name, data: (f"{name}.gz", gzip.compress(data)),
        lambda name, data: ("packed.zip", {name: data, f"__MACOSX/._{name}": b"\0"}),
    ]
)
layouts = st.fixed_dictionaries(
    {
        "delimiter": st.sampled_from([",", ";", "\t", None]),
        "above": st.sampled_from([[], [["A report"], []], [["Made on", "3 May"]]]),
        "case": st.sampled_from([str.lower, str.upper, str.title]),
        "order": st.permutations(range(3)),
        "blanks": st.integers(0, 2),
    }
)


def saved(text, saving):
    encoding, line_end = saving
    return text.replace("\n", line_end).encode(encoding)


def table(write, header, rows, saving, delimiter, above, case, order, blanks):
    """A file's name and its bytes. With no delimiter, it is a workbook."""
    laid = list(above)
    for row in [list(map(case, header)), *rows]:
        laid += [[row[column] for column in order], *[["", "", ""]] * blanks]
    if delimiter is None:
        return "a.xlsx", write("a.xlsx", [laid]).read_bytes()
    csv.writer(stream := io.StringIO(), delimiter=delimiter, lineterminator="\n").writerows(laid)
    return "a.csv", saved(stream.getvalue(), saving)


@settings(SEEDED, max_examples=60)
@given(
    st.dictionaries(codes, st.tuples(texts, code_lists), min_size=1),
    st.sampled_from([";", "; ", "|", ",", ", ", " ", "\n"]),
    layouts,
    savings,
    packings,
)
def test_tables_of_documents(documents, write, found, separator, layout, saving, pack):
    rows = [[key, f"{text}\nend", separator.join(labels)] for key, (text, labels) in found.items()]
    file = table(write, ["id", "text", "labels"], rows, saving, **layout)
    assert documents(*pack(*file)) == [
        Document(key, f"{text}\nend", labels=labels) for key, (text, labels) in found.items()
    ]


def chain_of(labels):
    ids = list(labels)
    return [Concept(key, labels[key], tuple(ids[:n][-1:])) for n, key in enumerate(ids)]


chains = st.dictionaries(codes, texts, min_size=1).map(chain_of)


@settings(SEEDED, max_examples=30)
@given(chains, layouts, savings, packings)
def test_tables_of_concepts(taxonomy, write, concepts, layout, saving, pack):
    rows = [[c.id, c.label, "".join(c.parents)] for c in concepts]
    file = table(write, ["id", "label", "parent"], rows, saving, **layout)
    assert list(taxonomy(*pack(*file))) == concepts


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@settings(SEEDED, max_examples=40)
@given(
    chains,
    st.sampled_from([("ttl", "turtle"), ("nt", "nt"), ("rdf", "xml"), ("jsonld", "json-ld")]),
    st.sampled_from([None, "en", "en-GB", "EN"]),
    st.booleans(),
    savings,
    packings,
)
def test_skos(taxonomy, concepts, form, tag, downwards, saving, pack):
    graph, ours = rdflib.Graph(), rdflib.Namespace("urn:t:")
    for concept in concepts:
        node = ours[concept.id]
        graph.add((node, RDF.type, SKOS.Concept))
        graph.add((node, SKOS.prefLabel, rdflib.Literal(concept.label, lang=tag)))
        for above in map(ours.term, concept.parents):
            graph.add((above, SKOS.narrower, node) if downwards else (node, SKOS.broader, above))
    found = taxonomy(*pack(f"a.{form[0]}", saved(graph.serialize(format=form[1]), saving)))
    assert {(c.id, c.label, c.parents) for c in found} == {
        (f"urn:t:{c.id}", c.label, tuple(f"urn:t:{p}" for p in c.parents)) for c in concepts
    }


def word(lines):
    made = docx.Document()
    for line in lines:
        made.add_paragraph(line)
    made.save(stream := io.BytesIO())
    return stream.getvalue()


TEXT_FORMS = {
    "a.txt": "\n".join,
    "a.html": lambda lines: "".join(f"<div>{html.escape(line)}</div>\n" for line in lines),
    "a.json": lambda lines: json.dumps({"text": "\n".join(lines)}, ensure_ascii=False, indent=1),
    "a.jsonl": lambda lines: json.dumps({"ID": "a", "Text": "\n".join(lines)}, ensure_ascii=False),
}


@settings(SEEDED, max_examples=50)
@given(st.sampled_from([*TEXT_FORMS, "a.docx"]), st.lists(texts, max_size=3), savings, packings)
def test_one_document_a_file(documents, name, lines, saving, pack):
    lines = ["First", *lines]
    data = word(lines) if name == "a.docx" else saved(TEXT_FORMS[name](lines), saving)
    assert documents(*pack(name, data)) == [Document("a", "\n".join(lines))]


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.xlsx", "a.zip"])
def test_damaged_binary_files_are_read_or_refused_clearly(documents, write, name):
    data = {
        "a.pdf": pdf("words"),
        "a.docx": word(["words"]),
        "a.xlsx": [[["text"], ["words"]]],
        "a.zip": {"a.txt": "words", "b.zip": {"b.csv": "text\nwords"}},
    }[name]
    whole, chance, refused = write(name, data).read_bytes(), random.Random(0), []
    for _ in range(40):
        damaged = bytearray(whole)
        damaged[chance.randrange(len(whole))] = chance.randrange(256)
        try:
            assert documents(name, bytes(damaged))
        except InputError as error:
            refused.append(str(error))
    assert refused
    assert not any("words" in message for message in refused)
