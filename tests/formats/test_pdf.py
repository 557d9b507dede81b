"""A PDF is read as its pages show it."""

from concurrent.futures import ThreadPoolExecutor
from unicodedata import normalize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmtc_assist.errors import InputError
from lmtc_assist.formats import Source, read_documents
from lmtc_assist.formats.io import limits
from tests.formats.properties import SEEDED

PICTURE = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q "


def stream(content, entries=""):
    return f"<<{entries}/Length {len(content)}>>stream\n{content}\nendstream"


def pdf(*pages, annotations="", catalog="", extra="null", font=""):
    """In Courier of 10 points, so that a character is 6 wide. `extra` is object 3."""
    resources = (
        f"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier{font}>>>>"
        "/XObject<</X 3 0 R>>/Properties<</L 3 0 R>>>>"
    )
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]/MediaBox[0 0 600 800]{resources}>>",
        extra,
    ]
    for content in pages:
        own = f"/Contents {len(objects) + 2} 0 R/Annots[{annotations}]"
        objects += [f"<</Type/Page/Parent 2 0 R{own}>>", stream(content)]
    body, places = "%PDF-1.7\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        places += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    end = f"trailer<</Root 1 0 R/Size {size}>>\nstartxref\n{len(body)}\n%%EOF"
    return f"{body}xref\n0 {size}\n{places}{end}".encode()


def at(x, y, text, state=""):
    return f"q BT /F 10 Tf {state} {x} {y} Td ({text}) Tj ET Q "


def widget(x, y, entries, width=100):
    return f"<</Subtype/Widget/Rect[{x} {y - 3} {x + width} {y + 11}]{entries}>>"


@pytest.mark.parametrize(
    ("entries", "text"),
    [
        ("/FT/Tx/V(gout)", "Finding: gout"),
        ("/FT/Tx/V<FEFF00E9>", "Finding: é"),
        ("/Parent<</FT/Tx/V(gout)>>", "Finding: gout"),
        ("/FT/Ch/V(g)/Opt[[(g)(gout)][(e)(eczema)]]", "Finding: gout"),
        ("/FT/Ch/V[(gout)(eczema)]", "Finding: gout, eczema"),
        ("/FT/Btn/AS/Yes", "Finding: ☒"),
        ("/Parent<</FT/Btn/V/Other>>/AS/Off", "Finding: ☐"),
        ("/FT/Btn/Ff 65536", "Finding:"),
        ("/FT/Tx/V(secret)/Ff 8192", "Finding:"),
        ("/FT/Tx/V(gout)/F 2", "Finding:"),
        ("/FT/Tx", "Finding:"),
    ],
)
def test_a_field_is_read_beside_its_caption(documents, entries, text):
    page = at(50, 700, "Finding:") + at(50, 650, "Plan")
    data = pdf(page, annotations=widget(110, 700, entries))
    assert documents("a.pdf", data)[0].text == f"{text}\nPlan"


def test_fields_before_below_and_above_the_text(documents):
    page = at(70, 700, "gout") + at(170, 700, "eczema") + at(50, 650, "Plan:") + at(50, 500, "End")
    fields = [
        widget(50, 620, "/FT/Tx/V(rest)"),
        widget(150, 700, "/FT/Btn/AS/On", 12),
        widget(50, 700, "/FT/Btn/AS/Off", 12),
        "<</Subtype/FreeText/Rect[50 750 200 770]/Contents(Urgent)>>",
    ]
    (document,) = documents("a.pdf", pdf(page, annotations="".join(fields)))
    assert document.text == "Urgent\n☐ gout ☒ eczema\nPlan:\nrest\nEnd"


UNSEEN = [
    (lambda y: at(50, y, "gout"), "gout", None),
    (lambda y: at(50, y, "gout", "3 Tr"), "", "hidden"),
    (lambda y: at(50, y, "gout", "1 g"), "", "hidden"),
    (lambda y: at(700, y, "gout"), "", "hidden"),
    (lambda y: f"40 {y - 4} 99 16 re f " + at(50, y, "gout", "1 g"), "gout", None),
    (lambda y: at(50, y, "no gout") + f"68 {y + 3} 24 0.5 re f ", "no", "struck"),
    (lambda y: at(50, y, "gout") + f"50 {y + 3} m 74 {y + 3} l S ", "", "struck"),
    (lambda y: at(50, y, "gout") + f"50 {y - 1.5} 24 0.5 re f ", "gout", None),
    (lambda y: at(50, y, "gout") + f"20 {y + 3} 400 0.5 re f ", "gout", None),
]


@settings(SEEDED, max_examples=50)
@given(st.lists(st.sampled_from(UNSEEN), max_size=6))
def test_hidden_and_struck_text_is_left_out_and_reported(noted, lines):
    page = at(50, 750, "Seen") + "".join(draw(700 - 40 * n) for n, (draw, *_) in enumerate(lines))
    (document,), notes = noted("a.pdf", pdf(page))
    assert document.text.split("\n") == ["Seen", *(text for _, text, _ in lines if text)]
    assert set(notes) == {(kind, "a.pdf (page 1)") for *_, kind in lines if kind}


