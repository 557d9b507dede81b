"""Subjects written back into MARC records, and as RDF."""

import io
import json
from itertools import count

import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib.namespace import DCTERMS

from lmtc_assist.project import Document, Filter, UserError
from tests.catalogue_samples import fields_of, marc, marcxml
from tests.formats.properties import SEEDED
from tests.samples import FOOD, make_project

CONCEPTS = [*FOOD, {"id": "must", "label": "Süßmost 果"}]
HEAD = ["001 b1", "245 10 $aOrchards /$cA. Roth.", "520 __ $aOn trees."]
SUFFIXES = {"marc": "mrc", "marcxml": "xml", "rdf": "rdf"}
both = pytest.mark.parametrize("format", ["marc", "marcxml"])


@pytest.fixture
def project(tmp_path):
    with make_project(tmp_path / "p", CONCEPTS) as made:
        yield made


def add(project, data, format="marc"):
    (path := project.folder.with_name(f"in.{SUFFIXES[format]}")).write_bytes(data)
    (report,) = project.add(path)
    assert not report.error
    return report


def exported(project, format, which=Filter(), **options):  # noqa: B008
    project.export(stream := io.BytesIO(), format, which, **options)
    return stream


def decide(project, document="b1", **verdicts):
    for concept, kind in verdicts.items():
        project.review.decide(document, kind, "ana", concept=concept)


@both
@pytest.mark.parametrize("source", ["marc", "marcxml"])
def test_decisions_change_the_subjects_and_nothing_else(project, source, format):
    fields = [
        *HEAD,
        "650 _0 $aApple",
        "650 _7 $6880-01$aapple$2fruits",
        "650 _7 $81\\p$apear$xPests$2fruits",
        "650 _7 $82\\p$acider press$2fruits",
        "650 _7 $aquince$2fruits",
        "700 1_ $aLi, Bo",
        "880 _7 $6650-01/(N$aяблоко",
        "883 0_ $81\\p$aannif",
        "883 0_ $82\\p$aannif",
        "999 __ $alocal",
    ]
    add(project, (marc if source == "marc" else marcxml)(*fields), source)
    assert fields_of(exported(project, format), format) == [fields]
    decide(project, apple="reject", pear="accept", cider="reject", ladder="add")
    project.add(Document("b1", "", machine=("must",)))
    assert fields_of(exported(project, format), format) == [
        [
            *HEAD,
            "650 _0 $aApple",
            "650 _7 $apear$xPests$2fruits",
            "650 _7 $aquince$2fruits",
            "650 _7 $aorchard ladder$0urn:lmtc:ladder$2fruits",
            "650 _7 $83\\p$aSüßmost 果$0urn:lmtc:must$2fruits",
            "700 1_ $aLi, Bo",
            "883 0_ $83\\p$almtc-assist",
            "999 __ $alocal",
        ]
    ]


def test_a_marc_8_record_stays_so_with_its_odd_fields(project):
    fields = ["001 b1", "245 00 $a\xe8Apfel \x1b(NDA\x1b(B", "590 __ $$ano code"]
    add(project, original := marc(*fields, encoding="latin-1", leader="nam  "))
    assert exported(project, "marc").getvalue() == original
    decide(project, must="add")
    fields.append("650 _7 $aS\xe8u\xc7most &#x679C;$0urn:lmtc:must$2local")
    assert exported(project, "marc").getvalue() == marc(*fields, encoding="latin-1", leader="nam  ")
    assert fields_of(exported(project, "marcxml"), "marcxml")[0][1] == "245 00 $aÄpfel да"


words = st.sampled_from(["Äpfel", "A\u0308", " x ", "<&>", "果", '"q"', "pear"])
other_fields = st.builds(
    "{} {} $a{}$b{}".format,
    st.sampled_from(["020", "500", "653", "700", "856", "990"]),
    st.sampled_from(["__", "10", "_4"]),
    words,
    words,
) | words.map("650 _0 $a{}".format)
labels = st.lists(st.sampled_from(["apple", "pear", "fruit"]), unique=True)


