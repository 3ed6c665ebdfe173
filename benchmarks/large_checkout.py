"""A generated repository of any size, whose last commit renames a function that a page names.

For each 10,000 code files it has 200 pages, and its one long page grows by 500 kB.
"""

from benchmarks.measuring import import_commit
from support.checkout import Checkout
from support.model_server import call

_SECTION = "## Part {0}\n\nSee the [first part](#part-0), and call `kept_{0}()` with care.\n\n"


def sections(count):
    return "".join(map(_SECTION.format, range(count)))


def build(folder, size):
    files = {f"tool/p{n // 100}/m{n}.py": f"def kept_{n}():\n    pass\n" for n in range(size)}
    files |= {f"docs/p{n}.md": f"# Page\n\n{sections(30)}" for n in range(size // 50)}
    files["docs/big.md"] = f"# Big\n\n{sections(size * 65 // 100)}Call `old_name()`.\n"
    checkout = Checkout.create(folder)
    import_commit(checkout, files | {"tool/api.py": "def old_name(size):\n    return size\n"})
    import_commit(checkout, {"tool/api.py": "def new_name(size):\n    return size\n"})
    return checkout


def writing_calls():
    """For each call of a tool that writes, its title. Undoing them in turn leaves no trace."""
    return {
        "edit": call("edit", path="docs/p1.md", old_text="`kept_1()`", new_text="`kept_2()`"),
        "edit, the long page": call(
            "edit", path="docs/big.md", old_text="`kept_1()`", new_text="`kept_2()`"
        ),
        "write": call("write", path="docs/new.md", content="# New\n"),
        "move": call("move", path="docs/new.md", new_path="docs/moved.md"),
        "delete": call("delete", path="docs/moved.md"),
    }
