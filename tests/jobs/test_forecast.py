import pytest

from lmtc_assist.jobs.forecast import Forecast

EARLIER = {"Reading": 10, "TAMLEC": 30, "Ranker": 50, "Scoring": 10}


def forecast(seconds=100, earlier=EARLIER):
    return Forecast(list(EARLIER), seconds, earlier)


def test_a_job_like_the_last_one_counts_down():
    assert forecast().left({"Reading": 4}, 0) == pytest.approx(96)
    assert forecast().left({"Reading": 10, "TAMLEC": 30, "Ranker": 20}, 5) == pytest.approx(40)


@pytest.mark.parametrize("pace", [0.5, 2, 4, 20])
def test_another_machines_pace_is_learned_from_the_first_stages(pace):
    spent = {"Reading": 10 * pace, "TAMLEC": 30 * pace, "Ranker": 25 * pace}
    assert 0.7 < forecast().left(spent, 0, (0.5, 25 * pace)) / (35 * pace) < 1.4


def test_a_slow_phase_delays_the_later_stages_too():
    assert forecast().left({"Reading": 10, "TAMLEC": 30}, 270) > 270 + 2 * 60


def test_an_overdue_job_is_never_said_to_have_ended():
    assert forecast().left({"Reading": 10, "TAMLEC": 30, "Ranker": 50, "Scoring": 99}, 0) > 10


def test_with_no_first_estimate_there_is_none_until_a_part_has_been_timed():
    unknown = forecast(0, {})
    assert unknown.left({"Reading": 10, "TAMLEC": 5}, 3) is None
    assert unknown.left({"Reading": 10, "TAMLEC": 30, "Ranker": 0}, 0) > 40


def test_a_resumed_job_leaves_out_what_is_made():
    assert forecast().without(["TAMLEC"]).left({"Reading": 0}, 0) == pytest.approx(70)