@both
def test_a_round_trip_changes_nothing_but_the_subjects(project, format):
    numbers = count()

    @settings(SEEDED, max_examples=40)
    @given(others=st.lists(other_fields, max_size=6), old=labels, new=labels, data=st.data())
    def check(others, old, new, data):
        name = f"r{next(numbers)}"
        own = [f"650 _7 $a{concept}$2fruits" for concept in old]
        fields = [f"001 {name}", "245 00 $aA", *data.draw(st.permutations(others + own))]
        add(project, original := (marc if format == "marc" else marcxml)(*fields), format)
        which = Filter(batch=project.imports.last_batch())
        assert fields_of(same := exported(project, format, which), format) == [fields]
        assert format != "marc" or same.getvalue() == original
        decide(project, name, **dict.fromkeys(old, "reject") | dict.fromkeys(new, "add"))
        (after,) = fields_of(exported(project, format, which), format)
        subjects = [field for field in after if field.startswith("650 _7")]
        assert [f for f in after if f not in subjects] == [f for f in fields if f not in own]
        assert sorted(field.split("$")[1][1:] for field in subjects) == sorted(new)

    check()


@pytest.mark.parametrize("format", SUFFIXES)
def test_other_documents_get_a_record_that_reads_back(project, tmp_path, format):
    documents = [
        Document("d 1", "Ripe & <red>.", "Pears", ("pear", "must"), metadata={"language": "de"}),
        Document("d2", "", "Apples", known=("apple",), machine=("pear",)),
        Document("d3", "No title."),
    ]
    project.add(*documents)
    with make_project(tmp_path / "other", CONCEPTS) as other:
        add(other, exported(project, format).getvalue(), format)
        assert [other.document(document.id) for document in documents] == documents
    assert b"Ripe" not in exported(project, format, text=False).getvalue()
    with pytest.raises(UserError, match="would take ancestors for subjects"):
        exported(project, format, ancestors=True)


@pytest.mark.parametrize(("format", "syntax"), [("rdf", "xml"), ("turtle", "turtle")])
def test_rdf_has_only_a_persons_labels_as_subjects(project, format, syntax):
    title = 'A "b"\\\n> .'
    project.add(Document("https://x.org/1", "\x0b", title, known=("pear",), machine=("apple",)))
    graph = rdflib.Graph().parse(data=exported(project, format).getvalue(), format=syntax)
    work = rdflib.URIRef("https://x.org/1")
    assert list(graph.objects(work, DCTERMS.subject)) == [rdflib.URIRef("urn:lmtc:pear")]
    assert str(graph.value(work, DCTERMS.title)) == title


def test_a_record_too_long_for_binary_marc_is_refused(project):
    add(project, marcxml(*HEAD, "505 0_ $a" + "x" * 10_000), "marcxml")
    with pytest.raises(UserError, match=r"'b1' .* field 505 .* Export MARCXML"):
        exported(project, "marc")


def test_the_original_is_no_metadata_and_goes_with_its_document(project):
    add(project, marc(*HEAD, "590 __ $aDonorsecret"))
    assert json.loads(exported(project, "jsonl").getvalue()).keys() == {"id", "title", "text"}
    assert b"Donorsecret" in exported(project, "marc").getvalue()
    project.deletions.delete(["b1"], "ana")
    files = [path for path in project.folder.rglob("*") if path.is_file()]
    assert not any(b"Donorsecret" in path.read_bytes() for path in files)


@pytest.mark.parametrize("changed", ["245 00 $aAnother work", "520 __ $aAnother abstract."])
def test_a_newer_record_replaces_the_original_unless_it_waits(project, changed):
    add(project, marc(*HEAD))
    assert add(project, marc(*HEAD)).unchanged == 1
    assert add(project, newer := marc(*HEAD, "590 __ $aBound")).updated == 1
    other = marc(*(changed if field[:3] == changed[:3] else field for field in HEAD))
    assert add(project, other).waiting == 1
    assert exported(project, "marc").getvalue() == newer
    project.imports.settle(["b1"], True)
    assert exported(project, "marc").getvalue() == other


def test_a_catalogues_own_file_is_not_overwritten_unasked(project, tmp_path):
    project.add(Document("d1", "", "Pears", ("pear",)))
    (path := tmp_path / "theirs.xml").write_bytes(marcxml(*HEAD))
    with pytest.raises(UserError, match="not an unchanged export"):
        project.export(path)
