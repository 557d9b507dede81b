import pytest

from lmtc_assist.documents import Mark
from tests.samples import FOOD, write_jsonl
from training.corpus import Corpus, taxonomy_files


def test_a_split_names_the_concepts_of_labels_and_marks_by_id(tmp_path):
    marks = [{"concept": "t1.5", "spans": [[0, 5]]}, {"concept": "unknown", "spans": [[0, 5]]}]
    record = {"id": "d", "text": "Steps", "labels": ["T1.5", "unknown"], "marks": marks}
    write_jsonl(tmp_path / "taxonomy.jsonl", FOOD)
    write_jsonl(tmp_path / "dev.jsonl", [record])

    (document,) = Corpus.at(tmp_path).split("dev")
    assert document.labels == ("ladder", "unknown")
    assert document.marks == (Mark("ladder", ((0, 5),)), Mark("unknown", ((0, 5),)))


@pytest.mark.parametrize(
    ("chosen", "others"),
    [
        (["index_2017", "tabular_2017"], ["tabular_2026"]),
        (["index_2026", "tabular_2026"], ["tabular_2017"]),
        (["index_2017", "tabular_2026"], []),
    ],
)
def test_of_two_icd_releases_the_one_with_its_index_is_read(tmp_path, chosen, others):
    for name in chosen + others:
        (tmp_path / f"icd10cm_{name}.xml.gz").touch()
    assert taxonomy_files(tmp_path) == [tmp_path / f"icd10cm_{name}.xml.gz" for name in chosen]
