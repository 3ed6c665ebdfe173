"""The model client, through the installed command and each wire format."""

import json
import socket

import pytest

from support.command import docsfab
from support.model_server import DROP, FORMATS, KEY, Call, Events, Fail, Hold, call, say


@pytest.fixture(params=FORMATS.values())
def any_model(request, model, monkeypatch):
    monkeypatch.setenv("MODEL_API_FORMAT", request.param)
    return model


def chunk(*calls, finish=None):
    return {"choices": [{"delta": {"tool_calls": list(calls)}, "finish_reason": finish}]}


def read_call(path, **fields):
    return {"function": {"name": "read", "arguments": json.dumps({"path": path})}, **fields}


def test_it_streams_calls_tools_and_counts_usage(any_model, chat):
    any_model.script(
        say("Looking.", call("read", path="tool.py"), call("ls")), say("It is ", "ok.")
    )
    out = chat("check", "/usage")
    assert "Looking.\n" in out and "It is ok.\n" in out
    assert "2 model calls, 200 input tokens (0 cached), 20 output tokens" in out
    first, second = any_model.requests
    assert second.results == ['FLAG = "--quick"\n', "README.md\ndocs/guide.md\ntool.py"]
    assert KEY in str(first.headers)


def test_reasoning_goes_back_untouched_after_a_resume_but_to_no_other_model(any_model, chat):
    signature = "gAAA-sk-Zx81mQp02LkdUw7Ty65RvBn3"
    any_model.script(say(call("ls"), reasoning=signature))
    assert signature not in chat("one")
    chat("two")
    assert signature in any_model.requests[-1].text
    chat("three", env={"MODEL_ID": "another"})
    assert signature not in any_model.requests[-1].text


def test_arguments_cut_short_write_nothing_and_are_replayed_as_valid_json(
    any_model, chat, checkout
):
    any_model.script(Call("write", '{"path": "docs/new.md", "content": "# Half'))
    chat("write it")
    assert not (checkout.path / "docs/new.md").exists()
    assert "cut short" in any_model.requests[1].results[0]


@pytest.mark.parametrize(
    "calls",
    [
        [read_call("tool.py", index=0, id="a"), read_call("README.md", index=0, id="b")],
        [read_call("tool.py", id="a"), read_call("README.md", id="b")],
        [read_call("tool.py", index=0, id=""), read_call("README.md", index=1, id="")],
        [read_call("tool.py"), read_call("README.md")],
    ],
)
def test_parallel_calls_are_told_apart(model, chat, calls):
    model.script(Events([*map(chunk, calls), chunk(finish="tool_calls")]))
    chat("read both")
    assert [text[:6] for text in model.requests[1].results] == ["FLAG =", "# Tool"]


def test_a_call_with_no_name_is_reported_and_never_replayed(model, chat):
    nameless = {"index": 1, "function": {"arguments": '{"ghost": 1}'}}
    model.script(Events([chunk(read_call("tool.py", index=0), nameless, finish="tool_calls")]))
    assert "no name" in chat("go")
    chat("again")
    assert not any("ghost" in request.text for request in model.requests)


def test_passing_failures_are_retried(any_model, chat):
    at_once = {"Retry-After": 0}
    any_model.script(DROP, Fail(429, headers=at_once), Fail(503, "<html>", at_once), "At last.")
    assert "At last." in chat("hello")


def test_retries_are_bounded(model, chat):
    model.default = Fail(500, headers={"Retry-After": 0})
    assert "model-unavailable" in chat("hello")
    assert len(model.requests) == 5


def test_a_long_wait_is_left_to_the_user(model, chat):
    model.script(Fail(429, headers={"Retry-After": 3_600}))
    assert "3,600 seconds" in chat("hello")
    assert len(model.requests) == 1


def test_a_stream_that_ends_early_is_never_taken_for_a_reply(model, chat):
    model.script(Events([chunk(read_call("tool.py", id="a"))]), "Whole.")
    assert "Whole." in chat("hello")
    assert model.requests[0].raw == model.requests[1].raw


def test_a_silent_stream_times_out(any_model, chat):
    any_model.script(say(Hold()))
    assert "model-timeout" in chat("hello", env={"DOCSFAB_MODEL_SILENCE_SECONDS": "0.2"})


@pytest.mark.parametrize(
    ("failure", "code"),
    [
        (Fail(401, json.dumps({"error": {"message": f"bad key {KEY}"}})), "model-key-rejected"),
        (Fail(403, f"bad key {KEY[:-5]}..."), "model-key-rejected"),
        (Fail(404, '{"error": "no such model"}'), "model-not-found"),
        (Fail(429, '{"error": {"code": "insufficient_quota"}}'), "model-quota-exhausted"),
        (Fail(200, "<html>"), "model-reply-invalid"),
    ],
)
def test_a_lasting_failure_is_named_at_once_and_the_session_lives(model, chat, root, failure, code):
    model.script(failure, "Recovered.")
    out = chat("one", "two")
    assert code in out and "Next: " in out and "Recovered." in out
    assert KEY[:-5] not in out + "".join(path.read_text() for path in root.rglob("*.jsonl"))


def test_a_dead_endpoint_is_named_and_the_message_is_kept(model, chat):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        dead = {"MODEL_BASE_URL": f"http://127.0.0.1:{unused.getsockname()[1]}/v1"}
        out = chat("first", env=dead | {"DOCSFAB_MODEL_RETRIES": "0"})
    assert "model-unreachable" in out and "connection refused" in out
    chat("second")
    assert "first" in model.requests[0].text


def test_a_field_that_the_server_rejects_is_left_out(model, chat):
    model.script(Fail(400, '{"error": "Unknown parameter: stream_options"}'), "Fine.")
    assert "Fine." in chat("hello")
    assert "stream_options" not in model.requests[1].body


