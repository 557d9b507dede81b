from lmtc_assist.project import Document
from tests.samples import make_project

TEXT = (
    "🍎 Seen today.\r\n**HPI:** a pear\r\n\r\nBP 138/80. Well.\r\n\r\n"
    "WEATHER REPORT\r\nMild.\r\nPlan: rest"
)


def test_headings_come_once_with_the_text_and_count_its_code_points(tmp_path):
    documents = [Document("note", TEXT, "A title"), Document("one", "Plan: rest")]
    page = make_project(tmp_path / "p", documents=documents).review_page
    shown = page.view("ana", "note")["document"]
    assert [heading["words"] for heading in shown["headings"]] == ["HPI", "WEATHER REPORT", "Plan"]
    written = [shown["text"][own["start"] : own["end"]] for own in shown["headings"]]
    assert [words.strip("*:") for words in written] == ["HPI", "WEATHER REPORT", "Plan"]
    assert page.view("ana", "note", {"have": shown["stamp"]})["document"]["headings"] is None
    assert page.view("ana", "one")["document"]["headings"] == []
