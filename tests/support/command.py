"""The installed `docsfab` command."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

DOCSFAB = str(Path(sys.executable).with_name("docsfab"))


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def docsfab(*arguments, cwd=None, env=None, stdin=""):
    done = subprocess.run(
        [DOCSFAB, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        input=stdin.encode(),
        capture_output=True,
        timeout=120,
    )
    outcome = Outcome(done.returncode, done.stdout.decode(), done.stderr.decode())
    assert "Traceback" not in outcome.err, outcome.err
    assert "internal-error" not in outcome.out + outcome.err, outcome
    return outcome


def stored_text(root):
    """All that docsfab has stored under this settings root."""
    return "".join(path.read_text() for path in root.rglob("*") if path.is_file())