def test_history_shrinks_to_what_the_server_takes(any_model, chat, checkout):
    checkout.write({"big.txt": "some words on a line\n" * 100_000})
    any_model.most_bytes = 16_000
    any_model.script(call("read", path="big.txt"), "Read.", *["Reply. " * 150] * 30)
    out = chat("read it", *(f"message {number}" for number in range(30)))
    assert "error" not in out
    assert any_model.requests[-1].turns[-1] == ("user", "message 29")


def test_a_message_too_long_for_the_window_costs_no_history(model, chat):
    out = chat("remember", "x" * 50_000, "next", env={"MODEL_CONTEXT_WINDOW": "8000"})
    assert "model-context-exceeded" in out
    assert [text for role, text in model.requests[1].turns if role == "user"] == [
        "remember",
        "next",
    ]


def test_the_prefix_of_the_first_request_stays(model, chat):
    chat("one")
    chat("two")
    first, second = model.requests
    assert second.raw.startswith(first.raw[: first.raw.index(b'"one"')])
    assert "/sources" not in first.text and "purge" not in first.text
    assert {"audit", "impact", "shell"} <= set(first.tools)


def test_a_model_that_repeats_a_failing_call_is_stopped(model, chat):
    model.default = lambda _: call("read", path="absent.md")
    assert "model-stuck" in chat("go")
    assert len(model.requests) == 3


def test_an_invented_tool_name_is_replayed_in_a_form_that_providers_take(any_model, chat):
    any_model.script(call("functions.read<|channel|>" + "x" * 70))
    chat("look")
    assert f'"name":"functions_read__channel__{"x" * 39}"' in any_model.requests[-1].text


def test_a_server_that_wants_the_newer_name_for_the_output_cap_gets_it(model, chat):
    said = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    model.script(Fail(400, json.dumps({"error": {"message": said}})))
    assert chat("one", "two", env={"MODEL_MAX_OUTPUT_TOKENS": "500"}).count("Done.") == 2
    caps = [{k: v for k, v in r.body.items() if k.startswith("max")} for r in model.requests]
    assert caps == [{"max_tokens": 500}, *[{"max_completion_tokens": 500}] * 2]


@pytest.mark.parametrize(
    "env",
    [
        {"MODEL_BASE_URL": "https://models.invalid/v1", "https_proxy": "socks://{}"},
        {"MODEL_BASE_URL": "https://{}/v1", "SSL_CERT_FILE": "/absent.pem"},
    ],
)
def test_unusable_network_settings_are_named_and_commands_still_work(model, chat, env):
    env = {name: value.format(f"127.0.0.1:{model.port}") for name, value in env.items()}
    out = chat("hello", "/usage", env=env)
    assert "network-settings-invalid" in out and "0 model calls" in out


def test_a_setup_flag_that_is_not_used_is_not_dropped_in_silence(model, checkout):
    assert "not used now" in docsfab("live-agent", "--model", "other", cwd=checkout.path).err


def test_a_flood_that_completes_no_event_meets_the_limit(model, chat):
    model.script(Fail(200, "data: " + "x" * 5_000, {"Content-Type": "text/event-stream"}))
    out = chat("go", env={"DOCSFAB_MODEL_REPLY_BYTES": "2000"})
    assert "model-reply-too-long" in out


def test_calls_are_told_apart_and_joined_without_ids_or_indexes(model, chat):
    listing = {"function": {"name": "ls", "arguments": "{}"}}
    start = {"index": 0, "id": "c", "function": {"name": "read", "arguments": '{"path":'}}
    rest = {"function": {"arguments": '"tool.py"}'}}
    model.script(Events([*map(chunk, (listing, listing, start, rest)), chunk(finish="stop")]))
    chat("look")
    assert [result[:4] for result in model.requests[-1].results] == ["READ", "READ", "FLAG"]


def test_the_phase_of_a_remark_goes_back_with_it(model, chat):
    events = [
        {"type": "response.output_text.delta", "delta": "Looking."},
        {"type": "response.output_item.done", "item": {"type": "message", "phase": "commentary"}},
        {"type": "response.completed", "response": {}},
    ]
    model.script(Events(events))
    chat("one", "two", env={"MODEL_API_FORMAT": "openai-responses"})
    phases = [item.get("phase") for item in model.requests[-1].body["input"]]
    assert phases == [None, "commentary", None]


@pytest.mark.parametrize(
    "url", ["https://<host>/v1", "https://a..invalid", "https://a.invalid/\x7f"]
)
def test_a_malformed_endpoint_is_refused_at_the_start(model, checkout, url):
    outcome = docsfab("live-agent", cwd=checkout.path, env={"MODEL_BASE_URL": url})
    assert outcome.code == 1 and "config-invalid" in outcome.err


def test_the_first_request_is_small_in_every_format(any_model, chat):
    chat("one")
    assert len(any_model.requests[0].raw) < 6_000


def test_a_model_that_only_describes_its_edits_is_asked_once_more(any_model, chat, checkout):
    claim = "The following pages were edited: docs/guide.md"
    edit = call("edit", path="docs/guide.md", old_text="--fast", new_text="--quick")
    any_model.script(call("grep", pattern="--fast"), claim, claim)
    assert chat("fix").count("No file has been changed") == 2
    assert len(any_model.requests) == 3
    any_model.script(call("grep", pattern="--fast"), claim, edit, "I updated the guide.")
    assert chat("fix", flags=["--new"]).count("No file has been changed") == 1
    pressed = any_model.requests[-2]
    assert "tool_choice" in pressed.body and claim not in pressed.text
    assert "--quick" in checkout.read("docs/guide.md")
