"""Random taxonomies for property tests."""

from hypothesis import settings
from hypothesis import strategies as st

from lmtc_assist.taxonomy import Concept, Taxonomy

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


@st.composite
def taxonomies(draw, largest=12):
    """Any DAG: each concept takes up to three earlier ones as parents. The order is shuffled."""
    concepts = []
    for number in range(draw(st.integers(2, largest))):
        earlier = [concept.id for concept in concepts]
        parents = (
            draw(st.lists(st.sampled_from(earlier), max_size=3, unique=True)) if earlier else []
        )
        concepts.append(Concept(f"c{number}", "", tuple(parents), assignable=draw(st.booleans())))
    return Taxonomy(draw(st.permutations(concepts)))
