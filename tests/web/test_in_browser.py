import http.client
import signal
import sys
from urllib.parse import urlsplit

import browser
import pytest
from helpers import lines, spawn
from playwright.sync_api import expect, sync_playwright

PHONE = {"viewport": {"width": 390, "height": 740}, "has_touch": True}
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
SETTLED = ".board:not([aria-busy]):not([data-awaits=opponent])"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("games")


@pytest.fixture(scope="module")
def address(folder):
    flags = ["--no-browser", "--folder", folder, "--judge", "greedy", "--opponents", "greedy", "--threads", 1]
    with spawn("play", "--port", 0, *flags) as server:
        yield server.stdout.readline().strip()
        if sys.platform == "win32":
            server.kill()
        else:
            server.send_signal(signal.SIGINT)
            assert server.wait(20) == 130 and "Traceback" not in server.stderr.read()


@pytest.fixture(scope="module")
def chromium():
    if not browser.CHROMIUM:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=browser.CHROMIUM)


@pytest.fixture
def visit(chromium, address):
    """Opens the table. Afterwards no page may have failed, or have asked another server for anything."""
    problems, contexts = [], []

    def open_table(device, place=address):
        contexts.append(chromium.new_context(**device, reduced_motion="reduce"))
        contexts[-1].add_init_script("localStorage.pace = 0")
        page = contexts[-1].new_page()
        page.set_default_timeout(180_000)  # the first request may wait for the compiler
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda line: "Failed to load resource" in line.text or problems.append(line.text))
        page.on("request", lambda asked: asked.url.startswith((address, "data:")) or problems.append(asked.url))
        page.goto(place)
        return page

    yield open_table
    for context in contexts:
        context.close()
    assert not problems


def deal(page, players, coach=False, **rules):
    page.click(f"[data-key='Players/{players}']")
    page.set_checked("text=A coach warns me", coach)
    page.click(".rules-form summary")
    for key, value in rules.items():
        page.fill(f"[name={key}]", str(value))
        page.keyboard.press("Tab")
    page.click("#deal")
    page.wait_for_selector(SETTLED)


def changing(page, action):
    version = page.get_attribute(".board", "data-version")
    action()
    page.wait_for_selector(f"{SETTLED}:not([data-version='{version}'])")


def choose(page, press):
    """The first usable card, or two as jokers. Where that makes nothing, the page must say why."""
    usable = page.locator(".hand .face:not(.idle)")
    for index in range(min(usable.count(), 2 if page.get_attribute(".hand", "data-phase") == "jokers" else 1)):
        press(usable.nth(index))
    if usable.count():
        page.wait_for_selector(".offer" if page.is_disabled("#pass") else ".offer, .reason")
    if not page.locator(".offer").count():
        return press(page.locator("#pass"))
    press(page.locator(".offer").first)
    if page.locator("dialog[open] .options").count():
        press(page.locator(".options button").first)


def fits(page, *selectors):
    assert not page.evaluate("document.documentElement.scrollWidth > innerWidth")
    for selector in selectors:
        expect(page.locator(selector).last).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize(("device", "players"), [(DESKTOP, 3), (PHONE, 5)], ids=["mouse", "touch"])
def test_a_whole_game(visit, folder, device, players):
    page, press = visit(device), (lambda target: target.tap() if device is PHONE else target.click())
    deal(page, players, coach=device is DESKTOP, hand_size=6)
    while (awaited := page.get_attribute(".board", "data-awaits")) != "nobody":
        if awaited == "next round":
            page.wait_for_selector("dialog .viewer")
            changing(page, lambda: press(page.locator("dialog >> text=Next round")))
            fits(page, ".opponent", ".tide-card", ".bomb-card", ".coming", ".hand .face", "#pass")
        elif awaited == "answer":
            changing(page, lambda: press(page.locator("text=Play on")))
        else:
            changing(page, lambda: choose(page, press))
    page.wait_for_selector("dialog .viewer")
    rounds = lines((folder / f"{page.url.rpartition('/')[2]}.jsonl").read_text())
    totals = [str(sum(one["scores"][seat] for one in rounds)).replace("-", "−") for seat in range(players)]
    assert len(rounds) == 4 and page.locator("dialog .scores tr:last-child td").all_inner_texts() == totals

    press(page.locator(".move-list button").first)
    press(page.locator("text=Replay the deal from here"))
    page.wait_for_selector("text=Replay of round 4")
    assert [card.get_attribute("data-face") for card in page.locator(".hand .face").all()] == rounds[3]["deal"][0]
    press(page.locator("nav >> text=Games"))
    page.wait_for_selector(".bars a")
    fits(page)


def test_the_keyboard_a_reload_and_a_second_tab(visit):
    page = visit(PHONE)
    deal(page, 5)
    fits(page, ".opponent", ".tide-card", ".bomb-card", ".coming", ".hand .face", "#pass")
    stale = visit(DESKTOP, page.url)
    stale.wait_for_selector(SETTLED)
    changing(
        page, lambda: [page.keyboard.press(key) for key in ("ArrowRight", "Space", "ArrowRight", "Space", "Enter")]
    )
    assert page.locator(".hand .laid").count() == 2

    stale.click(".hand .face >> nth=5")
    expect(stale.locator("#notice")).to_contain_text("another tab")
    expect(stale.locator(".hand .laid")).to_have_count(2)

    hand = page.inner_text(".hand")
    page.reload()
    page.wait_for_selector(SETTLED)
    assert page.inner_text(".hand") == hand
    page.click(".hand .laid >> nth=0")
    page.click(".offer")
    expect(page.locator(".options button")).to_have_count(15)
    page.keyboard.press("Escape")
    page.keyboard.press("h")
    page.click("text=Why?")
    expect(page.locator("dialog")).to_contain_text("The playbook says")
    page.keyboard.press("Escape")
    page.click("#open-rules")
    expect(page.locator("dialog .bomb-list li")).to_have_count(6)


def test_a_real_position_is_tapped_in_and_the_page_says_when_it_compiles(visit, address):
    page = visit(PHONE, f"{address}#/advice")
    for key in ("Players/2", "deck/7a", "deck/7b", "zone/table", "deck/5a", "deck/5j"):
        page.tap(f"[data-key='{key}']")
    page.route("**/api/advice", lambda route: route.fulfill(status=503, json={"error": "Compiling the coach."}))
    page.tap("#advise")
    expect(page.locator("#notice")).to_have_text("Compiling the coach.")
    page.unroute("**/api/advice")
    best = page.inner_text(".advice li >> nth=0")
    assert best.split()[:3] == ["Play", "7", "7"] and "+12.0" in best and page.is_hidden("#notice")
    fits(page)


def test_the_server_is_for_this_computer_alone(address, onda, folder):
    place = urlsplit(address)
    assert place.hostname == "127.0.0.1"
    for headers, status in (({}, 200), ({"Host": "example.com"}, 403), ({"Origin": "http://example.com"}, 403)):
        connection = http.client.HTTPConnection(place.hostname, place.port)
        connection.request("GET", "/api/lobby", headers=headers)
        assert connection.getresponse().status == status
        connection.close()
    assert "cannot listen" in onda("play", "--port", place.port, "--folder", folder, "--no-browser", status=2).err
