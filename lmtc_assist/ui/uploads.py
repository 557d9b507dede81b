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
        path = Path(scratch.name) / str(number) / name  # Two uploads may share a name.
        path.parent.mkdir()
        path.write_bytes(file.getbuffer())
        paths.append(path)
    return scratch, paths
