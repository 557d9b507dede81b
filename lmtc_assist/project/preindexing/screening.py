"""Which suggestions may be assigned with no curator looking."""

from collections.abc import Collection, Mapping, Sequence

from lmtc_assist.systems import CodeSystem, Finding


def passing(
    system: CodeSystem, scores: Mapping[str, float], labels: Sequence[str]
) -> dict[str, float]:
    """The concepts that raise no new warning beside `labels`, and up to which threshold.

    Of two that clash, the likelier passes. A code that requires a partner passes only at a
    threshold that its partner reaches. So no verdict depends on a concept below the threshold.
    """
    kept: list[str] = []
    passed: dict[str, float] = {}
    for concept in sorted(scores, key=scores.__getitem__, reverse=True):
        if concept in labels:
            continue
        findings = _findings(system, labels, [*kept, concept])
        if all(_only_lacks(system, finding) for finding in findings):
            kept.append(concept)
            for ready in _with_partners(system, labels, kept, findings):
                passed.setdefault(ready, scores[concept])
    return passed


def _only_lacks(system: CodeSystem, finding: Finding) -> bool:
    """Whether one more code resolves it, with none taken away."""
    return system.kind_of(finding).remedy in ("add", "replace") and not finding.replaces


def _with_partners(
    system: CodeSystem, labels: Sequence[str], added: list[str], findings: list[Finding]
) -> list[str]:
    """Leaving one code out may take the partner of another."""
    while findings:
        added = [c for c in added if not any(c in finding.concepts for finding in findings)]
        findings = _findings(system, labels, added)
    return added


def _findings(system: CodeSystem, labels: Sequence[str], added: Collection[str]) -> list[Finding]:
    """The warnings about added concepts. Those have no order, so none of them comes first."""
    return [
        finding
        for finding in system.warnings([*labels, *added])
        if system.kind_of(finding).remedy != "reorder"
        and any(concept in added for concept in finding.concepts)
    ]
