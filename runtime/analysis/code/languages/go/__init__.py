"""Go."""

from docsfab.runtime.analysis.code.language import Examples, Language

LANGUAGE = Language(
    "Go",
    __name__,
    {"go": "go"},
    examples=Examples(("go", "golang"), "go", r"\bfunc \w+\(| := ", "func"),
    manifests=("go.mod",),
    tests=r".*_test\.go",
    tooling=r"go\.sum",
    internal=r"(?:^|/)(?:internal|cmd)/|(?:^|/)main\.go$",
    switches=r"\A\w+ +bool\b",
    directives=("//go:",),
    has_zero_values=True,
    defining_words=("func", "type"),
)
