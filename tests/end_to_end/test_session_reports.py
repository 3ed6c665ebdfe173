"""Impact and audit from within a session."""

from support.actions import CLI
from support.model_server import call


def test_the_commands_and_the_tool_name_the_stale_line(checkout, chat, model):
    checkout.commit({"tool.py": CLI.format("--fast")})
    checkout.commit({"tool.py": CLI.format("--quick"), "README.md": "[a](docs/gone.md)\n"})
    model.script(call("impact"))
    out = chat("/impact", "/audit README.md", "/impact --base nope", "/audit typo", "check")
    assert "docs/guide.md:3" in out and "README.md:1" in out
    assert "revision-unknown" in out and "path-unknown" in out
    brief = model.requests[-1].results[0]
    assert "Replace `--fast` with `--quick`" in brief
    assert '+parser.add_argument("--quick",' in brief and "# Guide\n\nRun `tool --fast`" in brief
    assert "command-usage" in chat("/audit --docs-dir docs")


def test_an_edit_names_what_it_newly_broke_and_audit_names_all(checkout, chat, model):
    checkout.commit({"README.md": "[a](docs/guide.md#guide) [b](docs/gone.md)\n"})
    model.script(
        call("edit", path="docs/guide.md", old_text="quickly", new_text="faster"),
        call("edit", path="docs/guide.md", old_text="# Guide", new_text="# Manual"),
        call("audit"),
        call("audit", path="typo"),
    )
    assert "Newly broken: README.md:1" in chat("retitle the guide")
    harmless, breaking, audit, typo = model.requests[-1].results
    assert "broken" not in harmless and "#guide" in breaking and "gone.md" not in breaking
    assert "#guide" in audit and "gone.md" in audit and "file-not-found" in typo
