"""Put uploaded files on disk, where the readers expect them."""

import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from streamlit.runtime.uploaded_file_manager import UploadedFile


def save_uploads(files: Sequence[UploadedFile]) -> tuple[TemporaryDirectory[str], list[Path]]:
    """A private folder, for the caller to clean up, and each file's path in it."""
    scratch = TemporaryDirectory(prefix="lmtc-upload-")
    paths = []
    for number, file in enumerate(files):
        name = re.split(r"[/\\]", file.name)[-1].strip(". ") or "upload"
        path = Path(scratch.name, "files", name)  # Together, so that a text finds its subjects.
        if path.exists():
            path = Path(scratch.name, str(number), name)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(file.getbuffer())
        paths.append(path)
    return scratch, paths
