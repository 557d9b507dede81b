"""Read a taxonomy from any of its formats, and merge its files."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lmtc_assist.formats.concept_records import read_concept_records
from lmtc_assist.formats.files import File
from lmtc_assist.formats.icd_index import read_index_terms
from lmtc_assist.formats.icd_tabular import read_tabular
from lmtc_assist.formats.xml_trees import read_xml
from lmtc_assist.taxonomy import Concept, Taxonomy


def read_taxonomy(paths: Sequence[Path], language: str = "en") -> tuple[Taxonomy, list[str]]:
    concepts: list[Concept] = []
    indexes = []
    for path in paths:
        file = File.at(path, path.name)
        if file.suffix != ".xml":
            concepts += read_concept_records(file)
        elif (root := read_xml(file)).tag == "ICD10CM.tabular":
            concepts += read_tabular(file, root)
        else:
            indexes.append(root)
    terms = read_index_terms(indexes)
    return Taxonomy.build(
        replace(c, index_terms=tuple(terms[c.id])) if c.id in terms else c for c in concepts
    )
