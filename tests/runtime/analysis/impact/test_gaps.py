import pytest

from support.ranked import CACHE, CLI, FILES, NEW_FLAG, changed


def subjects(folder, edits, files=None):
    return [gap.subject for gap in changed(folder, edits, files, suspects=0).gaps]


def test_one_option_in_several_spellings_is_one_gap(tmp_path):
    more = 'DEFAULT_RETRY_DELAY = 5\nimport os\nos.environ.get("FETCH_RETRY_DELAY")\n'
    (gap,) = changed(tmp_path, {"fetch/cli.py": NEW_FLAG["fetch/cli.py"] + more}).gaps
    assert gap.summary.startswith("The flag `--retry-delay` (also `FETCH_RETRY_DELAY`) is new")


def test_a_command_stands_for_its_flags_and_a_word_in_a_sentence_is_no_mention(tmp_path):
    command = (
        '    export = parser.add_subparsers().add_parser("export")\n'
        '    export.add_argument("--compress")\n    return'
    )
    page = {"docs/about.md": "Some of our users like to export their files later.\n"}
    assert subjects(tmp_path, {"fetch/cli.py": CLI.replace("    return", command)}, page) == [
        "export"
    ]


def test_a_function_among_described_ones_is_a_gap(tmp_path):
    source = CACHE + "\ndef clear_entries(store):\n    store.clear()\n"
    assert subjects(tmp_path, {"fetch/cache.py": source}) == ["clear_entries"]


@pytest.mark.parametrize(
    "edits",
    [
        {"fetch/cache.py": CACHE + "\ndef _sort_key(entry):\n    return entry.age\n"},
        {
            "fetch/cache.py": CACHE.replace("entry.created", "age_of(entry)")
            + "def age_of(e): ...\n"
        },
        {"fetch/strings.py": "def pad_left(text):\n    return text\n"},
        {"tests/helpers.py": "def make_store(): ...\n"},
    ],
)
def test_a_helper_is_no_gap(tmp_path, edits):
    assert subjects(tmp_path, edits) == []


def test_a_name_that_the_package_exports_is_a_gap(tmp_path):
    edits = {
        "fetch/strings.py": "def pad_left(text):\n    return text\n",
        "fetch/__init__.py": "from .strings import pad_left\n",
    }
    assert subjects(tmp_path, edits, {"fetch/__init__.py": "\n"}) == ["pad_left"]


def test_a_name_whose_entry_is_generated_is_no_gap(tmp_path):
    source = CACHE + "\ndef clear_entries(store):\n    store.clear()\n"
    page = {"docs/api.rst": ".. automodule:: fetch.cache\n   :members:\n"}
    assert subjects(tmp_path, {"fetch/cache.py": source}, page) == []


def test_a_removal_is_a_gap_until_the_changelog_has_it(tmp_path):
    source = "".join(line for line in FILES["fetch/cli.py"].splitlines(True) if "--" not in line)
    log = {"CHANGELOG.md": "Removed `--proxy-url`.\n"}
    assert subjects(tmp_path, {"fetch/cli.py": source}, log) == ["--retry-limit"]


CLIENT = """\
class Client:
    sent_count = 0
    open_sockets = 0

    def send_file(self, path): ...
    def close_all(self): ...
"""
CLIENT_PAGE = "# `Client`\n\nCall `send_file(path)`, and then `close_all()`.\n"


@pytest.mark.parametrize(
    ("member", "gaps"),
    [("def send_text(self): ...", ["send_text"]), ("last_reply = None", [])],
)
def test_a_field_is_no_gap_where_the_pages_describe_only_methods(tmp_path, member, gaps):
    files = {"fetch/client.py": CLIENT, "docs/client.md": CLIENT_PAGE}
    assert subjects(tmp_path, {"fetch/client.py": f"{CLIENT}    {member}\n"}, files) == gaps


def test_a_function_stands_for_the_new_types_in_its_signature(tmp_path):
    types = (
        "export interface Visitor { depth: number }\n"
        "export interface WalkOptions { visitor: Visitor }\n"
        "export interface Unrelated { size: number }\n"
        "export function walkTree(options: WalkOptions): void;\n"
    )
    files = {"package.json": '{"name": "fetch"}', "index.d.ts": "\n"}
    assert sorted(subjects(tmp_path, {"index.d.ts": types}, files)) == ["Unrelated", "walkTree"]


@pytest.mark.parametrize(("page", "gaps"), [("Call `step_3()`.\n", ["step_9"]), ("Run it.\n", [])])
def test_a_header_that_no_page_describes_has_no_gaps(tmp_path, page, gaps):
    header = "".join(f"int step_{number}(void);\n" for number in range(8))
    files = {"include/steps.h": header, "docs/steps.md": page}
    assert subjects(tmp_path, {"include/steps.h": header + "int step_9(void);\n"}, files) == gaps


@pytest.mark.parametrize(
    ("page", "gaps"),
    [("Call `sandbox(folder)`.\n", ["mount_points"]), ("The `sandbox` has a `folder`.\n", [])],
)
def test_a_parameter_is_a_gap_only_where_its_function_is_shown(tmp_path, page, gaps):
    files = {"fetch/box.py": "def sandbox(folder): ...\n", "docs/box.md": page}
    edit = {"fetch/box.py": "def sandbox(folder, mount_points=()): ...\n"}
    assert subjects(tmp_path, edit, files) == gaps


@pytest.mark.parametrize(
    ("line", "gaps"),
    [
        ("Its `get` method will stage what it fetched in `folder`.", ["stage"]),
        ("It clones the files to `./.stage` before it starts.", ["stage"]),
        ("After `get` is done, you may run `fetch stage` too.", []),
    ],
)
def test_only_a_word_that_is_written_as_code_is_a_mention(tmp_path, line, gaps):
    command = '    parser.add_subparsers().add_parser("stage")\n    return'
    edit = {"fetch/cli.py": CLI.replace("    return", command)}
    assert subjects(tmp_path, edit, {"docs/about.md": line}) == gaps


def test_a_method_stands_for_the_field_that_it_sets(tmp_path):
    files = {"fetch/client.py": CLIENT, "docs/client.md": CLIENT_PAGE + "Read `sent_count`.\n"}
    more = (
        "    proxy_host = None\n    def go_through(self, host):\n        self.proxy_host = host\n"
    )
    assert subjects(tmp_path, {"fetch/client.py": CLIENT + more}, files) == ["go_through"]
