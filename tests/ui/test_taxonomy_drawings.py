import json
from itertools import pairwise

import pytest

from lmtc_assist.project import Document
from lmtc_assist.ui.taxonomy import card, icicle, network
from lmtc_assist.ui.taxonomy.context import PageContext
from lmtc_assist.ui.taxonomy.place import COLOURINGS
from tests.samples import FLAT, FOOD, ORCHARD, legal_project, make_project


def contexts(project):
    return lambda **query: PageContext(project, {"project": "p", **query})


def check_layout(context):
    """Every cell and node has at least a row to itself."""
    cells, nodes = icicle.icicle(context)["cells"], network.neighbourhood(context)["nodes"]
    assert cells
    assert all(cell["rows"] > 0.999 for cell in cells)
    places = sorted((node["column"], node["row"]) for node in nodes)
    assert all(a[0] != b[0] or b[1] - a[1] >= 1 for a, b in pairwise(places))
    assert [node["about"]["id"] for node in nodes if node["about"]["chosen"]] == [
        context.place.concept
    ]
    json.dumps([cells, nodes, card.card(context, None)], allow_nan=False)


@pytest.mark.parametrize("finished", [0, 1, 3])
@pytest.mark.parametrize("concepts", [FOOD, FLAT], ids=["tree", "flat"])
def test_every_concept_draws_in_a_small_project(tmp_path, concepts, finished):
    project = make_project(tmp_path / "p", concepts, ORCHARD[:finished])
    context = contexts(project)
    for concept in ("", *(c["id"] for c in concepts)):
        for colour in COLOURINGS:
            check_layout(context(concept=concept, colour=colour))
    assert card.card(context(), None)["figures"]["documents done"] == str(finished)


def test_the_graph_holds_every_parent_child_and_related_concept(tmp_path):
    project = legal_project(tmp_path / "p")
    context = contexts(project)
    for concept in project.taxonomy:
        check_layout(here := context(concept=concept.id))
        drawn = {node["about"]["id"] for node in network.neighbourhood(here)["nodes"]}
        assert drawn >= {*concept.parents, *concept.related, *project.taxonomy.children(concept.id)}


def test_paging_reaches_every_child_of_a_wide_concept(tmp_path):
    wide = [{"id": f"w{n}", "label": f"wide {n}", "parents": ["pear"]} for n in range(100)]
    context = contexts(make_project(tmp_path / "p", FOOD + wide))
    for draw, items in ((icicle.icicle, "cells"), (network.neighbourhood, "nodes")):
        seen, link = [], {"concept": "pear"}
        while link:
            drawing = draw(context(**link))
            seen += [item.get("about", item)["id"] for item in drawing[items]]
            link = drawing["pager"]["next"]
        assert [c for c in seen if c.startswith("w")] == [c["id"] for c in wide]
    assert [c["id"] for c in icicle.icicle(context(concept="w77"))["cells"] if c["chosen"]] == [
        "w77"
    ]


def test_a_document_shows_each_verdict(tmp_path):
    document = Document("d", "A cider press.", known=("apple", "fruit"), rejected=("pear",))
    project = make_project(tmp_path / "p", FOOD, [document])
    nodes = network.document_graph(contexts(project)(document="d"), document)["nodes"]
    assert {node["about"]["id"]: node["about"]["role"] for node in nodes} == {
        "food": "above",
        "fruit": "accepted",
        "apple": "accepted",
        "pear": "rejected",
        "cider": "suggested",
    }


def test_a_mistyped_url_falls_back_and_says_why(tmp_path):
    context = contexts(make_project(tmp_path / "p"))(
        concept="nope", view="x", page="-3", colour="x"
    )
    assert context.place.link() == {"project": "p", "view": "map"}
    assert context.problems == ["The taxonomy has no concept 'nope'."]
