"""What the code refutes whatever changed: for `audit` in any line, for `impact` in a new one."""

from textwrap import dedent

import pytest

from docsfab.runtime.analysis.audit.auditing import audit_checkout
from docsfab.runtime.analysis.pages.scope import PageScope
from docsfab.runtime.system.settings.limits import Limits
from support.drift import Drift

CODE = {
    "pyproject.toml": """
        [project]
        name = "shop"
        requires-python = ">=3.11"
        [project.scripts]
        shop = "shop.cli:main"
        """,
    "shop/__init__.py": "from .cart import Cart, Sub, open_cart, send\n",
    "shop/cart.py": """
        class Cart:
            def __init__(self, max_items=20): ...
            def total(self, with_tax=True): ...
        class Sub(Cart): ...
        def open_cart(name, retries=3): ...
        def send(cart, **headers): ...
        """,
    "shop/cli.py": """
        parser.add_argument("--timeout", default=30)
        parser.add_argument("--delay-ms", default=2000)
        parser.add_argument("--jobs", default=0)
        parser.add_argument("--color", default="auto")
        parser.add_argument(f"--use-{engine}")
        parser.add_argument("--skip-" + step)
        parser.add_argument("--page-size", default=10)
        parser.set_defaults(page_size=pick())
        commands.add_parser("sync")
        """,
    "guide/book.toml": "max-results = 20\n",
    "README.md": "# Shop\n",
}


def python(*lines):
    return "```python\n" + "\n".join(lines) + "\n```"


def codes(folder, text):
    drift = Drift(folder, CODE, {"README.md": f"# Shop\n\n{text}\n"})
    checkout = drift.checkout
    audited = audit_checkout(checkout.repository, PageScope.of(checkout.path), Limits())
    found, same = ([(f.code, f.subject) for f in r.findings] for r in (drift.report, audited))
    assert found == same
    assert not any(finding.fix for finding in drift.report.findings)
    return found


@pytest.mark.parametrize(
    ("text", "code", "subject"),
    [
        ("```sh\n$ shop sync \\\n  --dry-run\n```", "flag-unknown", "--dry-run"),
        ("Run `shop --dry-run`.", "flag-unknown", "--dry-run"),
        ("- `--timeout`\n- `--jobs`\n- `-c`, `--color`\n- `--fast`", "flag-unknown", "--fast"),
        ("`--timeout` defaults to 45.", "default-wrong", "45"),
        ("| Flag | Default |\n| --- | --- |\n| `--timeout` | `45` |", "default-wrong", "45"),
        ("## `--color`\n\nWhen to use it.\n\nDefault: `never`", "default-wrong", "never"),
        ("- `max_items`: the limit (default: 50)", "default-wrong", "50"),
        (python("import shop", "shop.open_cart('a', tries=1)"), "keyword-unknown", "tries"),
        (python("from shop import Sub", "Sub(name=1)"), "keyword-unknown", "name"),
        (python("c = shop.Cart()", "c.total(retries=1)"), "keyword-unknown", "retries"),
        (python("from shop import close_cart"), "lost-name", "close_cart"),
        (python("import shop", "c = shop.Cart()", "c.fetch_all()"), "lost-name", "fetch_all"),
        (python("import shop", "shop.fetch_all()"), "lost-name", "fetch_all"),
        ("Shop requires Python 3.9 or later.", "version-unsupported", "3.9"),
        ("## Requirements\n\n- Python 3.9+", "version-unsupported", "3.9"),
        ("See [the guide](guide.md).", "broken-link", "guide.md"),
    ],
)
def test_a_false_claim(tmp_path, text, code, subject):
    assert codes(tmp_path, text) == [(code, subject)]


@pytest.mark.parametrize(
    "text",
    [
        "`pip install --upgrade shop`, `shop --help`, `shop --no-color` and `shop --your-flag`",
        "`shop sync -- --verbose`, `shop run tests --verbose` and `shop plugin --verbose`",
        "`shop --timeout 3 | grep --count a`",
        "`shop --color=--force`. A plugin may add a flag, as in `shop --log-output a`.",
        "The old `shop --dry-run` is gone.",
        "Run `shop --timeout 3`, or `shop --timeo 3` for short.",
        "`--page-size` defaults to 25.",
        "`shop --use-fast` and `shop --skip-lint`",
        "```sh\nshop --timeout 3  # as with curl --max-time\n```",
        "`--timeout` defaults to 30. `--delay-ms` defaults to 2 seconds. `--jobs` defaults to 4.",
        "`--timeout` defaults to 45 on Windows. The default port is 80.",
        "`max-results` defaults to 30.",
        "`--color` defaults to the terminal's choice.",
        python("import shop", "shop.send(c, accept='a')", "other.open_cart(tries=1)"),
        python("from other import open_cart", "open_cart(tries=1)"),
        python("import shop", "text = shop.Cart().total()", "text.splitlines()"),
        python("def open_cart(tries): ...", "open_cart(tries=1)"),
        "Shop requires Python 3.11+. It needs Python 3. The plugin requires Python 3.8 or later.",
    ],
)
def test_a_claim_that_the_code_does_not_refute(tmp_path, text):
    assert codes(tmp_path, text) == []


def test_impact_leaves_a_false_line_that_the_change_did_not_write(tmp_path):
    page = "`--timeout` defaults to 45. See [more](more.md).\n"
    drift = Drift(tmp_path, CODE | {"README.md": page}, {"README.md": f"# Shop\n\n{page}"})
    assert drift.places == []


