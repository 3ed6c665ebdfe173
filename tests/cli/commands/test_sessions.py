"""Listing and deleting stored sessions."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from docsfab.runtime.state.sessions import deleting, layout
from docsfab.runtime.state.sessions.copies import Copies
from docsfab.runtime.state.sessions.listing import storage_summary
from docsfab.runtime.state.sessions.opening import start_transcript
from docsfab.runtime.system.files.durable import write_private
from docsfab.runtime.system.files.locks import try_lock
from docsfab.runtime.system.settings.root import Root
from support.command import docsfab
from support.model_server import call

ONE, OTHER = "a" * 64, "b" * 64


@pytest.fixture
def folder(root):
    return Root(root).sessions


@pytest.fixture
def store(folder):
    def store(digest=ONE, days=0):
        transcript = start_transcript(folder, digest)
        os.close(transcript.descriptor)
        Copies(layout.store_folder(transcript.path)).keep("undo", b"old page")
        write_private(layout.task_branch_file(folder, digest), b"{}")
        os.utime(transcript.path, (time.time() - days * 86_400,) * 2)
        return transcript

    return store


def sessions(*arguments):
    return docsfab("sessions", *arguments, "--json").json


def delete(*which):
    return sessions("delete", *which, "--confirm", sessions("delete", *which)["confirmationToken"])


def tree(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def test_a_real_session_is_listed_without_its_path_and_goes_whole(chat, checkout, model, folder):
    model.script(call("edit", path="docs/guide.md", old_text="--fast", new_text="--quick"))
    chat("rename it")
    (listed,) = sessions("list")["sessions"]
    text = docsfab("sessions", "list").out
    assert listed["id"] in text and listed["repository"] in text and str(checkout.path) not in text
    before = tree(folder)
    preview = docsfab("sessions", "delete", f" {listed['id'].upper()}").out
    assert tree(folder) == before and len(before) > 2
    assert docsfab(*preview.splitlines()[-1].split()[1:]).code == 0
    assert tree(folder) == set()
    assert checkout.branch.startswith("docsfab/") and "--quick" in checkout.read("docs/guide.md")


def test_listing_orders_filters_and_counts_what_is_not_a_session(store, folder, checkout):
    assert sessions("list")["sessions"] == []
    old, new = store(layout.repository_digest(checkout.path), days=3), store()
    (folder / "notes.txt").touch()
    (folder / layout.new_transcript_name()).write_text("[" * 2_000)
    (folder / layout.new_transcript_name()).symlink_to(old.path)
    os.mkfifo(folder / layout.new_transcript_name())
    listing = sessions("list")
    assert ([row["id"] for row in listing["sessions"]], listing["otherEntries"]) == (
        [new.id, old.id],
        4,
    )
    (row,) = sessions("list", "--repo", checkout.path)["sessions"]
    assert (row["bytes"], row["ageSeconds"] // 86_400) == (old.path.stat().st_size + 8, 3)
    assert storage_summary(folder) == (
        f"2 sessions stored, in {2 * row['bytes']} bytes; the oldest was last written 3 days ago"
    )


def test_listing_loads_no_heavy_library(store):
    store()
    script = "import sys, docsfab.cli.main as m; m.main(['sessions', 'list']); print(*sys.modules)"
    words = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "session," in words and not {"pydantic", "anyio", "rich"} & set(words)


def test_task_branch_state_goes_with_the_last_session(store, folder):
    first, last, other = store(), store(), store(OTHER)
    delete(first.id)
    assert layout.task_branch_file(folder, ONE).exists()
    delete(last.id)
    assert os.listdir(folder / "task-branches") == [f"{OTHER}.json"]
    assert [row["id"] for row in sessions("list")["sessions"]] == [other.id]


def test_all_takes_strays_and_leaves_foreign_files(store, folder):
    kept = {"notes.txt", "task-branches/mine.json", f"{store().path.stem}/undo/mine.md"}
    kept.add(layout.new_transcript_name())
    store(OTHER).path.unlink()
    for name in kept:
        (folder / name).write_text("mine")
    assert {left["path"] for left in delete("--all")["leftAlone"]} == kept == tree(folder)


@pytest.mark.parametrize("level", ["task-branches", "{}", "{}/undo", "{}.jsonl"])
def test_a_link_is_named_in_preview_and_result_and_stays(store, folder, tmp_path, level):
    link = folder / level.format(store().path.stem)
    link.symlink_to(link.rename(tmp_path / "moved"))
    behind = tree(tmp_path)
    for outcome in sessions("delete", "--all"), delete("--all"):
        assert str(link.relative_to(folder)) in [left["path"] for left in outcome["leftAlone"]]
    assert link.is_symlink() and tree(tmp_path) == behind


def test_nothing_is_deleted_through_a_linked_sessions_folder(store, folder, tmp_path):
    store()
    folder.symlink_to(folder.rename(tmp_path / "moved"))
    assert sessions("delete", "--all")["code"] == "deletion-through-link"


@pytest.mark.parametrize("change", ["append", "link", "copy"])
def test_a_change_after_the_preview_deletes_nothing(store, folder, tmp_path, change):
    transcript = store()
    token = sessions("delete", transcript.id)["confirmationToken"]
    if change == "append":
        transcript.path.write_bytes(transcript.path.read_bytes() + b"\n")
    elif change == "link":
        transcript.path.symlink_to(transcript.path.rename(tmp_path / "moved"))
    else:
        Copies(layout.store_folder(transcript.path)).keep("sources", b"new")
    before = tree(folder)
    assert sessions("delete", transcript.id, "--confirm", token)["code"] == deleting.MISMATCH
    assert tree(folder) == before


def test_an_open_session_is_refused_by_id_and_left_by_all(store, folder):
    held = store()
    before = tree(folder)
    closed = store(OTHER)
    token = sessions("delete", held.id)["confirmationToken"]
    with open(try_lock(held.path)):
        assert sessions("delete", held.id, "--confirm", token)["code"] == "live-agent-session-open"
        assert [row["id"] for row in delete("--all")["sessions"]] == [closed.id]
    assert tree(folder) == before


def test_a_session_opened_at_the_last_moment_keeps_all_its_files(store, folder, root):
    transcript = store()
    before, plan = tree(folder), deleting.plan_all(Root(root))
    with open(try_lock(transcript.path)):
        assert deleting.delete(plan, plan.files.token).files.failed
    assert tree(folder) == before


def test_of_two_deletions_at_once_one_is_refused(store, folder):
    for _ in range(30):
        store()
    confirm = ("delete", "--all", "--confirm", sessions("delete", "--all")["confirmationToken"])
    with ThreadPoolExecutor() as pool:
        outcomes = list(pool.map(lambda _: sessions(*confirm), range(2)))
    assert {o.get("code") or len(o["sessions"]) for o in outcomes} == {30, deleting.MISMATCH}
    assert tree(folder) == set()


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["../sessions/x"], "live-agent-session-id-invalid"),
        (["0123456789ab"], "live-agent-session-not-found"),
        (["--all", "--confirm", ""], deleting.MISMATCH),
        ([], "cli-usage"),
        (["abc", "--all"], "cli-usage"),
        (["--older-than", "-1"], "cli-usage"),
        (["--older-than", "nan"], "cli-usage"),
    ],
)
def test_bad_requests_are_refused(arguments, code):
    assert sessions("delete", *arguments)["code"] == code


def test_age_selects_by_the_last_write(store, root):
    oldest, old, held, recent = store(days=90), store(days=31), store(days=40), store(days=29)
    assert [row["id"] for row in delete("--older-than", "60")["sessions"]] == [oldest.id]
    assert deleting.sweep(Root(root), 0) == []
    with open(try_lock(held.path)):
        assert deleting.sweep(Root(root), 30) == [["Removed 1 session older than 30 days."]]
    assert [t.path.exists() for t in (old, held, recent)] == [False, True, True]


def test_a_start_sweeps_unless_the_setting_is_bad(store, chat, checkout):
    old, setting = store(days=31), "DOCSFAB_LIVE_AGENT_SESSION_MAX_AGE_DAYS"
    refused = docsfab("live-agent", cwd=checkout.path, env={setting: "1.5"})
    assert refused.code == 1 and setting in refused.err and old.path.exists()
    assert "1 session stored" in docsfab("doctor", cwd=checkout.path).out
    assert "Removed 1 session" in chat(env={setting: "30"}) and not old.path.exists()
