import sqlite3
from contextlib import closing

import pytest

from lmtc_assist.project import Project, UserError
from tests.icd_samples import CODES, INDEX, TABULAR, index, main, tabular, term, write_icd
from tests.samples import make_project


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "icd", write_icd(tmp_path)) as created:
        yield created


def ask(project, typed="", **query):
    return project.review_page.choices({"mode": "index", "token": "1", "typed": typed, **query})


def status(project):
    return project.review_page.choices({"mode": "index-status"})


def first(project, typed, **query):
    return ask(project, typed, **query)["cards"][0]


def titles(answer):
    return [[*row.get("above", ()), row["term"][0]] for row in answer["cards"] if "term" in row]


def focused(answer):
    return answer["cards"][answer["place"]]


@pytest.mark.parametrize(
    ("typed", "trail"),
    [
        ("fev", ["Fever, feverish"]),
        ("fever frost", ["Fever, feverish NEC", "frost"]),
        ("Fevers, frost, acute", ["Fever, feverish NEC", "frost"]),
        ("frost fever", ["Fever, feverish NEC", "frost"]),
        ("fever with", ["Fever, feverish NEC", "with"]),
        ("fever glow", ["Fever, feverish NEC", "with", "glow"]),
        ("wobble of the knee", ["Wöbble", "knee"]),
        ("wöb night", ["Wöbble", "knee", "at night"]),
        ('knee" * (', ["Knee"]),
        ("horn benign", ["Neoplasm, neoplastic", "horn"]),
        ("chill late", ["Fever, feverish NEC", "frost", "late"]),
        ("horn lumpoma", ["Neoplasm, neoplastic", "horn"]),
    ],
)
def test_typing_reaches_a_term(project, typed, trail):
    answer = ask(project, typed)
    assert (titles(answer)[0], answer["unmatched"]) == (trail, [])


def test_words_that_no_subterm_has_are_named(project):
    answer = ask(project, "fever frost purple")
    assert (titles(answer), answer["unmatched"]) == ([["Fever, feverish NEC", "frost"]], ["purple"])
    assert ask(project, "purple")["cards"] == []


def test_a_level_lists_its_own_code_and_then_its_subterms(project):
    fever = first(project, "fever")["entry"]
    level = ask(project, entry=fever)
    assert titles(level) == [["Fever, feverish"], ["with"], ["frost"], ["marsh"]]
    assert [step["name"] for step in level["trail"]][1:] == ["Fever, feverish NEC"]
    assert level["cards"][0]["code"]["concept"]["notes"][0]["text"] == "frost fever (A02)"
    assert titles(ask(project, "late", entry=fever)) == [["frost", "late"]]
    assert ask(project, "knee", entry=fever)["cards"] == []
    assert first(project, "fever glow")["then"]["concept"] == "A04"


@pytest.mark.parametrize("entry", ["", "999999", "-1", "x", "9" * 40])
def test_an_unknown_entry_is_the_top(project, entry):
    parts = [["Index to Diseases and Injuries"], ["Table of Neoplasms"]]
    assert titles(ask(project, entry=entry)) == parts


def test_a_reference_or_typed_words_choose_the_column(project):
    horn, belly = (first(project, site)["entry"] for site in ("horn", "belly"))
    rest = first(project, "lumpoma")["references"][0]["rest"]
    assert focused(ask(project, entry=horn, column=rest))["code"]["printed"] == "A06"
    assert focused(ask(project, entry=belly, column="be"))["code"]["printed"] == "A05"
    assert titles(ask(project, "ben", entry=horn)) == [["Benign"]]


def test_a_long_level_is_listed_around_the_term_that_was_left(tmp_path):
    long = index(main("Sign", *(term(f"number {n}", code="A01") for n in range(300))))
    with Project.create(tmp_path / "p", write_icd(tmp_path, t=TABULAR, i=long)) as project:
        sign, left = (first(project, typed)["entry"] for typed in ("sign", "sign 250"))
        level = ask(project, entry=sign, **{"from": left})
    assert (focused(level)["term"], level["more"]) == (("number 250",), True)
    assert len(level["cards"]) <= 100


def test_a_code_that_the_release_lacks_has_its_nearest_ancestor(project, tmp_path):
    def leads(typed):
        code = first(project, typed)["code"]
        return code["missing"], code["concept"] and code["concept"]["id"]

    assert leads("wobble night") == (False, "A03.2")
    assert leads("fever late") == (True, "A02")
    assert leads("fever marsh") == (True, None)
    later = tabular(*CODES).replace("A03.2", "A03.3")
    project.editor.apply(project.editor.preview_release(write_icd(tmp_path, later=later)))
    assert leads("wobble night") == (True, "A03")


def test_new_index_files_replace_the_index_and_name_what_goes(project, tmp_path):
    files = write_icd(tmp_path, other=index(main("Shiver", code="A02")))
    preview = project.editor.preview_release(files)
    assert "removed: Table of Neoplasms" in preview.warnings[-1]
    assert set(preview.counts) == {"edited"}
    assert titles(ask(project, "shiver")) == []
    project.editor.apply(preview)
    assert (titles(ask(project, "shiver")), titles(ask(project, "fever"))) == ([["Shiver"]], [])
    assert project.taxonomy["A02"].index_terms == ("Shiver",)
    assert project.editor.preview_release(files).is_empty


@pytest.mark.parametrize(
    ("method", "skipped"), [("preview_release", 0), ("preview_release", 1), ("preview_files", 1)]
)
def test_the_same_files_fill_the_index_of_an_older_project(tmp_path, method, skipped):
    files = write_icd(tmp_path)
    with Project.create(tmp_path / "old", files) as project:
        project.editor.apply(project.editor.preview_concept("Ours", "A01"))
        project.editor.apply(project.editor.preview_synonyms("A01", ["sparkle"]))
    with closing(sqlite3.connect(tmp_path / "old" / "project.db")) as conn:
        conn.executescript(
            "DROP TABLE index_entries; DROP TABLE index_search;"
            "DELETE FROM settings WHERE key LIKE 'alphabetic_index%';"
            "DELETE FROM _sqlite_migrations WHERE name = 'm012_alphabetic_index'"
        )
    with Project(tmp_path / "old") as project:
        assert not status(project)["present"]
        preview = getattr(project.editor, method)(files[skipped:])
        assert (preview.changes, preview.is_empty) == ([], False)
        project.editor.apply(preview)
        assert first(project, "fever frost")["code"]["concept"]["id"] == "A02"


def test_only_a_taxonomy_with_a_published_index_is_told_of_one(tmp_path):
    with Project.create(tmp_path / "icd", write_icd(tmp_path, t=TABULAR)) as icd:
        assert "CDC" in status(icd)["advice"]
    with make_project(tmp_path / "food") as food:
        assert status(food) == {"present": False, "advice": None}
        with pytest.raises(UserError, match="leads to none"):
            food.editor.preview_release(write_icd(tmp_path, i=INDEX))


def test_an_abbreviation_is_spelled_out(project):
    project.lexicon.expand("FF", "frost fever")
    assert titles(ask(project, "ff late"))[0] == ["Fever, feverish NEC", "frost", "late"]
