from lmtc_assist.store.review.decisions import IMPORTER, Event, State, derive


def by(curator, kind, **payload):
    return Event(kind, "d", curator, payload)


def imported(*accepted, done=True):
    return by(IMPORTER, "import", done=done, accepted=accepted, rejected=())


def test_the_latest_decision_stands_and_undo_brings_back_the_one_before():
    events = [by("a", "accept", concept="x"), reject := by("a", "reject", concept="x")]
    assert derive(events) == State(rejected=("x",))
    events.append(undo := by("a", "undo", target=reject.id))
    assert derive(events) == State(accepted=("x",))
    events.append(by("a", "undo", target=undo.id))
    assert derive(events) == State(rejected=("x",))


def test_choosing_another_concept_instead_rejects_the_first():
    assert derive([by("a", "add", concept="y", instead_of="x")]) == State(False, ("y",), ("x",))


def test_a_complete_import_replaces_an_earlier_one_and_a_partial_one_adds():
    assert derive([imported("x"), imported("y")]) == State(True, ("y",))
    assert derive([imported("x"), imported("y", done=False)]) == State(True, ("x", "y"))


def test_an_import_never_overrides_a_curator():
    working = [by("a", "reject", concept="x")]
    assert derive([*working, imported("x", "y")]) == State(False, ("y",), ("x",))
    assert derive([*working, by("a", "done"), imported("x", "y")]) == State(True, (), ("x",))


def test_each_curator_has_a_state_of_their_own():
    events = [imported("k", done=False), by("a", "accept", concept="x"), by("a", "done")]
    events += [by("b", "reject", concept="x"), by("b", "a kind from the future")]
    assert derive(events, "a") == State(True, ("k", "x"))
    assert derive(events, "b") == State(False, ("k",), ("x",))
    assert derive(events) == State(True, ("k",), ("x",))


def test_labels_follow_the_order_and_a_refined_code_keeps_its_place_and_rank():
    events = [imported("x", "y", "z", done=False), by("a", "order", concepts=["z", "gone", "x"])]
    events.append(by("a", "principal", concept="z"))
    assert derive(events) == State(False, ("z", "x", "y"), principal="z")
    events.append(by("a", "add", concept="z1", instead_of="z"))
    assert derive(events) == State(False, ("z1", "x", "y"), ("z",), "z1")
    events += [by("a", "reject", concept="z1"), by("a", "accept", concept="z1")]
    assert derive(events).principal is None


def test_an_import_brings_a_principal_label_unless_a_curator_has_decided():
    file = by(IMPORTER, "import", done=False, accepted=["x"], rejected=[], principal="x")
    assert derive([file]).principal == "x"
    assert derive([file, by("a", "principal", concept=None), file]).principal is None


def test_overrides_and_holds_can_be_undone_and_done_ends_a_hold():
    events = [by("a", "override", warning="w", reason="Unrelated"), by("a", "hold", comment="Ask")]
    assert derive(events) == State(overrides={"w": "Unrelated"}, hold="Ask")
    assert derive([*events, *(by("a", "undo", target=e.id) for e in events)]) == State()
    assert derive([*events, by("b", "done")]).hold is None
    assert derive([*events, imported("x")]).hold == "Ask"


def test_machine_labels_go_when_reviewed_or_undone():
    events = [run := by("lead", "machine", concepts={"x": 0.9, "y": 0.8, "z": 0.7})]
    events += [by("a", "accept", concept="x"), by("a", "reject", concept="y")]
    assert derive(events) == derive(events, "a") == State(False, ("x",), ("y",), machine=("z",))
    assert derive([*events, by("lead", "undo", target=run.id)]) == State(False, ("x",), ("y",))
    assert derive([*events, by("a", "done"), by("a", "reopen")]).machine == ()


def test_a_known_label_that_one_of_two_reviewers_rejects_is_not_taught():
    events = [imported("k", "j", done=False), by(IMPORTER, "double")]
    assert derive([*events, by("a", "reject", concept="k")]) == State(accepted=("j",))


def test_after_agreement_a_document_is_ordinary_and_before_it_a_new_text_reopens_both():
    events = [by(IMPORTER, "double"), by("a", "done"), by("b", "done")]
    assert derive([*events, by("c", "add", concept="x")]) == State(True, ("x",))
    assert not derive([*events[:2], by(IMPORTER, "replace"), events[2]]).done


def test_a_more_specific_code_keeps_its_place_and_one_taken_back_goes_last():
    decided = [
        ("reject", {"concept": "x"}),
        ("accept", {"concept": "a"}),
        ("accept", {"concept": "b"}),
        ("add", {"concept": "a1", "instead_of": "a"}),
        ("accept", {"concept": "x"}),
    ]
    events = [Event(kind, "d", "ana", payload) for kind, payload in decided]
    assert derive(events).accepted == ("a1", "b", "x")
