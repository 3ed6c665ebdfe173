"""A real Gitea, and the real glab and gh supplying tokens for stand-ins on loopback."""

import os
import subprocess
from pathlib import Path

import pytest

from docsfab.runtime.forge.forges.health import describe_forge
from docsfab.runtime.system.http import clients
from docsfab.runtime.system.refusal import Refusal
from support.forge_server import ForgeServer
from support.gitea import USER, Gitea
from support.programs import real_program

pytestmark = [pytest.mark.real, pytest.mark.anyio]


@pytest.fixture(scope="module")
def gitea():
    with Gitea() as server:
        yield server


async def read(forges, text):
    ref = await forges.parse(text)
    async with forges.session() as session:
        change = await session.merged_change(ref)
        return change, await session.diff(ref, change)


async def verdict(forges, project_id):
    async with forges.session() as session:
        return (await session.check_identity((await forges.parse("1")).project, project_id)).verdict


@pytest.mark.parametrize("style", ["merge", "squash", "rebase", "rebase-merge"])
async def test_a_pull_request_merged_in_each_style(gitea, checkout, make_forges, style):
    repo = gitea.publish(checkout, style)
    commits = ({"first.py": "one\n"}, {"second.py": "two\n"})
    number = gitea.open_pull(checkout, style, "topic", *commits, title="Add two", body="Why.")
    forges = make_forges(gitea.environment)
    with pytest.raises(Refusal, match="still open"):
        await read(forges, f"#{number}")
    checkout.commit({"unrelated.py": "three\n"})
    checkout.git("push", "-q", gitea.git_url(style), "main")
    gitea.merge(style, number, style)

    async def origin():
        change, diff = await read(forges, f"{gitea.url}/{USER}/{style}/pulls/{number}")
        assert (change.title, change.description) == ("Add two", "Why.")
        assert change.landed_commit == gitea.api("GET", f"{repo}/branches/main")["commit"]["id"]
        added = [line for line in diff.text.split("\n") if line.startswith("+++ ")]
        assert added == ["+++ b/first.py", "+++ b/second.py"]
        return diff.origin

    assert await origin() == "forge"
    checkout.git("fetch", "-q", gitea.git_url(style), "main")
    assert await origin() == ("git" if "merge" in style else "forge")
    # Gitea's head commit follows the branch, even after the merge.
    checkout.git("switch", "-q", "topic")
    checkout.commit({"later.py": "four\n"})
    checkout.git("push", "-q", gitea.git_url(style), "topic")
    await origin()


async def test_renaming_replacing_and_stopping(gitea, checkout, make_forges):
    repo = gitea.publish(checkout, "tool")
    gitea.merge("tool", gitea.open_pull(checkout, "tool", "topic", {"a": "a\n"}, title="New flag"))
    forges = make_forges(gitea.environment)
    project_id = (await read(forges, "1"))[0].project_id
    assert project_id == gitea.api("GET", repo)["id"]
    assert f"({USER}) may read it and push" in await describe_forge(forges)
    async with forges.session() as session:
        known = (await forges.known_projects()).all
        assert [hit.title for hit in (await session.search(known, "flag")).hits] == ["New flag"]
        assert (await session.search(known, "absent")).hits == ()
    with pytest.raises(Refusal, match="absent or private"):
        await read(make_forges(), "1")

    gitea.api("PATCH", repo, name="renamed", private=False)
    assert await verdict(forges, project_id) == "same"
    assert await verdict(make_forges(), project_id) == "same"
    with pytest.raises(Refusal, match="change-project-moved"):
        await read(forges, "1")
    gitea.api("POST", "/user/repos", name="tool")
    assert await verdict(forges, project_id) == "changed"
    gitea.stop()
    assert await verdict(forges, project_id) == "unreachable"
    gitea.start()


def install(program, config, tmp_path, monkeypatch):
    (tmp_path / program).symlink_to(real_program(program))
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    for name, text in config.items():
        file = Path.home() / ".config" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        file.chmod(0o600)


def glab_store(server, *lines):
    protocol = f"api_protocol: {server.url.partition(':')[0]}"
    entry = "".join(f"    {line}\n" for line in (protocol, *lines))
    return {"glab-cli/config.yml": f"hosts:\n  {server.host}:\n{entry}"}


def gh_store(server, token):
    hosts = f"{server.host}:\n  oauth_token: {token}\n  user: robot\n"
    return {"gh/hosts.yml": hosts, "gh/config.yml": 'version: "1"\n'}


@pytest.mark.parametrize("server", ["gitlab", "github"], indirect=True)
async def test_a_stored_login_serves_its_own_host_alone(
    server, project, make_forges, tmp_path, monkeypatch
):
    server.private = True
    if server.kind == "gitlab":
        install("glab", glab_store(server, f"token: {server.token}"), tmp_path, monkeypatch)
    else:
        install("gh", gh_store(server, server.token), tmp_path, monkeypatch)
    for name in ("GITLAB_TOKEN", "GH_TOKEN", "GH_ENTERPRISE_TOKEN"):
        monkeypatch.setenv(name, "a-token-for-another-host")
    with ForgeServer(server.kind) as other:
        related = other.add_project("group/other")
        related.add_change(1)
        forges = make_forges(related=[related.remote])
        assert (await read(forges, "7"))[0].title == "Rename the flag"
        await read(forges, related.link(1))
    assert {request.token for request in server.requests} == {server.token}
    assert {request.token for request in other.requests} == {None}


@pytest.mark.parametrize("server", ["gitlab"], indirect=True)
async def test_a_token_that_glab_stored_for_no_host_goes_nowhere(
    server, project, make_forges, tmp_path, monkeypatch
):
    install("glab", {"glab-cli/config.yml": f"token: {server.token}\n"}, tmp_path, monkeypatch)
    await read(make_forges(), "7")
    assert {request.token for request in server.requests} == {None}


@pytest.fixture
def certificate(tmp_path, monkeypatch):
    key, public = tmp_path / "key.pem", tmp_path / "public.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", public]
    subprocess.run([*request.split(), *names], check=True, capture_output=True)
    key.write_text(key.read_text() + public.read_text())
    monkeypatch.setenv("SSL_CERT_FILE", str(public))
    monkeypatch.setattr(clients, "_trust", clients._trust.__wrapped__)
    return str(key)


async def test_glab_renews_an_expired_oauth_token_once(
    checkout, make_forges, certificate, tmp_path, monkeypatch
):
    # glab renews over https only.
    with ForgeServer(certificate=certificate) as server:
        project = server.add_project("group/tool")
        project.add_change(7)
        checkout.git("remote", "add", "origin", project.remote)
        store = glab_store(
            server,
            "token: an-expired-token",
            'is_oauth2: "true"',
            "client_id: application",
            "oauth2_refresh_token: a-refresh-token",
            "oauth2_expiry_date: 02 Jan 06 15:04 UTC",
        )
        install("glab", store, tmp_path, monkeypatch)
        grant = {"access_token": server.token, "token_type": "Bearer", "expires_in": 7200}
        server.fail(200, "/oauth/token", body=grant | {"refresh_token": "the-next-one"})
        forges = make_forges()
        await read(forges, "7")
        await read(forges, "7")
    assert [request.path for request in server.requests].count("/oauth/token") == 1
    assert server.requests[-1].token == server.token
