"""The engines that a user can choose from: the combined one, and each model by itself."""

from lmtc_assist.suggest.engine import COMBINED, engine_titles

DEFAULT = COMBINED


def names() -> list[str]:
    return list(engine_titles())


def title(engine: str) -> str:
    """Old events and versions may name an engine that is gone, which keeps its bare name."""
    return engine_titles().get(engine, engine)
