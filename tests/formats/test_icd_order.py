"""Invented codes in the columns of the order file that CMS publishes."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmtc_assist.errors import InputError
from lmtc_assist.formats import read_release, read_taxonomy
from lmtc_assist.systems import system_of
from lmtc_assist.systems.icd10cm import Icd10cm
from lmtc_assist.taxonomy import find_tasks
from tests.formats.properties import SEEDED
from tests.formats.test_saved_forms import packings, saved, savings, texts
from tests.icd_samples import INDEX, TABULAR


def order(*codes):
    return "".join(
        f"{n:05} {code:7} {flag} {title[:60]:60} {title}\n"
        for n, (code, flag, title) in enumerate(codes, 1)
    )


LONG = "Knock with a title that is far too long for the sixty columns of the short one"
ORDER = order(
    ("D3A", 1, "Lump"),
    ("D50", 0, "Pallor"),
    ("D500", 0, "Pallor of lid"),
    ("D50011", 0, "Pallor of left lid"),
    ("D500111", 1, "Pallor of left upper lid"),
    ("D500112", 1, "Pallor of left lid, stage 2"),
    ("QA0", 1, "Quirk"),
    ("T07", 0, LONG),
    ("T07XXXA", 1, f"{LONG}, first"),
    ("U07", 1, "Novelty"),
)
SAME_YEAR = order(
    *((code, 1, "Other words") for code in ("A01", "A02", "A031", "A032", "A04", "A05", "A06")),
    ("A03", 0, "Wobble"),
)


def test_codes_are_dotted_and_stand_under_their_chapters(write):
    icd, (warning,) = read_taxonomy([write("order.txt", ORDER)])
    assert icd.path("D50.0111") == ("chapter-3", "D50", "D50.0", "D50.011", "D50.0111")
    assert icd.path("T07.XXXA") == ("chapter-19", "T07", "T07.XXXA")
    assert [task.root for task in find_tasks(icd)] == [f"chapter-{n}" for n in (2, 3, 17, 19, 22)]
    assert [c.id for c in icd if c.kind == "extension"] == ["D50.0112", "T07.XXXA"]
    assert (icd["T07"].label, icd["T07"].billable, icd["U07"].billable) == (LONG, False, True)
    assert not icd["chapter-2"].assignable
    assert isinstance(system_of(icd), Icd10cm)
    assert "no Excludes1" in warning


def test_an_excerpt_of_one_category_gets_no_chapter(taxonomy):
    icd = taxonomy("order.txt", order(("D50", 0, "Pallor"), ("D500", 1, "Pallor of lid")))
    assert [(c.id, c.parents) for c in icd] == [("D50", ()), ("D50.0", ("D50",))]
    assert isinstance(system_of(icd), Icd10cm)


def test_no_break_spaces_and_nul_characters(taxonomy):
    pasted = ORDER.replace(" D50    ", "\xa0D50\xa0   ").replace("Lump\n", "Lump\0\n")
    assert list(taxonomy("pasted.txt", pasted)) == list(taxonomy("order.txt", ORDER))


def test_the_publishers_zip(write):
    members = {
        "order.txt": SAME_YEAR,
        "codes.txt": "A01     Other words\n",
        "addenda.txt": "Add:         1 A01     Other words\n",
        "readme.txt": b"\xff\x00\x01\x02\x81" * 9,
        "layout.pdf": "x",
    }
    icd, _, parts = read_release([write("cms.zip", members), write("index.xml", INDEX)])
    assert len(icd) == 9
    assert "Fever" in icd["A01"].index_terms
    assert len(parts) == 1


@pytest.mark.parametrize(
    ("text", "said"),
    [(SAME_YEAR, "the same codes"), (SAME_YEAR + order(("A07", 1, "New")), "(1): A07.")],
)
@pytest.mark.parametrize("name", ["a.txt", "z.txt"])
def test_the_tabular_list_is_read_in_its_place(write, taxonomy, name, text, said):
    icd, (warning,) = read_taxonomy([write("both.zip", {name: text, "t.xml": TABULAR})])
    assert list(icd) == list(taxonomy("t.xml", TABULAR))
    assert said in warning


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("00011 A01     1 Cut short\n", "not a line of an order file"),
        ("Order Code Flag\n", "not a line of an order file"),
        (order(("A01", 2, "Fever")), "flag of A01 is '2'"),
        (order(("A01.1", 1, "Fever")), "'A01.1' is not an ICD-10-CM code"),
        (order(("0016070", 1, "Bypass")), "ICD-10-PCS is not read"),
        (order(("U07", 0, "Novelty")), "U07 is listed again"),
    ],
)
def test_a_bad_line_is_named(taxonomy, line, cause):
    with pytest.raises(InputError, match=f"line 12: .*{cause}"):
        taxonomy("order.txt", f"{ORDER}\n{line}")


codes = st.from_regex(r"[ADQTZ][05][0A][01X]{0,4}", fullmatch=True)
listings = st.dictionaries(codes, st.tuples(st.booleans(), texts), min_size=1)


@settings(SEEDED, max_examples=60)
@given(listings, st.sampled_from(["\n", "  \n", "\xa0\n", "\n\n"]), savings, packings)
def test_any_listing_however_it_is_saved(taxonomy, listing, end, saving, pack):
    text = order(*((code, int(flag), title) for code, (flag, title) in listing.items()))
    icd = taxonomy(*pack("order.txt", saved(text.replace("\n", end), saving)))
    read = {c.id.replace(".", ""): c for c in icd if c.assignable}
    assert {code: (c.billable, c.label) for code, c in read.items()} == listing
    for code, concept in read.items():
        above = list(icd.path(concept.id))
        if len({listed[:3] for listed in listing}) > 1:
            assert icd[above.pop(0)].kind == "chapter"
        assert [c.replace(".", "") for c in above] == sorted(filter(code.startswith, listing))


@settings(SEEDED, max_examples=80)
@given(st.integers(0, len(ORDER) - 1), st.sampled_from(["", "\n", "\t", "é", " x"]))
def test_a_damaged_file_keeps_its_count_or_is_refused_by_line(taxonomy, place, put):
    try:
        outcome = len(taxonomy("order.txt", ORDER[:place] + put + ORDER[place + 1 :]).offered)
    except InputError as error:
        outcome = "refused" if " line " in str(error) else error
    assert outcome in (ORDER.count("\n"), "refused")