def test_impact_finds_a_link_to_a_heading_that_the_change_renamed(tmp_path):
    files = {"README.md": "[Use](docs/a.md#use)\n", "docs/a.md": "# Use\n"}
    assert Drift(tmp_path, files, {"docs/a.md": "# Usage\n"}).places == [("README.md", 1)]


@pytest.mark.parametrize(("last", "is_found"), [("true", False), ("3", True)])
def test_a_table_of_nothing_but_true_lists_names(repo, last, is_found):
    code = f"export const options = {{sendMail: true, keepCart: true, maxItems: {last}}};\n"
    repo.commit({"index.js": code, "README.md": "`sendMail` defaults to `false`.\n"})
    report = audit_checkout(repo.repository, PageScope.of(repo.path), Limits())
    assert bool(report.findings) == is_found


def audited(repo, files):
    repo.commit(files)
    report = audit_checkout(repo.repository, PageScope.of(repo.path), Limits())
    return [each.subject for each in report.findings]


GO_SETTINGS = 'package shop\ntype Config struct {\n\tKeepCart bool `yaml:"keep_cart"`\n}\n'
MAN_PAGE = ".TH SHOP 1\n.SH OPTIONS\n.TP\n\\fB\\-\\-max\\-items\\fR\nThe limit. Default: 9.\n"
FLAG = 'parser.add_argument("--max-items", default=20)\n'


@pytest.mark.parametrize(
    ("code", "page", "found"),
    [
        # Through a constant of another file.
        (
            {"a.py": "DEFAULT_LIMIT = 20\n", "b.py": "def fill(max_items=a.DEFAULT_LIMIT): ...\n"},
            "`max_items` defaults to 9 items (see below).",
            ["9"],
        ),
        (
            {"a.py": 'SETTINGS = (Setting("max_items", 20, "The limit"),)\n'},
            "The `max_items` argument defaults to 9, but this can be changed.",
            ["9"],
        ),
        (
            {"a.py": FLAG, "b.py": 'other.add_argument("--max-items")\n'},
            "`--max-items` defaults to 9.",
            [],
        ),
        # Under another spelling of the name.
        ({"a.rb": "DEFAULT_MAX_ITEMS = 20\n"}, "- `max_items`: the limit. Default: 9", ["9"]),
        # A switch that nothing turns on, and one that something does.
        ({"a.go": GO_SETTINGS}, "`keep_cart` defaults to `true`.", ["true"]),
        (
            {"a.go": GO_SETTINGS + "func f() { c.KeepCart = true }\n"},
            "`keep_cart` defaults to `true`.",
            [],
        ),
        # By the code's own description.
        (
            {"a.rs": "struct A {\n/// [default: 20]\n#[arg(long)]\nmax_items: Option<u8>,\n}\n"},
            "```\n  --max-items <N>\n        The limit\n\n        [default: 9]\n```",
            ["9"],
        ),
        ({"a.py": FLAG}, "```\n  [--max-items=N]  # The limit (default: 9)\n```", ["9"]),
        (
            {"variables.tf": 'variable "max_items" {\n  default = 20\n}\n'},
            "```hcl\n# Defaults to 9.\nmax_items = 3\n```",
            ["9"],
        ),
        # Zero is a default, unless the code replaces it.
        ({"a.py": "def fill(max_items=0): ...\n"}, "`max_items` defaults to 9.", ["9"]),
        (
            {"a.py": "def fill(max_items=0):\n  go(max_items or n)\n"},
            "`max_items` defaults to 9.",
            [],
        ),
        ({"a.py": FLAG}, "`--max-items` will default to 9.", []),
        ({"a.py": FLAG}, "`--max-items` defaults to 9 (fallback: `20`).", []),
        (
            {"a.py": "def fill(cart_style='wide'): ...\n"},
            "`cart_style`: the default `slim` look.",
            [],
        ),
    ],
)
def test_where_a_default_is_read_from(repo, code, page, found):
    assert audited(repo, code | {"README.md": f"# Shop\n\n{page}\n"}) == found


def test_a_default_in_a_man_page(repo):
    assert audited(repo, {"a.py": FLAG, "doc/shop.1": MAN_PAGE}) == ["9"]


def test_a_page_beside_other_code_is_not_about_a_namesake(repo):
    files = {"a/a.py": FLAG, "b/b.py": "", "b/README.md": "`--max-items` defaults to 9.\n"}
    assert audited(repo, files) == []


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ("", ["--turbo", "--eager"]),
        ("parser.parse_known_args()\n", []),
    ],
)
def test_a_subcommand_may_pass_its_flags_on(repo, code, found):
    page = "`shop --timeout 1 --jobs 2` or `shop sync --turbo --eager`\n"
    files = {path: dedent(text) for path, text in CODE.items()}
    files["shop/cli.py"] += code
    assert audited(repo, files | {"README.md": page}) == found


def test_a_program_that_no_manifest_names_is_known_by_its_flags(repo):
    flags = [f"--{word}-mode" for word in ("fast", "slow", "safe", "loud", "calm")]
    code = "".join(f'case "{flag}":\n' for flag in flags)
    page = f"`shop {' '.join(flags)} --turbo` and `other --fast-mode --eager`\n"
    assert audited(repo, {"shop.c": f"void shop() {{\n{code}}}\n", "README.md": page}) == [
        "--turbo"
    ]
