"""What the checks share: saving, comparing and failing."""

from io import BytesIO
from typing import Any

from nnstudio.core.archive import read_archive, write_archive


def require(holds: object, advice: str) -> None:
    if not holds:
        raise AssertionError(advice)


def saved(tree: Any) -> bytes:
    """Equal for equal trees, arrays included."""
    file = BytesIO()
    try:
        write_archive(file, tree)
    except TypeError as error:
        raise AssertionError(
            f"Its result cannot go in a project file: {error}. Use only JSON values and arrays."
        ) from error
    return file.getvalue()


def reopened(tree: Any) -> Any:
    return read_archive(BytesIO(saved(tree)))
