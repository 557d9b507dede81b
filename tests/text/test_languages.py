import pytest

from lmtc_assist.documents import Document
from lmtc_assist.text import analyze, stemmer
from lmtc_assist.text.compounds import Splitter
from lmtc_assist.text.key_phrases import key_phrases
from lmtc_assist.text.languages import language_of

GERMAN = "Die Kommission setzt die Preise für Zuckerrüben in diesem Jahr neu fest."


@pytest.mark.parametrize("stated", ["de", "DE", "de-AT", "de_DE", "ger", "deu", "German", ["ger"]])
def test_a_record_states_its_language_in_many_ways(stated):
    assert (
        language_of(Document("d", "Sugar beet prices", metadata={"language": stated}), "en") == "de"
    )


@pytest.mark.parametrize(
    "stated", ["", "und", "mul", "n/a", "nan", "NA", "All", "???", 7, None, ["ger", "eng"]]
)
def test_what_names_no_single_language_leaves_it_to_detection(stated):
    assert language_of(Document("d", GERMAN, metadata={"language": stated}), "en") == "de"


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (GERMAN, "de"),
        ("Le règlement fixe les quotas de pêche pour la mer du Nord.", "fr"),
        ("El reglamento fija las ayudas a los agricultores de montaña.", "es"),
        ("De verordening stelt de prijzen van suikerbieten opnieuw vast.", "nl"),
        ("The regulation fixes the price of sugar beet for this year.", "en-GB"),
        ("72M w/ HTN, T2DM, CKD3b. s/p CABG. c/o SOB.", "en-GB"),
        ("Plasmodium falciparum", "en-GB"),
        ("Her letter says Tension élevée at visit 1.", "en-GB"),
        ("12345", "en-GB"),
    ],
)
def test_a_text_leaves_the_projects_language_only_when_that_is_clear(text, language):
    assert language_of(Document("d", text), "en-GB") == language


@pytest.mark.parametrize("heading", ["Language", "LANG"])
def test_a_tables_column_states_it_too(heading):
    assert language_of(Document("d", "Tarife", metadata={heading: "de"}), "en") == "de"


NOTE = "Patient admitted with HTN and CKD stage 3. Denies fever. No evidence of pneumonia."


@pytest.mark.parametrize("metadata", [{"language": "Spanish"}, {"Language": "es"}])
def test_a_patients_language_does_not_change_that_of_the_note(metadata):
    assert language_of(Document("d", NOTE, metadata=metadata), "en") == "en"
    assert language_of(Document("d", NOTE, metadata={"language": "es"}), "en") == "es"


@pytest.mark.parametrize(
    "text",
    [
        f"«Me duele mucho el pecho desde ayer y no puedo respirar bien», she says. {NOTE}",
        f"{GERMAN * 8} {'The regulation fixes the price of sugar beet for this year. ' * 30}",
    ],
)
def test_a_quotation_or_a_preface_does_not_change_the_language(text):
    assert language_of(Document("d", text), "en") == "en"


def test_a_few_of_the_projects_own_words_do_not_hide_another_language():
    titles = "„The Wealth of Nations“ und „The Theory of Moral Sentiments and the Rest of It“"
    rest = (
        "Die Arbeit untersucht, wie sich beide Werke auf die deutsche Volkswirtschaft auswirkten. "
    )
    assert language_of(Document("d", f"{titles} sind Hauptwerke. {rest * 6}"), "en") == "de"


def test_an_annex_in_many_languages_does_not_change_the_language():
    parts = (
        "Commission Regulation on export licences. Each shall bear one of these entries. ",
        "Certificat valable uniquement pour les produits qui sont destinés à l'exportation. ",
        "Restitution à verser après présentation de la preuve d'arrivée dans le pays tiers. ",
        "Certificato valido soltanto per i prodotti destinati all'esportazione nei paesi terzi. ",
    )
    assert language_of(Document("d", "".join((part * 3)[:200] for part in parts)), "en") == "en"


def test_norwegian_is_one_language():
    assert language_of(Document("d", "x", metadata={"language": "nor"}), "nb") == "nb"


def test_a_text_is_stemmed_and_its_cues_are_read_in_its_own_language():
    text = analyze(Document("d", "Es gibt keine Hinweise auf eine Lungenentzündung."), "en")
    assert "hinweis" in text.stems(range(len(text.tokens.ids)))
    assert [scope.kind for scope in text.scopes] == ["negated"]


@pytest.mark.parametrize(
    ("language", "word", "known", "parts"),
    [
        ("de", "Zuckerrübenpreise", "Zucker Rübe Zuckerrübe Preis", "Zuckerrübe Preis"),
        ("de", "Zuckerrübenpreise", "Zuckerrübe", "Zuckerrübe"),
        ("de", "Einfuhrlizenzen", "Lizenz", "Lizenz"),
        ("de", "Arbeitsmarktpolitik", "Arbeit Markt Politik", "Arbeit Markt Politik"),
        ("nl", "suikerbietenprijzen", "suikerbiet", "suikerbiet"),
        ("sv", "arbetsmarknadspolitiken", "arbetsmarknad politik", "arbetsmarknad politik"),
        ("da", "fiskeripolitik", "fiskeri politik", "fiskeri politik"),
        ("de", "Wirtschaft", "Wirt Schaft", ""),
        ("de", "Produktion", "Produkt Ion", ""),
        ("de", "Preisträger", "Reis", ""),
        ("de", "Zuckerrüben", "Zuckerrübe", ""),
    ],
)
def test_compounds_are_split_into_known_words(language, word, known, parts):
    stems = stemmer(language).stems
    assert list(Splitter(set(stems(known)), language).split(word)) == stems(parts)


def test_key_phrases_are_the_titles_and_the_repeated_ones():
    document = Document("d", "Wind turbines are loud. Birds avoid wind turbines.", "Solar power")
    found = {phrase.words for phrase in key_phrases(analyze(document, "en"))}
    assert found == {"solar", "power", "solar power", "wind", "turbines", "wind turbines"}
