import pytest
from hypothesis import given
from hypothesis import strategies as st

from docsfab.runtime.forge.forges.model import ForgeHost, ProjectAddress
from docsfab.runtime.forge.forges.references import looks_like_change, parse_change
from docsfab.runtime.forge.forges.remotes import KnownProjects, locate_remote
from docsfab.runtime.system.credentials.masking import guard, mask
from docsfab.runtime.system.refusal import Refusal

TOOL = ProjectAddress(ForgeHost("https://git.example.com"), "group/sub/tool")
KNOWN = KnownProjects({"origin": TOOL})


def refusal(text, known=KNOWN):
    with pytest.raises(Refusal) as caught:
        parse_change(text, known)
    return caught.value


@pytest.mark.parametrize(
    ("remote", "host", "path", "kind"),
    [
        ("https://github.com/a/b.git", "https://github.com", "a/b", "github"),
        ("HTTPS://GitHub.com:443/a/b/", "https://github.com", "a/b", "github"),
        ("git@gitlab.com:a/b/c.git", "https://gitlab.com", "a/b/c", "gitlab"),
        ("gitlab.com:/a/b.git/", "https://gitlab.com", "a/b", "gitlab"),
        ("ssh://git@ssh.github.com:443/a/b", "https://github.com", "a/b", "github"),
        ("ssh://git@code.example:2222/a/b.git", "https://code.example", "a/b", None),
        (
            "https://me:pw@code.example:8443/a/.github",
            "https://code.example:8443",
            "a/.github",
            None,
        ),
        ("http://[::1]:3000/a/b.git", "http://[::1]:3000", "a/b", None),
        ("https://lab.example:8443/gl/a/b.git", "https://lab.example:8443/gl", "a/b", "gitlab"),
        ("git@lab.example:a/b.git", "https://lab.example:8443/gl", "a/b", "gitlab"),
    ],
)
def test_remote_forms(remote, host, path, kind):
    named = [ForgeHost("https://lab.example:8443/gl", "gitlab")]
    assert locate_remote(remote, named) == ProjectAddress(ForgeHost(host, kind), path)


@pytest.mark.parametrize(
    "remote",
    ["/srv/a/b.git", "../a/b", "file:///a/b", "C:/a/b", "https://h.example/a", "h.example:a/../b"],
)
def test_a_remote_that_is_no_project(remote):
    assert locate_remote(remote, []) is None


def test_a_remote_password_is_withheld_from_then_on():
    locate_remote("https://me:long-remote-password@code.example/a/b", [])
    assert "long-remote-password" not in mask("fatal: long-remote-password")


@pytest.mark.parametrize(
    "text",
    [
        "12",
        "!12",
        " #012 ",
        "git.example.com/group/sub/tool!12",
        "GIT.example.com/Group/sub/Tool#12",
        "https://git.example.com/group/sub/tool/-/merge_requests/12",
        "https://git.example.com/group/sub/tool/merge_requests/12/diffs?commit_id=1#note_3",
        "HTTP://git.example.com/group/sub/tool/pull/12.diff",
        "https://git.example.com:443/group/sub/tool/pulls/12/",
    ],
)
def test_every_form_has_the_same_label(text):
    assert looks_like_change(text)
    ref = parse_change(text, KNOWN)
    assert ref.label == "git.example.com/group/sub/tool!12"
    assert ref.project.host.url == "https://git.example.com"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("!0", "change-number-invalid"),
        ("9" * 5000, "change-number-invalid"),
        ("twelve", "change-reference-invalid"),
        ("https://git.example.com/group/sub/tool/-/issues/12", "change-url-unsupported"),
        ("https://[bad/pull/1", "change-url-unsupported"),
        ("https://other.example/group/sub/tool/pull/1", "change-project-unrelated"),
        ("https://git.example.com:8443/group/sub/tool/pull/1", "change-project-unrelated"),
        ("git.example.com/group/sub!1", "change-project-unrelated"),
    ],
)
def test_each_refusal_has_its_own_reason(text, code):
    assert refusal(text).code == code


@pytest.mark.parametrize(
    "text",
    [
        "https://me:hunter2@git.example.com/group/sub/tool/pull/1",
        "me:hunter2@git.example.com/group/sub/tool!1",
        "https://git.example.com/group/sub/tool/pull/1?t=hunter2-configured",
        "https://git.example.com/page?t=hunter2",
    ],
)
def test_a_credential_in_a_reference_is_never_echoed(text):
    guard("hunter2-configured")
    assert "hunter2" not in str(refusal(text))


def test_a_bare_number_needs_one_remote_to_mean():
    other = ProjectAddress(TOOL.host, "fork/tool")
    assert parse_change("1", KnownProjects({"a": other, "origin": TOOL})).project == TOOL
    assert parse_change("1", KnownProjects({"a": TOOL, "b": TOOL})).project == TOOL
    assert refusal("1", KnownProjects({"a": other, "b": TOOL})).code == "forge-remote-ambiguous"
    assert refusal("1", KnownProjects({}, (TOOL,))).code == "forge-remote-missing"


@pytest.mark.anyio
async def test_related_projects_in_each_spelling(checkout, make_forges):
    checkout.git("remote", "add", "origin", "https://code.example:8443/a/b.git")
    related = ["a/c", "code.example:8443/a/d", "github.com/e/f", "git@gitlab.com:g/h.git", "a/b"]
    known = await make_forges(related=related).known_projects()
    assert [f"{project.host.url} {project.path}" for project in known.all] == [
        "https://code.example:8443 a/b",
        "https://code.example:8443 a/c",
        "https://code.example:8443 a/d",
        "https://github.com e/f",
        "https://gitlab.com g/h",
    ]
    with pytest.raises(Refusal, match="relatedProjects"):
        await make_forges(related=["tool"]).known_projects()


PIECES = ["https://", "git.example.com", "group/sub/tool", "/pull/", *"/!#@:[.% \n1"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=8).map("".join))
def test_any_text_is_refused_or_names_a_known_project(text):
    locate_remote(text, [])
    try:
        ref = parse_change(text, KNOWN)
    except Refusal:
        return
    assert ref.project.label == TOOL.label
    assert parse_change(ref.label, KNOWN).label == ref.label
