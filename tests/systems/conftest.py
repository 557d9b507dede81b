import pytest

from lmtc_assist.formats.taxonomy_reading import read_taxonomy
from lmtc_assist.project.demo import icd_tabular_list
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.systems import system_of


@pytest.fixture(scope="session")
def icd():
    """The checks on the real 2026 tabular list."""
    return system_of(read_taxonomy([icd_tabular_list()])[0])


@pytest.fixture(scope="session")
def icd_index(icd):
    """With no finished document. A test that teaches an index makes its own."""
    return CorpusIndex(icd.taxonomy, "en")
