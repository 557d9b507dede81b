import json

import numpy as np
import pytest
from click.testing import CliRunner

from lmtc_assist.cli import main
from lmtc_assist.errors import UnavailableError, UserError
from lmtc_assist.project import Document, Project, upkeep
from lmtc_assist.suggest.embeddings import DOCUMENT_VECTORS, ENCODER, Embeddings
from tests.jobs.trained import RELEASED
from tests.languages import stand_in_encoder, thesaurus
from tests.samples import legal_project, make_project, write_jsonl

GERMAN = Document("g", "Die Kommission hebt die Zuckerrübenpreise an und gewährt einen Zuschuss.")
FRENCH = Document("f", "La Commission fixe les quotas de pêche et accorde une aide financière.")


def stating(language, name, text, **more):
    return Document(name, text, metadata={"language": language}, **more)


def listed(project, document, warnings=None):
    warn = (warnings if warnings is not None else []).append
    ((_, found),) = project.suggest(document, warn=warn)
    return found


def scores(project, document):
    return {suggestion.id: suggestion.score for suggestion in listed(project, document)}


def made(folder, concepts, documents=(), encoder="", **options):
    project = make_project(folder, concepts, documents, **options)
    project.settings.change(multilingual_encoder=str(encoder))
    return project


@pytest.mark.parametrize(
    ("document", "language", "right"),
    [(GERMAN, "de", {"beet", "subsidy"}), (FRENCH, "fr", {"fishing", "subsidy"})],
)
def test_a_text_scores_as_in_a_project_of_its_own_language(tmp_path, document, language, right):
    found = scores(made(tmp_path / "mixed", thesaurus()), document)
    assert set(list(found)[:2]) == right
    assert found == scores(made(tmp_path / "own", thesaurus(language), language=language), document)


def test_a_compound_is_the_evidence_for_its_part(tmp_path):
    found = {own.id: own for own in listed(made(tmp_path / "p", thesaurus()), GERMAN)}
    assert found["beet"].evidence.mentions[0].mark.words(GERMAN) == "Zuckerrübenpreise"
    assert found["beet"].evidence.term == "Zuckerrübe"


def test_finished_documents_help_across_the_languages_of_the_taxonomy(tmp_path):
    project = made(tmp_path / "p", thesaurus())
    assert "rural" not in scores(project, GERMAN)
    project.add(
        stating("en", "e1", "A subsidy for sugar beet growers.", labels=("beet", "rural")),
        stating("en", "e2", "The harbour has a new fishing quota.", labels=("harbour",)),
    )
    found = {own.id: own for own in listed(project, GERMAN)}
    assert [document for document, _ in found["rural"].evidence.similar] == ["e1"]
    assert "harbour" not in found


def test_a_mark_in_another_language_is_learned_and_can_be_blocked(tmp_path):
    project = made(tmp_path / "p", thesaurus(), [stating("de", "d", "Hilfe für die Bergbauern.")])
    project.review.decide("d", "add", "ana", concept="rural")
    project.review.mark_words("d", "ana", "rural", "Bergbauern")
    following = stating("de", "n", "Ein Bergbauer erzählt von seinem Leben.")
    assert next(iter(scores(project, following))) == "rural"
    project.phrases.block("rural", "Bergbauern")
    assert "rural" not in scores(project, following)


def test_a_curator_corrects_the_language(tmp_path):
    project = made(tmp_path / "p", thesaurus(), [stating("en", "d", "Neue Fangquoten")])
    before = project.review_page.view("ana")
    assert (before["reading"]["code"], before["suggestions"]) == ("en", [])

    event = project.review.decide("d", "language", "ana", language="ger")
    after = project.review_page.view("ana")
    assert (after["reading"]["code"], after["suggestions"][0]["id"]) == ("de", "fishing")
    assert Project(project.folder).document("d").metadata == {"language": "de"}
    assert after["undoable"] == []
    with pytest.raises(UserError, match="Choose the earlier language"):
        project.review.decide("d", "undo", "ana", target=event.id)
    with pytest.raises(UserError, match="not a language code"):
        project.review.decide("d", "language", "ana", language="no such tongue")


