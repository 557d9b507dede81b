"""Keep a project from the machine's other users, but for a group that it was shared with."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from lmtc_assist.project import own_files
from lmtc_assist.scratch import private_mode


def new_folder(folder: Path) -> None:
    """For its owner alone, unless the folder above hands its group down."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    handed_down = folder.parent.stat().st_mode & stat.S_ISGID or _has_acl(folder.parent, "default")
    folder.mkdir(0o770 if handed_down else private_mode(), exist_ok=True)


def make_private(folder: Path) -> None:
    """Only ever takes permissions away, and only from what this user owns."""
    if os.name != "posix":  # Elsewhere a folder takes its parent's access list.
        return
    with suppress(OSError):  # A read-only or full disk must not keep a project from opening.
        unwanted = stat.S_IRWXO | (0 if _is_shared(folder) else stat.S_IRWXG)
        if not own_files.foreign(folder):
            _withdraw(folder, unwanted)
        elif folder.stat().st_mode & unwanted:
            # The folder has other uses and stays as it is, so these must be private beforehand.
            for name in own_files.FOLDERS:
                (folder / name).mkdir(exist_ok=True)
        for path in folder.iterdir():
            if own_files.is_own(path.name):
                _withdraw(path, unwanted)


def copy_permissions(old: Path, new: Path) -> None:
    """Give `new` the group and mode of what it replaces, or else keep it to its owner."""
    given = old.stat()
    mode = stat.S_IMODE(given.st_mode)
    if new.stat().st_gid != given.st_gid:
        try:
            os.chown(new, -1, given.st_gid)
        except PermissionError:
            mode &= stat.S_IRWXU
    with suppress(PermissionError):  # Some disks have one mode for all their files.
        new.chmod(mode)


def _is_shared(folder: Path) -> bool:
    """Whether someone chose what its group may do. The usual umask alone only lets it read."""
    found = folder.stat()
    if found.st_mode & (stat.S_ISGID | stat.S_IWGRP) or found.st_gid != os.getegid():
        return True
    return _has_acl(folder, "access")  # The group's bits then limit everyone on the list.


def _has_acl(folder: Path, kind: str) -> bool:
    with suppress(AttributeError, OSError):
        return f"system.posix_acl_{kind}" in os.listxattr(folder)
    return False


def _withdraw(path: Path, unwanted: int) -> None:
    with suppress(FileNotFoundError):  # A journal comes and goes.
        found = path.lstat()
        if found.st_uid == os.geteuid() and found.st_mode & unwanted and not path.is_symlink():
            path.chmod(stat.S_IMODE(found.st_mode) & ~unwanted)
