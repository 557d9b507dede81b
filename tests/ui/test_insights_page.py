import pytest
from streamlit import config
from streamlit.testing.v1 import AppTest

from lmtc_assist.project import Document, UserError
from lmtc_assist.resources import BASE
from lmtc_assist.store import findings
from lmtc_assist.ui import session
from lmtc_assist.ui.insights import missing
from tests.jobs.trained import until
from tests.project.insights.test_insights import review
from tests.samples import FLAT, ORCHARD, make_project

MARKUP = '<a href="x">![pear](x)</a>'
ESCAPED = "&lt;a href=&quot;x&quot;&gt;![pear](x)&lt;/a&gt;"


@pytest.fixture
def project(tmp_path, monkeypatch, home):
    concepts = [c | {"label": MARKUP} if c["id"] == "pear" else c for c in FLAT]
    notes = [Document("n0", "An apple.", MARKUP), Document("n1", "A ladder.")]
    make_project(tmp_path / "p", concepts, [*ORCHARD, *notes]).close()
    address = config.get_config_options()["server.address"]
    monkeypatch.setattr(address, "_get_val_func", lambda: "127.0.0.1")
    with home.open("p") as opened:
        yield opened


def draw(tab=None):
    app = AppTest.from_file(str(BASE / "pages" / "insights.py"), default_timeout=60)
    app.session_state["curator"] = "ana"
    if tab:
        app.session_state["insights_tab"] = tab
    assert not app.run().exception
    return app


def text(app):
    return "\n".join(html.proto.body for html in app.get("html"))


def button(app, label):
    return next(found for found in app.button if found.label == label)


def test_with_only_imports_it_says_what_to_do_and_a_lead_can_audit(project):
    app = draw()
    assert "No reviews yet" in text(app)
    assert not button(app, "Audit finished documents").click().run().exception
    until(lambda: (last := project.audit.latest()) and last.ended)
    assert "Audited 3 documents with no model" in until(
        lambda: "Audited" in (shown := text(app.run())) and shown
    )


def test_a_curator_cannot_start_an_audit(project, monkeypatch):
    monkeypatch.setattr(session, "is_lead", lambda: False)
    assert button(draw(), "Audit finished documents").disabled
    with pytest.raises(UserError, match="lead"):
        missing._start(project)


def test_every_tab_draws_and_users_text_stays_text(project):
    review(project, "n0", ["apple"], ["pear"])
    review(project, "n1", ["ladder"], blind=True)
    with project.data.store.write() as db:
        findings.replace(db, "n1", {"pear": 0.8}, "v1")
    first = draw()
    assert all(f'<td class="word">{kind}</td>' in text(first) for kind in ("Shown", "Blind"))
    assert len(first.get("plotly_chart")) == 2
    assert "The whole vocabulary" in text(draw("Groups and tasks"))
    for tab in ("Rejected and missed", missing.TITLE):
        shown = text(app := draw(tab))
        assert (ESCAPED in shown, MARKUP in shown) == (True, False)
    assert not button(app, "Review 1 document").disabled


def test_reviews_without_a_list_still_give_the_throughput(project):
    project.review.decide("n0", "done", "a program")
    shown = text(draw())
    assert "Throughput" in shown
    assert "None of these reviews recorded a list" in shown
