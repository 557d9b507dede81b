"""An invented classification in the shape of the CDC's files."""

import pytest

from lmtc_assist.errors import InputError, UserError
from lmtc_assist.formats import read_taxonomy
from lmtc_assist.formats.taxonomies.icd_titles import spellings


def code(name, label, inside=""):
    return f"<diag><name>{name}</name><desc>{label}</desc>{inside}</diag>"


SEVENTHS = """<sevenChrDef><extension char="A">first</extension>
<extension char="D">later</extension>
</sevenChrDef><notes><note>7th character D does not apply to codes in category K02 with
6th character 4 - gone, or 5 - lost.</note></notes>"""
NOTES = """<inclusionTerm><note>Hiccup</note></inclusionTerm><includes><note>burp</note></includes>
<excludes1><note>bump (K02.-)</note></excludes1><codeFirst><note>the cause</note></codeFirst>"""
BUMPS = code("K02.1", "Small") + code("K02.214", "Gone")
TABULAR = f"""<ICD10CM.tabular><chapter><name>1</name><desc>Mishaps (K01-K03)</desc>
<section id="K01-K03"><desc>All (K01-K03)</desc></section>
<section id="K01"><desc>Noises (K01)</desc>{code("K01", "Noise", NOTES)}</section>
<section id="K02-K03"><desc>Knocks</desc>{code("K02", "Bump", SEVENTHS + BUMPS)}
{code("K03", "Dent", SEVENTHS)}</section></chapter></ICD10CM.tabular>"""
INDEX = """<ICD10CM.index><letter><title>B</title>
<mainTerm><title>Bump, bumped<nemod>(mild)</nemod> NEC</title><code>K02.-</code>
  <term level="1"><title>head, small</title><code>K02.1</code></term></mainTerm>
<mainTerm><title>Lump</title><see>Bump, by site</see></mainTerm>
<mainTerm><title>Loop</title><see>Loop</see></mainTerm>
<mainTerm><title>Stray</title><code>K99</code></mainTerm>
</letter></ICD10CM.index>"""
TABLE = """<ICD10CM.index><indexHeading><head col="2">Malignant Primary</head>
<head col="3">Benign (quiet)</head></indexHeading><letter><mainTerm><title>Growth</title>
<term level="1"><title>horn</title><cell col="2">K03.XXX</cell><cell col="3">K01</cell></term>
<term level="1"><title>tail</title><cell col="2">--</cell></term>
</mainTerm></letter></ICD10CM.index>"""


def test_groups_have_ids_of_their_own(taxonomy):
    icd = taxonomy("t.xml", TABULAR)
    assert icd.path("K01") == ("chapter-1", "K01-K03", "K01-K01", "K01")
    assert [icd[i].assignable for i in icd.path("K01")] == [False, False, False, True]
    assert (icd["chapter-1"].label, icd["chapter-1"].notation) == ("Mishaps", "K01-K03")


def test_seventh_characters_are_padded_and_ruled_out_by_the_note(taxonomy):
    icd = taxonomy("t.xml", TABULAR)
    billable = [concept.id for concept in icd if concept.billable]
    assert billable == ["K01", "K02.1XXA", "K02.1XXD", "K02.214A", "K03.XXXA", "K03.XXXD"]
    assert (icd["K02.1XXD"].label, icd["K02.1XXD"].parents) == ("Small, later", ("K02.1",))
    assert icd["K02.1"].billable is False


def test_notes(taxonomy):
    noise = taxonomy("t.xml", TABULAR)["K01"]
    assert noise.alt_labels == ("Hiccup", "burp")
    assert noise.notes == {
        "includes": ("burp",),
        "excludes1": ("bump (K02.-)",),
        "code_first": ("the cause",),
    }


def test_index_and_tables_from_the_publishers_zip(write):
    members = {
        "a.xml": INDEX,
        "b.xml": TABULAR,
        "c.xml": TABLE,
        "d.pdf": "x",
        "e.xml": "<addenda/>",
    }
    icd, warnings = read_taxonomy([write("icd.zip", members)])
    assert icd["K02"].index_terms == ("Bump", "bumped", "Lump")
    assert icd["K02.1"].index_terms == (
        "Bump, head, small",
        "bumped, head, small",
        "Lump, head, small",
    )
    assert icd["K01"].index_terms == ("Growth, horn, Benign",)
    assert icd["K03"].index_terms[:2] == ("Growth, horn, Malignant Primary", "cancer, horn")
    assert "(1): K99" in warnings[0]


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Abdomen, abdominal", ["Abdomen", "abdominal"]),
        ("heart, congenital", ["heart, congenital"]),
        ("size, tooth, teeth", ["size, tooth", "size, teeth"]),
        ("with cold, flu, or fever", ["with cold", "with flu", "with fever"]),
        ("Doe's disease or syndrome", ["Doe's disease", "Doe's syndrome"]),
    ],
)
def test_spellings(title, expected):
    assert spellings(title) == expected


def test_refusals(taxonomy):
    with pytest.raises(UserError, match="Add the tabular list"):
        taxonomy("i.xml", INDEX)
    with pytest.raises(InputError, match="line 2: this is not valid XML"):
        taxonomy("t.xml", "<ICD10CM.tabular>\n</chapter>")
