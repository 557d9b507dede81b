import pytest

from lmtc_assist.errors import InputError
from lmtc_assist.formats import read_release
from lmtc_assist.taxonomy.alphabetic_index import IndexCode
from tests.icd_samples import INDEX, NEOPLASMS, TABULAR, cells, index, main, term, write_icd

DRUGS = index(main("Fizz", cells("A01.XX", "--")), headings=("Poisoning (mild)", "Underdosing"))


def parts(folder, **files):
    return read_release(write_icd(folder, tabular=TABULAR, **files)).index_parts


def test_terms_keep_their_modifiers_codes_and_columns(tmp_path):
    diseases, _, drugs = found = parts(tmp_path, a=DRUGS, b=NEOPLASMS, c=INDEX, again=INDEX)
    assert [part.title[0] for part in found] == [
        "Index to Diseases and Injuries",
        "Table of Neoplasms",
        "Table of Drugs and Chemicals",
    ]
    fever, _, _, _, wobble = diseases.children
    assert fever.title == ["Fever, feverish", "(mild)", "NEC"]
    assert fever.children[0].children[0].codes == [
        IndexCode("A01", ("A01",)),
        IndexCode("[A04]", ("A04",), is_manifestation=True),
    ]
    assert wobble.codes == [IndexCode("A03.-", ("A03",))]
    assert drugs.children[0].codes == [IndexCode("A01.XX", ("A01.XX", "A01"), "Poisoning (mild)")]


@pytest.mark.parametrize(
    ("text", "target", "rest"),
    [
        ("Fever, frost", "frost", ""),
        ("fevers,frost (acute), late", "late", ""),
        ("also Fever with glow", "glow", ""),
        ("Fever, glow", "glow", ""),
        ("Wobble, knee, at nigh", "at night", ""),
        ("Wobble, knee, by type", "knee", "by type"),
        ("Neoplasm, horn, benign", "horn", "benign"),
        ("Neoplasm, benign, by site", "Neoplasm, neoplastic", "benign, by site"),
        ("Table of Neoplasms, belly", "belly", ""),
        ("Table of Drugs and Chemicals, by drug", "Table of Drugs and Chemicals", "by drug"),
        ("Dent, tail", "tail", ""),
        ("Index to External Causes", None, ""),
        ("condition", None, ""),
        ("", None, ""),
    ],
)
def test_a_reference_leads_as_far_as_its_words_go(tmp_path, text, target, rest):
    more = index(
        main("Neoplasm", see="Table of Neoplasms"),
        main("Condition", code="A01"),
        main("Dent, odd", term("horn", code="A01")),
        main("Dent, plain", term("tail", code="A02")),
        main("Asked", seeAlso=text),
    )
    drugs = DRUGS.replace("</letter>", main("Pop", see="Fizz") + "</letter>")
    (reference,) = parts(tmp_path, a=INDEX, b=more, c=NEOPLASMS, d=drugs)[0].children[-1].references
    assert (reference.text, reference.also) == (text, True)
    assert (reference.target and reference.target.title[0], reference.rest) == (target, rest)


def test_a_reference_to_a_category_is_a_code(tmp_path):
    terms = index(main("A", seecat="A03"), main("B", seeAlso="subcategory A03.1-", code="A01"))
    one, other = parts(tmp_path, index=terms)[0].children
    assert one.codes == [IndexCode("see category A03", ("A03",))]
    assert [code.ids for code in other.codes] == [("A01",), ("A03.1",)]


def test_an_empty_index_is_refused(tmp_path):
    with pytest.raises(InputError, match="no main terms"):
        parts(tmp_path, index=index())
