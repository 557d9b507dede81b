"""How a team has chosen to work in one project."""

from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from sqlite_utils import Database

from lmtc_assist.errors import UserError
from lmtc_assist.project.data import ProjectData
from lmtc_assist.store.database import get_setting, set_setting

QUEUE_ORDERS = ("added", "informative")
_LEAST_LIMIT = 100
_KEY = "preferences"


@dataclass(frozen=True, slots=True)
class Preferences:
    cut_off: float = 0.05
    """Review folds away suggestions with a lower score."""
    queue_order: str = "added"
    """Or `informative`: first the documents that would teach the model most."""
    blind_share: float = 0.0
    """The share of documents reviewed with no suggestion shown."""
    double_share: float = 0.0
    """The share of documents that two curators review apart."""
    demote_absent: bool = False
    """Lower concepts whose only evidence is negated or about a relative."""
    display_language: str = ""
    """The language of concept labels. Empty for the project's own."""
    learning_limit: int = 100_000
    """The most documents that suggestions and a training learn from, which bounds their memory."""

    def __post_init__(self) -> None:
        for name in ("cut_off", "blind_share", "double_share"):
            value = getattr(self, name)
            number = isinstance(value, int | float) and not isinstance(value, bool)
            if not number or not 0 <= value <= 1:
                raise UserError(f"{name} must be a number from 0 to 1, not {value!r}.")
        if self.queue_order not in QUEUE_ORDERS:
            raise UserError(f"queue_order must be one of: {', '.join(QUEUE_ORDERS)}.")
        if not isinstance(self.demote_absent, bool):
            raise UserError(f"demote_absent must be true or false, not {self.demote_absent!r}.")
        if not isinstance(self.display_language, str):
            raise UserError("display_language must be a language code, such as fr.")
        if type(self.learning_limit) is not int or self.learning_limit < _LEAST_LIMIT:
            raise UserError(
                f"learning_limit must be a whole number of at least {_LEAST_LIMIT}, "
                f"not {self.learning_limit!r}."
            )


def read(db: Database) -> Preferences:
    return Preferences(**get_setting(db, _KEY, {}))


class Settings:
    def __init__(self, data: ProjectData) -> None:
        self._data = data

    def get(self) -> Preferences:
        with self._data.store.read() as db:
            return read(db)

    def languages(self) -> list[str]:
        """The languages, other than the project's own, in which the taxonomy has labels."""
        return sorted(self._data.release.taxonomy.languages - {self._data.language})

    def change(self, **values: Any) -> Preferences:
        """Change some preferences, such as `change(blind_share=0.1)`, and return them all."""
        names = [field.name for field in fields(Preferences)]
        if unknown := sorted(values.keys() - set(names)):
            raise UserError(
                f"Unknown setting {unknown[0]!r}. The settings are: {', '.join(names)}."
            )
        with self._data.store.write() as db:
            chosen = replace(read(db), **values)
            set_setting(db, _KEY, asdict(chosen))
        return chosen
