"""Flush folders to disk. A file's name is in its folder, so flushing the file does not keep it."""

import errno
import os

# Windows cannot open a folder, some shared and virtual file systems cannot flush one, and a folder
# above the project may be closed to us. Any other error, such as a failing disk's, is raised.
_REFUSED = (
    *(errno.EACCES, errno.EPERM, errno.EROFS),
    *(errno.EINVAL, errno.EBADF, errno.ENOTSUP, errno.ENOSYS),
)


def sync_folder(folder: str) -> None:
    """Flush a folder's entries where the system can. If the folder is gone, flush its removal."""
    try:
        descriptor = os.open(folder, os.O_RDONLY | getattr(os, "O_DIRECTORY", 0))
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except (FileNotFoundError, NotADirectoryError):
        if (parent := os.path.dirname(folder)) != folder:
            sync_folder(parent)
    except OSError as error:
        if error.errno not in _REFUSED:
            raise


class DurableFolders:
    """Makes folders that survive a power cut, and remembers them so that each is flushed once."""

    def __init__(self) -> None:
        self._on_disk: set[str] = set()

    def make(self, folder: str) -> None:
        """Flush the way to a folder even if it exists, since whoever made it may not have."""
        parent = os.path.dirname(folder)
        if parent != folder and not (folder in self._on_disk and os.path.isdir(folder)):
            self.make(parent)
            os.makedirs(folder, exist_ok=True)
            sync_folder(parent)
            self._on_disk.add(folder)
