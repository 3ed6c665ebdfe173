import anyio
import pytest

from docsfab.cli.arguments import Parser
from docsfab.cli.delivery import Delivery
from docsfab.cli.delivery_options import add_delivery_options
from docsfab.runtime.analysis.findings.model import Gap, Report
from docsfab.runtime.forge.delivery.model import Proposal
from docsfab.runtime.system.settings.user import Settings
from support.command import docsfab

REPORT = Report(gaps=(Gap("undocumented", "--quick", "No page mentions `--quick`."),))
PATCH = b"--- /dev/null\n+++ b/docs/new.md\n@@ -0,0 +1 @@\n+New\n"


def delivery(checkout, *words):
    parser = Parser()
    add_delivery_options(parser)
    arguments = parser.parse_args(words)
    return Delivery(arguments, checkout.repository, Settings.load())


@pytest.mark.anyio
async def test_nothing_is_published_without_a_flag(checkout, project):
    await delivery(checkout).preflight("HEAD")
    delivered = await delivery(checkout).deliver(Proposal("HEAD", PATCH, "Title"))
    assert (delivered.as_json(), project.forge.requests) == ({}, [])


@pytest.mark.anyio
async def test_a_draft_and_a_comment_that_points_to_it(checkout, project, root, capsys):
    both, parent = delivery(checkout, "--draft-mr", "--comment-mr", "5"), checkout.commit()
    checkout.git("push", "-q", "origin", "main")
    await both.preflight(parent)
    delivered = await both.deliver(Proposal(parent, PATCH, "Title"))
    delivered.show()
    assert capsys.readouterr().out.splitlines() == [
        f"Opened a draft: {project.link(6)}",
        f"Commented on {project.link(5)}",
    ]
    assert project.link(6) in project.changes[5].comments[0]["body"]
    receipts = {part["receiptPath"] for part in delivered.as_json()["delivery"].values()}
    assert receipts == set(map(str, (root / ".docsfab" / "receipts").iterdir()))


@pytest.mark.anyio
async def test_an_empty_patch_opens_no_draft(checkout, project):
    delivered = await delivery(checkout, "--draft-mr").deliver(Proposal("HEAD", b"", "Title"))
    assert delivered.as_json() == {"delivery": {"draft": {"status": "no-patch"}}}


def test_without_permission_the_comment_is_printed(checkout, project, capsys):
    project.forge.may_write = False
    delivery(checkout, "--comment-mr", "!5").deliver_report(REPORT).show()
    out, err = capsys.readouterr()
    assert "No page mentions `--quick`." in out and "lacks the permission" in err


def test_jobs_on_different_pages_keep_different_comments(checkout, project):
    checkout.commit({"notes.py": "A = 1\n"})
    for selection in (["docs"], ["./docs/"], ["README.md"], [], ["."], ["--docs-dir", "docs"]):
        assert docsfab("impact", *selection, "--comment-mr", "5", cwd=checkout.path).code == 0
    assert len(project.changes[5].comments) == 4


def test_a_printed_patch_is_no_command_to_the_runner(checkout, project, capsys):
    project.forge.may_write = False
    proposal = Proposal("HEAD", PATCH + b" ::error::forged\n+##[error]forged\n", "Title")
    anyio.run(delivery(checkout, "--comment-mr", "5").deliver, proposal).show()
    out = capsys.readouterr().out
    assert "+New" in out and "::error" not in out and "##[" not in out
