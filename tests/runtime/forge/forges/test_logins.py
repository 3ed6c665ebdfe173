import os

import anyio
import pytest

from docsfab.runtime.forge.forges.model import ForgeHost
from docsfab.runtime.system.credentials.masking import holds_configured
from docsfab.runtime.system.refusal import Refusal
from support.forge_server import ForgeServer

pytestmark = pytest.mark.anyio
TOKEN = "a-token-of-some-length"
OWN, PUBLIC = "https://git.example", "https://gitlab.com"


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    """Puts a gh and a glab first on the path, which log each call and know of no login."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def install(name, script):
        (folder / name).write_text(f'#!/bin/sh\necho "$*" >> "$0.log"\n{script}\n')
        (folder / name).chmod(0o755)
        return folder / f"{name}.log"

    for name in ("gh", "glab"):
        install(name, "exit 1")
    return install


async def token_for(forges, url, kind=None):
    login = await forges.logins.find(ForgeHost(url, kind))
    return login and login.token


@pytest.mark.parametrize(
    ("variables", "gets_it"),
    [
        ({"GITLAB_TOKEN": TOKEN}, PUBLIC),
        ({"GITLAB_TOKEN": TOKEN, "GITLAB_HOST": " Git.Example/ "}, OWN),
        ({"GITLAB_TOKEN": TOKEN, "CI_SERVER_URL": OWN}, OWN),
        ({"GH_TOKEN": TOKEN}, "https://github.com"),
        ({"GH_TOKEN": TOKEN, "CI_SERVER_URL": OWN}, "https://github.com"),
        ({"GH_TOKEN": TOKEN, "GH_HOST": "git.example"}, OWN),
        ({"GH_ENTERPRISE_TOKEN": TOKEN, "GH_TOKEN": "public", "GH_HOST": "git.example"}, OWN),
        ({"GITHUB_TOKEN": TOKEN, "GITHUB_SERVER_URL": OWN}, OWN),
        ({"GITHUB_TOKEN": TOKEN, "GITHUB_SERVER_URL": OWN, "GITEA_ACTIONS": "true"}, OWN),
        ({"GITEA_TOKEN": TOKEN, "GITEA_HOST": OWN}, OWN),
        ({"GITEA_TOKEN": TOKEN, "GITEA_HOST": "http://git.example"}, OWN),
        ({"GITEA_TOKEN": TOKEN, "GITEA_HOST": "localhost:3000"}, "http://localhost:3000"),
        ({"GITEA_TOKEN": TOKEN}, None),
    ],
)
async def test_a_token_goes_to_one_host(make_forges, variables, gets_it):
    forges = make_forges(variables)
    hosts = [OWN, PUBLIC, "https://github.com", "https://git.example:8443", "http://git.example"]
    hosts += ["http://localhost:3000", "http://localhost:3001", "https://codeberg.org"]
    served = [url for url in hosts if await token_for(forges, url) == TOKEN]
    assert served == ([gets_it] if gets_it else [])


@pytest.mark.parametrize(("stored_host", "gets_it"), [("git.example", [OWN]), ("", [])])
async def test_an_exported_host_never_redirects_a_stored_token(
    make_forges, root, stored_host, gets_it
):
    root.mkdir()
    (root / "secrets.env").write_text(f"GITLAB_TOKEN={TOKEN}\nGITLAB_HOST={stored_host}\n")
    forges = make_forges(GITLAB_HOST="other.example")
    hosts = [OWN, PUBLIC, "https://other.example"]
    assert [url for url in hosts if await token_for(forges, url)] == gets_it


async def test_a_program_is_asked_once_and_sees_no_token(make_forges, programs, monkeypatch):
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", "from-the-environment")
    log = programs("gh", f'echo "${{GH_ENTERPRISE_TOKEN:-{TOKEN}}}"')
    forges = make_forges()
    async with anyio.create_task_group() as group:
        for _ in range(5):
            group.start_soon(token_for, forges, OWN)
    assert await token_for(forges, OWN) == TOKEN
    assert log.read_text() == "auth token --hostname git.example\n"
    assert holds_configured(TOKEN)


async def test_a_rejected_login_is_asked_for_again(make_forges, programs, checkout):
    with ForgeServer("github") as server:
        project = server.add_project("group/tool")
        checkout.git("remote", "add", "origin", project.remote)
        forges, verdicts = make_forges(), []
        for token in ("an-expired-token", server.token):
            programs("gh", f"echo {token}")
            async with forges.session() as session:
                address = (await forges.parse("1")).project
                verdicts.append((await session.check_identity(address, project.id)).verdict)
    assert verdicts == ["unreachable", "same"]


async def test_a_program_that_hangs_gives_no_login(make_forges, programs):
    programs("gh", "exec sleep 600")
    assert await token_for(make_forges(DOCSFAB_FORGE_TIMEOUT_SECONDS="0.1"), OWN) is None


async def test_login_can_be_turned_off(make_forges, programs):
    log = programs("gh", f"echo {TOKEN}")
    forges = make_forges(use_login=False, GH_TOKEN=TOKEN)
    assert await token_for(forges, "https://github.com", "github") is None
    assert not log.exists()


async def test_a_mistyped_token_or_host_is_refused_without_being_shown(make_forges):
    for variables in ({"GITLAB_TOKEN": "hunter\u200b2"}, {"GITLAB_HOST": "ftp://a:hunter@b"}):
        with pytest.raises(Refusal) as caught:
            await token_for(make_forges({"GITLAB_TOKEN": TOKEN, **variables}), PUBLIC)
        assert "GITLAB_" in caught.value.message and "hunter" not in str(caught.value)
