"""The finding stands, with no fix, where the meaning changed or the text rests on the old one."""

import pytest

from support.drift import Drift, check_edit, check_page

PARSER = "import argparse\np = argparse.ArgumentParser(prog='tool')\n"


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        (
            "--color",
            "p.add_argument('--color', dest='c', action='store_true', help='Control colour')",
            "p.add_argument('--plain', dest='c', action='store_false', help='Control colour')",
        ),
        (
            "--json",
            "p.add_argument('--json', dest='f', action='store_const', const='json')",
            "p.add_argument('--yaml', dest='f', action='store_const', const='yaml')",
        ),
        (
            "--poll_every",
            "p.add_argument('--poll_every', help='seconds between polls')",
            "p.add_argument('--poll-every', help='milliseconds between polls')",
        ),
        (
            "--password",
            "p.add_argument('--password', help='The login')\nlogin(a.password)",
            "p.add_argument('--password-file', help='The login')\nlogin(read(a.password_file))",
        ),
        (
            "sum_md5()",
            'def sum_md5(data):\n    """Gives the digest."""\n    return hashlib.md5(data).hex()',
            'def sum_sha(data):\n    """Gives the digest."""\n    return hashlib.sha(data).hex()',
        ),
        (
            "is_valid()",
            'def is_valid(x):\n    """Checks the value."""\n    return x in KNOWN',
            'def is_broken(x):\n    """Checks the value."""\n    return x not in KNOWN',
        ),
        (
            "--wrap",
            "p.add_argument('--wrap', dest='w', help='The line mode')\nrun(mode=a.w)\ngo(w)",
            "p.add_argument('--flat', dest='w', help='The line mode')\nrun(mode=a.w)\ngo(not w)",
        ),
        (
            "load_all()",
            'def load_all(path):\n    """Reads every record."""\n    return parse(path)',
            'async def aload_all(path):\n    """Reads every record."""\n    return parse(path)',
        ),
    ],
)
def test_the_same_help_does_not_outweigh_other_behaviour(tmp_path, name, before, after):
    files, edits = {"cli.py": f"{PARSER}{before}\n"}, {"cli.py": f"{PARSER}{after}\n"}
    check_page(tmp_path, files, edits, f"Use `{name}`. <<\n")


VARIANT = "pub enum Codec {\n    Raw,\n    /// Compressed on the wire.\n    Gzip,\n}\n"
VARIABLE = 'variable "public_subnets" {{\n  description = "{}"\n  type = list(string)\n}}\n'


@pytest.mark.parametrize(
    ("path", "source", "edit", "page"),
    [
        ("src/lib.rs", VARIANT, ("Gzip", "Brotli"), "Use `Codec::Gzip`. <<"),
        ("src/lib.rs", VARIANT, ("Gzip", "GzipStream"), "Use `Codec::«Gzip|GzipStream»`."),
        (
            "variables.tf",
            VARIABLE.format("List of subnets to use"),
            ("public_", "intra_"),
            "Set `public_subnets`. <<",
        ),
        (
            "variables.tf",
            VARIABLE.format("The subnets that have a gateway"),
            ("public_", "routed_"),
            "Set `«public_subnets|routed_subnets»`.",
        ),
    ],
)
def test_a_description_must_tell_the_two_names_apart(tmp_path, path, source, edit, page):
    check_edit(tmp_path, path, source, edit, page)


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("stack.yml", "services:\n  a:\n    environment:\n      PAGE_SIZE: 10\n"),
        ("config/staging.yaml", "PAGE_SIZE: 10\n"),
    ],
)
def test_what_one_deployment_sets_is_not_written_as_the_default(tmp_path, path, source):
    check_edit(tmp_path, path, source, ("10", "25"), "`PAGE_SIZE` defaults to 10. <<")


