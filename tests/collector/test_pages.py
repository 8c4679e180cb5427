"""The pages in Chromium, by touch, over plain HTTP under a host name."""

import random
import signal
import sys
from urllib.parse import urlsplit

import numpy as np
import pytest
from helpers import contents, drawn, real_symbols, serving, sliding_palms, until
from phones import Phone, chromium
from playwright.sync_api import expect

from inkcalc.data import store
from inkcalc.loading import load
from inkcalc.strokes import resample


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def new_phone(browser):
    phones = []
    yield lambda *arguments, **options: phones.append(Phone(browser, *arguments, **options)) or phones[-1]
    for phone in phones:
        phone.context.close()
    assert [problem for phone in phones for problem in phone.problems] == []


@pytest.fixture(scope="module")
def shared_link(tmp_path_factory):
    """A server for tests that do not look at its folder."""
    folder = tmp_path_factory.mktemp("served")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_CONFIG_HOME", "APPDATA"):
            patch.setenv(name, str(folder))
        with serving(folder / "data") as (_, link, _):
            yield link


def saved(tmp_path):
    return sorted(path.parent.name for path in tmp_path.glob("data/[!.]*/*.png"))


def test_a_contributor_from_the_welcome_to_withdrawing(new_phone, tmp_path):
    with serving("data", "--share", 3, "--symbols", "+ 7 <b>", "--asker", "<i>Class 7b") as (_, link, _):
        phone = new_phone().open(link, agree=False)
        page = phone.page
        phone.says("#welcome", "<i>Class 7b")
        phone.says("#welcome", "time and pressure")
        assert not page.evaluate("isSecureContext")
        page.tap("#start")
        asked = []
        for box in (0, 1, 0):
            expect(phone.box(box)).not_to_have_attribute("data-label", "")
            asked.append(phone.draw(box, None if phone.label(box) in ("add", "7") else "3"))
        phone.says("#given", "2 of 3")
        assert (saved(tmp_path), phone.label(1)) == (sorted(asked[:2]), "")
        page.tap("#save")
        phone.says("#thanks", "Your 3 drawings are saved")
        sample = load("data").samples[0]
        assert (sample.device, min(sample.pen.pad), len(sample.pen.times)) == ("touch", 100, len(sample.strokes))

        page.reload()
        page.tap("#more")
        page.tap("#take-back")
        phone.says("#given", "2 of")
        assert saved(tmp_path) == sorted(asked[:2])
        page.tap("#to-mine")
        page.locator("#drawings button").first.tap()
        page.tap("dialog >> text=Withdraw")
        phone.says("#mine-status", "1 drawing saved")
        assert saved(tmp_path) == asked[:1]
        page.tap("#withdraw")
        page.tap("text=Delete all")
        phone.says("#mine-status", "0 drawings saved")
        expect(page.locator("#drawings button")).to_have_count(0)
    assert list(contents(tmp_path / "data")) == ["terms.json"]


def test_real_symbols_survive_pauses_taps_palms_and_turns(new_phone, real):
    rng, drawings, expected = random.Random(0), real_symbols(real, 1), []
    with serving("data", "--symbols", "4 5 7 + × ÷") as (_, link, _):
        phone = new_phone((390, 700))
        phone.page.clock.install()
        phone.open(link)
        for number in range(12):
            box, other = phone.box(number % 2), phone.box(1 - number % 2)
            name = phone.label(number % 2)
            strokes = [resample([stroke], 8)[0] for stroke in rng.choice(drawings[name])]
            for at in range(len(strokes)):
                phone.page.clock.fast_forward(5000)
                mishap = rng.choice(["tap", "palm", "turn"])
                if mishap == "turn":
                    phone.turn(*reversed(phone.page.viewport_size.values()))
                corner = other.bounding_box()  # a tap on the ink itself would be kept, as the pen bouncing
                spare = np.array([corner["x"] + 8, corner["y"] + 8], float)
                resting = {"palm": tuple(spare + 15)} if mishap == "palm" else {}
                if mishap == "tap" and at:
                    phone.stroke([spare])
                if resting:
                    phone.touch("touchStart", palm=tuple(spare))
                    phone.touch("touchMove", **resting)
                phone.stroke(phone.placed(box, strokes)[at], **resting)
                if resting:
                    phone.touch("touchEnd", **resting)
            expected.append((name, len(strokes)))
            expect(phone.page.locator("#status")).not_to_contain_text("Sending")
            if other.locator(".query").is_visible():
                other.get_by_text("Yes, keep it").tap()
        phone.page.tap("#save")
        phone.says("#given", "12 of")
    assert sorted((sample.label, len(sample.strokes)) for sample in load("data").samples) == sorted(expected)


