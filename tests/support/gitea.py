"""A real Gitea on loopback, started from the program that DOCSFAB_TEST_GITEA names."""

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import httpx

from support.programs import real_program

USER, PASSWORD = "writer", "a-long-test-password"
_CONFIG = """\
RUN_MODE = prod
WORK_PATH = {home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[indexer]
ISSUE_INDEXER_TYPE = db
[picture]
DISABLE_GRAVATAR = true
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
"""


def eventually(attempt):
    """For a server's own background work, of which it gives no notice."""
    deadline = time.monotonic() + 60
    while not (result := attempt()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


class Gitea:
    def __enter__(self):
        self._program = real_program("gitea")
        self._home = Path(tempfile.mkdtemp(prefix="gitea-"))
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        config = self._home / "app.ini"
        config.write_text(_CONFIG.format(home=self._home, port=port))
        self._options = {"cwd": self._home, "env": {"PATH": os.defpath, "HOME": str(self._home)}}
        # Gitea refuses to run as root.
        account = pwd.getpwnam("nobody") if os.getuid() == 0 else pwd.getpwuid(os.getuid())
        self._options["env"]["USER"] = account.pw_name
        if os.getuid() == 0:
            self._options |= {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
            for path in (self._home, config):
                os.chown(path, account.pw_uid, account.pw_gid)
        self._run("migrate")
        self.add_user(USER)
        self.token = self.make_token(USER, "all")
        self._client = httpx.Client(base_url=f"{self.url}/api/v1", trust_env=False, timeout=60)
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        self._client.close()
        shutil.rmtree(self._home, ignore_errors=True)

    def _command(self, *arguments):
        return [self._program, "--config", str(self._home / "app.ini"), *arguments]

    def _run(self, *arguments):
        done = subprocess.run(self._command(*arguments), capture_output=True, **self._options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.decode()

    def add_user(self, name):
        facts = ("--username", name, "--password", PASSWORD, "--email", f"{name}@example.invalid")
        self._run("admin", "user", "create", *facts, "--must-change-password=false")

    def make_token(self, user, scopes):
        facts = ("--username", user, "--scopes", scopes, "--token-name", os.urandom(4).hex())
        return self._run("admin", "user", "generate-access-token", "--raw", *facts).split()[-1]

    def start(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self._server = subprocess.Popen(self._command("web"), **quiet, **self._options)
        eventually(self._is_up)

    def _is_up(self):
        assert self._server.poll() is None
        try:
            return self._client.get("/version").is_success
        except httpx.TransportError:
            return False

    def stop(self):
        self._server.kill()
        self._server.wait()

    @property
    def environment(self):
        return {"GITEA_HOST": self.url, "GITEA_TOKEN": self.token}

    def request(self, method, path, **body):
        headers = {"Authorization": f"token {self.token}"}
        return self._client.request(method, path, json=body or None, headers=headers)

    def api(self, method, path, **body):
        response = self.request(method, path, **body)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def git_url(self, name):
        """With the password, for a test's own pushes."""
        return f"{self.url.replace('://', f'://{USER}:{PASSWORD}@')}/{USER}/{name}.git"

    def publish(self, checkout, name, *, private=True):
        """Makes the repository, pushes main, and adds it as `origin` with no login of git's."""
        self.api("POST", "/user/repos", name=name, private=private, default_branch="main")
        checkout.git("push", "-q", self.git_url(name), "main")
        checkout.git("remote", "add", "origin", f"{self.url}/{USER}/{name}.git")
        eventually(lambda: not self.api("GET", f"/repos/{USER}/{name}")["empty"])
        return f"/repos/{USER}/{name}"

    def open_pull(self, checkout, name, branch, *commits, title="A change", body=""):
        """Each commit is a mapping of files. Returns the number, with the checkout on main."""
        checkout.git("switch", "-q", "-c", branch)
        for files in commits:
            checkout.commit(files)
        checkout.git("push", "-q", self.git_url(name), branch)
        checkout.git("switch", "-q", "main")
        pull = {"head": branch, "base": "main", "title": title, "body": body}
        return self.api("POST", f"/repos/{USER}/{name}/pulls", **pull)["number"]

    def merge(self, name, number, style="merge"):
        # It answers 405 until it has worked out whether the change can be merged.
        path = f"/repos/{USER}/{name}/pulls/{number}/merge"
        eventually(lambda: self.request("POST", path, Do=style).is_success)
