"""A tool, its arguments and what it gives back."""

import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import MISSING, dataclass, fields
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar, get_args, get_origin

from docsfab.runtime.state.sessions.messages import Json, ToolDefinition
from docsfab.runtime.system.refusal import Refusal
from docsfab.runtime.system.text.styles import Line
from docsfab.runtime.system.validation import validator_of

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

A = TypeVar("A", bound="DataclassInstance")


@dataclass(frozen=True)
class Output:
    text: str
    # What the user sees beneath the call's line.
    shown: Sequence[Line] = ()
    # The files whose text this holds.
    paths: Sequence[str] = ()
    failed: bool = False
    # The model is not asked again once the calls of this reply have run.
    ends_turn: bool = False


@dataclass(frozen=True)
class Tool(Generic[A]):
    """`arguments` is a dataclass; its fields without a default are required."""

    name: str
    description: str
    arguments: type[A]
    run: Callable[[A], Awaitable[Output]]
    read_only: bool = True

    @property
    def definition(self) -> ToolDefinition:
        """Leaner than pydantic's schema, and ready without importing it."""
        declared = fields(self.arguments)
        parameters: Json = {
            "type": "object",
            "properties": {field.name: _schema(field.type) for field in declared},
        }
        if required := [field.name for field in declared if field.default is MISSING]:
            parameters["required"] = required
        return ToolDefinition(self.name, self.description, parameters)

    def validate(self, given: Json) -> A:
        from pydantic import ValidationError

        # Models often send null for an argument that they mean to leave out.
        present = {name: value for name, value in given.items() if value is not None}
        try:
            json.dumps(present, ensure_ascii=False).encode()
            arguments = validator_of(self.arguments).validate_python(present)
        except UnicodeEncodeError:
            raise Refusal(
                "tool-arguments-invalid",
                "An argument holds half of a Unicode character.",
                "Write each character as itself, not as an escape.",
            ) from None
        except ValidationError as error:
            faults = "; ".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())
            faults = faults.replace("tuple", "list")
            names = ", ".join(field.name for field in fields(self.arguments))
            raise Refusal(
                "tool-arguments-invalid", f"{faults}.", f"Call it as {self.name}({names})."
            ) from None
        return arguments


def _schema(annotation: Any) -> Json:
    if get_origin(annotation) is Literal:
        return {"type": "string", "enum": list(get_args(annotation))}
    if get_origin(annotation) is tuple:
        return {"type": "array", "items": _schema(get_args(annotation)[0])}
    return {"type": {str: "string", int: "integer", bool: "boolean"}[annotation]}
