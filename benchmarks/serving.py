"""200 writers send 500 samples a second over loopback, with the owner's page open. The server is killed halfway."""

import asyncio
import json
import os
import re
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from common import COMMAND, say

from inkcalc.augment import starter
from inkcalc.loading import load
from inkcalc.strokes import resample
from inkcalc.symbols import SETS

WRITERS, RATE, SECONDS = 200, 500, 12
POLL_EVERY = 10 * RATE // WRITERS
"""Samples to a poll, as each page polls every ten seconds."""


@contextmanager
def server(port):
    with subprocess.Popen(
        [COMMAND, "serve", "data", "--port", str(port)], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            links = (urlsplit(found[0]) for line in process.stdout if (found := re.search(r"http\S+", line)))
            yield process, next(links), next(links)
        finally:
            process.kill()


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


async def connection(link):
    """Gives a function that asks one of the link's routes, and returns the status and the reply."""
    replies, requests = await asyncio.open_connection(link.hostname, link.port)

    async def ask(route, body=""):
        start = f"{'POST' if body else 'GET'} {link.path}{route} HTTP/1.1"
        requests.write(f"{start}\r\nHost: a\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
        headers = await replies.readuntil(b"\r\n\r\n")
        return int(headers.split()[1]), await replies.readexactly(int(re.search(rb"content-length: (\d+)", headers)[1]))

    return ask


async def owner(link, start):
    """Asks for the overview every two seconds, as the owner's page does. That keeps the live model learning."""
    await asyncio.sleep(start - time.perf_counter())
    with suppress(OSError, asyncio.IncompleteReadError):
        ask = await connection(link)
        while True:
            assert (await ask("overview"))[0] == 200
            await asyncio.sleep(2)


async def caught_up(link):
    """Waits for the live model to learn what is on disk, as it has in a room that has been drawing for a while."""
    ask = await connection(link)
    while not json.loads((await ask("overview"))[1])["outlook"]:
        await asyncio.sleep(0.5)


async def writer(link, todo, waits):
    """Sends its samples on schedule, taking each off `todo` once acknowledged. Waits count from when it was due.

    As the page does, it has each sample checked, stands by a queried one, and asks for the state now and then.
    """
    with suppress(OSError, asyncio.IncompleteReadError):
        ask = await connection(link)
        while todo:
            due, body = todo[0]
            await asyncio.sleep(due - time.perf_counter())
            status, _ = await ask("samples", body)
            if status == 409:
                status, _ = await ask("samples", body.replace('"sure": false', '"sure": true'))
            assert status == 200
            waits.append(time.perf_counter() - due)
            todo.pop(0)
            if len(waits) % POLL_EVERY == 0:
                await ask("state")
                await ask("me", json.dumps({"secret": json.loads(body)["secret"]}))


async def room(link, owners_link, queues, waits, process=None):
    start = time.perf_counter() + 2
    for number, todo in enumerate(queues):
        todo[:] = [(start + (at * WRITERS + number) / RATE, body) for at, (_, body) in enumerate(todo)]
    if process:
        asyncio.get_running_loop().call_later(2 + SECONDS / 2, process.kill)
    watching = asyncio.create_task(owner(owners_link, start))
    await asyncio.gather(*(writer(link, todo, waits) for todo in queues))
    watching.cancel()


def a_roomful(checked=True):
    """Unless they are `checked`, samples are sent as a script sends them, and none is queried."""
    drawn, queues, waits = starter.samples(SETS["default"], 4).samples, [[] for _ in range(WRITERS)], []
    for number in range(RATE * SECONDS):
        sample = drawn[number % len(drawn)]
        strokes = (resample(sample.strokes, 30) * 60).round(2)
        times = 16 * np.arange(strokes[..., 0].size).reshape(-1, 30)
        body = {"secret": f"s{number % WRITERS}", "id": str(number), "label": sample.label, "sure": not checked}
        body |= {"strokes": strokes.tolist(), "times": times.tolist(), "pad": [100, 130], "device": "touch"}
        queues[number % WRITERS].append((0, json.dumps(body)))
    os.sync()  # or the first samples wait for whatever was written before
    with server(0) as (process, link, owners_link):
        asyncio.run(room(link, owners_link, queues, waits, process))
    say("at the kill", f"{len(waits):,} acknowledged, {len(load('data')):,} on disk")
    with server(link.port) as (process, _, _):
        asyncio.run(caught_up(owners_link))
        before, left = cpu_seconds(process), sum(map(len, queues))
        asyncio.run(room(link, owners_link, queues, waits))
        each = (cpu_seconds(process) - before) / left
    say("the server's CPU", f"{1000 * each:.2f} ms a sample, {each * RATE:.0%} of a core")
    say("after the restart", f"{RATE * SECONDS:,} sent, {len(waits):,} acknowledged, {len(load('data')):,} on disk")
    say("until acknowledged", "median {:.1f} ms, p99 {:.1f} ms".format(*1000 * np.percentile(waits, [50, 99])))
