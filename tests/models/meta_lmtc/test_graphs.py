import numpy as np
from scipy import sparse

from lmtc_assist.models.meta_lmtc.graphs import cooccurrence_graph, similarity_graph


def test_a_concept_points_to_the_nearest_other_seen_concept():
    names = np.array([[1, 0], [1, 0.1], [1, 1], [-1, 0]], np.float32)
    graph = similarity_graph(names, seen=np.array([0, 2, 3]), most=1)
    np.testing.assert_allclose(graph.toarray(), [[0, 0, 1, 0], [1, 0, 0, 0], [1, 0, 0, 0], [0] * 4])


def test_cooccurrence_keeps_the_commonest_companions():
    accepted = np.array([[1, 1, 0]] * 3 + [[0, 1, 1]] * 2 + [[1, 0, 1]], np.float32)
    graph = cooccurrence_graph(sparse.csr_array(accepted), most=1)
    np.testing.assert_array_equal(graph.toarray(), [[0, 3, 0], [3, 0, 0], [0, 2, 0]])
