"""How manifests state what they support, and how pages repeat it."""

import pytest

from support.drift import check_edit, check_page

PACKAGE = {"package.json": '{"name": "shop", "version": "2.1.0"}'}


def check(folder, path, before, after, page):
    return check_page(folder, {path: before}, {path: after}, page)


def classifiers(*versions):
    listed = ", ".join(f'"Programming Language :: Python :: {each}"' for each in versions)
    return f'setup(name="shop", classifiers=[{listed}])\n'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            'setup(python_requires=">=2.7,!=3.0.*,!=3.1.*,!=3.2.*,!=3.3.*")\n',
            'setup(python_requires=(\n">=2.7,!=3.0.*,!=3.1.*,"\n"!=3.2.*,!=3.3.*,!=3.4.*"\n))\n',
        ),
        (classifiers("2", "2.7", "3", "3.4", "3.5"), classifiers("2", "2.7", "3", "3.5")),
    ],
)
def test_one_of_two_series_rises(tmp_path, before, after):
    page = "It supports Python 2.7 and 3.4+. <<\n\nOn Python 2.7 it returns bytes."
    check(tmp_path, "setup.py", before, after, page)


def test_a_classifier_of_a_whole_series(tmp_path):
    page = "## Which Python versions are supported?\n\n*2.7* and *3.X*. <<\n\nIt needs Python 3."
    check(tmp_path, "setup.py", classifiers("2", "3"), classifiers("3"), page)


def test_metadata_in_a_dictionary(tmp_path):
    source = 'facts = dict(install_requires=["Cart>=2.2"])\nfacts["python_requires"] = ">=3.7"\n'
    after = source.replace("2.2", "3.2").replace("3.7", "3.9")
    check(tmp_path, "setup.py", source, after, "Needs Cart 2.2+. <<\n\nNeeds Python 3.7+. <<")


def test_a_first_minimum(tmp_path):
    after = '{"name": "shop", "engines": {"node": ">=16"}}'
    page = "Requires Node.js 12 or later. <<\n\nShop is faster on Node.js 18."
    drift = check(tmp_path, "package.json", '{"name": "shop"}', after, page)
    assert drift.report.findings[0].summary.endswith("Node.js is now 16.")


def test_the_ways_to_write_a_version(tmp_path):
    page = """
        ![](https://example.com/badge/python-3.7+-blue.svg) <<

        You need a Python interpreter, version 3.7 or later. <<

        We support Python 3.8 and newer. <<

        For Python 3.8, add a backport. ??

        In Python 3.8 the operator was added.

        On Python 3.8 and later it is faster.

        ```
        conda create -n shop python=3.7 ??
        FROM python:3.8-slim ??
        FROM python:3.9-slim
        tox -e py37-fast ??
          File "/usr/lib/python3.7/os.py", line 1
        ```

        ## Requirements

        * Python
          * 3.7 <<
          * 3.9

        | System | Tested Python versions | Kernel |
        | --- | --- | --- |
        | One | 3.7, 3.9 | 5.1 | <<
        | Two | 3.9 | 3.7 |

        | Shop | Supported Python versions |
        | --- | --- |
        | 1.0 | 3.7, 3.8 |
        """
    source = 'setup(name="shop", python_requires=">=3.7")\n'
    check(tmp_path, "setup.py", source, ("3.7", "3.9"), page)


def test_what_needs_a_dropped_python(tmp_path):
    source = '[project]\nname = "shop"\nrequires-python = ">=3.8"\n'
    page = """
        Run `tox -e py38`. ??

        Run `tox -e py39`.

        Name your file like `linux-py3.8-requirements.txt`.

        On Python < 3.9, install the backport. ??

        Python < 3.9 is not supported.
        """
    check_page(tmp_path, {"pyproject.toml": source}, {"pyproject.toml": ("3.8", "3.9")}, page)


def test_a_framework_version_that_is_no_longer_listed(tmp_path):
    source = (
        'setup(name="shop", classifiers=["Framework :: Web :: 2.2", "Framework :: Web :: 3.2"])'
    )
    page = "It supports Web 2.2 and 3.2. <<\n\nWeb 2.2 brought the forms that this page is about."
    check_edit(tmp_path, "setup.py", source, ('"Framework :: Web :: 2.2", ', ""), page)


def test_a_dropped_series_of_the_runtime(tmp_path):
    page = "Python 2 has two kinds of string. <<\n\nUse an older release for Python 2."
    source = 'setup(name="shop", python_requires=">=2.7")\n'
    check_page(tmp_path, {"setup.py": source}, {"setup.py": ("2.7", "3.6")}, page)


def test_the_last_major_version_called_current(tmp_path):
    page = "The current stable release is `2.x`. <<\n\nSee the `2.x` branch."
    check_page(tmp_path, PACKAGE, {"package.json": ("2.1.0", "3.0.0")}, page)


def test_the_go_line_that_the_tool_adds_is_no_new_minimum(tmp_path):
    before = "module example.com/shop\n"
    check(tmp_path, "go.mod", before, f"{before}\ngo 1.13\n", "It requires Go 1.10+.")


def test_a_needed_release_is_no_pin(tmp_path):
    before = '[package]\nname = "shop"\nversion = "3.8.0"\n'
    page = """
        The plugin requires `shop` 3.8.0.

        ```
        shop 3.8.0  # you need at least 3.8.0
        shop = "3.8.0" <<
        ```
        """
    check(tmp_path, "Cargo.toml", before, before.replace("3.8", "3.9"), page)
