"""Which uploads are kept."""

import os
import time

import pytest

from mirlink.core.errors import InputError
from mirlink.core.graph import Identity
from mirlink.ingest import loading, uploads
from mirlink.ingest.user_files import FileOptions


def test_an_upload_goes_after_90_unused_days_unless_a_source_was_read_from_it(workspace):
    days = {"old": 91, "recent": 89, "loaded": 91, "opened": 91, "undated": 91}
    tokens = {n: uploads.keep(workspace, f"{n}.csv", b"mirna,disease\nm,d\n") for n in days}
    paths = {name: uploads.find(workspace, token) for name, token in tokens.items()}
    options = FileOptions("mirna-disease")
    loading.load_file(workspace, paths["loaded"], options, Identity.AS_PUBLISHED)
    (paths["undated"].parent / ".used").unlink()  # As an earlier mirlink stored it.
    for name, path in paths.items():
        for file in (*path.parent.iterdir(), path.parent):
            os.utime(file, (time.time() - days[name] * 86_400,) * 2)
    uploads.find(workspace, tokens["opened"])

    uploads.prune(workspace)
    assert [name for name, path in paths.items() if not path.exists()] == ["old"]
    with pytest.raises(InputError, match="Upload it again"):
        uploads.find(workspace, tokens["old"])
