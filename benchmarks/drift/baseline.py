"""The baseline, after the idea of DOCER: baseline.py REPO BASE HEAD.

Flags each doc line with a code-like token that occurs (as a whole word) in the
base code and nowhere in the head code. Prints {"findings": [...]} for the scorer.
"""

import argparse
import io
import json
import re
import subprocess
import tarfile

DOC = re.compile(r"\.(md|mdx|markdown|rst)$|^docs?/.*(?<!requirements)\.txt$", re.IGNORECASE)
HISTORY = re.compile(
    r"(^|[/_-])(change(s|log)|(version)?history|news|releases?|whatsnew|announce|migration"
    r"|upgrading)\b|(^|/)(tests?|testing|node_modules)/",
    re.IGNORECASE,
)
CODE = re.compile(r"^(?!docs?/).*\.(pyi?|[cm]?[jt]sx?|json|toml|cfg|ini|ya?ml|sh)$")
TOKEN = re.compile(r"(?<![\w-])--[a-z][\w-]*|[A-Za-z_]\w*")
SHAPE = re.compile(r"^--|_|[a-z][A-Z]|[A-Z]{2}[a-z]|[A-Z]\d")  # flag, snake, camel, E123
SPAN = re.compile(r"`+[^`]+`+|^\s*\.\. [\w:]+:: .*|\w+\(|\w+(?:\.\w+)+")  # marked as code


def files(repo: str, revision: str) -> dict[str, str]:
    archive = subprocess.check_output(["git", "-C", repo, "archive", revision])
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        return {
            member.name: file.read().decode(errors="replace")
            for member in tar
            if member.isfile() and (file := tar.extractfile(member))
        }


def code_tokens(tree: dict[str, str]) -> set[str]:
    return {
        token for path, text in tree.items() if CODE.search(path) for token in TOKEN.findall(text)
    }


def code_like(line: str) -> set[str]:
    marked = TOKEN.findall(" ".join(SPAN.findall(line)))
    shaped = [token for token in TOKEN.findall(line) if SHAPE.search(token)]
    return {token for token in marked + shaped if len(token) > 2}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("repo", "base", "head"):
        parser.add_argument(name)
    args = parser.parse_args()
    base, head = files(args.repo, args.base), files(args.repo, args.head)
    gone = code_tokens(base) - code_tokens(head)
    findings = [
        {"path": path, "line": number, "tokens": sorted(tokens)}
        for path, text in sorted(head.items())
        if DOC.search(path) and not HISTORY.search(path)
        for number, line in enumerate(text.split("\n"), 1)
        if (tokens := code_like(line) & gone)
    ]
    print(json.dumps({"findings": findings}))


if __name__ == "__main__":
    main()
