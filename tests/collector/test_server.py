"""The server's routes, over loopback."""

import asyncio
import json
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlsplit

import pytest
from helpers import contents, serving, started, until, written

from inkcalc.collector.collection import Queried
from inkcalc.collector.server import Intake
from inkcalc.collector.server.batches import Batches
from inkcalc.collector.server.network import listen
from inkcalc.data.store import listed
from inkcalc.data.terms import Terms, terms_of
from inkcalc.errors import InkcalcError
from inkcalc.loading import load

SAMPLE = {"secret": "ann", "id": "1", "label": "add", "strokes": [[[0, 25], [50, 25]], [[25, 0], [25, 50]]]}
ELSEWHERE = {"X-Forwarded-For": "192.0.2.7"}
"""What a proxy on this computer adds to a request from another."""


def ask(link, name, body=None, headers=None):
    with closing(HTTPConnection(urlsplit(link).netloc, timeout=60)) as connection:
        content = body if body is None or isinstance(body, bytes) else json.dumps(body)
        connection.request("GET" if body is None else "POST", urlsplit(link).path + name, content, headers or {})
        reply = connection.getresponse()
        return reply.status, json.loads(reply.read())


def test_tokens_take_backs_and_limits(tmp_path):
    with serving("data") as (_, link, owner):
        assert urlsplit(link).hostname == "127.0.0.1"
        assert ask(link[:-2] + "!/", "samples", SAMPLE)[0] == ask(owner, "overview", None, ELSEWHERE)[0] == 403
        assert ask(link, "overview")[0] == ask(link, "remove", SAMPLE)[0] == 404
        writer = ask(link, "samples", SAMPLE)[1]["writer"]
        assert ask(link, "samples", SAMPLE, ELSEWHERE)[1]["given"] == 1
        key = ask(link, "mine", SAMPLE)[1]["drawings"][0]["key"]
        for route in ("take-back", "withdraw"):
            ask(link, route, {"secret": "bob", "key": key})
        assert ask(owner, "overview")[1]["writers"] == [[writer, 1]]
        assert ask(link, "preview", SAMPLE)[1]["picture"].startswith("data:image/png")
        malformed = [
            {"label": "../x"}, {"label": "add ../x"}, {"label": "add " * 30 + "add"}, {"id": "../x"}, {"strokes": []},
            {"strokes": [[[0, float("nan")]]]}, {"times": [[0]]}, {"pad": "wide"},
        ]  # fmt: skip
        assert [ask(link, "samples", SAMPLE | change)[0] for change in malformed] == [400] * len(malformed)
        assert ask(link, "mine", SAMPLE | {"skip": "1"})[0] == ask(link, "read", SAMPLE | {"corrections": 3})[0] == 400
        assert ask(owner, "reject", {"file": "../data/add"})[0] == ask(owner, "remove", {"writer": ".."})[0] == 400
        assert ask(link, "samples", b"[" * 100_000)[0] == 400
        assert ask(link, "samples", b" " * 530_000)[0] == 413
        assert not any(b"127.0.0.1" in content for content in contents(tmp_path).values())
        ask(link, "take-back", SAMPLE)
        ask(link, "samples", SAMPLE)
        assert contents(tmp_path) == {}

        assert ask(link, "samples", SAMPLE | {"id": "2", "label": "3", "sure": False})[0] == 409
        assert contents(tmp_path) == {}
        assert ask(link, "samples", SAMPLE | {"id": "2", "label": "3", "sure": True})[0] == 200

        (line,) = ask(link, "read", {"secret": "ann", "strokes": listed(written("6×7"))})[1]["lines"]
        assert (line["text"], line["verdict"], line["bad"]) == ("6×7", "= 42", False)

        assert 429 in (ask(link, "me", SAMPLE)[0] for _ in range(3000))
        assert ask(link, "samples", SAMPLE | {"secret": "bob"})[0] == 200