def test_a_palm_that_slides_far_is_no_stroke(new_phone, shared_link):
    phone, kinds = new_phone().open(shared_link), {"down": "touchStart", "move": "touchMove", "up": "touchEnd"}
    corner = phone.box(0).bounding_box()
    for slides, steps in sliding_palms().items():
        down = {}
        for who, phase, (x, y) in steps:
            down[who] = (corner["x"] + 100 + x, corner["y"] + 100 + y)
            phone.touch(kinds[phase], **({who: down.pop(who)} if phase == "up" else down))
        with phone.page.expect_request("**/samples") as sent:
            phone.page.route("**/samples", lambda route: route.fulfill(status=400, json={"error": "no"}), times=1)
            phone.page.tap("#save")
        (stroke,) = sent.value.post_data_json["strokes"]
        assert np.ptp(np.array(stroke)[:, 1]) == 0, slides


def test_a_stroke_begun_over_the_edge_and_a_double_tap_do_no_harm(new_phone, tmp_path):
    with serving("data", "--symbols", "+") as (_, link, _):
        phone = new_phone((320, 454)).open(link)
        page, upper, lower = phone.page, phone.box(0).bounding_box(), phone.box(1).bounding_box()
        x, y = lower["x"] + 160, lower["y"] + 50
        phone.stroke(np.linspace((x - 60, y), (x + 60, y), 6))
        phone.stroke(np.linspace((x, upper["y"] + upper["height"] - 4), (x, y + 60), 6))
        page.tap("#save")
        phone.says("#given", "1 of")
        page.tap("#to-mine")
        page.go_back()
        expect(page.locator("#collect")).to_be_visible()
        page.tap("#to-mine")
        page.locator("#back").tap(trial=True)
        page.evaluate("window.setTimeout = () => {}")  # the second tap comes at once, however slow this computer is
        page.tap("#back")
        expect(page.locator("#collect")).to_be_visible()
        page.locator("#take-back").tap(force=True)
        page.tap("#to-mine")
        phone.says("#mine-status", "1 drawing saved. Tap")
    assert [len(sample.strokes) for sample in load("data").samples] == [2]


def test_a_tap_or_the_wrong_symbol_is_queried_even_after_a_reload(new_phone, tmp_path):
    with serving("data", "--symbols", "3") as (_, link, _):
        phone = new_phone((320, 454)).open(link)
        phone.write(phone.box(0), [np.full((1, 2), 0.5)])
        phone.page.tap("#save")
        phone.says("#boxes", "only a dot")
        phone.page.tap("text=Draw again")
        phone.draw(0, "add")
        phone.draw(1)
        phone.says("#boxes", "looks more like +")
        phone.page.reload()
        phone.says("#status", "not saved yet")
        assert saved(tmp_path) == []
        phone.page.tap("text=Yes, keep it")
        phone.says("#given", "1 of")
    assert saved(tmp_path) == ["3"]


