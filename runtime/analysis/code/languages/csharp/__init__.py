"""C#."""

from docsfab.runtime.analysis.code.language import (
    QUOTED,
    SLASH_COMMENT,
    TRIPLE_QUOTED,
    Examples,
    Language,
)

LANGUAGE = Language(
    "C#",
    __name__,
    {"cs": "csharp"},
    rf'{TRIPLE_QUOTED}|@"(?:[^"]|"")*+"|{QUOTED}|{SLASH_COMMENT}',
    examples=Examples(("csharp", "cs", "c#"), "cs", "", "class|interface", ("using ",)),
    manifests=(".csproj",),
    tests=r".*Tests\.cs",
    tooling=r".*\.(?:sln|slnx|DotSettings|ruleset)|global\.json|(?i:nuget\.config)",
    internal=r"(?:^|/)Internals?/",
    switches=r"\bbool \w+ \{ get; (?:set|init); \}\Z|Option<bool>",
    dynamic_members=r"\bpartial\b",
    plain_bases=("object", "IDisposable"),
    has_zero_values=True,
    keywords="seldom",
    defining_words=("class", "struct", "interface", "enum", "record"),
)
