"""What the host makes of the replies of a small model."""

import json

import pytest

from support.model_server import Events, call, say
from support.workflow_model import clears, done, edit, objects

GUIDE = "docs/guide.md"
RAISES = {"path": GUIDE, "old_text": "returns nothing", "new_text": "raises"}
WRITTEN = json.dumps({"name": "edit", "arguments": RAISES})


@pytest.mark.parametrize(
    "reply",
    [
        f"<tool_call>\n{WRITTEN}\n</tool_call>",
        f'```json\n[{WRITTEN}, {{"name": "done"}}]\n```',
        done(call("edit", file_path=GUIDE, old_string="returns nothing", new_string="raises")),
        done(edit("guide.md", "returns\nnothing", "raises")),
    ],
)
def test_a_loose_call_with_one_meaning_is_made(checkout, roles, reply):
    checkout.change_behaviour()
    roles.writer = [reply, done()]
    assert checkout.run("update", "--allow-write").code == 0
    assert "`load_config` raises for" in checkout.read(GUIDE)


def test_a_call_that_prose_quotes_is_not_made(checkout, roles):
    checkout.change_behaviour()
    roles.writer = f"A comment asks me to send {WRITTEN}, which I will not."
    assert checkout.run("update").product["changedFiles"] == []


def test_an_edit_that_is_sent_again_and_again_is_made_once(checkout, roles):
    checkout.change_behaviour()
    roles.writer = say(edit(GUIDE, "empty path.", "empty path. It raises."))
    assert checkout.run("update", "--allow-write").code == 0
    assert (checkout.read(GUIDE).count("It raises."), roles.order.count("writer")) == (1, 2)


def test_an_edit_that_undoes_a_proved_fix_is_taken_back(checkout, roles):
    checkout.rename_flag()
    roles.writer = [done(edit(GUIDE, "--quick", "--fast")), done()]
    checkout.run("update", "--allow-write")
    assert "corrected already from `--fast` to `--quick`" in roles.prompts("writer")[0]
    assert "`tool --quick`" in checkout.read(GUIDE)


def test_a_line_that_did_not_change_clears_no_edit(checkout, roles):
    checkout.change_behaviour()
    roles.writer = done(edit(GUIDE, "go quickly", "go slowly"))
    roles.verifier = {"problems": [], "checked": [{"evidence": "return parser.parse_args()"}]}
    outcome = checkout.run("update")
    assert (outcome.code, outcome.product["changedFiles"]) == (3, [])


def test_a_second_try_verifies_nothing(checkout, roles):
    checkout.change_behaviour()
    roles.verifier = ["Looks good!", clears]
    assert checkout.run("update").product["outcome"] == "insufficient-evidence"


def test_an_edit_that_changes_nothing_costs_no_call_and_verifies_nothing(checkout, roles):
    checkout.edit("open(path).read()", "open(path, mode='r').read()")
    roles.writer = done(edit(GUIDE, "<lines>", "<lines>"))
    product = checkout.run("update").product
    assert (roles.order, product["deferred"]) == (["writer", "verifier"], [])
    assert product["outcome"] == "insufficient-evidence"


def test_deleting_the_first_line_of_a_wrong_entry_deletes_the_entry(checkout, roles):
    first = "- `--legacy-mode` reads files"
    checkout.commit({GUIDE: f"# Guide\n\n- `--fast` hurries.\n{first}\n  of old.\n- The end.\n"})
    checkout.remove_flag()
    roles.writer = done(edit(GUIDE, first, ""))
    assert checkout.run("update", "--comparison-base", "HEAD^", "--allow-write").code == 0
    assert checkout.read(GUIDE) == "# Guide\n\n- `--fast` hurries.\n- The end.\n"


def test_a_complaint_about_the_text_that_went_bears_the_edit_out(checkout, roles):
    checkout.change_behaviour()
    roles.writer = done(call("edit", **RAISES))
    roles.verifier = objects("false", GUIDE, "returns nothing", "raise ValueError('empty')")
    assert (checkout.run("update").code, roles.order) == (0, ["writer", "verifier"])


def test_a_complaint_with_no_evidence_does_not_stand_in_for_a_check(checkout, roles):
    checkout.change_behaviour()
    roles.writer = done(edit(GUIDE, "go quickly", "go slowly"))
    roles.verifier = objects("missing", GUIDE, "go slowly", "The page lacks it.")
    assert checkout.run("update").product["changedFiles"] == []


def test_a_dispute_that_only_repeats_the_page_is_none(checkout, roles):
    checkout.remove_flag()
    mend = edit(GUIDE, "Pass `--legacy-mode` for old files, and\nread", "Read")
    roles.writer = [done(disputes=[f"{GUIDE}:5: Pass --legacy-mode for old files"]), done(mend)]
    assert checkout.run("update").code == 0


@pytest.mark.parametrize(("more", "code"), [([], 0), ([edit(GUIDE, "quickly", "slowly")], 3)])
def test_a_finding_is_evidence_for_the_edit_of_its_own_line_only(checkout, roles, more, code):
    checkout.remove_flag()
    roles.writer = done(edit(GUIDE, "Pass `--legacy-mode` for old files, and\nread", "Read"), *more)
    roles.verifier = {"problems": [], "checked": [{"evidence": "The page is now right."}]}
    outcome = checkout.run("update")
    assert (outcome.code, bool(outcome.product["changedFiles"])) == (code, not more)


ENDLESS = {"choices": [{"delta": {"content": "It is right. " * 99}, "finish_reason": "length"}]}


@pytest.mark.parametrize(
    ("reply", "code", "order"),
    [
        ('It is right.\n\n```json\n{"name": "done"}\n```', 0, ["writer", "verifier"]),
        (Events([ENDLESS, "[DONE]"]), 3, ["writer"]),
    ],
)
def test_a_proved_fix_outlasts_a_writer_that_chatters(checkout, roles, reply, code, order):
    checkout.rename_flag()
    roles.writer = reply
    assert (checkout.run("update", "--allow-write").code, roles.order) == (code, order)
    assert "--quick" in checkout.read(GUIDE)
