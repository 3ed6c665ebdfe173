"""What a name in an example's chain stands for in the code."""

from typing import NamedTuple

from docsfab.runtime.analysis.code.model import Absent, Declaration


class Meaning(NamedTuple):
    # All that a name may stand for: overloads, or the parts of one type.
    declarations: tuple[Declaration, ...]
    # False if a name was taken for ours without an import, or a subtype may have been returned.
    is_exact: bool
    # For a member, the types that it was looked up in.
    holders: tuple[Declaration, ...] = ()

    @property
    def is_type(self) -> bool:
        return all("type" in each.traits for each in self.declarations)


class MissingMember(NamedTuple):
    """The chain's last name is not among the members of its holders, or of a module."""

    absent: Absent
    is_exact: bool
    holders: tuple[Declaration, ...] = ()
