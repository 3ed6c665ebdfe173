"""What an example holds, whatever its language. Offsets are those of its page."""

from typing import NamedTuple


class Word(NamedTuple):
    text: str
    at: int


class Arguments(NamedTuple):
    # The source of each that is given by position.
    positional: tuple[str, ...] = ()
    keywords: tuple[Word, ...] = ()
    # The members that a struct literal or an initialiser sets.
    fields: tuple[Word, ...] = ()
    # The keys of each object literal among them, with that argument's position.
    options: tuple[tuple[int, Word], ...] = ()
    # False if it leaves arguments out, or passes them in bulk.
    is_complete: bool = True


class Step(NamedTuple):
    """One name of a chain such as `shop.open().add(1)`. An expression of another kind has none."""

    name: str = ""
    at: int = -1
    # None unless it is called.
    arguments: Arguments | None = None
    # Whether `await` or the like takes its result out of a wrapper.
    is_unwrapped: bool = False


Chain = tuple[Step, ...]


class Import(NamedTuple):
    # What the example calls it, or `*` for all that a namespace holds.
    name: str
    # Its dotted name. For a script's default import, the package.
    source: str
    at: int
    # Where a statement such as `from a import b` lists the name, the module.
    listed_from: str = ""


class Variable(NamedTuple):
    name: str
    at: int
    # Its value, or a class's base. Empty if the example does not show it.
    value: Chain = ()
    # The type that it is declared with.
    type: Chain = ()


class Invocation(NamedTuple):
    """A use of something that takes inputs by name, such as a Terraform module or an action."""

    # One that starts with a dot is a path in this repository.
    target: str
    # Where it lies in its repository.
    folder: str
    inputs: tuple[Word, ...]
