"""What a released version stored still opens whole, and what it offered is still there."""

import json

import pytest

from lmtc_assist import __version__
from lmtc_assist.project import Document, upkeep
from tests.released.record import HERE, contents, surface
from tests.released.trained import rankings

VERSIONS = sorted(path.parent.name for path in HERE.glob("*/project.zip"))
TRAINED = sorted(path.parent.name for path in HERE.glob("*/trained.zip"))


@pytest.fixture(params=VERSIONS)
def release(request, tmp_path):
    folder = HERE / request.param
    with upkeep.restore(folder / "project.zip", tmp_path / "project") as project:
        yield project, lambda name: json.loads((folder / f"{name}.json").read_text())


def as_far_as(old, new):
    """`new`, less the keys that were added since."""
    if isinstance(old, dict):
        return {key: as_far_as(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and len(old) == len(new):
        return list(map(as_far_as, old, new))
    return new


def test_this_version_is_recorded():
    assert __version__ in VERSIONS
    assert __version__ in TRAINED


def test_its_project_opens_whole_and_takes_more_work(release):
    project, recorded = release
    assert as_far_as(recorded("contents"), contents(project)) == recorded("contents")
    assert upkeep.check(project) == []
    ((_, found),) = project.suggest(Document("new", "Scrumpy ferments in oak barrels."))
    assert found[0].id == "cider"
    project.review.decide("d2", "done", "ben")
    assert project.document("d2").labels == ("pear",)


def test_its_commands_and_names_are_still_offered(release):
    project, recorded = release
    offered = surface(project)
    for name, parameters in recorded("surface").items():
        if name.startswith("lmtc-assist "):
            assert set(parameters) <= set(offered[name]), name
        else:  # A caller may give them by position, so new ones go last.
            assert offered[name][: len(parameters)] == parameters, name


@pytest.mark.parametrize("version", TRAINED)
def test_its_models_rank_as_they_did(version, tmp_path):
    recorded = json.loads((HERE / version / "rankings.json").read_text())
    with upkeep.restore(HERE / version / "trained.zip", tmp_path / "project") as project:
        assert upkeep.check(project) == []
        assert project.status()["done"] == 560
        found = rankings(project)
    assert found.keys() == recorded.keys()
    for name, lists in recorded.items():
        assert [list(own) for own in found[name]] == [list(own) for own in lists], name
        assert found[name] == [pytest.approx(own, rel=1e-3) for own in lists], name
