"""200 writers send 500 samples a second over loopback, and the server is killed halfway."""

import asyncio
import json
import os
import re
import subprocess
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

import numpy as np
from common import COMMAND, say

from inkcalc.augment import starter
from inkcalc.data import store
from inkcalc.loading import load
from inkcalc.symbols import SETS

WRITERS, RATE, SECONDS = 200, 500, 12


@contextmanager
def server(port):
    with subprocess.Popen(
        [COMMAND, "serve", "data", "--port", str(port)], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process, urlsplit(next(found[0] for line in process.stdout if (found := re.search(r"http\S+", line))))
        finally:
            process.kill()


async def writer(link, todo, waits):
    """Sends its samples on schedule, taking each off `todo` once acknowledged. Waits count from when it was due."""
    try:
        replies, requests = await asyncio.open_connection(link.hostname, link.port)
        while todo:
            due, body = todo[0]
            await asyncio.sleep(due - time.perf_counter())
            requests.write(
                f"POST {link.path}samples HTTP/1.1\r\nHost: a\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
            )
            assert b" 200 " in (await replies.readuntil(b"\r\n\r\n")).splitlines()[0]
            await replies.readuntil(b"}")
            waits.append(time.perf_counter() - due)
            todo.pop(0)
    except (OSError, asyncio.IncompleteReadError):
        pass


async def room(link, queues, waits, process=None):
    start = time.perf_counter() + 2
    for number, todo in enumerate(queues):
        todo[:] = [(start + (at * WRITERS + number) / RATE, body) for at, (_, body) in enumerate(todo)]
    if process:
        asyncio.get_running_loop().call_later(2 + SECONDS / 2, process.kill)
    await asyncio.gather(*(writer(link, todo, waits) for todo in queues))


def a_roomful():
    drawn, queues, waits = starter.samples(SETS["default"], 4).samples, [[] for _ in range(WRITERS)], []
    for number in range(RATE * SECONDS):
        sample = drawn[number % len(drawn)]
        body = {"secret": f"s{number % WRITERS}", "id": str(number), "label": sample.label}
        queues[number % WRITERS].append((0, json.dumps(body | {"strokes": store.listed(sample.strokes)})))
    os.sync()  # or the first samples wait for whatever was written before
    with server(0) as (process, link):
        asyncio.run(room(link, queues, waits, process))
    say("at the kill", f"{len(waits):,} acknowledged, {len(load('data')):,} on disk")
    with server(link.port):
        asyncio.run(room(link, queues, waits))
    say("after the restart", f"{RATE * SECONDS:,} sent, {len(waits):,} acknowledged, {len(load('data')):,} on disk")
    say("until acknowledged", "median {:.1f} ms, p99 {:.1f} ms".format(*1000 * np.percentile(waits, [50, 99])))
