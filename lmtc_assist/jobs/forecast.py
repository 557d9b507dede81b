"""How much of a whole job is done, and how long the rest will take."""

from collections.abc import Collection, Mapping, Sequence

READING, SCORING = "Reading", "Scoring"
_USUAL_SHARES = {READING: 0.04, SCORING: 0.08, "Ranker": 0.6, "Task weights": 0.01}
_MODEL_SHARE = 0.14
_TRUST = 0.25
"""The first estimate weighs as much as this share of the job does, once that has been timed."""
_LEAST_LEFT = 0.15
"""Of a stage that is overdue: the share of its time so far that it is given."""


class Forecast:
    """Each stage has an expected time, and all are scaled by the pace of those that have ended."""

    def __init__(self, stages: Sequence[str], seconds: float, earlier: Mapping[str, float]) -> None:
        """`seconds` is the first estimate, or 0. `earlier` has the stages' times in a like job."""
        is_like = all(earlier.get(stage, 0) > 0 for stage in stages)
        given = earlier if is_like else _USUAL_SHARES
        weights = {stage: given.get(stage, _MODEL_SHARE) for stage in stages}
        self._shares = {stage: own / sum(weights.values()) for stage, own in weights.items()}
        self._seconds = seconds

    def without(self, made: Collection[str]) -> "Forecast":
        """For a resumed job, which skips some stages."""
        rest = {stage: share for stage, share in self._shares.items() if stage not in made}
        return Forecast(list(rest), self._seconds * sum(rest.values()), rest)

    def left(
        self, spent: Mapping[str, float], phase_left: float, reached: tuple[float, float] = (0, 0)
    ) -> float | None:
        """None while there is nothing to go by.

        `spent` has the time in each stage so far, the present one last. `phase_left` is what the
        present phase of that still needs at its own pace. `reached` is a share of that stage, if
        any is known, and the time that it took.
        """
        *ended, present = spent
        timed, took = sum(self._shares.get(s, 0) for s in ended), sum(spent[s] for s in ended)
        trust = _TRUST * bool(self._seconds)
        if not trust and not set(ended) - {READING}:
            return None
        whole = (took + trust * self._seconds) / max(timed + trust, 1e-9)
        share, so_far = self._shares.get(present, 0), spent[present]
        expected = whole * share
        if reached[0]:
            expected += min(1, 2 * reached[0]) * (reached[1] / reached[0] - expected)
        rest = max(expected - so_far, phase_left, _LEAST_LEFT * so_far)
        if so_far + rest > whole * share:  # A slow stage shows that the later ones will be slow.
            whole = (took + so_far + rest + trust * self._seconds) / (timed + share + trust)
        return rest + whole * sum(own for s, own in self._shares.items() if s not in spent)
