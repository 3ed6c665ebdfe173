"""Kotlin."""

from docsfab.runtime.analysis.code.language import (
    QUOTED,
    SLASH_COMMENT,
    TRIPLE_QUOTED,
    Examples,
    Language,
)

LANGUAGE = Language(
    "Kotlin",
    __name__,
    {"kt": "kotlin"},
    f"{TRIPLE_QUOTED}|{QUOTED}|{SLASH_COMMENT}",
    examples=Examples(("kotlin", "kt"), "kt", "", "fun|class|interface"),
    internal=r"/(?:internal|impl)/",
    switches=r"\.flag\(\)",
    dynamic_members=r"\b(?:data|enum) class\b",
    plain_bases=("Any",),
    keywords="seldom",
    defining_words=("fun", "class", "interface", "object", "typealias"),
)
