from benchmarks import large_thesaurus
from lmtc_assist.project import Project


def test_the_invented_thesaurus_has_eurovocs_shape_and_is_read_whole(tmp_path):
    *made, used = large_thesaurus.measure(tmp_path, concepts=600, seed=0)
    assert [row["step"] for row in made] == ["init thesaurus.rdf", "init thesaurus.zip"]
    assert used["concepts"] == 21 + 127 + 600
    with Project(tmp_path / "thesaurus-zipped") as project:
        assert (len(project.tasks), len(project.taxonomy.offered)) == (21, 600)
        assert not project.taxonomy_warnings
        others = {code for concept in project.taxonomy for code in concept.translated_alt_labels}
        assert others == project.taxonomy.languages == set(large_thesaurus.LANGUAGES) - {"en"}
