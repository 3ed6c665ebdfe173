"""Validation with pydantic, which is slow to import and so loads on first use."""

from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from pydantic import TypeAdapter

T = TypeVar("T")


def validator_of(shape: type[T]) -> "TypeAdapter[T]":
    return _validator_of(shape)  # type: ignore[arg-type]


@cache
def _validator_of(shape: type) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    return TypeAdapter(shape)