def test_waiting_drawings_outlast_new_links_and_symbols_and_find_their_own_data_set(new_phone, tmp_path):
    with serving("data", "--symbols", "+") as (_, old, _):
        phone, port = new_phone().open(old), urlsplit(old).port
    for box in (0, 1, 0, 1):
        phone.draw(box)
    phone.page.tap("#take-back")
    phone.says("#status", "waiting to be sent")
    with serving("other", "--symbols", "+", port=port) as (_, link, _):
        phone.says("#status", "This link is old")
        phone.open(link)
    with serving("data", "--symbols", "7", "--new-links", port=port) as (_, link, _):
        phone.open(old, agree=False).says("h1", "This link does not work")
        phone.open(link, agree=False).says("#given", "2 of")
        until(lambda: "Sending" not in phone.page.inner_text("#status"))
    assert (saved(tmp_path), (tmp_path / "other").exists()) == (["add", "add"], False)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot stop a process")
def test_nothing_says_saved_while_the_server_hangs_and_storage_is_blocked(new_phone, tmp_path):
    with serving("data", "--symbols", "+") as (server, link, _):
        phone = new_phone()
        phone.context.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw new Error(); }})")
        phone.open(link)
        for box in (0, 1):
            phone.draw(box)
        phone.says("#boxes", "✓ Saved +")
        server.send_signal(signal.SIGSTOP)
        phone.draw(0)
        phone.says("#status", "Sending 1 drawing")
        assert "Saved" not in phone.page.inner_text("#collect")
        server.send_signal(signal.SIGCONT)
        phone.says("#given", "2 of")
        phone.page.reload()
        phone.page.tap("#start")
        phone.says("#given", "2 of")
    assert len(saved(tmp_path)) == 2


@pytest.mark.parametrize("size", [(320, 454), (568, 232), (820, 1100)])
def test_the_pads_are_the_largest_thing_and_buttons_fit_a_finger(new_phone, shared_link, size):
    phone = new_phone(size).open(shared_link)
    for tab, share in (("collect", 0.55), ("calculate", 0.4)):
        phone.page.tap(f"#to-{tab}")
        pads, buttons = (
            [one.bounding_box() for one in phone.page.locator(f"{kind}:visible").all()] for kind in ("canvas", "button")
        )
        assert sum(pad["width"] * pad["height"] for pad in pads) > share * size[0] * size[1]
        assert min(min(pad["width"], pad["height"]) for pad in pads) >= 140
        for box in buttons:
            assert min(box["width"], box["height"]) >= 36
            assert 0 <= box["x"] <= size[0] - box["width"] and 0 <= box["y"] <= size[1] - box["height"]


def test_calculate_has_a_steady_pad_scratch_out_and_correction(new_phone, shared_link):
    phone = new_phone().open(shared_link)
    page, pad = phone.page, phone.page.locator("#sum-pad")
    page.tap("#to-calculate")
    place = pad.bounding_box()
    phone.context.set_offline(True)
    strokes = phone.placed(pad, drawn("6 mul 7 2"))
    for stroke in strokes:
        phone.stroke(stroke)
    phone.says("#answers", "No connection")
    phone.context.set_offline(False)
    phone.says("#answers .answer", "432")

    (left, top), (right, bottom) = strokes[-1].min(0), strokes[-1].max(0)
    phone.stroke([((left, right)[turn % 2], y) for turn, y in enumerate(np.linspace(top, bottom, 11))])
    phone.says("#answers .answer", "42")
    page.tap("text=Fix")
    page.locator("dialog .tile").first.tap()
    page.locator("dialog .choices").get_by_text("8", exact=True).tap()
    phone.says("#answers .answer", "56")
    for answer in ("42", "432"):
        page.tap("#sum-undo")
        phone.says("#answers .answer", answer)
    assert pad.bounding_box() == place


