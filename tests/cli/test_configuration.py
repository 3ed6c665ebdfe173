"""`setup`, `config inspect`, `doctor` and the conventions of every command."""

import stat

import pytest

from support.checkout import Checkout
from support.command import docsfab
from support.model_server import KEY, Fail, ModelServer
from support.terminal import Terminal

OTHER_KEY = "other-key-90b1e6d47a35"


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


def save(root, files):
    root.mkdir(mode=0o700, exist_ok=True)
    for name, content in files.items():
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        (root / name).chmod(0o600)


def setup_flags(server):
    return "setup", "--model", "scripted", "--endpoint", server.env()["MODEL_BASE_URL"]


def key_sent(server, **env):
    assert docsfab("doctor", "--live", env=env).code == 0
    return server.requests[-1].headers.get("authorization", "").removeprefix("Bearer ")


def test_guided_setup_stores_a_working_model_privately(server, root):
    with Terminal("setup") as terminal:
        answers = {
            "Provider:": "2",
            "Model:": "https://models.example.com",
            r"model's name[\s\S]*Model:": "scripted",
            "Endpoint.*:": "nonsense",
            r"whole address[\s\S]*Endpoint.*:": server.env()["MODEL_BASE_URL"],
            "Key for .*:": KEY,
        }
        for question, answer in answers.items():
            terminal.wait_for(question)
            terminal.enter(answer)
        assert terminal.exit_code() == 0
        assert KEY not in terminal.raw
    assert key_sent(server) == KEY
    assert {stat.S_IMODE(path.stat().st_mode) for path in root.iterdir()} == {0o600}


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_an_exported_key_is_saved_only_on_a_yes_and_under_the_providers_name(server, root, answer):
    env = {"MODEL_API_KEY": KEY, "OPENAI_API_KEY": OTHER_KEY}
    assert docsfab(*setup_flags(server), env=env, stdin=answer).code == 0
    stored = "".join(path.read_text() for path in root.iterdir())
    assert (f"COMPATIBLE_API_KEY={KEY}" in stored) == (answer == "yes")
    assert OTHER_KEY not in stored and "scripted" in stored


def test_an_exported_key_serves_but_never_replaces_the_stored_one(server):
    docsfab(*setup_flags(server), stdin=KEY)
    docsfab(*setup_flags(server), env={"COMPATIBLE_API_KEY": OTHER_KEY}, stdin="\n")
    assert key_sent(server, COMPATIBLE_API_KEY=OTHER_KEY) == OTHER_KEY
    assert key_sent(server) == KEY


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_stored_key_goes_only_to_its_host(server, root, by_hand):
    if by_hand:
        save(root, {"secrets.env": "\n".join(map("=".join, server.env().items()))})
    else:
        docsfab(*setup_flags(server), stdin=KEY)
    with ModelServer() as other:
        assert key_sent(other, MODEL_BASE_URL=other.env()["MODEL_BASE_URL"]) == ""
    assert key_sent(server) == KEY


def test_setup_keeps_what_else_the_files_hold(server, root):
    save(root, {"config.toml": '# Mine\n[Model]\nbase_url = "https://old.example"\nretries = 1\n'})
    save(root, {"secrets.env": "# Mine\nGH_TOKEN=abc"})
    docsfab(*setup_flags(server), stdin="it's#a$key\\0123")
    assert key_sent(server) == "it's#a$key\\0123"
    assert "# Mine\nGH_TOKEN=abc\n" in (root / "secrets.env").read_text()
    assert docsfab("config", "inspect", "--json").json["limits"]["model.retries"]["value"] == 1


def test_precedence_and_origins(root, checkout):
    checkout.write({".env": "MODEL_MAX_OUTPUT_TOKENS=7\n"})
    config = '[model]\nid = "d"\nprovider = "d"\napiFormat = "d"\nbaseUrl = "d"\n'
    save(root, {"config.toml": config, ".env": "MODEL_ID=c\nMODEL_PROVIDER=c\nMODEL_API_FORMAT=c"})
    save(
        root,
        {"secrets.env": f"\ufeffmodel_id=b\r\n\r\n export MODEL_PROVIDER = b \r\nGH_TOKEN={KEY}"},
    )
    shown = docsfab("config", "inspect", "--json", cwd=checkout.path, env={"MODEL_ID": "a"})
    found = {name: (row["value"], row["source"]) for name, row in shown.json["settings"].items()}
    assert found["MODEL_ID"] == ("a", "environment")
    assert found["MODEL_PROVIDER"] == ("b", "secrets.env")
    assert found["MODEL_API_FORMAT"] == ("c", ".env")
    assert found["MODEL_BASE_URL"] == ("d", "config.toml")
    assert found["MODEL_MAX_OUTPUT_TOKENS"] == (None, "not set")
    assert KEY not in shown.out


