"""The lexicon's wordings on a concept's card."""

from lmtc_assist.project import Project
from lmtc_assist.ui.taxonomy.context import Json
from lmtc_assist.ui.taxonomy.fetched import Actions, FetchedSection


def listing(project: Project, concept: str, lead: bool) -> Json:
    edits = (edit for edit in project.lexicon.edits() if edit.kind == "wording")
    own = {edit.words for edit in edits if edit.meaning == concept and not edit.removed}
    wordings = list(dict.fromkeys(project.lexicon.wordings(concept)))
    return {
        "lead": lead,
        "own": [words for words in wordings if words in own],
        "starter": [words for words in wordings if words not in own],
    }


def _actions(project: Project) -> Actions:
    return {"add": project.lexicon.add, "remove": project.lexicon.remove}


WORDINGS = FetchedSection("wordings", listing, _actions)
