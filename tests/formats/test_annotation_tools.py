"""The exports of Label Studio and doccano."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lmtc_assist.documents import Mark
from lmtc_assist.errors import InputError
from tests.formats.properties import SEEDED
from tests.formats.test_catalogue_records import table

TEXT = "A ripe\npear."
SPAN = {"start": 2, "end": 11, "text": "ripe\\npear", "labels": ["pear"]}
MARK = Mark("pear", ((2, 11),))


def annotation(*values, **keys):
    return {"result": [{"from_name": "q", "value": value} for value in values], **keys}


def task(*annotations, **keys):
    return {"id": 7, "data": {"review": TEXT, "shop": "b"}, "annotations": annotations, **keys}


def choice(*names):
    return {"choices": list(names)}


def test_choices_taxonomies_and_spans_are_labels(noted):
    values = choice("cider"), {"taxonomy": [["fruit", "apple"]]}, SPAN, {"rating": 3}
    (found,), notes = noted("a.json", json.dumps([task(annotation(*values))]))
    assert (found.id, found.text, found.labels) == ("7", TEXT, ("cider", "apple", "pear"))
    assert found.marks == (MARK,)
    assert found.metadata == {"shop": "b", "q": [{"rating": 3}]}
    assert notes == [("other_results", "7")]


APPLE, PEAR = annotation(choice("apple")), annotation(choice("pear"))


@pytest.mark.parametrize(
    ("given", "labels", "known", "machine", "kinds"),
    [
        (task(), None, (), (), []),
        (task(annotation()), None, (), (), ["no_results"]),
        (task(APPLE | {"was_cancelled": True}), None, (), (), ["cancelled"]),
        (task(APPLE | {"was_cancelled": True}, PEAR), ("pear",), (), (), ["cancelled"]),
        (task(drafts=[APPLE], predictions=[PEAR]), None, (), ("pear",), []),
        (task(APPLE, predictions=[PEAR]), ("apple",), (), (), ["predictions"]),
        (task(APPLE, APPLE), ("apple",), (), (), []),
        (task(APPLE, annotation(choice("apple", "pear"))), None, ("apple",), (), ["disputed"]),
        (task(APPLE, PEAR | {"ground_truth": True}), ("pear",), (), (), []),
    ],
)
def test_only_what_people_agree_on_finishes_a_task(noted, given, labels, known, machine, kinds):
    (found,), notes = noted("a.json", json.dumps([given]))
    assert (found.labels, found.known, found.machine) == (labels, known, machine)
    assert [kind for kind, _ in notes] == kinds


@pytest.mark.parametrize("name", ["min.json", "a.csv"])
def test_flat_exports_have_a_record_for_each_annotation(documents, name):
    results = [(1, "apple"), (2, choice("apple", "pear")), (2, "pear"), (3, [SPAN]), (4, None)]
    rows = [
        {"text": TEXT, "category": "shop", "id": number, "sort": result}
        | dict.fromkeys(("annotator", "annotation_id"), result and place)
        for place, (number, result) in enumerate(results, 1)
    ]
    cells = [[v if isinstance(v, str | None) else json.dumps(v) for v in r.values()] for r in rows]
    found = documents(name, table(rows[0], *cells) if name == "a.csv" else json.dumps(rows))
    assert [(d.id, d.labels, d.known, d.marks) for d in found] == [
        ("1", ("apple",), (), ()),
        ("2", None, ("pear",), ()),
        ("3", ("pear",), (), (MARK,)),
        ("4", None, (), ()),
    ]
    assert found[1].metadata == {"category": "shop", "disputed_labels": ["apple"]}


def test_a_single_choice_with_an_unusual_name(noted, documents):
    row = {"text": TEXT, "id": 1, "sort": "pear", "annotator": 1, "annotation_id": 1}
    assert documents("a.json", json.dumps([row]))[0].labels == ("pear",)
    (found,), notes = noted("a.csv", data := table(row, row.values()))
    assert (found.labels, found.metadata, notes) == (None, {"sort": "pear"}, [("no_results", "1")])
    assert documents("a.csv", data, {"labels": "sort"})[0].labels == ("pear",)


@pytest.mark.parametrize(
    ("keys", "labels", "marks"),
    [
        ({"label": ["pear", "apple"], "Comments": []}, ("pear", "apple"), ()),
        ({"label": []}, None, ()),
        ({"label": [[2, 11, "pear"]]}, ("pear",), (MARK,)),
        ({"labels": [[2, 11, "pear"]], "meta": {}}, ("pear",), (MARK,)),
        ({"labels": [], "meta": {}, "annotation_approver": None}, None, ()),
        ({"cats": ["apple"], "entities": [[2, 11, "pear"]]}, ("apple", "pear"), (MARK,)),
        (
            {"entities": [{"label": "pear", "start_offset": 2, "end_offset": 11}], "relations": []},
            ("pear",),
            (MARK,),
        ),
        ({"annotations": [{"label": 3, "user": 1}]}, None, ()),
        ({"labels": ["apple"], "entities": [[2, 11, "pear"]], "relations": []}, ("apple",), ()),
    ],
)
def test_doccano_lines(documents, keys, labels, marks):
    (found,) = documents("admin.jsonl", json.dumps({"id": 1, "text": TEXT, **keys}))
    assert (found.id, found.text, found.labels, found.marks) == ("1", TEXT, labels, marks)


@pytest.mark.parametrize(
    "keys", [{"annotator": 1, "annotation_id": 2, "topic": "x"}, {"data": {"title": "x"}}]
)
def test_our_own_records_may_have_such_metadata(documents, keys):
    (found,) = documents("a.jsonl", json.dumps({"id": "1", "labels": ["pear"], **keys}))
    assert (found.labels, found.metadata) == (("pear",), keys)


def test_older_doccano_calls_the_text_data(documents):
    (line,) = documents("a.jsonl", json.dumps({"id": 1, "data": TEXT, "label": ["pear"]}))
    assert (line.text, line.labels) == (TEXT, ("pear",))
    assert documents("a.csv", table(["id", "data", "label"], [1, TEXT, "pear"])) == [line]


KEYS = st.sampled_from(
    [
        *("id", "data", "text", "title", "annotations", "predictions", "result", "value", "meta"),
        *("choices", "taxonomy", "labels", "start", "end", "annotator", "annotation_id", "label"),
        *("entities", "cats", "Comments"),
    ]
)
values = st.recursive(
    st.sampled_from([None, True, 0, 3, 1.5, "", "pear"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)
FLAT = {"text": TEXT, "id": 1, "annotator": 1, "annotation_id": 1}


@settings(SEEDED, max_examples=400)
@given(changes=st.dictionaries(KEYS, values, max_size=3), shape=st.integers(0, 5))
def test_values_of_the_wrong_type_give_a_document_or_a_message(documents, changes, shape):
    record = [
        task(APPLE) | changes,
        task(annotation(SPAN | changes), predictions=[annotation(changes)]),
        task(APPLE) | {"data": changes},
        FLAT | changes,
        changes | FLAT | {"sort": [SPAN | changes]},
        {"text": TEXT, "label": [[2, 11, "pear"]]} | changes,
    ][shape]
    try:
        found = documents("a.json", json.dumps([record]))
    except InputError as error:
        found = [error]
    assert [one.line for one in found] == [1]