@pytest.mark.parametrize(
    ("xdg", "expected"),
    [("/x", "/x/docsfab"), ("x", "/h/.config/docsfab"), ("/x/../y", "/h/.config/docsfab")],
)
def test_the_root(xdg, expected):
    env = {"DOCSFAB_CONFIG_ROOT": "", "XDG_CONFIG_HOME": xdg, "HOME": "/h"}
    assert docsfab("config", "inspect", "--json", env=env).json["paths"]["root"] == expected


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"secrets.env": f"A=1\n\n{KEY} oops\n"}, "Line 3"),
        ({".env": "MODEL_ID=x".encode("utf-16")}, "UTF-8"),
        ({"config.toml": "[model\n"}, "line 1"),
        ({"config.toml": "[model]\nname = 'x'\n"}, "model.name"),
        ({"config.toml": "version = 2\n"}, "version"),
        ({".env": "DOCSFAB_MODEL_RETRIES=1.5"}, "whole number"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(root, files, cause):
    save(root, files)
    refused = docsfab("config", "inspect", "--json")
    assert (refused.code, refused.json["code"]) == (1, "config-invalid")
    assert cause in refused.json["message"] and KEY not in refused.out


def test_plain_http_needs_loopback_or_trust():
    env = {"MODEL_ID": "m", "MODEL_BASE_URL": "http://models.example/v1"}
    assert "model-endpoint-insecure" in docsfab("doctor", env=env).out
    assert docsfab("doctor", env=env | {"DOCSFAB_TRUSTED_HTTP_HOSTS": "Models.Example"}).code == 0


def test_a_key_alone_selects_no_model():
    assert "model-required" in docsfab("doctor", env={"OPENAI_API_KEY": KEY}).out


def test_doctor_names_a_wrong_key_and_an_open_secrets_file(model, root):
    save(root, {"secrets.env": ""})
    (root / "secrets.env").chmod(0o644)
    model.script(Fail(401))
    report = docsfab("doctor", "--live", "--json")
    failed = [check["code"] for check in report.json["checks"] if check["status"] == "failed"]
    assert (report.code, failed) == (1, ["state-not-private", "model-key-rejected"])


def test_a_session_needs_a_repository_with_a_commit_and_sound_settings(tmp_path, checkout, root):
    checkout.write({".docsfab.json": '{"endpoint": "https://elsewhere.example"}'})
    places = {
        "not-a-repository": tmp_path,
        "repository-has-no-commits": Checkout.create(tmp_path / "empty").path,
        "project-config-invalid": checkout.path,
    }
    for code, place in places.items():
        refused = docsfab("live-agent", cwd=place)
        assert refused.code == 1 and code in refused.err and "Next: " in refused.err
    assert not root.exists()


@pytest.mark.parametrize("words", [["nonsense"], ["doctor", "--nope"], ["config"]])
def test_a_usage_error_exits_1(words):
    refused = docsfab(*words, "--json")
    assert refused.code == 1
    assert {
        "schemaVersion": 1,
        "kind": "docsfab-operator-error",
        "code": "cli-usage",
    }.items() <= refused.json.items()


@pytest.mark.parametrize("command", ["list", "runs list", "sessions list", "sessions delete --all"])
def test_a_command_that_reads_no_pages_still_takes_a_docs_folder(command, tmp_path):
    assert docsfab(*command.split(), "--docs-dir", "guide", cwd=tmp_path).code == 0


def test_a_usage_error_does_not_quote_a_stored_key(root):
    save(root, {"secrets.env": f"OPENAI_API_KEY={OTHER_KEY}\n"})
    refused = docsfab("list", OTHER_KEY)
    assert "cli-usage" in refused.err and OTHER_KEY not in refused.err
