"""What the benchmarks share."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import httpx


def timed(*arguments: object) -> tuple[float, float, str]:
    """Seconds, peak gigabytes (on Linux) and output of one Python process."""
    started = time.perf_counter()
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, int("check" in arguments)):
            raise SystemExit(f"failed: {arguments}")
        output.seek(0)
        return time.perf_counter() - started, usage.ru_maxrss / 2**20, output.read()


@contextmanager
def serving() -> Iterator[tuple[httpx.Client, int]]:
    """A client of `factmend serve` on a free loopback port, and the server's process id."""
    command = [sys.executable, "-m", "factmend", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(line for line in server.stderr or () if line.startswith("Serving on")).split()[-1]
            with httpx.Client(base_url=address, trust_env=False, timeout=3600) as client:
                yield client, server.pid
        finally:
            server.terminate()


def report(figures: Mapping[str, object]) -> None:
    print(json.dumps({name: round(v, 2) if isinstance(v, float) else v for name, v in figures.items()}), flush=True)