def test_what_the_owner_does_is_undone_until_purged_and_outlasts_a_restart(tmp_path):
    data = tmp_path / "data"
    with serving(data, "--asker", "Class 7b") as (_, link, owner):
        for number in "012":
            writer = ask(link, "samples", SAMPLE | {"id": number})[1]["writer"]
        ask(link, "samples", SAMPLE | {"secret": "bob"})
        states = [contents(data)]
        third, second, _ = (card["file"] for card in ask(owner, "writer", {"writer": writer})[1]["samples"])
        edits = [
            ("relabel", {"file": third, "label": "mul"}), ("reject", {"file": second}),
            ("remove", {"writer": writer}), ("unblock", {"writer": writer}),
        ]  # fmt: skip
        for route, body in edits:
            assert ask(owner, route, body)[0] == 200
            states.append(contents(data))
        assert states[4] == states[2] != states[3]
        assert ask(link, "samples", SAMPLE | {"id": "2"})[0] == 200  # sent again, after it was relabelled
        while len(states) > 1:
            assert contents(data) == states.pop()
            ask(owner, "undo", {})
        assert (contents(data), ask(owner, "undo", {})[0]) == (states[0], 400)

        ask(owner, "pause", {"paused": True})
        assert ask(link, "samples", SAMPLE | {"id": "9"})[0] == 503
        ask(owner, "reject", {"file": second})

    with serving(data, "--symbols", "7", "--remote-owner") as (_, link, owner):
        overview = ask(owner, "overview", None, ELSEWHERE)[1]
        assert [(one["kept"], one["set_aside"]) for one in overview["roll"]] == [(2, 1), (1, 0)]
        assert (len(overview["recent"]), terms_of(data)) == (3, Terms(asker="Class 7b"))
        assert ask(owner, "remove", {"writer": writer})[1]["removed"] == 2
        assert len(load(data)) == 1

    with serving(data) as (_, link, owner):
        assert ask(link, "samples", SAMPLE | {"id": "9"})[0] == 410
        ask(link, "take-back", SAMPLE)
        assert ask(owner, "purge", {})[1]["removed"] == 2
        assert ask(link, "samples", SAMPLE | {"id": "9"})[0] == 410
        ask(link, "withdraw", {"secret": "bob"})
    assert list(contents(data)) == ["terms.json"]


def test_the_code_in_the_terminal_comes_without_the_owners_link():
    with started("serve", "data", "--port", 0, "--qr", encoding="utf-8") as process:
        printed = ""
        while "--lan" not in printed:
            printed += process.stdout.readline() or pytest.fail("the server ended")
    assert "█" in printed
    assert printed.count("http://") == printed.count("Contributors") == 1


def test_connections_send_replies_at_once():
    with (
        listen(0, lan=False) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as end,
    ):
        assert end.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_each_of_a_batch_gets_its_own_answer_and_only_once_it_is_synced(tmp_path, monkeypatch):
    data, synced, fsync = tmp_path / "data", set(), os.fsync
    data.mkdir()
    (data / "7").touch()  # a class that cannot be written
    monkeypatch.setattr(os, "fsync", lambda file: (fsync(file), synced.add(os.fstat(file).st_ino)))
    batches = Batches(Intake(data).accept_all)

    async def answers(changes):
        sent = [batches(SAMPLE | {"id": str(at), "sure": False} | change) for at, change in enumerate(changes)]
        return [type(answer) for answer in await asyncio.gather(*sent, return_exceptions=True)]

    changes = [{}, {"label": "3"}, {"strokes": 5}, {"id": "0"}, {"label": "3", "sure": True}]
    expected = [dict, Queried, InkcalcError, dict, dict]
    assert asyncio.run(answers(changes)) == expected
    assert sorted(file.split("/")[0] for file in contents(data)) == ["3", "7", "add"]
    assert {path.stat().st_ino for file in data.glob("*/*") for path in (file, file.parent)} <= synced
    assert asyncio.run(answers([*changes, {"label": "7", "sure": True}, {}])) == [*expected, FileExistsError, dict]
    assert len(contents(data)) == 4


def test_a_kill_loses_and_doubles_nothing(tmp_path):
    def send(number):
        try:
            return ask(link, "samples", SAMPLE | {"secret": f"s{number % 30}", "id": str(number)})[0] == 200
        except (OSError, HTTPException):
            return False

    with serving("data") as (process, link, _), ThreadPoolExecutor(8) as pool:
        sending = pool.map(send, range(300))
        until(lambda: len(list(tmp_path.glob("data/add/*.png"))) > 40)
        process.kill()
        acknowledged = list(sending)
    assert 0 < sum(acknowledged) <= len(load("data")) < 300
    with serving("data", port=urlsplit(link).port):
        assert all(send(number) for number in range(300) if not acknowledged[number])
    assert (len(load("data")), load("data").skipped) == (300, [])
