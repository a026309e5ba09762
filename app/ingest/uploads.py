"""Files and pasted lists from the dashboard. Each is named by its content, so its views can be
shared."""

import hashlib
import re
from pathlib import Path

from mirlink.core import disk
from mirlink.core.errors import InputError
from mirlink.loaders.tables import name_lists
from mirlink.workspace import Workspace

MAX_BYTES = 100 * 2**20

_PASTED = "pasted names"
_TOKEN = re.compile(r"[0-9a-f]{20}")


def keep(workspace: Workspace, name: str, content: bytes) -> str:
    """Returns the token by which to `find` it."""
    if len(content) > MAX_BYTES:
        raise InputError(f"An upload has at most {MAX_BYTES // 2**20} MiB. Use the command line.")
    plain = re.sub(r"[^\w .()+-]", "_", name)[-60:].lstrip(". ") or "upload"
    token = hashlib.sha256(plain.encode() + b"/" + content).hexdigest()[:20]
    folder = workspace.folder("uploads") / token
    folder.mkdir(exist_ok=True)
    with disk.drafted(folder / plain) as draft:
        draft.write_bytes(content)
    return token


def find(workspace: Workspace, token: str) -> Path:
    folder = workspace.settings.home / "uploads" / token
    for file in folder.glob("[!.]*") if _TOKEN.fullmatch(token) else ():
        return file
    raise InputError("This workspace does not have that file. Upload it again.")


def keep_names(workspace: Workspace, names: list[str]) -> str:
    return keep(workspace, _PASTED, "\n".join(names).encode())


def names_in(workspace: Workspace, token: str, kind: str) -> list[str]:
    """Those that were pasted, or that a file lists."""
    path = find(workspace, token)
    if path.name == _PASTED:
        return path.read_text("utf-8").split("\n")
    return name_lists.read_of(kind, path)
