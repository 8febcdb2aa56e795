import errno
import os


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def forbid(monkeypatch, call, place):
    """File modes would not stop a test that runs as root."""
    allowed = getattr(os, call)

    def refusing(path, *arguments, **options):
        if f"{path}/".startswith(f"{place}/"):
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return allowed(path, *arguments, **options)

    monkeypatch.setattr(os, call, refusing)
