"""What an exported file has in the place of parts of the SDK."""

from types import SimpleNamespace
from typing import Any

from nnstudio import sdk
from nnstudio.sdk import Array, State, members


def Text(template: str, **values: object) -> str:
    return template.format(**values)


def member_model(owner: object, member: State) -> Any:
    """In the file, a member's state is its formula."""

    def predict(formula: Any, X: Array) -> Array:
        Y = formula({"X": X})["Y"]
        return Y if Y.ndim == 2 else Y[:, None]

    return SimpleNamespace(predict=predict)


def with_options(plugin: Any, options: dict[str, Any]) -> Any:
    plugin.options = SimpleNamespace(**options)
    return plugin


STAND_INS: dict[Any, Any] = {sdk.Text: Text, members.member_model: member_model}
