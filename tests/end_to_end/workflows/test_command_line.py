import pytest

from support.model_server import call, say
from support.workflow_model import done, edit


@pytest.mark.parametrize(
    "flags",
    [
        ("--change", "v1..nowhere"),
        ("--change", "nowhere...HEAD"),
        ("--comparison-base", "nowhere"),
        ("--revision", "nowhere"),
        ("--source", "nowhere.txt"),
        ("--pr", "77"),
        ("--remote", "origin"),
    ],
)
def test_a_dry_run_refuses_what_a_run_could_not_use(checkout, project, flags):
    outcome = checkout.run("update", "--dry-run", *flags)
    assert (outcome.code, outcome.json["kind"]) == (1, "docsfab-operator-error")


def test_a_dry_run_with_sources_calls_no_model_and_saves_nothing(checkout, model, root):
    outcome = checkout.run("update", "--dry-run", "--change", "v1..", "--source", "tool.py")
    assert (outcome.code, model.requests, root.exists()) == (0, [], False)


def test_a_reviews_comment_names_what_was_not_judged(checkout, project):
    checkout.change_behaviour()
    checkout.run("review", "--comparison-base", "v1", "--comment-mr", "5")
    (comment,) = project.changes[5].comments
    assert "were not judged against the code" in comment["body"]
    assert "0 pages" not in comment["body"]


def test_runs_in_quick_succession_are_listed_in_order(checkout):
    ids = [checkout.run("review").execution["runId"] for _ in range(6)]
    listed = checkout.docsfab("runs", "list", "--json").json["runs"]
    assert [one["id"] for one in listed] == ids[::-1]


@pytest.mark.parametrize("command", ["list", "plan update", "runs list", "runs delete --all"])
def test_a_script_may_always_pass_its_docs_folder(checkout, command):
    assert checkout.docsfab(*command.split(), "--docs-dir", "docs").code == 0


def codes(outcome):
    return [one["code"] for one in outcome.product["limitations"]]


def test_a_backward_range_does_not_take_the_pages_back(checkout):
    checkout.rename_flag()
    checkout.commit({"docs/guide.md": "Use `--quick`.\n"})
    outcome = checkout.run("update", "--change", "HEAD..v1")
    assert (codes(outcome), outcome.execution["patchPath"]) == (["comparison-unavailable"], None)


def test_every_fix_that_still_stands_leaves_the_checkout_clean(checkout):
    checkout.commit({"docs/more.md": "Use `--fast`.\n"})
    renamed = checkout.rename_flag()
    checkout.commit({"tests/test_tool.py": "pass\n"})
    for page in ("docs/more.md", "docs/guide.md"):
        checkout.docsfab("impact", "--fix", page)
    for flags in ((), ("--revision", renamed)):
        outcome = checkout.run("update", "--comparison-base", "v1", *flags)
        assert "checkout-not-clean" not in codes(outcome)
    checkout.write({"docs/more.md": "Mine.\n"})
    assert codes(checkout.run("update", "--comparison-base", "v1")) == ["checkout-not-clean"]


def test_a_patch_is_applied_once(checkout):
    checkout.rename_flag()
    apply = ("runs", "apply", checkout.run("update").execution["runId"])
    assert checkout.docsfab(*apply).code == 0
    assert "already" in checkout.docsfab(*apply).err


def test_deleting_all_takes_the_receipts_of_impact_but_no_foreign_file(checkout, project, root):
    checkout.rename_flag()
    checkout.docsfab("impact", "--comment-mr", "5")
    (mine := root / ".docsfab/receipts/mine.json").write_text("{}")
    assert "--confirm" not in checkout.docsfab("runs", "delete", "--older-than", "1").out
    delete = ("runs", "delete", "--all", "--json")
    checkout.docsfab(*delete, "--confirm", checkout.docsfab(*delete).json["confirmationToken"])
    assert list(mine.parent.iterdir()) == [mine]


@pytest.fixture
def waiting(checkout, roles, tmp_path):
    """Starts an update that asks a question, and gives the function that resumes it."""
    (answers := tmp_path / "answers.json").write_text('{"fact-1": "Nothing"}')
    checkout.remove_flag()

    def start(*flags):
        roles.writer = say(call("ask", question="What now?"))
        run_id = checkout.run("update", *flags).execution["runId"]
        roles.writer = done(
            edit("docs/guide.md", "Pass `--legacy-mode` for old files, and\nread", "Read")
        )
        resume = ("do", "--resume", run_id, "--answers", answers, "--json")
        return lambda *more: checkout.docsfab(*resume, *more).json

    return start


def test_a_refused_resume_leaves_the_run_waiting(checkout, waiting):
    resume = waiting("--change", "v1..HEAD")
    checkout.write({"notes.txt": "Mine.\n"})
    assert resume()["code"] == "checkout-not-clean"
    checkout.write({"notes.txt": None})
    assert resume()["product"]["outcome"] == "executed-update"


def test_a_resumed_run_opens_a_draft_unless_it_is_of_uncommitted_work(waiting, project):
    assert waiting("--comparison-workspace")("--draft-mr")["code"] == "cli-usage"
    assert waiting()("--draft-mr")["delivery"]["draft"]["status"] == "opened"


def test_the_last_lines_say_how_to_undo_and_how_to_get_the_rest_done(checkout):
    checkout.rename_flag()
    checkout.remove_flag()
    checkout.change_behaviour()
    out = checkout.docsfab("run", "update", "--allow-write").out
    assert "docsfab setup" in out and "Undo:" in out
