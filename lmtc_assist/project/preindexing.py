from lmtc_assist.project.data import ProjectData
from lmtc_assist.project.suggesting import Suggesting


class Preindexing:
    def __init__(self, data: ProjectData, suggesting: Suggesting) -> None:
        self._data = data
        self._suggesting = suggesting
