"""Options from what a user gave, or the reason why not, in plain words."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from nnstudio.sdk import Options, Text, UserError
from nnstudio.sdk.text import joined

O = TypeVar("O", bound=Options)  # noqa: E741


class BadOption(UserError):
    def __init__(self, name: str, value: object, reason: str) -> None:
        values = {"name": name, "value": str(value)[:100], "reason": reason}
        super().__init__(Text("The option “{name}” cannot be “{value}”. {reason}", **values))
        self.reason = reason


def validated(options: type[O], values: Mapping[str, Any]) -> O:
    """Options from values that a user gave, or a message about the first one that is wrong."""
    try:
        return options.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        name = ".".join(part for part in first["loc"] if isinstance(part, str))
        if first["type"] == "extra_forbidden":
            known = ", ".join(options.model_fields) or "–"
            raise UserError(Text("There is no option “{name}”. There are: {known}.", name=name, known=known)) from None
        raise BadOption(name, first["input"], _reason(first)) from None


def _reason(error: ErrorDetails) -> str:
    limits = error.get("ctx", {})
    reasons = {
        "greater_than": Text("It must be above {limit}.", limit=limits.get("gt")),
        "greater_than_equal": Text("It must be at least {limit}.", limit=limits.get("ge")),
        "less_than": Text("It must be below {limit}.", limit=limits.get("lt")),
        "less_than_equal": Text("It must be at most {limit}.", limit=limits.get("le")),
        "literal_error": Text(
            "It must be {choices}.", choices=joined(str(limits.get("expected")).split(" or "), Text(" or "))
        ),
        "too_short": Text("It needs at least {count} values.", count=limits.get("min_length")),
        "too_long": Text("It can have at most {count} values.", count=limits.get("max_length")),
        "string_too_long": Text("It can have at most {count} characters.", count=limits.get("max_length")),
        **dict.fromkeys(("bool_parsing", "bool_type"), Text("It must be true or false.")),
        "string_type": Text("It must be text."),
        "missing": Text("It must be given."),
        **dict.fromkeys(("int_parsing", "int_from_float", "int_type"), Text("It must be a whole number.")),
        **dict.fromkeys(("float_parsing", "float_type", "finite_number"), Text("It must be a number, such as 0.5.")),
    }
    if isinstance(own := next(iter(getattr(limits.get("error"), "args", ())), None), Text):  # from a validator of ours
        return own
    return reasons.get(error["type"]) or error["msg"].removeprefix("Value error, ").rstrip(".") + "."
