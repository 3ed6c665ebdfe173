"""Libraries, modules, files and build targets that the project gave up."""

import pytest

from support.drift import check_edit, check_page

PYTHON = {"pyproject.toml": '[project]\nname = "shop"\n[project.scripts]\nshop = "shop.cli:main"\n'}
PACKAGE = {"package.json": '{"name": "shop", "version": "2.1.0"}'}


def test_a_make_target(tmp_path):
    source = "test:\n\tpytest\n\nserve:\n\tshop\n\nlint:\n\truff\n"
    edit = "test:\n\tpytest\n\nrun:\n\tshop\n"
    check_edit(
        tmp_path, "Makefile", source, edit, "`make «serve|run»`\n\n`make test`\n\n`make lint` <<"
    )


def test_a_file_that_contributors_use(tmp_path):
    files = {**PYTHON, "setup.py": "setup()\n"}
    page = "# Development\n\nRun `python setup.py sdist`. <<\n\nList it in your `setup.py`."
    check_page(tmp_path, files, {"setup.py": None}, page)


def test_a_dependency_that_left_the_manifest(tmp_path):
    files = {
        "package.json": '{"name": "shop", "dependencies": {"speedy": "1", "other": "1"}}',
        "index.js": "require('speedy');\nrun();\n",
    }
    edits = {"package.json": ('"speedy": "1", ', ""), "index.js": "run();\n"}
    page = """
        Globs take [speedy options](https://example.com/). <<

        ## Related

        [speedy](https://example.com/)
        """
    check_page(tmp_path, files, edits, page)


def test_a_script_loaded_by_its_path_in_the_package(tmp_path):
    page = "```js\nconst a = require('shop/lib/sync') <<\nconst b = require('other/lib/sync')\n```"
    check_edit(tmp_path, "lib/sync.js", "module.exports = 1\n", None, page)


def test_a_package_that_can_no_longer_be_called(tmp_path):
    source = "module.exports = function shop() {}\n"
    page = """
        ```js
        const shop = require('shop') <<
        shop()
        ```

        ```js
        const all = require('shop')
        all.shop()
        ```
        """
    check_edit(tmp_path, "index.js", source, ("module.exports", "exports.shop"), page)


def test_a_renamed_file_by_its_bare_name(tmp_path):
    files = {"shop/rates.py": "A = 1\nB = 2\n"}
    edits = {"shop/rates.py": None, "shop/tariffs.py": "A = 1\nB = 2\n"}
    page = """
        In the `shop` folder, rates are in `«rates|tariffs».py`.

        Write your own `rates.py`.

        See `rates.py`. ??
        """
    check_page(tmp_path, files, edits, page)


@pytest.mark.parametrize(
    ("path", "source"),
    [("shop/a.py", "import speedy\nimport json\n"), ("a.js", "require('speedy');\nrun();\n")],
)
def test_a_library_that_is_no_longer_imported(tmp_path, path, source):
    page = """
        If speedy is installed, it reads the files. <<

        It uses [speedy](https://example.com/) to read them. <<

        It is speedy, and `speedy` is another project.
        """
    check_edit(tmp_path, path, source, source.partition("\n")[2], page)


def test_a_library_that_another_file_still_imports(tmp_path):
    files = {"shop/a.py": "import speedy\nA = 1\n", "shop/b.py": "from speedy.io import read\n"}
    check_page(tmp_path, files, {"shop/a.py": "A = 1\n"}, "It uses `speedy`.")


def test_a_removed_package_with_an_empty_first_file(tmp_path):
    files = {"shop/__init__.py": "A = 1\n", "shop/ext/__init__.py": "", "shop/ext/shop.py": "B = 2"}
    page = "See `shop.ext`. <<\n\n```python\nfrom shop import A\n```"
    check_page(tmp_path, files, {"shop/ext/__init__.py": None, "shop/ext/shop.py": None}, page)


def test_a_dropped_series_of_a_dependency(tmp_path):
    source = '{"peerDependencies": {"packer": "^4.2.0 || ^5.0.0"}}'
    page = "Only for packer v4: <<\n\nOnly for packer v5:"
    check_edit(tmp_path, "package.json", source, ("^4.2.0 || ", ""), page)


def test_a_subpath_of_a_package_that_became_a_module(tmp_path):
    page = "```js\nrequire('shop/browser'); <<\nrequire('shop/package.json');\n```"
    check_page(tmp_path, PACKAGE, {"package.json": ("{", '{"type": "module", ')}, page)
