import json
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from lmtc_assist.cli import main
from lmtc_assist.formats.io import limits
from lmtc_assist.project import Home, Project, downloads
from lmtc_assist.project.downloads import PUBLISHED
from tests.publisher import CDC_MEMBERS, ICD, serving, zipped
from tests.samples import write_jsonl


@pytest.fixture
def publisher(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with serving() as stand_in:
        for name, value in stand_in.env.items():
            monkeypatch.setenv(name, value)
        yield stand_in


def run(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


def refusal(tmp_path, key="icd10cm"):
    result = run(f"init home/p --download {key}")
    assert result.exit_code == 1
    assert PUBLISHED[key].page in result.stderr
    assert list(tmp_path.iterdir()) == []
    return result.stderr


def test_eurovoc_in_a_language_and_with_concepts_of_ones_own(publisher, tmp_path):
    write_jsonl(tmp_path / "own.jsonl", [{"id": "x", "label": "Null", "parents": ["Skat"]}])
    assert run("init p --download EuroVoc --language de --taxonomy own.jsonl").exit_code == 0
    assert json.loads(run("status p --json").stdout)["concepts"] == 4
    with Project(tmp_path / "p") as project:
        (hit,) = project.search_concepts("atout", 5)
        path = [project.taxonomy[c].label for c in project.taxonomy.path(hit.concept)]
        assert path == [
            "SPIELE",
            "Skat",
            "Trumpf",
        ]
    assert {path.name for path in tmp_path.iterdir()} == {"p", "own.jsonl"}


def test_icd_with_its_index_whatever_the_files_are_called(publisher, tmp_path):
    told = []
    with Project.create("p", [PUBLISHED["icd10cm"]], progress=lambda *a: told.append(a)) as project:
        assert project.taxonomy["A01"].label == "Glimmer fever"
        assert project.search_concepts("chill", 1)[0].concept == "A02"
        assert project.search_concepts("neoplasm belly benign", 1)[0].concept == "A06"
        assert not any("had no alphabetic index" in w for w in project.taxonomy_warnings)
    sizes = [(done, total) for stage, done, total in told if stage.startswith("Downloading")]
    assert sizes[0][0] < sizes[-1][0] == sizes[-1][1] == len(ICD) // 1000


def test_a_zip_without_the_index_says_so(publisher):
    publisher.files["icd10cm"] = zipped({n: c for n, c in CDC_MEMBERS.items() if "list" in n})
    result = run("init p --download icd10cm")
    assert result.exit_code == 0
    assert "had no alphabetic index" in result.stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "404 Not Found"),
        (b"<!DOCTYPE html><title>We have moved</title>", "such as a web page"),
        (b"", "other than a zip"),
        (zipped({"tabular.pdf": "%PDF-"}), "holds no taxonomy"),
        (zipped({"a.xml": "<ICD10CM.tabular><chapter>"}), "not valid XML"),
    ],
    ids=["absent", "page", "empty", "no taxonomy", "damaged"],
)
@pytest.mark.parametrize("key", PUBLISHED)
def test_a_wrong_answer(publisher, tmp_path, key, content, cause):
    publisher.files[key] = content
    assert cause in refusal(tmp_path, key)


@pytest.mark.parametrize("states_length", [True, False])
def test_a_download_that_is_cut_short(publisher, tmp_path, states_length):
    publisher.cuts_short, publisher.states_length = True, states_length
    assert "cut short" in refusal(tmp_path)


def test_a_download_that_stalls(publisher, tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "PATIENCE_SECONDS", 0.1)
    publisher.go_on.clear()
    assert "too long to answer" in refusal(tmp_path)


def test_a_download_over_the_limit(publisher, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TAXONOMY_BYTES", len(ICD) - 1)
    assert "sent more than" in refusal(tmp_path)


def test_no_connection(publisher, tmp_path):
    publisher.shutdown()
    publisher.server_close()
    assert "was not reached" in refusal(tmp_path)


def test_a_mistake_is_found_before_anything_is_asked_for(publisher, tmp_path):
    (tmp_path / "file").touch()
    assert "a project is a folder" in run("init file --download eurovoc").stderr
    assert "not a language code" in run("init p --download eurovoc --language 7").stderr
    assert "--taxonomy FILE, or --download eurovoc or --download icd10cm" in run("init p").stderr
    assert publisher.asked == []


def test_a_fault_in_ones_own_file_is_not_the_publishers(publisher):
    message = run("init p --download eurovoc --taxonomy absent.csv").stderr
    assert "absent.csv" in message
    assert "publisher" not in message


def test_two_downloads_under_one_name_make_two_projects(publisher, tmp_path):
    home, both = Home(tmp_path / "home"), threading.Barrier(2)

    def meet(stage, *_):
        if stage.startswith("Asking"):
            both.wait()

    with ThreadPoolExecutor(2) as pool:
        made = pool.map(lambda p: home.create("Ours", [p], "en", meet), PUBLISHED.values())
        assert sorted(made) == home.names() == ["ours", "ours-2"]
