from lmtc_assist.project.data import ProjectData


class Insights:
    def __init__(self, data: ProjectData) -> None:
        self._data = data
