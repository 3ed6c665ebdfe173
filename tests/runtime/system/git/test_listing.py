from docsfab.runtime.system.git.repository import Repository
from docsfab.runtime.system.git.snapshots import (
    CommitSnapshot,
    IndexSnapshot,
    Unread,
    WorkingSnapshot,
    changed_paths,
)


def test_one_listing_gives_what_exists_and_what_changed(checkout):
    checkout.commit({".gitignore": "*.log\n", "R same.md": ""})
    checkout.write({"staged.md": "s"})
    checkout.git("add", "staged.md")
    checkout.write({"tool.py": "new", "docs/guide.md": None, "new\nline.md": "", "a.log": ""})
    working = WorkingSnapshot(checkout.repository)
    changed = ["docs/guide.md", "new\nline.md", "staged.md", "tool.py"]
    assert changed_paths(CommitSnapshot(checkout.repository, "HEAD"), working) == changed
    assert working.paths == {".gitignore", "R same.md", "README.md", *changed[1:]}
    assert checkout.repository.working_paths("docs", "tool.py") == ["tool.py"]


def test_a_shallow_clone_is_known_from_its_linked_worktrees_too(checkout, tmp_path):
    checkout.commit()
    checkout.git("clone", "-q", "--depth=1", f"file://{checkout.path}", tmp_path / "clone")
    checkout.git("-C", tmp_path / "clone", "worktree", "add", "-q", tmp_path / "linked")
    shallow = [Repository.discover(tmp_path / name).is_shallow() for name in ("clone", "linked")]
    assert all(shallow) and not checkout.repository.is_shallow()


def test_many_files_come_from_the_commit_whatever_the_working_tree_holds(checkout):
    pages = {f"many/p{number}.md": f"Page {number}\n" for number in range(150)}
    checkout.commit(pages | {"many/odd\tname 1\t.md": "Odd\n"})
    checkout.write({"many/p1.md": "Page X\n", "many/p2.md": None, "many/p3.md": None})
    (checkout.path / "many/p3.md").symlink_to("p4.md")
    expected = {path: text.encode() for path, text in pages.items()}
    expected["many/odd\tname 1\t.md"] = b"Odd\n"
    repository = checkout.repository
    for snapshot in CommitSnapshot(repository, "HEAD"), IndexSnapshot(repository):
        assert snapshot.read([*expected, "absent.md"], 100) == expected


def test_a_file_that_was_read_before_still_meets_a_lower_ceiling(checkout):
    checkout.commit({"a.md": "Ten bytes\n"})
    snapshot = CommitSnapshot(checkout.repository, "HEAD")
    assert snapshot.read(["a.md"], 10) == {"a.md": b"Ten bytes\n"}
    assert isinstance(snapshot.read(["a.md"], 9)["a.md"], Unread)


def test_in_a_conflict_the_index_gives_our_side(checkout):
    checkout.commit({"a.md": "base\n"})
    checkout.git("switch", "-qc", "theirs")
    checkout.commit({"a.md": "theirs\n"})
    checkout.git("switch", "-q", "main")
    checkout.commit({"a.md": "ours\n"})
    checkout.git("merge", "theirs", check=False)
    assert IndexSnapshot(checkout.repository).read(["a.md"], 100) == {"a.md": b"ours\n"}
