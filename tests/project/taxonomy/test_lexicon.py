"""A project's edits and decisions outweigh the starter lexicon."""

import gc
import json
import shutil

import pytest
from click.testing import CliRunner

from lmtc_assist.cli import main
from lmtc_assist.documents import Document, Mark
from lmtc_assist.formats import read_taxonomy
from lmtc_assist.project import Project, UserError
from lmtc_assist.project.demo import icd_tabular_list
from lmtc_assist.text import AnalyzedText
from training import clinical_notes

CATEGORIES = ("E11", "I10", "I11", "I15", "J18", "J45", "K21", "M10", "N39", "R05", "R50", "Z59")


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """A few categories of the real list."""
    folder, whole = tmp_path_factory.mktemp("icd"), read_taxonomy([icd_tabular_list()])[0]
    kept = {a for c in whole if c.id[:3] in CATEGORIES for a in (c.id, *whole.ancestors(c.id))}
    records = (json.dumps(c.to_record()) + "\n" for c in whole if c.id in kept)
    (folder / "codes.jsonl").write_text("".join(records))
    Project.create(folder / "project", [folder / "codes.jsonl"]).close()
    return folder / "project"


@pytest.fixture
def project(template, tmp_path):
    with Project(shutil.copytree(template, tmp_path / "project")) as opened:
        yield opened


def scores(project, text):
    ((_, found),) = project.suggest(Document("new", text), top=30)
    return {s.id: s.score for s in found}


def first_hit(project, typed):
    return project.search_concepts(typed)[0].concept


def test_search_puts_the_usual_code_first(project):
    typed = ["HTN", "hypertension", "hyperten", "t2dm", "GERD", "UTI", "cap", "i11.0"]
    codes = ["I10", "I10", "I10", "E11.9", "K21.9", "N39.0", "J18.9", "I11.0"]
    assert [first_hit(project, words) for words in typed] == codes


def test_a_wording_is_added_and_removed(project):
    assert scores(project, "Has the sugars.").get("E11.9", 0) < 0.05
    project.lexicon.add("e119", "the sugars")
    assert scores(project, "Has the sugars.")["E11.9"] > 0.5
    assert first_hit(project, "sugars") == "E11.9"
    project.lexicon.remove("E11.9", "Sugar")
    assert scores(project, "Has the sugars.").get("E11.9", 0) < 0.05


def test_a_projects_wording_beats_the_starters(project):
    project.lexicon.add("I15.9", "high blood pressure")
    found = scores(project, "High blood pressure")
    assert found["I15.9"] > 0.5 > found["I10"]


def test_a_removed_wording_returns_when_reverted(project):
    project.lexicon.remove("N39.0", "urine infection")
    assert "urine infection" not in project.lexicon.wordings("N39.0")
    assert scores(project, "Urine infection").get("N39.0", 0) < 0.2
    project.lexicon.revert("infection of urine")
    assert project.lexicon.edits() == []
    assert scores(project, "Urine infection")["N39.0"] > 0.5


def test_an_abbreviation_is_defined_by_the_command(project):
    def run(*words):
        result = CliRunner().invoke(main, ["lexicon", str(project.folder), *words])
        assert result.exit_code == 0, result.output
        return result.stdout.splitlines()

    assert scores(project, "Known to have RAD and HTN")["I10"] > 0.5
    edits = run("--expand", "RAD", "gout", "--unexpand", "htn")
    assert [json.loads(line)["words"] for line in edits] == ["htn", "RAD"]
    assert run("--abbreviation", "rad") == ["gout"]
    found = scores(project, "Known to have RAD and HTN")
    assert found["M10.9"] > 0.5
    assert "I10" not in found


def test_a_training_gets_the_edits(project):
    project.add(*(Document(f"d{n}", f"Gout, visit {n}.", labels=("M10.9",)) for n in range(25)))
    project.lexicon.expand("XYZ", "gout")
    job = project.training.start("quick")
    project.training.advance()
    origin = project.folder / "jobs" / str(job.id) / "snapshot" / "origin.json"
    assert json.loads(origin.read_text())["edits"] == [["abbreviation", "XYZ", "gout", False]]
    project.training.stop_all()


@pytest.mark.parametrize(
    ("change", "words", "cause"),
    [
        ("add", ("I10", " "), "from 1 to 12 words"),
        ("add", ("I10", "of the"), "no word that could be matched"),
        ("add", ("chapter-9", "heart"), "cannot be assigned"),
        ("remove", ("I10", "gout"), "does not have"),
        ("unexpand", ("QQQ",), "no abbreviation"),
        ("revert", ("HTN",), "no change"),
    ],
)
def test_a_bad_edit_names_its_cause(project, change, words, cause):
    with pytest.raises(UserError, match=cause):
        getattr(project.lexicon, change)(*words)
    assert project.lexicon.edits() == []


