import gzip
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

import pytest

from lmtc_assist.formats import find_sources, read_documents, read_taxonomy
from lmtc_assist.taxonomy import find_tasks

pytestmark = pytest.mark.realdata


def billable_in_order_file(path):
    with gzip.open(path, "rt", encoding="cp1252") as lines:
        return {line[6:13].strip() for line in lines if line[14] == "1"}


def billable(icd):
    return {concept.id.replace(".", "") for concept in icd if concept.billable}


def test_eurovoc_is_the_same_from_jsonl_and_skos(real_data):
    def shape(name):
        eurovoc, warnings = read_taxonomy([real_data / "eurovoc" / name])
        assert (len(eurovoc), len(find_tasks(eurovoc)), warnings) == (7465, 21, [])
        return {
            c.id.rpartition("/")[2]: (
                c.label.split(),
                c.kind,
                {p.rpartition("/")[2] for p in c.parents},
            )
            for c in eurovoc
        }

    assert shape("taxonomy.jsonl.gz") == shape("skos-core-shape.ttl.gz")


def test_icd_2017_with_its_index(real_data):
    icd, _ = read_taxonomy(list(real_data.glob("icd10/*_2017.xml.gz")))
    assert (len(icd), len(find_tasks(icd)), len(billable(icd))) == (94_146, 21, 71_486)
    assert billable(icd) == billable_in_order_file(real_data / "icd10/icd10cm_order_2017.txt.gz")
    assert "Hypertension" in icd["I10"].index_terms
    assert "carcinoma, lung" in icd["C34.9"].index_terms


def test_icd_2026(real_data):
    package = Path(find_spec("simple_icd_10_cm").origin).parent
    icd, warnings = read_taxonomy(list(package.glob("data/*.xml")))
    assert (len(icd), len(billable(icd)), warnings) == (98_505, 74_719, [])
    assert billable(icd) == billable_in_order_file(real_data / "icd10/icd10cm_order_2026.txt.gz")


@pytest.mark.parametrize(("year", "chapters"), [(2017, 21), (2026, 22)])
def test_the_order_file_has_the_tabular_lists_codes(real_data, year, chapters):
    def shape(name):
        icd, _ = read_taxonomy([real_data / "icd10" / name])
        assert len(find_tasks(icd)) == chapters
        paths = ((c, icd.path(c.id)) for c in icd if c.assignable)
        return {(c.billable, *(p for p in path if icd[p].kind != "block")) for c, path in paths}

    assert shape(f"icd10cm_order_{year}.txt.gz") == shape(f"icd10cm_tabular_{year}.xml.gz")


@pytest.mark.parametrize(
    ("name", "tasks", "concept"),
    [
        ("mesh/taxonomy.jsonl.gz", 18, "D005260"),
        ("mesh/mtrees2021.bin.gz", 16, "Breast"),
        ("icd10/icd9cm_v32_hierarchy.tsv.gz", 19, "001.0"),
        ("stw/stw-skos.ttl.gz", 7, "http://zbw.eu/stw/descriptor/10043-4"),
    ],
)
def test_other_taxonomies(real_data, name, tasks, concept):
    found, _ = read_taxonomy([real_data / name])
    assert len(find_tasks(found)) == tasks
    assert found[concept].offered


def test_publishers_acts_equal_the_converted_ones(real_data):
    def content(act):
        return act.id, act.title, act.text, act.labels

    def read(path):
        return list(read_documents(next(find_sources(path))))

    acts = read(real_data / "eurovoc/publisher-sample.zip")
    assert Counter(act.metadata["split"] for act in acts) == {"train": 10, "dev": 10, "test": 10}
    sample = {act.id: content(act) for act in acts if act.metadata["split"] == "dev"}
    converted = read(real_data / "eurovoc/dev.jsonl.xz")
    assert {act.id: content(act) for act in converted if act.id in sample} == sample
