"""The learned phrases on a concept's card."""

from lmtc_assist.project import LearnedPhrase, Project
from lmtc_assist.ui.taxonomy.context import Json
from lmtc_assist.ui.taxonomy.fetched import Actions, FetchedSection
from lmtc_assist.wording import counted

_MOST_LISTED = 200


def listing(project: Project, concept: str, lead: bool) -> Json:
    """Counts and blocks are for leads."""
    ready = project.phrases.prepare()
    found = project.phrases.of(concept) if ready else []
    return {
        "ready": ready,
        "lead": lead,
        "phrases": [
            {"words": own.words, "marked": own.marks > 0, "counts": _counts(own) if lead else ""}
            for own in found[:_MOST_LISTED]
        ],
        "blocked": project.phrases.blocked(concept) if lead else [],
    }


def _counts(phrase: LearnedPhrase) -> str:
    parts = [f"Marked in {phrase.marks:,}" if phrase.marks else "Guessed"]
    parts.append(f"right in {phrase.hits:,} of {counted(phrase.tries, 'document')}")
    parts += [f"rejected in {phrase.rejections:,}"] if phrase.rejections else []
    return " · ".join(parts)


def _actions(project: Project) -> Actions:
    own = project.phrases
    return {"block": own.block, "unblock": own.unblock, "synonym": own.make_synonym}


PHRASES = FetchedSection("phrases", listing, _actions)
