"""How a team has chosen to work in one project."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal

from annotated_types import Ge
from sqlite_utils import Database

from lmtc_assist.models.settings import Share, from_table
from lmtc_assist.project.data import ProjectData
from lmtc_assist.store.database import get_setting, set_setting
from lmtc_assist.suggest.embeddings import ENCODER

_KEY = "preferences"


@dataclass(frozen=True, slots=True)
class Preferences:
    cut_off: Share = 0.05
    """Review folds away suggestions with a lower score."""
    queue_order: Literal["added", "informative"] = "added"
    """Or `informative`: first the documents that would teach the model most."""
    blind_share: Share = 0.0
    """The share of documents reviewed with no suggestion shown."""
    double_share: Share = 0.0
    """The share of documents that two curators review apart."""
    demote_absent: bool | Literal["auto"] = "auto"
    """Lower concepts whose only evidence is negated or about a relative. `auto` does so for
    diagnosis codes, unless the finished documents show that the project codes such findings."""
    display_language: str = ""
    """The language of concept labels. Empty for the project's own."""
    learning_limit: Annotated[int, Ge(100)] = 100_000
    """The most documents that suggestions and a training learn from, which bounds their memory."""
    multilingual_encoder: str = ENCODER
    """The hub name or folder of the encoder that reads across languages. Empty to use none."""
    vocabulary_code: str = ""
    """What catalogue records call the taxonomy, as in MARC's `$2`. Empty to work it out."""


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
        with self._data.store.write() as db:
            chosen = from_table(Preferences, asdict(read(db)) | values)
            set_setting(db, _KEY, asdict(chosen))
        return chosen