def test_strike_outs_comments_and_layers(noted):
    marks = (
        "<</Subtype/StrikeOut/Rect[0 0 600 800]/QuadPoints[68 710 92 710 68 697 92 697]>>"
        "<</Subtype/Text/Rect[0 0 9 9]/Contents(Check this)>>"
    )
    data = pdf(
        at(50, 700, "No gout today") + f"/OC /L BDC {at(50, 600, 'Draft')} EMC",
        annotations=marks,
        catalog="/OCProperties<</OCGs[3 0 R]/D<</OFF[3 0 R]>>>>",
        extra="<</Type/OCG/Name(Stamp)>>",
    )
    (document,), notes = noted("a.pdf", data)
    assert document.text == "No today"
    assert [kind for kind, _ in notes] == ["comments", "hidden", "struck"]


def test_scanned_pages_are_named_unless_their_text_was_recognised(noted):
    recognised = "".join(at(50, 700 - 20 * n, "words " * 9, "3 Tr") for n in range(3))
    pages = at(50, 700, "Typed"), PICTURE, "", PICTURE + recognised, PICTURE + at(9, 9, "Fax 5")
    (document,), notes = noted("a.pdf", pdf(*pages))
    assert document.text.split() == ["Typed", *["words"] * 27, "Fax", "5"]
    assert notes == [("scanned", "a.pdf (pages 2, 5)")]


def test_a_gradient_is_not_taken_for_white(noted):
    gradient = (
        "<</PatternType 2/Shading<</ShadingType 2/ColorSpace/DeviceGray/Coords[0 0 600 0]"
        "/Function<</FunctionType 2/Domain[0 1]/C0[0]/C1[0.3]/N 1>>>>>>"
    )
    fill = "/Pattern cs /L scn"
    page = at(50, 700, "Title", fill) + f"{fill} 40 590 99 30 re f " + at(50, 600, "gout", "1 g")
    data = pdf(page, extra=gradient).replace(b"/Properties", b"/Pattern   ")
    (document,), notes = noted("a.pdf", data)
    assert (document.text, notes) == ("Title\ngout", [])


def test_symbols(noted):
    (document,), notes = noted("a.pdf", pdf(at(50, 700, "5m")).replace(b"Courier", b"Symbol "))
    assert (normalize("NFKC", document.text), notes) == ("5\u03bc", [])
    nameless = "/Encoding<</Differences[12/g12]>>"
    (document,), notes = noted("a.pdf", pdf(at(50, 700, r"5\014g"), font=nameless))
    assert (document.text, notes) == ("5\ufffdg", [("symbols", "a.pdf (page 1)")])


def test_values_on_no_page_are_reported(noted):
    data = pdf(at(50, 700, "Form"), catalog="/AcroForm<</Fields[<</FT/Tx/V(gout)>>]>>")
    assert noted("a.pdf", data)[1] == [("form", "a.pdf")]


def test_a_form_counts_each_time_that_it_is_placed(documents, monkeypatch):
    monkeypatch.setattr(limits, "PDF_PAGE_BYTES", 1000)
    form = stream(at(50, 700, "x" * 50), "/Subtype/Form/BBox[0 0 600 800]")
    assert documents("a.pdf", pdf("/X Do", extra=form))[0].text == "x" * 50
    with pytest.raises(InputError, match="to draw"):
        documents("a.pdf", pdf("/#58 Do " * 20, extra=form))


def test_fonts_fields_and_their_values_are_limited(documents, monkeypatch):
    monkeypatch.setattr(limits, "PDF_ANNOTATIONS", 2)
    monkeypatch.setattr(limits, "TEXT_CHARACTERS", 100)
    field = widget(50, 700, f"/FT/Tx/V({'x' * 60})")
    for count, message in (2, "text is longer"), (3, "more than 2 fields"):
        with pytest.raises(InputError, match=message):
            documents("a.pdf", pdf("", annotations=field * count))
    monkeypatch.setattr(limits, "SAMPLE_BYTES", 1000)
    monkeypatch.setattr(limits, "EXPANSION", 0)
    with pytest.raises(InputError, match="times its size"):
        documents("a.pdf", pdf(at(9, 9, "x"), extra=stream(" " * 2000), font="/ToUnicode 3 0 R"))


def test_the_pieces_of_text_on_a_page_are_limited(documents, monkeypatch):
    monkeypatch.setattr(limits, "PDF_PAGE_TEXTS", 2)
    assert documents("a.pdf", pdf(at(9, 90, "one") + at(9, 9, "two")))[0].text == "one\ntwo"
    with pytest.raises(InputError, match="more than 2 pieces of text"):
        documents("a.pdf", pdf(at(9, 9, "x") * 3))


def test_several_threads_read_at_once(write):
    source = Source(write("a.pdf", pdf(*[at(50, 700, "gout")] * 5)), "a.pdf")
    with ThreadPoolExecutor(4) as pool:
        texts = set(pool.map(lambda _: next(read_documents(source)).text, range(12)))
    assert texts == {"\n\n".join(["gout"] * 5)}
