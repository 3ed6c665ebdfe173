"""docsfab beside other terminal agents, against an instant model, in a loopback-only namespace.

Needs Linux, git, ip, unshare and GNU time; for --install also uv, npm and Node.js 22 or later.
Run it with --install first, and again after each change to docsfab. The products take turns, after
one warm-up round. To add one, add a row to PEERS; $dir, $repo, $url and $id are expanded.
"""

import argparse
import ctypes
import json
import os
import socket
import sys
from dataclasses import replace
from http.server import ThreadingHTTPServer
from pathlib import Path
from statistics import median
from threading import Thread

import pexpect

from benchmarks.measuring import report
from benchmarks.peers.instant_model import PORT, SEEN, Model
from benchmarks.peers.launches import Bench, reap
from benchmarks.peers.products import PEERS, ROOT, install

RELEASE = "release"
MEASURES = {
    "a ready ms": ("Launch to a prompt that echoes", 1),
    "e reply 1 ms": ("Enter to first reply text, turn 1", 0.33),
    "e reply 2 ms": ("Enter to first reply text, turn 2", 0.33),
    "f first reply ms": ("Launch to first reply, Enter sent at once", 1.25),
    "b wall ms": ("One whole non-interactive turn", 1),
    "c tree MiB": ("Peak memory of that turn", 0.5),
}


def print_table(samples: dict[str, dict[str, list[float]]]) -> None:
    keys = sorted({key for row in samples.values() for key in row})
    print(
        "| product |", " | ".join(key[2:] for key in keys), "|\n" + "|---" * (len(keys) + 1) + "|"
    )
    for name, row in samples.items():
        cells = [f"{median(row[key]):.0f}" if row.get(key) else "failed" for key in keys]
        print("|", " | ".join([name, *cells]), "|")


def compare(samples: dict[str, dict[str, list[float]]]) -> None:
    """Each figure beside the best peer's, and beside the release's."""
    ours, release = samples.pop("docsfab", {}), samples.pop(RELEASE, {})
    for key, (measure, target) in MEASURES.items():
        peers = {name: row[key] for name, row in samples.items() if row.get(key)}
        unit = key.split()[-1]
        if ours.get(key) and peers:
            best = min(peers, key=lambda name: median(peers[name]))
            report(measure, ours[key], peers[best], unit=unit, against=best, target=target)
        if ours.get(key) and release.get(key):
            report(measure, ours[key], release[key], unit=unit, against="the release", target=1)
    if size := ours.get("d live turn B"):
        report("First request of a live session", size, 6_000, unit="B", against="bound", target=1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    parser.add_argument("--install", action="store_true", help="install the peers, then exit")
    parser.add_argument("--runs", type=int, default=3, help="rounds after the warm-up")
    parser.add_argument("--json", type=Path, default=ROOT / "samples.json", help="raw samples")
    parser.add_argument("--release", type=Path, metavar="OLD", help="also run this earlier command")
    if (args := parser.parse_args()).install:
        for name in args.peers:
            install(name)
        return 0
    if "PEERS_ISOLATED" not in os.environ:
        shell = ["sh", "-c", 'ip link set lo up && PEERS_ISOLATED=1 exec "$@"', "sh"]
        os.execvp("unshare", ["unshare", "-rn" if os.geteuid() else "-n", *shell, *sys.orig_argv])
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("refusing to run: this network namespace has more than loopback")
    ctypes.CDLL(None).prctl(36, 1, 0, 0, 0)  # PR_SET_CHILD_SUBREAPER
    Thread(
        target=ThreadingHTTPServer(("127.0.0.1", PORT), Model).serve_forever, daemon=True
    ).start()
    if args.release:
        PEERS[RELEASE] = replace(PEERS["docsfab"], live=str(args.release.absolute()))
        args.peers = [*args.peers, RELEASE]
    benches, failures = [Bench(name) for name in args.peers], 0
    samples: dict[str, dict[str, list[float]]] = {name: {} for name in args.peers}
    for run in range(args.runs + 1):  # round 0 is the warm-up
        print(f"round {run}, load {os.getloadavg()[0]:.2f}", file=sys.stderr)
        for bench in benches[run % len(benches) :] + benches[: run % len(benches)]:
            for measure in (bench.once, bench.live, bench.eager):
                SEEN.clear()
                try:
                    for key, value in measure().items():
                        samples[bench.name].setdefault(key, []).extend(
                            [round(value, 1)] if run else []
                        )
                except (RuntimeError, pexpect.EOF) as error:
                    failures += 1
                    print(f"FAILED {bench.name} {measure.__name__}: {error}", file=sys.stderr)
                finally:
                    reap()
                    (bench.work / f"{measure.__name__}.requests.jsonl").write_bytes(
                        b"\n".join(b for _, b in SEEN)
                    )
    args.json.write_text(json.dumps(samples))
    print_table(samples)
    compare(samples)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