def test_a_contributor_tries_the_model_of_the_samples_and_the_owner_sees_how_good_it_is(new_phone, tmp_path):
    for writer in range(3):
        for name, shape in {"2": "7", "7": "2", "add": "add"}.items():  # taught the wrong way round
            for seed in range(3):
                strokes = [60 * stroke for stroke in drawn(shape, 10 * writer + seed)]
                store.save(tmp_path / "data", name, store.Record(strokes, f"w0000000{writer}", "pen"))
    with serving("data", "--symbols", "2 7 +") as (_, link, owner):
        phone = new_phone().open(link)
        phone.page.tap("#to-calculate")
        phone.write(phone.page.locator("#sum-pad"), drawn("7 add 7"))
        phone.says("#answers .answer", "14")
        phone.page.tap("#sum-ours")
        phone.says("#answers .answer", "= 4")
        phone.open(owner, agree=False).says("#outlook", "Rough guess: a model reads")
        phone.says("#outlook", "27 samples from 3 people")


def test_an_unsure_reading_says_so_until_the_writer_chooses(new_phone, shared_link):
    phone, rng = new_phone().open(shared_link), np.random.default_rng(1)
    phone.page.tap("#to-calculate")
    phone.context.set_offline(True)  # so that only the whole line is read
    phone.write(phone.page.locator("#sum-pad"), [rng.uniform((at, 0), (at + 0.8, 1), (4, 2)) for at in range(4)])
    phone.context.set_offline(False)
    phone.says("#answers", "Unsure")
    expect(phone.page.locator("#answers .bad")).to_have_count(0)
    offer = phone.page.locator("#answers .readings button").nth(1)
    chosen = offer.text_content()
    offer.tap()
    expect(phone.page.locator("#answers")).not_to_contain_text("Unsure")
    phone.says("#answers", chosen)


def test_a_sum_is_cut_into_samples_and_withdrawn_as_one(new_phone, tmp_path):
    with serving("data", "--sums", "--symbols", "3 7 +") as (_, link, _):
        phone = new_phone((568, 232)).open(link)
        asked = phone.draw(0)
        phone.page.tap("#save")
        phone.says("#given", "1 of 12")
        assert saved(tmp_path) == sorted(asked.split())
        phone.page.reload()
        phone.page.tap("#to-mine")
        phone.page.tap("#drawings button")
        phone.page.tap("dialog >> text=Withdraw")
        phone.says("#mine-status", "0 drawings saved")
    assert contents(tmp_path / "data") == {}


def test_the_owner_finds_a_suspect_relabels_blocks_and_undoes(browser, starter_set, tmp_path):
    data = tmp_path / "data"
    for sample in load(starter_set).samples:
        store.save(data, sample.label, store.Record(sample.strokes, f"w000000{sample.writer[-2:]}", "pen"))
    stray = min((data / "add").iterdir())
    stray.rename(data / "7" / stray.name)
    with serving(data) as (_, link, owner), browser.new_context() as desk:
        page = desk.new_page()
        page.goto(owner)
        expect(page.locator("#total")).to_have_text("192 samples")
        expect(page.locator("#recent button")).to_have_count(24)
        card = page.locator(f"#writers a[href='#{stray.name.split('-')[0]}']")
        card.focus()
        with page.expect_response("**/overview"):
            pass
        expect(card).to_be_focused()

        with desk.expect_page() as opened:
            page.click("#join")
        expect(opened.value.locator("#count")).to_have_text("192 samples from 12 writers")
        expect(opened.value.locator("#link")).to_have_text(link)
        assert urlsplit(owner).path.strip("/") not in opened.value.url + opened.value.content()

        card.click()
        page.locator("#samples .suspect").first.click(timeout=60_000)
        page.locator("dialog .choices").get_by_text("+").click()
        expect(page.locator("#status")).to_contain_text("Relabelled 1 sample as +")
        assert stray.exists()
        page.click("#block")
        expect(page.locator("#status")).to_contain_text("set 16 samples aside")
        assert len(load(data)) == 176
        page.click("#toast-undo")
        expect(page.locator("#status")).to_contain_text("Undone: Blocked")
        assert len(load(data)) == 192
