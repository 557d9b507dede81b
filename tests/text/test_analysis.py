import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmtc_assist.documents import Document
from lmtc_assist.text import AnalyzedText, analyze, stemmer
from lmtc_assist.text.tokens import word_spans
from lmtc_assist.text.words import WORD, term_id

seeded = settings(deadline=None, derandomize=True, database=None, max_examples=300)
PIECES = [*" \n\r\t-.:;e\u0301漢😀\xad\xa0İﬁ", "no", "Word", "family history", "- ", "ab-\n"]
ANY_TEXT = st.lists(st.characters() | st.sampled_from(PIECES)).map("".join)
PROSE = (
    "The patient was seen in the Emergency Department on 4 May with a two-day cough and Stage 3 "
    "chronic kidney disease. There is no evidence of E. coli sepsis, atrial fibrillation or "
    "Parkinson's disease, and Dr. Gray found nothing in the X-ray of 2019 that was new.\n"
    "Medications\nAspirin\nInsulin\n"
    "She will be seen again by the Renal Unit in the spring, when the European Medicines Agency "
    "has reported on the drug."
)


def sentences(text):
    found = AnalyzedText("", text, "en")
    return [found.normal[start:end] for start, end in found.sentences[1:]]


def stems(text, language="en"):
    return AnalyzedText("", text, language).tokens.ids.tolist()


@pytest.mark.parametrize("ending", ["\n", "\r\n", " \n   "])
@pytest.mark.parametrize("width", range(40, 101, 5))
def test_a_wrapped_text_has_the_sentences_of_the_unwrapped(width, ending):
    lines = (textwrap.wrap(p, width, break_on_hyphens=False) for p in PROSE.splitlines())
    assert sentences(ending.join(line for own in lines for line in own)) == sentences(PROSE)
    assert sentences(PROSE)[2:5] == ["Medications", "Aspirin", "Insulin"]


def test_prose_in_capitals_wraps_if_two_lines_stop_in_mid_phrase():
    lines = [
        "THE HARBOUR BOARD SHALL PUBLISH A LIST OF",
        "FISHING VESSELS THAT ENTERED THE NORTHERN",
        "PORTS DURING THE WINTER AND GIVE A COPY TO",
        "EACH MEMBER STATE.",
    ]
    assert sentences("\n".join(lines)) == [" ".join(lines)]
    assert sentences("\n".join(lines[1:])) == lines[1:]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Known atrial\nfibrillation.", ["Known atrial fibrillation."]),
        ("atrial\nfibrillation", ["atrial fibrillation"]),
        ("A disease of the\nCrohn type", ["A disease of the Crohn type"]),
        ("Asthma\nGout", ["Asthma", "Gout"]),
        ("THE COUNCIL OF THE NORTHERN\nPORTS,", ["THE COUNCIL OF THE NORTHERN PORTS,"]),
        ("HISTORY OF STROKE\nGOUT,", ["HISTORY OF STROKE", "GOUT,"]),
        ("Problems:\nasthma\ngout", ["Problems:", "asthma", "gout"]),
        ("MEDICATIONS\naspirin", ["MEDICATIONS", "aspirin"]),
        ("It has\na) one\nb) two", ["It has", "a) one", "b) two"]),
        ("Some text\n\nmore text", ["Some text", "more text"]),
        ("See Art. 5 on wine, e.g. port. Done", ["See Art. 5 on wine, e.g. port.", "Done"]),
    ],
)
def test_where_sentences_end(text, expected):
    assert sentences(text) == expected


def test_sentences_cover_a_text_without_punctuation():
    found = sentences("One. Two!\n\n" + "word " * 300)
    assert found[:2] == ["One.", "Two!"]
    assert max(map(len, found)) <= 600
    assert sum(sentence.count("word") for sentence in found) == 300


@pytest.mark.parametrize(
    ("written", "plain", "language"),
    [
        ("pneu\xadmonia", "pneumonia", "en"),
        ("pneu\xad\nmonia", "pneumonia", "en"),
        ("pneu\u200bmonia", "pneumonia", "en"),
        ("ﬁbrillation", "fibrillation", "en"),
        ("COVID-\n19", "COVID-19", "en"),
        ("İstanbul", "istanbul", "en"),
        ("anæmia", "anaemia", "en"),
        ("me\u0301ningite", "méningite", "fr"),
        ("Œdème", "oedème", "fr"),
        ("Straße", "STRASSE", "de"),
    ],
)
def test_spellings_that_a_reader_takes_as_the_same(written, plain, language):
    assert stems(written, language) == stems(plain, language)
    assert len(stems(plain, language)) == len(WORD.findall(plain))


def test_a_word_broken_at_a_lines_end_is_read_whole_and_in_halves():
    document = Document("d", "😀 An anti-\r\n  dumping duty", title="Pneu-\nmonia")
    text = analyze(document, "en")
    spans = map(text.span, text.tokens.starts, text.tokens.ends)
    assert [span.of(document).rstrip("-\r\n ") for span in spans] == [
        *("Pneu-\nmonia", "Pneu", "monia"),
        *("anti-\r\n  dumping", "anti", "dumping", "duty"),
    ]
    assert text.tokens.ids[0] == term_id("pneumonia")


def test_sections_are_found_by_their_headings():
    text = AnalyzedText("", "Seen today.\nFinal diagnoses:\n1. Gout\n\n**Meds**: aspirin", "en")
    places = [text.normal.index(word) for word in ("Seen", "Gout", "aspirin")]
    assert [text.section_at(place) for place in places] == ["", "diagnoses", "medications"]


@seeded
@given(ANY_TEXT)
def test_the_quick_search_for_words_finds_what_the_pattern_does(text):
    text = f"a{text}".replace(" \u0301", " ")
    quick = [text[start:end] for start, end in zip(*word_spans(text), strict=True)]
    assert [w for word in quick for w in WORD.findall(word)] == WORD.findall(text)


@seeded
@given(ANY_TEXT, ANY_TEXT)
def test_every_token_leads_back_to_its_own_letters(title, text):
    document = Document("d", text, title)
    found = analyze(document, "en")
    assert found.qualified.shape == (2, len(found.tokens.ids))
    for start, end in zip(found.tokens.starts, found.tokens.ends, strict=True):
        written, word = found.span(start, end).of(document), found.normal[start:end]
        letters = "".join(c for c in written if c.isalnum())
        if word.isascii() and letters.isascii():
            assert stemmer("en").stem(letters) == stemmer("en").stem(word)
        assert any(a <= start < b for a, b in found.sentences)


def test_cached_ids_are_those_of_the_stems():
    """More words than fit in the cache without displacing each other, in a very long text."""
    words = [f"{'wW'[n % 2]}{n:x}é"[: 2 + n % 7] for n in range(60_000)]
    expected = [term_id(stemmer("en").stem(word)) for word in words]
    assert stems(" ".join(words)) == expected
    assert stems(" of ".join(words[::-50])) == expected[::-50]
