"""A file gives the same result however an editor saved it, and keeps that form through edits."""

import json

import pytest

from support.checkout import Checkout
from support.command import docsfab
from support.model_server import call
from support.sample_files import CODE, FILES, changed
from support.workflow_model import Roles, done, edit

FORMS = {
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "spaces": lambda text: text.replace("\n", " \n") + "\n \n\n",
    "unended": lambda text: text.rstrip("\n"),
}
SETTINGS = {".docsfab.json": json.dumps({"rules": {"orphan-page": "off"}}, indent=2)}


def results(folder, saved):
    """What audit and impact report, and the pages once they are fixed."""
    checkout = Checkout.create(folder, {p: saved(text) for p, text in (FILES | SETTINGS).items()})
    audit = docsfab("audit", "--json", cwd=folder).json
    checkout.write({path: saved(changed(text)) for path, text in CODE.items()})
    impact = docsfab("impact", "--base=HEAD", "--suspects=0", "--fix", "--json", cwd=folder).json
    found = {
        (one["path"], one["line"], one["code"], one["subject"])
        for one in audit["findings"] + impact["findings"]
    }
    limitations = audit["limitations"] + impact["limitations"]
    return found, limitations, {path: checkout.read(path) for path in impact["changedFiles"]}


def test_every_kind_of_file_is_read_and_fixed_in_each_form(tmp_path):
    found, limitations, fixed = results(tmp_path / "clean", str)
    sites = {path.partition("/")[0] for path in FILES if "/" in path} - {"docs", "chart"}
    assert sites <= {path.partition("/")[0] for path, *_ in found}
    assert {path.rpartition(".")[2] for path in fixed} == {"INSTALL", "md", "mdx", "rst", "adoc"}
    for name, saved in FORMS.items():
        expected = found, limitations, {path: saved(text) for path, text in fixed.items()}
        assert results(tmp_path / name, saved) == expected, name


def moved(path):
    return call("move", path=path, new_path=path.replace("b.md", "how/b.md"))


@pytest.mark.parametrize(
    ("workflow", "reply"),
    [
        ("create", call("write", path="mkdocs/docs/use.md", content="# Use\n\nPass `--fast`.\n")),
        ("create", call("write", path="sphinx/use.rst", content="Use\n===\n\nPass ``--fast``.\n")),
        ("restructure", moved("mkdocs/docs/b.md")),
        ("restructure", moved("mdbook/text/b.md")),
        (
            "restructure",
            call(
                "move", path="mkdocs/docs/a.md", section="Use `--fast`", new_path="mkdocs/docs/b.md"
            ),
        ),
        (
            "update",
            edit("mkdocs/docs/b.md", "## Part\n\nText.", "## Part\n\nPass `--fast`.\nIt skips."),
        ),
    ],
)
def test_a_workflow_keeps_a_windows_file_one(tmp_path, model, workflow, reply):
    folders = ("mkdocs/", "sphinx/", "mdbook/", "cli.py")
    files = {p: FORMS["windows"](text) for p, text in FILES.items() if p.startswith(folders)}
    checkout = Checkout.create(tmp_path / "repo", files)
    model.default = Roles()
    model.default.writer = done(reply)
    flags = ("--instruction", "Describe --fast in mkdocs/docs/b.md", "--allow-write", "--json")
    product = docsfab("run", workflow, *flags, cwd=checkout.path).json["product"]
    kept = [p for p in product["changedFiles"] if p in files and (checkout.path / p).exists()]
    assert kept, product["deferred"]
    for text in map(checkout.read, kept):
        assert text == FORMS["windows"](text.replace("\ufeff", "").replace("\r", ""))


@pytest.mark.parametrize("key", ["exclude", "history", "generated"])
def test_a_glob_in_the_wrong_letter_case_is_named(checkout, key):
    checkout.write({".docsfab.json": json.dumps({key: ["Docs/*.md", "build", "README.md"]})})
    (limitation,) = docsfab("audit", "--json", cwd=checkout.path).json["limitations"]
    assert limitation["summary"].startswith(f"Docs/*.md (in {key}) names no page")
