import pytest

from lmtc_assist.documents import Document, Mark
from training.keystrokes import as_selected, to_search_by_code, to_search_by_name, to_select

NOTE = Document("d", "Dolor leve. Sin dolor. Dolor en fosa renal, úlcera de 1,5 cm.")


def mark(*pieces):
    starts = [NOTE.text.rindex(piece) for piece in pieces]
    return Mark("c", tuple((at, at + len(p)) for at, p in zip(starts, pieces, strict=True)))


@pytest.mark.parametrize(
    ("pieces", "listed", "focused"),
    [
        (["úlcera"], 8, 9),  # F, six letters and Tab; Esc and E take the place of Tab
        (["fosa renal"], 7, 8),  # F, four letters, Tab, Shift →
        (["Dolor en fosa"], 10, 11),  # F, five letters, ↑ to the last hit, Tab, Shift → twice
        (["fosa", "de 1,5"], 11, 10),  # F, four letters, Tab, Space, → twice, Shift →, Enter
    ],
)
def test_the_keys_to_select_words(pieces, listed, focused):
    assert to_select(mark(*pieces), NOTE) == listed
    assert to_select(mark(*pieces), NOTE, for_focused=True) == focused


def test_a_selection_has_whole_words_in_order():
    assert as_selected(mark("renal", "osa", "leve"), NOTE) == mark("leve", "fosa renal")


def test_a_search_stops_at_the_first_word_that_shows_the_concept():
    def search(typed):
        return {"renal colic": ["other", "c"], "N230": ["c"]}.get(typed, [])

    assert to_search_by_name("c", "renal colic, left", "N23.0", search) == 11 + 2
    assert to_search_by_code("c", "N23.0", search) == 4 + 1
    assert to_search_by_name("c", "pain", "N23.0", search) == 4 + 1 + 4 + 1
