import pytest

from lmtc_assist.models.runtime import Run
from lmtc_assist.models.tamlec.train import train
from tests.models.tamlec.corpus import TAXONOMY, documents, recipe


@pytest.fixture(scope="package")
def model():
    """Trained on every concept of the taxonomy. Tests must not change it."""
    return train(TAXONOMY, documents(TAXONOMY.offered, 240, each=2), "en", recipe(epochs=8), Run())
