"""A Word file is read as its pages show it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmtc_assist.errors import InputError
from lmtc_assist.formats.io import limits
from tests.formats.properties import SEEDED

USUAL = (
    "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
)
STRICT = (
    "http://purl.oclc.org/ooxml/wordprocessingml/main",
    "http://purl.oclc.org/ooxml/officeDocument/relationships",
)


def word(body, spaces=USUAL, **parts):
    """Each other part is given under its id, which is its kind and perhaps a digit."""

    def tree(content):
        return f'<w:root xmlns:w="{spaces[0]}" xmlns:r="{spaces[1]}">{content}</w:root>'

    def links(targets):
        each = (
            f'<Relationship Id="{key}" Type="{spaces[1]}/{key.rstrip("12")}" Target="{target}"/>'
            for key, target in targets.items()
        )
        return f"<Relationships>{''.join(each)}</Relationships>"

    return {
        "_rels/.rels": links({"officeDocument": "/word/main.xml"}),
        "word/main.xml": tree(f"<w:body>{body}</w:body>"),
        "word/_rels/main.xml.rels": links({key: f"{key}.xml" for key in parts}),
        **{f"word/{key}.xml": tree(content) for key, content in parts.items()},
    }


def run(text, formatting=""):
    return f"<w:r><w:rPr>{formatting}</w:rPr><w:t>{text}</w:t></w:r>"


def p(*runs):
    return f"<w:p>{''.join(r if r.startswith('<') else run(r) for r in runs)}</w:p>"


def mark(step, data=""):
    return f'<w:r><w:fldChar w:fldCharType="{step}"><w:ffData>{data}</w:ffData></w:fldChar></w:r>'


def form_field(data):
    return mark("begin", data) + "<w:r><w:instrText>FORM</w:instrText></w:r>" + mark("end")


def symbol(font, code):
    return f'<w:r><w:sym w:font="{font}" w:char="{code}"/></w:r>'


STYLES = (
    '<w:style w:styleId="Hint"><w:rPr><w:vanish/></w:rPr></w:style>'
    '<w:style w:styleId="Tip"><w:basedOn w:val="Hint"/></w:style>'
    '<w:style w:styleId="Loop"><w:basedOn w:val="Loop"/></w:style>'
)
ENTRIES = '<w:listEntry w:val="none"/><w:listEntry w:val="gout"/>'
SHOWN = [
    (run("gout", "<w:strike/>"), "", "struck"),
    (run("gout", '<w:dstrike w:val="true"/>'), "", "struck"),
    (run("gout", '<w:strike w:val="0"/>'), "gout", None),
    ("<w:del><w:r><w:delText>gout</w:delText></w:r></w:del>", "", "struck"),
    (f"<w:ins>{run('gout')}</w:ins>", "gout", None),
    (run("gout", "<w:vanish/>"), "", "hidden"),
    (run("gout", '<w:rStyle w:val="Tip"/>'), "", "hidden"),
    (run("gout", '<w:rStyle w:val="Tip"/><w:vanish w:val="0"/>'), "gout", None),
    (run("gout", '<w:rStyle w:val="Loop"/>'), "gout", None),
    (run("gout", "<w:rPrChange><w:rPr><w:strike/></w:rPr></w:rPrChange>"), "gout", None),
    (symbol("Symbol", "F06D"), "µ", None),
    (symbol("Symbol", "00B3"), "≥", None),
    (run("b\uf0b1", '<w:rFonts w:ascii="Symbol"/>'), "β±", None),
    (symbol("Wingdings", "F0FE") + symbol("Wingdings", "F0A8"), "☑☐", None),
    (symbol("Ornaments", "F041"), "\ufffd", "symbols"),
    (run("10") + run("9", '<w:vertAlign w:val="superscript"/>'), "10⁹", None),
    (form_field("<w:checkBox><w:checked/></w:checkBox>"), "☒", None),
    (form_field('<w:checkBox><w:default w:val="1"/></w:checkBox>'), "☒", None),
    (form_field('<w:checkBox><w:default/><w:checked w:val="0"/></w:checkBox>'), "☐", None),
    (form_field(f'<w:ddList><w:result w:val="1"/>{ENTRIES}</w:ddList>'), "gout", None),
    (form_field(f"<w:ddList>{ENTRIES}</w:ddList>"), "none", None),
    (
        "".join([mark("begin"), mark("begin"), mark("separate"), run("operand"), mark("end")])
        + "".join([mark("separate"), run("result"), mark("end")]),
        "result",
        None,
    ),
    (f"<w:sdt><w:sdtPr/><w:sdtContent>{run('gout')}</w:sdtContent></w:sdt>", "gout", None),
    (f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>{run('Choose')}</w:sdt>", "", "prompts"),
    ("<w:r><w:commentReference/></w:r>", "", "comments"),
    ("<w:r><w:drawing><w:blip/></w:drawing></w:r>", "", "pictures"),
    ("<w:altChunk/>", "", "embedded"),
]


@pytest.mark.parametrize(("markup", "text", "kind"), SHOWN, ids=range(len(SHOWN)))
def test_what_is_shown_is_read_and_the_rest_is_reported(noted, markup, text, kind):
    (document,), notes = noted("a.docx", word(p("(", markup, ")"), styles=STYLES))
    assert (document.text, notes) == (f"({text})", [(kind, "a.docx")] if kind else [])


@settings(SEEDED, max_examples=40)
@given(st.lists(st.sampled_from(SHOWN), max_size=6), st.sampled_from([USUAL, STRICT]))
def test_any_mixture_in_either_standard(noted, pieces, spaces):
    body = p("(", *(markup for markup, _, _ in pieces), ")")
    (document,), notes = noted("a.docx", word(body, spaces, styles=STYLES))
    assert document.text == f"({''.join(text for _, text, _ in pieces)})"
    assert {kind for kind, _ in notes} == {kind for _, _, kind in pieces if kind}


def test_a_paragraph_style_hides_its_text(documents):
    body = p("Seen.") + p('<w:pPr><w:pStyle w:val="Tip"/></w:pPr>', "Say why.")
    assert documents("a.docx", word(body, styles=STYLES))[0].text == "Seen."


@pytest.mark.parametrize("spaces", [USUAL, STRICT])
def test_headers_footers_and_notes_that_are_shown(noted, spaces):
    section = (
        '<w:sectPr><w:headerReference w:type="default" r:id="header1"/>'
        '<w:headerReference w:type="first" r:id="header2"/>'
        '<w:footerReference w:type="default" r:id="footer"/></w:sectPr>'
    )
    cites = '<w:r><w:footnoteReference w:id="2"/><w:endnoteReference w:id="1"/></w:r>'
    parts = {
        "header1": p("Ward 4", "<w:r><w:blip/></w:r>"),
        "header2": p("No page has this"),
        "footer": p("Signed"),
        "footnotes": f'<w:footnote w:id="1">{p("Orphan")}</w:footnote>'
        f'<w:footnote w:id="2">{p("Since May")}</w:footnote>',
        "endnotes": f'<w:endnote w:id="1">{p("See the chart")}</w:endnote>',
    }
    body = p(f"<w:pPr>{section}</w:pPr>", "Gout", cites) + section
    (document,), notes = noted("a.docx", word(body, spaces, **parts))
    assert document.text == "Ward 4\n\nGout\n\nSince May\n\nSee the chart\n\nSigned"
    assert notes == []


def test_a_file_of_pictures_is_refused_as_a_scan(documents):
    with pytest.raises(InputError, match="may be a scan"):
        documents("a.docx", word(p("<w:r><w:blip/></w:r>")))


@pytest.mark.parametrize(("limit", "most"), [("MARKUP_BYTES", 4000), ("HELD_TAGS", 400)])
def test_the_limits_hold_for_the_parts_together(documents, monkeypatch, limit, most):
    monkeypatch.setattr(limits, limit, most)
    half = p("x") * 40
    assert documents("a.docx", word(half))
    with pytest.raises(InputError, match=r"once unpacked|tags"):
        documents("a.docx", word(half, footnotes=half))