def test_an_import_that_adds_the_language_has_the_text_read_again(tmp_path):
    project = made(tmp_path / "p", thesaurus(), [Document("d", "Tarife", labels=("rural",))])
    assert project.suggesting.current().index.languages == {"en": 1}
    project.add(stating("de", "d", "Tarife"))
    assert project.suggesting.current().index.languages == {"de": 1}


def test_a_version_is_left_out_for_a_language_that_it_never_learned(tmp_path):
    project = legal_project(tmp_path / "p")
    project.settings.change(multilingual_encoder="")
    french = stating("fr", "f", "Le quota de la directive sur la protection des données.")
    english = Document("e", "The directive on data protection sets a quota.")
    untrained, warnings = [scores(project, own) for own in (french, english)], []
    project.training.wait(project.training.start("tiny", activate=True).id)
    assert scores(project, english) != untrained[1]
    assert {own.id: own.score for own in listed(project, french, warnings)} == untrained[0]
    assert "The model has not learned French" in warnings[-1]


def test_a_calibrated_version_pre_indexes_only_the_languages_that_it_learned(tmp_path):
    upkeep.restore(RELEASED, tmp_path / "p")
    project, warnings = Project(tmp_path / "p"), []
    project.settings.change(multilingual_encoder="")
    project.training.versions.activate("v2")
    text = " ".join(project.taxonomy[concept].label for concept in project.taxonomy.offered[:3])
    project.add(stating("fr", "f", text), stating("en", "e", f"{text}."))
    forecast = project.preindexing.forecast()
    assert forecast.calibrated
    assert "has not learned" in forecast.notes[-1]
    project.preindexing.apply(0.01, "ana", warn=warnings.append)
    assert project.document("e").machine
    assert not project.document("f").machine
    assert "has not learned" in warnings[-1]


def test_a_version_with_fixed_weights_knows_the_language_that_it_learned(tmp_path):
    finished = [stating("de", str(n), f"Wein vom Fass {n}", labels=("wine",)) for n in range(8)]
    project = made(tmp_path / "p", thesaurus(), finished)
    project.training.wait(project.training.start("tiny", activate=True).id)
    suggester = project.suggesting.current()
    assert (suggester.has_learned("de"), suggester.has_learned("fr")) == (True, False)


def test_one_stray_document_brings_no_offer(tmp_path):
    finished = [stating("en", str(n), f"wine {n}", labels=("wine",)) for n in range(12)]
    finished.append(stating("cy", "stray", "Hydrops", labels=("wine",)))
    project, warnings = made(tmp_path / "p", thesaurus(), finished, tmp_path / "absent"), []
    listed(project, Document("e", "A harbour."), warnings)
    assert warnings == []


def test_a_phrase_made_a_synonym_is_one_in_the_language_of_its_documents(tmp_path):
    project = made(tmp_path / "p", thesaurus(), [stating("de", "d", "Die Runkeln wachsen.")])
    following = stating("de", "n", "Preise für Runkeln")
    project.phrases.make_synonym("beet", "Runkeln")
    assert list(scores(project, following)) == ["beet"]
    with pytest.raises(UserError, match="is a name of"):
        project.phrases.block("beet", "Zuckerrübe")
    project.editor.apply(project.editor.preview_edit("beet", synonyms=[]))
    assert scores(project, following) == {}


def test_a_document_deleted_while_it_is_embedded_is_not_cached(tmp_path):
    texts = {str(n): f"wine {n}" for n in range(25)}
    embeddings = Embeddings(stand_in_encoder(tmp_path / "encoder"), tmp_path / "cache")
    embeddings.report = lambda _: texts.pop("3", None)
    embeddings.documents(list(texts), lambda key: texts.get(key, ""))
    (file,) = (tmp_path / "cache" / DOCUMENT_VECTORS).iterdir()
    with np.load(file) as kept:
        assert set(kept["keys"]) == set(texts) == set(map(str, range(25))) - {"3"}


