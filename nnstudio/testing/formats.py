"""The checks for file formats."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from nnstudio.core.registry import new_context
from nnstudio.sdk import Cancelled, UserError
from nnstudio.sdk.formats import Request
from nnstudio.testing.comparing import require
from nnstudio.testing.problems import mixed_columns


def passes_over_noise(plugin: Any) -> None:
    """Every file is shown to every importer, so none may trip over bytes that are not its own."""
    noise = np.random.default_rng(0).bytes(4096)
    for data in (b"", b"\0", noise, b"PK\x03\x04" + noise, b"a,b\n1,2\n"):
        with suppress(UserError):
            claims = plugin().recognises(data)
            require(
                claims == plugin().recognises(data),
                "recognises gives different answers for the same bytes. Keep no state.",
            )
            if claims:
                list(plugin().read(Request("sample", data), new_context()).rows)


def writes(plugin: Any) -> None:
    frame, ctx = mixed_columns(), new_context()
    with TemporaryDirectory() as folder:
        path = Path(folder, f"sample{plugin.suffixes[0]}")
        plugin().write(frame, path, ctx)
        require(path.stat().st_size, "It wrote an empty file. Write to the path that is given.")
        require(frame.equals(mixed_columns()), "It changed the table that it was given. Work on a copy.")
        ctx.control.cancel = True
        with suppress(Cancelled):
            plugin().write(frame, path, ctx)
            require(False, "It cannot be cancelled. Call ctx.check() between blocks of rows.")
