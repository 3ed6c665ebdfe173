"""Defaults, in the ways that code declares them and pages state them."""

import pytest

from support.drift import Drift, check_edit, check_page

PORT = 'parser.add_argument("--port", default=8000)\n'
PARSER = """
    parser.add_argument("--output", default="out.txt", help="where to write")
    parser.add_argument("--format", choices=["json", "text"], default="text")
    parser.add_argument("--port", default=3000)
    commands.add_parser("sync", help="Update the cart")
    """


def test_a_default_given_without_the_word(tmp_path):
    page = """
        Without `--port`, it listens on «8000|9000».

        If `--port` is not given, «8000|9000» is used.

        `--port` is «8000|9000» unless you set it.

        Try `--port` with 8000.
        """
    check_edit(tmp_path, "shop.py", PORT, ("8000", "9000"), page)


def test_a_default_in_a_list_table(tmp_path):
    page = """
        .. list-table::

           * - Flag
             - Example
             - Default
           * - ``--port``
             - 80
             - «8000|9000»
        """
    check_edit(tmp_path, "shop.py", PORT, ("8000", "9000"), page, "docs/cli.rst")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("opts.useDefaults !== false", "Boolean(opts.useDefaults)"),
        ("opts.useDefaults === undefined ? true : opts.useDefaults", "opts.useDefaults === true"),
    ],
)
def test_a_default_that_a_comparison_implies(tmp_path, before, after):
    source = f"function make(opts) {{\n  const useDefaults = {before};\n}}\n"
    page = """
        `useDefaults` defaults to `«true|false»`.

        ```js
        make({ useDefaults: true });
        ```
        """
    check_edit(tmp_path, "index.js", source, (before, after), page)


def test_the_default_of_a_setting_whose_name_gets_a_prefix(tmp_path):
    code = 'DEFAULTS = {"KEEP_CARTS": True}\nfor key in DEFAULTS:\n    config["SHOP_" + key] = 1\n'
    page = "`SHOP_KEEP_CARTS` defaults to `«True|False»`."
    check_page(tmp_path, {"shop.py": code}, {"shop.py": ("True", "False")}, page)


@pytest.mark.parametrize(
    ("edit", "page"),
    [
        (("3000", "8080"), "Run `shop --port 3000`.\n\nOpen http://localhost:3000 now."),
        (('default="text"', 'default="json"'), "`--format` is `text` (default) or `json`. <<"),
        (('default="out.txt"', "required=True"), "`--output` defaults to `out.txt`. <<"),
    ],
)
def test_a_default(tmp_path, edit, page):
    check_edit(tmp_path, "shop/cli.py", PARSER, edit, page)


def test_a_default_that_became_a_literal(tmp_path):
    source = "class Settings:\n    strict_mode = UNSET\n"
    page = "## strict_mode\n\nDefault: `False` <<"
    check_edit(tmp_path, "shop/a.py", source, ("UNSET", "True"), page)


def test_a_default_that_changed_as_it_passed_to_another_table(tmp_path):
    source = "const defaults = {maxItems: 5};\n"
    page = "`maxItems` defaults to «5|9»."
    check_edit(tmp_path, "index.js", source, "const settings = {maxItems: 9, a: 1};\n", page)


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("shop/__init__.py", "def f(wait=None):\n    if wait is None:\n        wait = 30\n"),
        (
            "shop/__init__.py",
            "class A:\n    def __init__(self, wait=None):\n        self.w = wait or 30\n",
        ),
        ("shop/__init__.py", "def f(wait=None):\n    w = 30 if wait is None else wait\n"),
        ("shop/__init__.py", 'def f():\n    return setting("wait", 30)\n'),
        ("shop/__init__.py", 'def get_defaults():\n    return {"wait": 30}\n'),
        ("shop/__init__.py", 'def f():\n    defaults = {"wait": 30}\n'),
        ("index.js", "function f(opts) {\n  opts = Object.assign({ wait: 30 }, opts)\n}\n"),
        ("index.js", "function f(opts) {\n  if (opts.wait === undefined) opts.wait = 30\n}\n"),
        (
            "index.js",
            "function f(opts) {\n  var w = opts.wait != null\n    ? opts.wait\n    : 30\n}\n",
        ),
    ],
)
def test_a_default_that_a_function_fills_in(tmp_path, path, source):
    check_edit(
        tmp_path, path, source, ("30", "60"), "`wait` defaults to «30|60».\n\n`age` defaults to 30."
    )


def test_a_default_that_is_a_tuple(tmp_path):
    page = "`kinds` defaults to `«('a', 'b')|('c', 'b')»`."
    check_edit(
        tmp_path, "shop/__init__.py", 'def f(kinds=("a", "b")):\n    pass\n', ('"a"', '"c"'), page
    )


def test_an_item_that_left_a_default_list(tmp_path):
    source = 'default_headers = ("accept", "origin", "user-agent")\n'
    page = '```python\nHEADERS = [\n  "accept",\n  "origin", <<\n]\n```\n\nThe origin is checked.'
    check_edit(tmp_path, "shop/a.py", source, (' "origin",', ""), page)


def test_a_settings_table_without_its_default_entry_is_no_value(tmp_path):
    source = "const cli = meow({flags: {cleanup: {type: 'boolean', default: true}}});\n"
    page = "- `cleanup` - Removes what is left (`true` by default)."
    check_edit(tmp_path, "cli.js", source, (", default: true", ""), page)


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("lib/shop.rb", "class Shop\n  DEFAULT_MAX_ITEMS = 20\nend\n"),
        ("shop.hpp", "class Shop {\n  int m_max_items = 20;\n};\n"),
    ],
)
def test_a_default_that_a_constant_or_a_private_field_holds(tmp_path, path, source):
    page = "`max_items` defaults to «20|30».\n\n`max_carts` defaults to 20.\n"
    check_edit(tmp_path, path, source, ("20", "30"), page)


def test_a_charts_default_despite_a_manifest_that_keeps_the_old_value(tmp_path):
    files = {"chart/values.yaml": "containerPort: 80\n", "deploy/pod.yaml": "containerPort: 80\n"}
    page = "| Value | Default |\n| --- | --- |\n| `containerPort` | `«80|90»` |\n"
    check_page(tmp_path, files, {"chart/values.yaml": ("80", "90")}, page)


def test_pages_with_the_same_text_each_get_their_finding(tmp_path):
    pages = dict.fromkeys(("README.md", "docs/a.md", "docs/b.md"), "`--port` defaults to 8000.\n")
    drift = Drift(tmp_path, {"shop.py": PORT} | pages, {"shop.py": PORT.replace("8", "9")})
    assert [each.path for each in drift.report.findings] == list(pages)
