"""Put uploaded files on disk, where the readers expect them."""

import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from streamlit.typing import UploadedFile

from lmtc_assist.scratch import ScratchFolder


def save_uploads(files: Sequence[UploadedFile]) -> tuple[ScratchFolder, list[Path]]:
    """A private folder, for the caller to clean up, and each file's path in it."""
    scratch = ScratchFolder()
    paths = []
    for file in files:
        name = re.split(r"[/\\]", file.name)[-1].strip(". ") or "upload"
        # Together, so that a text finds its subjects. A second of one name lies in the folder 2.
        folders = (Path(scratch.path, str(n) if n > 1 else "") for n in count(1))
        path = next(folder / name for folder in folders if not (folder / name).exists())
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(file.getbuffer())
        paths.append(path)
    return scratch, paths
