from lmtc_assist.project import Project
from lmtc_assist.systems.icd10cm import Icd10cm
from lmtc_assist.systems.thesaurus import Thesaurus
from tests.samples import make_project

LOOKS_LIKE_ICD = [
    {"id": "V01", "label": "Vessels classified elsewhere", "parents": []},
    {"id": "V01.1", "label": "left bank", "parents": ["V01"]},
    {"id": "V01.2", "label": "right bank", "parents": ["V01"]},
]
TABULAR = """<ICD10CM.tabular><chapter><name>1</name><desc>Orchard (A00-A09)</desc>
<section id="A00-A09"><desc>Blights (A00-A09)</desc>
<diag><name>A00</name><desc>Scab</desc>
  <excludes1><note>other blights (A00-A01)</note></excludes1>
  <diag><name>A00.1</name><desc>Scab of left bough</desc></diag>
  <diag><name>A00.2</name><desc>Scab of right bough</desc></diag></diag>
<diag><name>A01</name><desc>Canker</desc></diag>
</section></chapter></ICD10CM.tabular>"""


def test_a_concept_with_its_ancestor_warns_in_any_taxonomy(tmp_path):
    checks = make_project(tmp_path / "p").checks
    [warning] = checks.warnings(["apple", "ladder", "fruit"])
    assert (warning.kind, warning.concepts) == ("ancestor", ("fruit", "apple"))
    assert "“apple” is narrower than “fruit”" in warning.message
    assert checks.warnings(["apple", "pear", "food", "gone"], "gone") == []
    assert checks.notes("gone") == []


def test_icd_rules_leave_other_taxonomies_alone(tmp_path):
    project = make_project(tmp_path / "p", LOOKS_LIKE_ICD)
    checks = project.checks
    assert isinstance(project.system, Thesaurus)
    assert checks.warnings(["V01"], "V01") == []
    assert checks.warnings(["V01.1", "V01.2"], "V01.1") == []
    assert project.system.sided("V01.1", "right") is None


def test_a_stored_tabular_list_keeps_its_rules(tmp_path):
    (tmp_path / "t.xml").write_text(TABULAR)
    project = Project.create(tmp_path / "p", [tmp_path / "t.xml"])
    checks = project.checks
    assert isinstance(project.system, Icd10cm)
    assert checks.warnings(["A00"])[0].choices == ("A00.1", "A00.2")
    assert [warning.kind for warning in checks.warnings(["A01", "A00.1"])] == ["excludes1"]
    assert checks.warnings(["A00.1", "A00.2"]) == []  # The note's range takes in its own node.
    assert [(note.kind, note.stated_on) for note in checks.notes("A00.1")] == [("excludes1", "A00")]
    assert project.system.sided("A00.1", "right") == "A00.2"
