import pytest
import torch

from tests.models.meta_lmtc.harbour import WORDS
from tests.models.small_transformer import build_transformer


@pytest.fixture(scope="session")
def transformer(tmp_path_factory):
    return build_transformer(tmp_path_factory.mktemp("transformer"), WORDS)


@pytest.fixture(autouse=True)
def one_thread():
    """On tensors this small, a second thread only waits, and on a busy machine for long."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)
