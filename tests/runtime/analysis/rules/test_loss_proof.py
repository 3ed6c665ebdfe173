"""A lost declaration gives a finding only with proof. Without, its mentions are suspects."""

import pytest

from docsfab.runtime.analysis.audit.auditing import audit_checkout
from docsfab.runtime.analysis.pages.scope import PageScope
from docsfab.runtime.system.settings.limits import Limits
from support.drift import MANIFESTS, Drift, check_edit, check_page

FLAGS = 'p.add_argument("--no-stash")\np.add_argument("--quiet")\n'
TEST = {"tests/test_cli.py": 'run("--no-stash")\n'}


def test_a_flag_that_left_its_neighbours_is_lost_whatever_a_test_says(tmp_path):
    edits = {"cli.py": 'p.add_argument("--quiet")\n'}
    check_page(tmp_path, {"cli.py": FLAGS, **TEST}, edits, "Use `--no-stash`. <<")


@pytest.mark.parametrize(("tests", "mark"), [(TEST, "??"), ({}, "<<")])
def test_flags_that_are_now_declared_in_an_unknown_way(tmp_path, tests, mark):
    edits = {"cli.py": "parse(switches_of(Settings))\n"}
    check_page(tmp_path, {"cli.py": FLAGS, **tests}, edits, f"Use `--no-stash`. {mark}")


def test_settings_whose_whole_file_went(tmp_path):
    files = {"cli.py": FLAGS + 'os.getenv("SHOP_HOME")\n', "main.py": "import cli\n"}
    edits = {"cli.py": None, "main.py": "import toolkit\n"}
    check_page(tmp_path, files, edits, "Use `--no-stash`. ??\n\nSet `SHOP_HOME`. ??")


@pytest.mark.parametrize(
    ("name", "rest", "mark"),
    [
        ("SHOP_HOME", "load_defaults()", "<<"),
        ("XDG_CONFIG_HOME", "load_defaults()", "??"),
        ("APP_HOME", "", "<<"),
        ("KUBECONFIG", "", "??"),
    ],
)
def test_a_variable_that_a_library_may_read(tmp_path, name, rest, mark):
    kept = 'import os\nos.getenv("SHOP_PORT")\n'
    source = f'{kept}os.getenv("{name}")\n'
    check_edit(tmp_path, "shop/a.py", source, f"{kept}{rest}\n", f"Set `{name}`. {mark}")


def test_a_member_that_its_file_still_has_and_the_tests_still_use(tmp_path):
    source = "class Request\n  def url\n  end\n  def body\n  end\nend\n"
    edit = "class Request\n  forward url: 1\n  def body\n  end\nend\n"
    files = {"lib/request.rb": source, "spec/request_spec.rb": "request.url\n"}
    check_page(tmp_path, files, {"lib/request.rb": edit}, "Call `Request#url`. ??")


def test_a_key_that_left_somebodys_settings(tmp_path):
    source = "[jobs.check_win]\nrun = 1\n[jobs.test]\nrun = 2\n"
    check_edit(tmp_path, "shop.toml", source, "[jobs.test]\nrun = 2\n", "Add `check_win`. ??")


@pytest.mark.parametrize(
    ("reader", "edits", "mark"),
    [
        ("secret", {}, "??"),
        ("secret", {"templates/secret.yaml": "kind: Secret\n"}, "<<"),
        ("pod", {"templates/pod.yaml": "kind: Pod\n"}, "<<"),
    ],
)
def test_a_value_that_only_a_withheld_template_may_read(tmp_path, reader, edits, mark):
    files = {
        "Chart.yaml": "name: shop\n",
        "values.yaml": "replicas: 1\nadminUser: ann\n",
        "templates/secret.yaml": "kind: Secret\n",
        f"templates/{reader}.yaml": "user: {{ .Values.adminUser }}\n",
    }
    check_page(
        tmp_path, files, {"values.yaml": "replicas: 1\n"} | edits, f"Set `adminUser`. {mark}"
    )


def test_a_function_is_no_key_of_a_workflow(tmp_path):
    source = "def update_matrix():\n    go()\n\ndef run():\n    go()\n"
    page = "```yaml\njobs:\n  update_matrix: ??\n```\n\nCall `update_matrix()`. <<"
    check_edit(tmp_path, "shop/a.py", source, "def run():\n    go()\n", page)


def test_a_positional_parameter_may_go_by_any_name(tmp_path):
    source = "export function pick(item_key) {\n  return table.get(item_key) || 1;\n}\n"
    edit = ("item_key", "item_keys")
    check_edit(tmp_path, "index.js", source, edit, "## pick(item_key) ??")


@pytest.mark.parametrize(
    ("path", "mark"), [("README.md", "<<"), ("CONTRIBUTING.md", "<<"), ("docs/deploy.md", "??")]
)
def test_a_script_of_the_readers_project(tmp_path, path, mark):
    source = '{"name": "shop", "scripts": {"build": "tsc", "lint": "eslint"}}'
    edit = ('"build": "tsc", ', "")
    check_edit(tmp_path, "package.json", source, edit, f"Run `npm run build`. {mark}", path)


