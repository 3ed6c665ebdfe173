"""Scripted GitLab, GitHub and Gitea servers on loopback, in each one's wire format.

with ForgeServer("gitlab") as forge:
    project = forge.add_project("group/tool")
    project.add_change(7, title="Rename the flag", files={"tool.py": "@@ -1 +1 @@\\n-a\\n+b\\n"})
    checkout.git("remote", "add", "origin", project.remote)
    env = forge.environment        # the host and token variables
    project.link(7), project.label(7)
    forge.rename(project, "group/new"); forge.replace("group/tool")
    forge.stall(); forge.fail(500); forge.drop(); forge.recover()
    forge.lookups, forge.requests
"""

import json
import re
import threading
from dataclasses import dataclass, field
from itertools import count
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from support.forge_wire import WIRES, Answer, Change, Project, Request
from support.loopback import LoopbackServer

TOKEN = "forge-test-token-0123456789"


@dataclass
class Fault:
    action: str
    method: str
    path: str
    times: float
    answer: Answer | None = None
    # The request takes effect first, as when a server dies before it answers.
    after: bool = False


@dataclass
class ForgeServer(LoopbackServer):
    kind: str = "gitlab"
    # A private forge shows nothing without the token.
    private: bool = False
    sub_path: str = ""
    page_size: int = 100
    user: str = "robot"
    may_write: bool = True
    token: str = TOKEN
    certificate: str | None = None
    requests: list[Request] = field(default_factory=list)
    projects: dict[str, Project] = field(default_factory=dict)
    redirects: dict[str, Project] = field(default_factory=dict)

    def __enter__(self):
        self.ids = count(100)
        self.stalled = threading.Event()
        self._wire = WIRES[self.kind](self)
        self._faults = []
        self._lock = threading.Lock()
        self._released = threading.Event()
        super().__enter__()
        self.host = f"127.0.0.1:{self.port}"
        self.url = f"http{'s' if self.certificate else ''}://{self.host}{self.sub_path}"
        return self

    def stop(self):
        self.drop()
        self._released.set()
        super().stop()

    @property
    def environment(self):
        prefix = {"gitlab": "GITLAB", "github": "GH", "gitea": "GITEA"}[self.kind]
        return {f"{prefix}_HOST": self.url, f"{prefix}_TOKEN": self.token}

    @property
    def lookups(self):
        """How many times a project was looked up by its path."""
        pattern = r".*/(projects/[^/]+%2F[^/]+|repos/[^/]+/[^/]+)"
        return sum(bool(re.fullmatch(pattern, request.path)) for request in self.requests)

    def add_project(self, path):
        self.redirects.pop(path.lower(), None)
        project = self.projects[path.lower()] = Project(self, next(self.ids), path)
        return project

    def rename(self, project, path):
        self.redirects[project.path.lower()] = self.projects.pop(project.path.lower())
        project.path = path
        self.projects[path.lower()] = project

    def replace(self, path):
        """Another project takes this path, with changes of the same numbers."""
        old = self.projects[path.lower()]
        project = self.add_project(path)
        project.changes = {number: Change(number, title="Impostor") for number in old.changes}
        return project

    def stall(self, path="", *, method="", times=float("inf")):
        """Matching requests get no answer until `recover`. `stalled` is set by the first."""
        self._faults.append(Fault("stall", method, path, times))

    def fail(self, status, path="", *, method="", times=float("inf"), body=None, headers=None):
        """`body` is JSON data, or bytes to send as they are."""
        answer = Answer(status, {"message": "scripted"} if body is None else body, headers or {})
        self._faults.append(Fault("answer", method, path, times, answer))

    def drop(self, path="", *, method="", times=float("inf"), after=False):
        self._faults.append(Fault("drop", method, path, times, after=after))

    def recover(self):
        self._faults = []
        self._released.set()
        self._released = threading.Event()

    def answer(self, request):
        """None closes the connection."""
        with self._lock:
            self.requests.append(request)
            fault, released = self._fault_for(request), self._released
            if not fault or fault.after:
                answer = self._wire.answer(request)
        if not fault:
            return answer
        if fault.action == "stall":
            self.stalled.set()
            released.wait()
        return fault.answer

    def _fault_for(self, request):
        for fault in self._faults:
            is_match = fault.method in ("", request.method)
            if fault.times and is_match and re.search(fault.path, unquote(request.path)):
                fault.times -= 1
                return fault
        return None

    def paged(self, request, items, size_name="per_page"):
        size = min(int(request.query.get(size_name, 20)), self.page_size)
        page, headers = int(request.query.get("page", 1)), {}
        if page * size < len(items):
            query = urlencode({**request.query, "page": page + 1})
            headers["Link"] = f'<http://{self.host}{request.path}?{query}>; rel="next"'
        return Answer(200, items[(page - 1) * size : page * size], headers)

    def handle(self, http, data):
        url = urlsplit(http.path)
        headers = {name.lower(): value for name, value in http.headers.items()}
        is_json = "json" in headers.get("content-type", "")
        body = json.loads(data) if data and is_json else dict(parse_qsl(data.decode()))
        request = Request(http.command, url.path, dict(parse_qsl(url.query)), headers, body)
        if not (answer := self.answer(request)):
            http.close_connection = True
            return
        is_raw = isinstance(answer.body, bytes)
        data = answer.body if is_raw else json.dumps(answer.body).encode()
        http.send_response(answer.status)
        content_type = "text/plain" if is_raw else "application/json"
        for name, value in {"Content-Type": content_type, **answer.headers}.items():
            http.send_header(name, value)
        http.send_header("Content-Length", str(len(data)))
        http.end_headers()
        http.wfile.write(data)