def test_without_the_encoder_a_warning_says_what_is_missing(tmp_path):
    project = made(tmp_path / "p", thesaurus(translated=False), encoder=tmp_path / "absent")
    warnings = []
    list(project.suggest(GERMAN, GERMAN, Document("e", "A harbour."), warn=warnings.append))
    assert len(warnings) == 1
    assert "no labels in German" in warnings[0]
    assert "lmtc-assist encoder" in warnings[0]


def test_the_download_is_offered_once(tmp_path):
    project = made(tmp_path / "p", thesaurus(translated=False), encoder=tmp_path / "absent")
    asked, warnings = [], []
    project.encoder.ask = lambda question: bool(asked.append(question))
    listed(project, GERMAN)
    listed(project, GERMAN, warnings)
    assert len(asked) == 1
    assert "no labels in German" in warnings[0]


def test_the_encoder_finds_labels_and_finished_documents_of_another_language(tmp_path):
    encoder = stand_in_encoder(tmp_path / "encoder")
    project = made(tmp_path / "p", thesaurus(translated=False), encoder=encoder)
    harbour, ships = stating("de", "h", "Hafen"), stating("de", "s", "Schiffe Kran")
    best = listed(project, harbour)[0]
    assert (best.id, best.evidence.mentions[0].mark.words(harbour)) == ("harbour", "Hafen")

    before = scores(project, ships)["rural"]
    project.add(stating("en", "e", "ships crane", labels=("rural",)))
    found = {own.id: own for own in listed(project, ships)}["rural"]
    assert found.score > before + 0.3
    assert found.evidence.similar[0][0] == "e"
    project.review.decide("e", "reopen", "ana")
    assert scores(project, ships)["rural"] == before


def test_deleting_a_document_removes_the_cached_vectors(tmp_path):
    finished = [stating("en", str(n), f"wine {n}", labels=("wine",)) for n in range(25)]
    encoder = stand_in_encoder(tmp_path / "encoder")
    project = made(tmp_path / "p", thesaurus(translated=False), finished, encoder)
    first = scores(project, GERMAN)
    assert len(list((project.folder / "cache" / DOCUMENT_VECTORS).iterdir())) == 1
    assert scores(Project(project.folder), GERMAN) == first
    project.deletions.delete(["3"], "ana")
    assert not list((project.folder / "cache" / DOCUMENT_VECTORS).iterdir())


def test_a_damaged_encoder_leaves_the_other_signals(tmp_path):
    (tmp_path / "encoder").mkdir()
    project = made(tmp_path / "p", thesaurus(translated=False), encoder=tmp_path / "encoder")
    warnings = []
    assert listed(project, stating("de", "d", "Ein neuer Harbour"), warnings)[0].id == "harbour"
    assert "damaged or incomplete" in warnings[0]


def test_the_commands_name_the_language_and_turn_the_encoder_off(tmp_path):
    project = made(tmp_path / "p", thesaurus(), encoder=stand_in_encoder(tmp_path / "encoder"))
    file = write_jsonl(tmp_path / "d.jsonl", [{"id": "f", "text": FRENCH.text}])
    run = CliRunner().invoke
    assert (
        json.loads(run(main, ["suggest", str(project.folder), str(file)]).stdout)["language"]
        == "fr"
    )
    assert "is ready" in run(main, ["encoder", str(project.folder)]).stderr
    run(main, ["encoder", str(project.folder), "--off"])
    assert project.settings.get().multilingual_encoder == ""


@pytest.mark.pretrained
def test_the_real_encoder_reads_a_language_that_the_taxonomy_lacks(tmp_path):
    try:
        Embeddings(ENCODER, None).download()
    except UnavailableError as error:
        pytest.skip(str(error))
    project = make_project(tmp_path / "p", thesaurus(translated=False))
    text = "Asetus koskee viinin tuotantoa. Viini pullotetaan tilalla."
    assert listed(project, Document("d", text, "Viinin merkinnät"))[0].id == "wine"
