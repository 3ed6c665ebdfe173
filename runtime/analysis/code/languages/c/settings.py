"""Flags of getopt, argp, GLib, CLI11, cxxopts, Boost, gflags and Abseil, and the environment."""

import re

from docsfab.runtime.analysis.code.idioms.calls import find_calls
from docsfab.runtime.analysis.code.idioms.environment import read_environment
from docsfab.runtime.analysis.code.idioms.flags import (
    FlagAdapter,
    add_flags,
    dashed,
    read_commands,
    read_flags,
)
from docsfab.runtime.analysis.code.model import SourceFile

_ADAPTERS = (
    FlagAdapter("git's parse-options", r"OPT_[A-Z_]+", long=1, short=0),
    FlagAdapter("TCLAP", r"(?:Value|Switch|Multi)Arg", long=1, short=0),
)
# An entry of `struct option`, `argp_option`, `poptOption` or `GOptionEntry`.
_TABLE = re.compile(
    r"(?s)\b(?:option|argp_option|poptOption|GOptionEntry) +\w+\[\w*\]\s*=.*?(?:\}\s*;|\Z)"
)
_TABLE_ENTRY = re.compile(r"""\{\s*(?:\.name\s*=\s*)?"([\w-]+)"(?:[^{}']*'(\w)')?[^{}]*\}""")
# `add_options()("d,debug", "Help", value<bool>()->default_value("false"))(...)`.
_CHAINED = re.compile(
    r"""\)\s*(\(\s*"([\w-]+(?:, ?[\w-]+)*)"\s*,"""
    r"""(?:"(?:[^"\\]|\\.)*+"|[^"()]|\((?:[^()]|\([^()]*\))*\))*+)"""
)


def read_settings(file: SourceFile) -> None:
    code = file.code
    for table in _TABLE.finditer(code) if "ption" in code else ():
        for entry in _TABLE_ENTRY.finditer(code, *table.span()):
            file.add_flags(*entry.span(), f"--{entry[1]} {dashed(entry[2])}")
    for call in find_calls(file, r"getopt(?:_long)?") if "getopt" in code else ():
        known = {each.name for each in file.declarations if each.kind == "flag"}
        for letter in re.findall("[A-Za-z]", file.constant(call.argument(2)) or ""):
            if f"-{letter}" not in known:
                add_flags(file, call, f"-{letter}")
    for found in _CHAINED.finditer(code) if "add_options" in code else ():
        default = re.search(r"default_value\(([^()]*)\)", found[1])
        spellings = " ".join(dashed(name.strip()) for name in found[2].split(","))
        file.add_flags(*found.span(1), spellings, "", default[1] if default else None)
    if "DEFINE_" in code or "ABSL_FLAG" in code:
        for call in find_calls(file, r"DEFINE_(?:bool|string|double|u?int\d+)|ABSL_FLAG"):
            at = int(call.name == "ABSL_FLAG")
            add_flags(file, call, dashed(call.argument(at)), "", call.argument(at + 1))
    if "add_subcommand" in code:
        read_commands(file, "add_subcommand")
    read_flags(file, _ADAPTERS)
    read_environment(file, r"getenv")