@pytest.mark.parametrize("path", ["docs/plans/stash.md", "specs/stash.md"])
def test_a_plan_is_not_kept_true(tmp_path, path):
    edit = 'p.add_argument("--quiet")\n'
    check_edit(tmp_path, "cli.py", FLAGS, edit, "Add `--no-stash`. ??", path)


def test_a_requirement_is_false_but_a_features_need_is_not(tmp_path):
    source = '[project]\nname = "shop"\nrequires-python = ">=3.9"\n'
    page = """
        # Patterns

        Shop requires Python 3.9 or later. <<

        The `union` option requires Python 3.9 or later. ??

        Shop `^1.0` works with Python 3.9 or later. ??
        """
    check_edit(tmp_path, "pyproject.toml", source, ("3.9", "3.10"), page, "docs/patterns.md")


def test_the_last_release_stays_the_one_to_install(tmp_path):
    source = '{"name": "shop", "version": "1.4.0"}'
    edit = ("1.4.0", "2.0.0-next.1")
    check_edit(tmp_path, "package.json", source, edit, "`npm install shop@1.4.0` ??")


def test_a_word_in_a_links_title_is_no_folder(tmp_path):
    page = 'See [it].\n\n[it]: https://example.com/a "The doc of it"'
    check_page(tmp_path, {"doc/a.css": "a {}\n"}, {"doc/a.css": None}, page)


def test_a_silenced_line_is_no_suspect(tmp_path):
    page = "<!-- docsfab-ignore -->\nUse `--no-stash`.\n"
    files = {"cli.py": FLAGS, "README.md": page, **TEST}
    report = Drift(tmp_path, files, {"cli.py": "parse(switches_of(Settings))\n"}).report
    assert not [one for one in report.suspects if one.reason.startswith("Not proved")]


def test_an_audit_lists_a_name_whose_file_left_as_a_suspect(tmp_path):
    files = {**MANIFESTS["py"], "shop/__init__.py": "", "shop/a.py": "def load_cart():\n    go()\n"}
    checkout = Drift(
        tmp_path, files | {"README.md": "Call `load_cart()`.\n"}, {"shop/a.py": None}
    ).checkout
    report = audit_checkout(checkout.repository, PageScope.of(checkout.repository.root), Limits())
    assert not report.findings
    assert [(one.path, one.line) for one in report.suspects] == [("README.md", 1)]


def test_a_namespace_that_a_macro_now_opens(tmp_path):
    body = "\nint trace_depth(int skip) { return walk(skip) + frames(); }\n"
    source, edit = f"namespace shop {{{body}}}\n", f"SHOP_BEGIN{body}SHOP_END\n"
    check_edit(tmp_path, "include/shop.hpp", source, edit, "Call `shop::trace_depth(1)`. ??")


def test_a_folder_that_may_have_become_a_project(tmp_path):
    path = "src/Orm/RecordList.php"
    files = {path: "<?php\nclass RecordList {}\n", "src/Cart.php": "<?php\nclass Cart {}\n"}
    check_page(tmp_path, files, {path: None}, "Use `RecordList`. ??")


def test_a_row_about_an_earlier_release(tmp_path):
    source = '{"name": "a/shop", "require": {"php": "^8.1"}}'
    page = "## Requirements\n\n| Release | Needs |\n| --- | --- |\n| 9.8.0 | PHP 8.1 | ??"
    check_page(tmp_path, {"composer.json": source}, {"composer.json": ("8.1", "8.2")}, page)


def test_a_line_that_the_change_wrote(tmp_path):
    files = {"shop/a.py": "def load_cart():\n    go()\n\ndef short():\n    go()\n"}
    edits = {"shop/a.py": "", "README.md": "Call `load_cart`.\n\nTags are `short`.\n"}
    assert Drift(tmp_path, files, edits).places == [("README.md", 1)]


def test_an_absolute_path_may_be_one_in_a_container(tmp_path):
    page = "Set the entrypoint to `/bin/serve.sh`. ??\n\nRun `bin/serve.sh`. <<"
    check_page(tmp_path, {"bin/serve.sh": "run\n", "a.py": ""}, {"bin/serve.sh": None}, page)


def test_a_flag_after_another_programs_name(tmp_path):
    known = "```sh\nshop --no-stash\n"
    page = f"{known}shop python -m pip install --index-url x\nshop --turbo\n```\n"
    checkout = Drift(tmp_path, {**MANIFESTS["py"], "shop.py": FLAGS}, {"README.md": page}).checkout
    report = audit_checkout(checkout.repository, PageScope.of(checkout.repository.root), Limits())
    assert [one.subject for one in report.findings] == ["--turbo"]
