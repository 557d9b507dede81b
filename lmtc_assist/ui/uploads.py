"""Put uploaded files on disk, where the readers expect them."""

import re
from collections.abc import Sequence
from pathlib import Path

from streamlit.runtime.uploaded_file_manager import UploadedFile

from lmtc_assist.scratch import ScratchFolder


def save_uploads(files: Sequence[UploadedFile]) -> tuple[ScratchFolder, list[Path]]:
    """A private folder, for the caller to clean up, and each file's path in it."""
    scratch = ScratchFolder()
    paths = []
    for number, file in enumerate(files):
        name = re.split(r"[/\\]", file.name)[-1].strip(". ") or "upload"
        path = Path(scratch.path, "files", name)  # Together, so that a text finds its subjects.
        if path.exists():
            path = Path(scratch.path, str(number), name)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(file.getbuffer())
        paths.append(path)
    return scratch, paths
