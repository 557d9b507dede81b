from lmtc_assist.store.decisions import IMPORTER, Event, State, derive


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