def test_a_thesaurus_has_no_lexicon(tmp_path):
    (tmp_path / "fruit.csv").write_text("id,label\na,apple\n")
    with Project.create(tmp_path / "project", [tmp_path / "fruit.csv"]) as project:
        assert not project.lexicon.exists
        with pytest.raises(UserError, match="Add synonyms"):
            project.lexicon.add("a", "pippin")


def test_one_rejection_lowers_the_wording_in_the_next_note(project):
    before = scores(project, "Knee is fine. Has GERD.")["K21.9"]
    project.add(Document("d", "Seen for refills, also GERD", rejected=("K21.9",)))
    assert scores(project, "Knee is fine. Has GERD.")["K21.9"] < before / 2


def test_rejecting_a_possible_diagnosis_leaves_the_certain_one(project):
    notes = [
        f"Knee is fine after the splint. Walks daily. {own} GERD." for own in ("Has", "Possible")
    ]
    certain, possible = (scores(project, text)["K21.9"] for text in notes)
    wrong = (Mark("K21.9", ((28, 32),), suggested=True),)
    text = "Seen for a refill, possible GERD"
    project.add(Document("d", text, rejected=("K21.9",), wrong_marks=wrong))
    assert scores(project, notes[1])["K21.9"] < possible / 2
    assert scores(project, notes[0])["K21.9"] > 0.6 * certain


def test_words_marked_as_another_code_outweigh_the_lexicon(project):
    marks = (Mark("I15.9", ((0, 3),)),)
    project.add(Document("d", "HTN, on two agents", known=("I15.9",), marks=marks))
    assert next(iter(scores(project, "Follow-up of HTN today."))) == "I15.9"


def test_a_stored_document_is_not_judged_by_its_own_labels(project):
    before = scores(project, "GERD")["K21.9"]
    project.add(Document("new", "GERD", labels=()))
    assert scores(project, "GERD")["K21.9"] == pytest.approx(before, abs=0.01)


def test_denied_findings_are_lowered_until_the_project_codes_them(project):
    def denied():
        return scores(project, "No evidence of pneumonia.")["J18.9"]

    assert project.settings.get().demote_absent == "auto"
    assert denied() < scores(project, "Pneumonia was found.")["J18.9"] / 20
    project.add(*(Document(f"a{n}", f"Gout {n}. No fever.", labels=("M10.9",)) for n in range(4)))
    assert denied() < 0.05
    project.settings.change(demote_absent=False)
    assert denied() > 0.5
    project.settings.change(demote_absent="auto")
    project.add(*(Document(f"b{n}", f"Day {n}: no cough.", labels=("R05.9",)) for n in range(4)))
    assert denied() > 0.5
    project.settings.change(demote_absent=True)
    assert denied() < 0.05


def test_a_model_that_was_never_judged_lowers_no_wording(project):
    before = scores(project, "Dx: GERD")["K21.9"]
    project.add(*(Document(f"d{n}", f"Gout, visit {n}.", labels=("M10.9",)) for n in range(6)))
    project.training.wait(project.training.start("tiny", activate=True).id)
    found = scores(project, "Dx: GERD")
    assert project.status()["model"]
    assert found["K21.9"] >= before - 0.02
    assert found.get("M10.9", 0) < 0.1


def test_the_command_that_scores_notes(project, tmp_path, capsys):
    note = {"id": "n", "text": "Dx: gout, HTN. No fever.", "principal": "M10.9"}
    note |= {"labels": ["M10.9", "I10", "Z59.41", "K21.9"], "absent": ["I10", "A00.9"]}
    (tmp_path / "notes.jsonl").write_text(json.dumps(note))
    (tmp_path / "typed.tsv").write_text("htn\tI10\ngout\tK21.9\n")
    files = [project.folder, tmp_path / "notes.jsonl", "--searches", tmp_path / "typed.tsv"]
    clinical_notes.main(list(map(str, files)))
    assert list(json.loads(capsys.readouterr().out).values()) == [
        50,
        "1 of 2",
        "1 of 1",
        0,
        "1 of 2",
    ]


def test_a_deleted_note_leaves_memory_even_if_its_id_is_used_again(project):
    def is_held():
        gc.collect()
        return any(type(own) is AnalyzedText and "Zqxjk" in own.text for own in gc.get_objects())

    project.add(Document("note", "Zqxjk has HTN."))
    project.suggesting.current().prepare(project.document("note"))
    assert is_held()
    project.deletions.delete(["note"], "ana")
    project.add(Document("note", "Someone has HTN."))
    project.suggesting.current()
    assert not is_held()