def test_lines_about_the_past_in_other_languages(tmp_path):
    files = {"cli.py": PARSER + "p.add_argument('--out-dir', help='where the files go')\n"}
    page = """
        Mit `«--out-dir|--target»` wählen Sie den Ordner.

        使用 `«--out-dir|--target»` 指定目录。

        Früher hieß es `--out-dir`. <<

        Bis Version 1.4 heißt die Option `--out-dir`. <<

        Cette option s'appelait `--out-dir`. <<

        Antes se usaba `--out-dir`. <<

        Раньше использовался `--out-dir`. <<

        该选项原名`--out-dir`。 <<

        以前は `--out-dir` でした。 <<

        Vorher:

        ```sh
        tool --out-dir x <<
        ```

        ## Options obsolètes

        - `--out-dir` <<
        """
    check_page(tmp_path, files, {"cli.py": ("--out-dir", "--target")}, page)


def test_lines_about_another_release_or_product(tmp_path):
    files = {"cli.py": PARSER + "p.add_argument('--out-dir', help='where the files go')\n"}
    page = """
        `«--out-dir|--target»` holds the files that were built.

        Unlike Jekyll's `--out-dir`, it deletes nothing. <<

        With tool < 2, pass `--out-dir`. <<

        Replace `--out-dir` in your scripts. <<

        ```sh
        tool «--out-dir|--target» api/v1
        ```

        Before:

        ```sh
        tool --out-dir x <<
        ```

        ## Renamed options

        - `--out-dir` <<
        """
    check_page(tmp_path, files, {"cli.py": ("--out-dir", "--target")}, page)


def test_text_that_rests_on_a_number(tmp_path):
    files = {"cli.py": PARSER + "p.add_argument('--timeout', default=30)\n"}
    page = """
        `--timeout` defaults to «30|90». It applies to each request.

        `--timeout` defaults to 30. That is half a minute. <<

        On a slow link, `--timeout` defaults to 30. <<

        `--timeout` (1-60) defaults to 30. <<

        Weil Proxys früh trennen: `--timeout` defaults to 30. <<

        To match the load balancer, `--timeout` defaults to 30. <<

        | Flag | Default | Notes |
        | --- | --- | --- |
        | `--timeout` | «30|90» | Stops requests, so that none hangs |
        | `--timeout` | 30 | Gives up after 30 seconds | <<
        """
    check_page(tmp_path, files, {"cli.py": ("30", "90")}, page)


def test_text_that_rests_on_a_switch(tmp_path):
    files = {"pkg/__init__.py": "def connect(host, verify=False):\n    return host, verify\n"}
    page = """
        ## connect

        `verify` defaults to `«False|True»`.

        `verify` defaults to `False`. Turn it on in production. <<

        Nothing is checked, as `verify` defaults to `False`. <<
        """
    check_page(tmp_path, files, {"pkg/__init__.py": ("False", "True")}, page)


def test_a_default_whose_use_was_rescaled(tmp_path):
    code = PARSER + "p.add_argument('--delay', default={})\ntime.sleep(a.delay{})\n"
    files, edits = {"cli.py": code.format(2, "")}, {"cli.py": code.format(500, " / 1000")}
    check_page(tmp_path, files, edits, "`--delay` defaults to 2 seconds. <<\n")


@pytest.mark.parametrize(
    ("old", "new", "text"),
    [
        ("tools/upload.py", "tools/wipe.py", "x.step()\nx.go()\n" + "x.{}()\n"),
        ("deploy/staging/a.yaml", "deploy/prod/a.yaml", "a: 1\nb: 2\nc: 3\nd: {}x\n"),
    ],
)
def test_a_similar_file_is_no_move(tmp_path, old, new, text):
    padding = "".join(f"x.step({n})\n" for n in range(20)) if old.endswith(".py") else ""
    files = {old: padding + text.format("upload"), "README.md": f"See `{old}`.\n"}
    drift = Drift(tmp_path, files, {old: None, new: padding + text.format("wipe")})
    assert [(each.code, each.fix) for each in drift.report.findings] == [("file-removed", None)]
