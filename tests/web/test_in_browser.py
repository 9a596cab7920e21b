import contextlib
import http.client
import io
import json
import re
import signal
import sys
import threading
import time
from urllib.parse import urlsplit

import browser
import pytest
import segno
from helpers import lines, spawn
from playwright.sync_api import expect, sync_playwright

from onda_sim import Game
from onda_sim.formats.settings import read_rules
from onda_sim.web import server as serving

pytestmark = pytest.mark.slow
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True}
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
SIDEWAYS = {"viewport": {"width": 740, "height": 340}, "has_touch": True}
LONG = 180_000  # milliseconds: a request may wait for the compiler
OWN = "SEEN = []\ndef choose_move(view):\n    SEEN.append(1)\n    {}\n    return view.legal_moves()[0]\n"
SETTLED = ".board:not([aria-busy]):not([data-awaits=opponent])"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("games")


@pytest.fixture(scope="module")
def address(folder):
    """A failing strategy stands beside the games. The command line proposes three rounds."""
    (folder / "own.py").write_text(OWN.format("raise ValueError"))
    flags = ["--no-browser", "--folder", folder, "--judge", "greedy", "--opponents", "own.py", "--threads", 1]
    with spawn("play", "--port", 0, "--rule", "rounds=3", *flags, cwd=folder) as server:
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
def visit(chromium, address, folder):
    """Opens the table. Afterwards no page may have failed, or have asked another server for anything."""
    problems, contexts = [], []

    def open_table(device, place=address):
        contexts.append(chromium.new_context(**device, reduced_motion="reduce"))
        contexts[-1].add_init_script("localStorage.pace = 0")
        page = contexts[-1].new_page()
        page.set_default_timeout(LONG)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda line: "Failed to load resource" in line.text or problems.append(line.text))
        page.on(
            "request",
            lambda asked: asked.url.startswith((place.partition("#")[0], "data:")) or problems.append(asked.url),
        )
        page.goto(place)
        return page

    yield open_table
    for path in folder.glob("*.toml"):  # so that the next test starts with the command line's rules
        path.unlink()
    for context in contexts:
        context.close()
    assert not problems


@pytest.fixture
def sit(visit, address, folder, save, request):
    """Opens a game against `greedy` in which the person holds `hand`, after some choices."""

    def sit_down(device, hand, other, choices=(), rules=None, **notes):
        game = Game(rules={"hand_size": len(hand.split()), "rounds": 1, **(rules or {})}, deal=[hand, *other])
        for choice in choices:
            game.step(choice)
        name = request.node.originalname
        save(folder / f"{name}.jsonl", game, **notes)
        page = visit(device, f"{address}#/game/{name}")
        page.wait_for_selector(".board")
        return page

    return sit_down


def move(action, cards, shape="single"):
    faces = cards.split()
    return {"action": action, "shape": shape, "length": len(faces), "low": int(faces[0][:-1]), "cards": faces}


def saved(page, folder):
    return lines((folder / f"{page.url.rpartition('/')[2]}.jsonl").read_text())


def pick(page, *faces):
    for face in faces:
        page.click(f".hand .face[data-face='{face}'][aria-pressed=false]")


def tap_keys(page, *keys):
    for key in keys:
        page.tap(f"[data-key='{key}']")


def deal(page, players, coach=False, **rules):
    page.click("[data-key='greedy']")
    page.click(f"[data-key='Players/{players}']")
    page.set_checked("text=A coach warns me", coach)
    page.click(".rules-form > summary")
    for key, value in rules.items():
        page.fill(f"[name={key}]", str(value))
    page.click("#deal")
    page.wait_for_selector(SETTLED)


def changing(page, action):
    version = page.get_attribute(".board", "data-version")
    action()
    page.wait_for_selector(f"{SETTLED}:not([data-version='{version}'])")
    look_up(page)


def look_up(page):
    """Keeps the next tap from counting as a second one. A test is quicker than a person."""
    page.evaluate("document.body.dispatchEvent(new MouseEvent('click', {detail: 1, clientX: -99, bubbles: true}))")
    if page.evaluate("navigator.maxTouchPoints"):  # the browser counts touches by itself
        page.wait_for_timeout(450)


def tap_twice(page, target, between=lambda: None):
    """Two taps a tenth of a second apart by their own clock, which the browser does not count as a double click."""
    page.locator(target).scroll_into_view_if_needed()
    box, device, start = page.locator(target).bounding_box(), page.context.new_cdp_session(page), time.time()
    tap = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2, "button": "left", "clickCount": 1}
    for moment, wait in ((start, between), (start + 0.1, lambda: page.wait_for_timeout(100))):
        for kind in ("mousePressed", "mouseReleased"):
            device.send("Input.dispatchMouseEvent", tap | {"type": kind, "timestamp": moment})
        wait()
    look_up(page)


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
    deal(page, players, coach=device is DESKTOP, hand_size=5, rounds=2)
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
    rounds, file = saved(page, folder), f"{page.url.rpartition('/')[2]}.jsonl"
    totals = [str(sum(one["scores"][seat] for one in rounds)).replace("-", "−") for seat in range(players)]
    assert len(rounds) == 2 and page.locator("dialog .scores tr:last-child td").all_inner_texts() == totals

    press(page.locator(".move-list button").first)
    press(page.locator("text=Replay the deal from here"))
    page.wait_for_selector("text=Replay of round 2")
    assert [card.get_attribute("data-face") for card in page.locator(".hand .face").all()] == rounds[1]["deal"][0]
    press(page.locator("nav >> text=Games"))
    expect(page.locator(".past a", has_text=file)).to_contain_text("loss", timeout=LONG)
    expect(page.locator(".ladder [aria-current]")).to_have_count(1)
    fits(page)
    listed = page.locator(".past a").count()
    tap_twice(page, f"[aria-label='Remove {file}']", lambda: page.wait_for_selector("#notice button"))
    expect(page.locator(".past a")).to_have_count(listed - 1)
    press(page.locator("#notice >> text=Undo"))
    expect(page.locator(".past a", has_text=file)).to_contain_text("loss")


def test_the_keyboard_a_reload_and_a_second_tab(visit):
    page = visit(PHONE)
    deal(page, 5)
    fits(page, ".opponent", ".tide-card", ".bomb-card", ".coming", ".hand .face", "#pass")
    assert page.locator(".opponent .level").all_inner_texts() == ["Beginner"] * 4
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
    page.evaluate("document.body.dispatchEvent(new KeyboardEvent('keydown', {key: 'р', code: 'KeyH', bubbles: true}))")
    page.click("text=Why?")
    expect(page.locator("dialog .why")).not_to_be_empty()
    expect(page.locator("dialog .assumed")).to_contain_text("plays on like greedy")
    page.keyboard.press("Escape")
    page.click("#open-rules")
    expect(page.locator("dialog .bomb-list li")).to_have_count(6)


def test_a_real_position_is_tapped_in_and_the_page_says_when_it_compiles(visit, address):
    page = visit(PHONE, f"{address}#/position")
    for key in ("Players/2", "deck/7a", "deck/7b", "zone/table", "deck/5a", "deck/5j"):
        page.tap(f"[data-key='{key}']")
    page.route("**/api/advice", lambda route: route.fulfill(status=503, json={"error": "Compiling the coach."}))
    page.tap("#advise")
    expect(page.locator("#notice")).to_have_text("Compiling the coach.")
    page.unroute("**/api/advice")
    best = page.inner_text(".advice li >> nth=0")
    assert best.split()[:3] == ["Play", "7", "7"] and "+12.0" in best and page.is_hidden("#notice")
    fits(page)


def test_the_deck_stays_under_the_finger(visit, address):
    page = visit(PHONE, f"{address}#/position")
    places = set()
    for value in range(1, 13):
        tap_keys(page, f"deck/{value}a")
        places.add(page.evaluate("document.querySelector('.deck').getBoundingClientRect().top + scrollY"))
    assert len(places) == 1 and page.locator("[data-zone=hand] .face").count() == 12
    fits(page)


def test_the_hinted_move_is_the_one_that_enter_plays(sit, folder):
    page = sit(DESKTOP, "1a 1b 9a 14b", ["2a 2b 3a 4a"], [["1a", "1b"], ["2a", "2b"]])
    hinted = {**move("play", "9a", "run"), "length": 2, "jokers": ["1a"]}  # as 9 10, where 8 9 is offered first

    def hint_that(route):
        while not (answer := route.fetch()).ok:  # the judge is compiling
            pass
        hint = answer.json()
        hint["choices"][0] |= {"move": hinted, "faces": ["9a", "10j"], "formation": "run 9-10", "spent": ["1a"]}
        route.fulfill(json=hint | {"second_opinion": hint["choices"][1] | {"close": False, "loss": 0.75}})

    page.route("**/hint", hint_that)
    page.wait_for_selector(SETTLED)
    page.keyboard.press("h")
    expect(page.locator(".help .second-opinion")).to_contain_text("Costs 0.75", timeout=LONG)
    changing(page, lambda: [page.keyboard.press("Enter") for _ in range(2)])
    assert saved(page, folder)[0]["moves"][0] == {"seat": 0, **hinted}


def test_a_blunder_is_explained_taken_back_and_drilled(sit, folder, address):
    start = [["1a", "1b"], ["2a", "2b"]]
    page = sit(PHONE, "1a 1b 5a 6a 7a 8b", ["2a 2b 12a 13a 14a 15a"], start, coach=True, started=2e9)
    pick(page, "6a")
    page.wait_for_selector(".offer")
    changing(page, lambda: page.keyboard.press("Enter"))
    expect(page.locator(".coach .grade")).to_have_text("blunder")
    reason = page.inner_text(".coach .why")
    page.keyboard.press("Tab")
    expect(page.locator("text=Play on")).to_be_focused()
    changing(page, lambda: page.click("text=Take it back"))
    assert page.inner_text(".coach .why") == reason and page.locator(".hand [aria-pressed=true]").count() == 4
    fits(page, ".opponent", ".offer", "#pass")

    page.click("nav >> text=Drills")
    expect(page.locator(".reviewing")).to_have_count(0, timeout=LONG)
    for path in (folder / "drills").iterdir():
        if json.loads(path.read_text())["record"][0]["deal"][0][2:] != ["5a", "6a", "7a", "8b"]:
            path.unlink()
    page.click("text=Drill my mistakes")
    page.click("text=Remove this puzzle")
    expect(page.locator("#due")).to_contain_text("will wait for you here")
    page.click("#notice >> text=Undo")
    page.click("text=Drill my mistakes")
    pick(page, "5a", "6a", "7a", "8b")
    page.click(".offer")
    expect(page.locator(".coach")).to_contain_text("comes back in 1 day")
    expect(page.locator(".coach .grade")).to_have_text("Right")
    page.click("#next")
    expect(page.locator("#due")).to_contain_text("None is due")

    page.click("text=Read the checklist")
    expect(page.locator(".checklist")).to_contain_text("Lead without spending a 1 or 15.")
    page.keyboard.press("Escape")
    page.click(".topic >> text=Bombs")
    page.click("#pass")
    page.click("text=All choices")
    expect(page.locator("dialog")).to_contain_text("Bomb")


def test_a_double_click_passes_once_and_the_coach_switches_while_the_others_move(sit, folder):
    choices = [["1a", "1b"], ["2a", "2b"], move("play", "3a"), move("play", "4b")]
    page = sit(DESKTOP, "1a 1b 3a 9a 11b 13a", ["2a 2b 4b 6a 8a 12a"], choices)
    page.wait_for_selector(SETTLED)
    box = page.locator("#pass").bounding_box()
    changing(page, lambda: page.mouse.click(box["x"] + 9, box["y"] + 9))
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.wait_for_selector(SETTLED)
    assert [one["action"] for one in saved(page, folder)[0]["moves"][2:]] == ["pass", "play"]

    held = []
    page.route("**/opponent", lambda route: held.append((route, route.fetch())))
    page.evaluate("document.body.dispatchEvent(new KeyboardEvent('keydown', {key: 'з', code: 'KeyP', bubbles: true}))")
    while not held:
        page.wait_for_timeout(50)
    with page.expect_response("**/coach") as switched:  # the server is a move ahead of the page
        page.click(".tools .toggle")
    changing(page, lambda: held[0][0].fulfill(response=held[0][1]))
    assert switched.value.ok and saved(page, folder)[0]["practice"]["coach"] and page.is_hidden("#notice")

    changing(page, lambda: page.click("#undo"))
    assert len(saved(page, folder)[0]["moves"]) == 4 and saved(page, folder)[0]["practice"]["helped"] == 1


def test_a_double_click_on_the_last_play_leaves_the_result_on_show(sit, folder):
    page = sit(DESKTOP, "1a 1b 9a", ["2a 2b 4b"], [["1a", "1b"], ["2a", "2b"]], {"rounds": 2})
    pick(page, "9a")
    page.click(".offer")
    box = page.locator("dialog >> text=Next round").bounding_box()
    page.mouse.move(box["x"] + 9, box["y"] + 9)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.wait_for_selector("dialog .viewer")
    assert page.inner_text("#sheet-title") == "You went out first!" and len(saved(page, folder)) == 1


@pytest.mark.parametrize("device", [PHONE, SIDEWAYS], ids=["upright", "sideways"])
def test_no_offer_or_message_moves_the_hand_and_a_move_needs_no_scrolling(sit, device):
    hand, other = "1a 1b 2a 3a 4b 6a 7a 9b 11a 12a 13b 15b", "1a 1b 2b 2b 3b 5a 5b 6b 8a 8b 10a 10b"
    choices = [["4b", "9b", "15b"], ["1a", "1b", "2b"], move("play", "6a 7a", "run")]
    page = sit(device, hand, [other], [*choices, move("bomb", "5b 6b", "run")], {"jokers": 3})
    box = page.locator(".hand").bounding_box()
    for face, shown in (("2a", ".reason"), ("3a", ".offer >> nth=2")):
        pick(page, face)
        page.wait_for_selector(shown)
        assert page.locator(".hand").bounding_box() == box
    assert page.evaluate("scrollY") == 0
    fits(page, ".opponent", ".pile .face", ".tide-card", ".prompt p", ".hand .face", ".offer", ".offer .face", "#pass")


def test_a_full_table_is_legible_on_a_phone_and_only_a_played_bomb_is_used(sit):
    others = ["2a 2b 4b 5b 8a", "3b 3b 6a 7a 15a", "4a 4a 9b 9b 15b", "5a 5a 10a 10b 14a"]
    laid = [["1a", "1b"], *(hand.split()[:2] for hand in others)]
    choices = [*laid, move("play", "3a"), move("bomb", "4b 5b", "run"), move("play", "6a 7a", "run"), "pass", "pass"]
    for rules, marked in (({}, "Bomb A .* used"), ({"preset": "online"}, "Bomb B .* next trick")):
        page = sit(PHONE, "1a 1b 3a 9a 11b", others, choices, rules)
        assert re.fullmatch(marked, " ".join(page.inner_text(".bomb-card").split()))
    sizes = "parts => parts.map(part => parseFloat(getComputedStyle(part).fontSize))"
    assert min(page.eval_on_selector_all(".opponent :is(.name b, .level, .face b)", sizes)) >= 13
    fits(page, ".opponent", ".hand .face", "#pass")


def test_a_failed_or_stuck_opponent_is_named_and_the_game_goes_on(sit, folder):
    choices = [["1a", "1b"], ["2a", "2b"], move("play", "3a")]
    page = sit(PHONE, "1a 1b 3a 9a 11b", ["2a 2b 4b 6a 8a"], choices, opponents=["own.py"])
    expect(page.locator(".prompt")).to_contain_text("Crab's strategy, own.py, has failed", timeout=LONG)
    page.keyboard.press("Escape")
    expect(page.locator(".prompt")).to_contain_text("Correct its file")

    (folder / "own.py").write_text(OWN.format("pass"))
    stuck = {"thinking": {"strategy": "own.py", "loading": False, "seconds": 9, "line": "own.py, line 4: pass"}}
    page.route("**/opponent", lambda route: route.fulfill(status=202, json=stuck))
    page.click(".actions >> text=Load it again")
    expect(page.locator(".prompt")).to_contain_text("It may be stuck at own.py, line 4: pass")
    expect(page.locator("text=Seat an Expert there")).to_be_visible()
    page.unroute("**/opponent")
    page.wait_for_selector(SETTLED)
    assert saved(page, folder)[0]["moves"][1]["seat"] == 1


def test_the_rules_form_and_the_rules_page(visit, folder):
    page = visit(PHONE)
    expect(page.locator(".in-force")).to_have_text("A game has 3 rounds.")
    page.click("#open-rules")
    expect(page.locator("dialog")).to_contain_text("To turn at this table")
    page.keyboard.press("Escape")

    page.click("[data-key='greedy']")
    page.click(".rules-form > summary")
    page.fill("[name=jokers]", "seven")
    expect(page.locator("[data-rule=jokers] .problem")).to_contain_text("Expected a whole number from 0 to 3")
    page.click("#open-rules")
    expect(page.locator("#notice")).to_contain_text("Correct the rules first: “Jokers”")
    page.fill("[name=jokers]", "0")
    page.click("text=The online edition")
    expect(page.locator(".rules-form > summary")).to_have_text("Rules: 4 changes")
    page.click("#open-rules")
    expect(page.locator("dialog[open]")).to_contain_text("Higher is better")
    assert not re.search("Choose your jokers|turn the tide|jokers? (left|stands)", page.inner_text("dialog"))
    page.keyboard.press("Escape")

    page.click("[data-rule=rounds] >> text=By table size")
    page.fill("[name=rounds-4]", "2")
    page.select_option("[data-key='Jokers in one bomb *']", index=2)
    page.click("[data-rule=bombs] summary")
    page.select_option("[data-key='Shape of A']", label="Pattern…")
    tap_keys(page, "count/A/3")
    tap_twice(page, "[data-key='Remove/E']")
    counts = page.locator(".counts")
    counts.scroll_into_view_if_needed()
    box = counts.bounding_box()
    tap_twice(page, "[data-key='count/A/2']")
    expect(page.locator(".bomb .problem >> nth=0")).to_contain_text("That is no pattern")
    assert counts.bounding_box() == box
    tap_keys(page, *["count/A/2"] * 3)
    expect(page.locator(".picture >> nth=0").locator(".face b")).to_have_text(["4", "4", "5", "5", "7"])
    page.fill("[name=lows-B]", "16")
    expect(page.locator(".bomb .problem >> nth=1")).to_contain_text("Lowest card: expected a whole number from 1 to 15")
    page.fill("[name=lows-B]", "1, 7")
    fits(page)
    page.click("#deal")
    page.wait_for_selector("text=Round 1 of 2")
    rules = saved(page, folder)[0]["rules"]
    assert (rules["jokers"], rules["max_jokers_per_bomb"], rules["bomb_rotation"]) == (0, 1, "when_played")
    assert rules["bombs"][0]["counts"] == [2, 2, 0, 1] and rules["bombs"][1]["lows"] == [1, 7]
    assert len(rules["bombs"]) == 5


def test_typed_rules_are_kept_named_downloaded_and_opened(visit, folder, tmp_path):
    def form(page):
        page.click(".rules-form > summary")
        return page.locator("[data-key='Your rule sets']")

    page = visit(DESKTOP)
    page.evaluate("localStorage.rules = JSON.stringify({rounds: '9'})")  # as an earlier release kept them
    page.reload()
    sets = form(page)
    expect(page.locator("[name=rounds]")).to_have_value("3")
    page.fill("[name=values]", "6")
    page.fill("[name=hand_size]", "5")
    page.fill("[name=jokers]", "x")
    page.click("text=The usual rules")
    expect(page.locator("[name=values]")).to_have_value("15")
    typed = {"hand_size": 5, "values": 6, "rounds": 3}
    assert sorted(map(read_rules, folder.glob("*.toml")), key=len) == [{"rounds": 9}, typed]

    sets.select_option(next(path.stem for path in folder.glob("*.toml") if read_rules(path) == typed))
    expect(page.locator("[name=values]")).to_have_value("6")
    page.select_option("[data-key='Jokers in one play *']", index=2)
    page.fill("[name=set-name]", "box")
    page.click("text='Save'")
    expect(page.locator(".rules-form code")).to_contain_text(re.compile(r"guide --rules .*box.toml.? --table-size 4"))
    with page.expect_download() as download:
        page.click("text=Download")
    assert read_rules(download.value.path()) == typed | {"max_jokers_per_play": 1}
    page.click("#open-rules")
    expect(page.locator("dialog")).to_contain_text("a play may hold only 1")
    assert max(map(int, page.locator("dialog .face b").all_inner_texts())) <= 6

    elsewhere = visit(PHONE)  # with no memory of the first, as on another port
    form(elsewhere)
    expect(elsewhere.locator(".rules-form > summary")).to_have_text("Rules: box")
    for text, shown in (("jokers = 9", "mine.toml: jokers: expected a whole"), ("jokers = 1", "Rules: mine")):
        (tmp_path / "mine.toml").write_text(text)
        elsewhere.set_input_files("input[type=file]", tmp_path / "mine.toml")
        expect(elsewhere.locator(".rules-form")).to_contain_text(shown)
    elsewhere.fill("[name=set-name]", "box")
    elsewhere.click("text='Save'")
    expect(elsewhere.locator("text=Replace it")).to_be_visible()
    assert read_rules(folder / "box.toml")["values"] == 6
    fits(elsewhere)


def test_a_real_game_is_tracked_with_a_thumb(visit, address, folder):
    def entering(*keys):
        changing(page, lambda: tap_keys(page, *keys))

    page = visit(PHONE, f"{address}#/advice")
    page.click(".rules-form > summary")
    for key, value in {"hand_size": "5", "card_penalty": "value"}.items():
        page.fill(f"[name={key}]", value)
    tap_keys(page, "Players/3", "Leader/1")
    expect(page.locator(".slot")).to_have_count(5)
    tap_keys(page, "deck/1a", "deck/2a", "deck/9b", "deck/9b", "deck/13a")
    page.tap("#dealt")
    pick(page, "1a", "2a")
    entering("offer/0")

    pad = page.locator(".pad .deck").bounding_box()
    tap_keys(page, "deck/7?", "deck/12?")
    expect(page.locator(".prompt .reason")).to_contain_text("no single, set or run")
    assert page.locator(".pad .deck").bounding_box() == pad
    page.tap(".tray [data-face='12?']")
    entering("Suit/j", "deck/7j", "offer/play")
    tap_twice(page, "#pass", lambda: page.wait_for_selector("[data-awaits=you]:not([aria-busy])"))
    assert len(saved(page, folder)[0]["moves"]) == 2
    changing(page, lambda: page.tap("#undo"))
    tap_keys(page, "Suit/b", "deck/3b", "deck/3b", "offer/turn")
    fits(page, ".opponent", "#pass")
    changing(page, lambda: page.tap("dialog [data-face='3b']"))
    page.tap("#hint")
    expect(page.locator(".prompt")).to_contain_text("Advice:", timeout=LONG)
    page.keyboard.press("Escape")
    entering("pass")
    entering("pass")
    tap_keys(page, "deck/5b", "deck/6b", "offer/play")
    page.fill("dialog input", "200")
    page.tap("text=End the round")
    expect(page.locator("dialog[open] #notice")).to_contain_text("Player 2 can lose")
    expect(page.locator("dialog input")).to_have_value("200")
    look_up(page)
    page.fill("dialog input", "20")
    changing(page, lambda: page.tap("text=End the round"))

    (record,) = saved(page, folder)
    assert record["format"] == 3 and record["deal"][1:] == [None, None] and record["scores"] == [-33, -20, 0]
    assert (record["moves"][0]["cards"], record["moves"][0]["jokers"]) == (["7?"], [None])
    page.tap("text=Correct the deal")
    page.tap(".slots [data-face='13a']")
    tap_keys(page, "deck/14a")
    changing(page, lambda: page.tap("#dealt"))
    assert saved(page, folder)[0]["scores"] == [-34, -20, 0]
    page.tap(".actions >> text=Review")
    page.wait_for_selector("dialog .viewer")
    page.tap("dialog >> text=Enter the next deal")
    tap_keys(page, "deck/1a", "deck/2a", "deck/3a", "deck/4a", "deck/5a")
    changing(page, lambda: page.tap("#dealt"))
    assert saved(page, folder)[1]["leader"] == 2


def test_a_shared_table_is_played_on_a_phone_and_refuses_every_request_without_its_secret(
    visit, onda, tmp_path, monkeypatch
):
    def status(path):
        connection = http.client.HTTPConnection("127.0.0.1", urlsplit(shared[0]).port)
        connection.request("GET", path, headers={"Host": "192.168.1.5"})
        with contextlib.closing(connection):
            return connection.getresponse().status

    def use(server):
        threading.Thread(target=serve, args=[server], daemon=True).start()
        shared.append(server.address)
        secret = urlsplit(server.address).path
        assert len(secret) > 20 and status(f"{secret}api/lobby") == 200
        paths = ["/", "/api/games", "/static/main.js", f"{secret[:-2]}/", f"{secret[:-1]}x/", "/%C3%A9/"]
        assert {status(path) for path in paths} == {403}
        page = visit(DESKTOP, server.address)
        assert page.locator(".shared img").evaluate("image => image.decode().then(() => image.naturalWidth)")
        phone = visit(PHONE, server.address)
        deal(phone, 2)
        changing(phone, lambda: choose(phone, lambda target: target.tap()))
        page.reload()
        page.click("text=Go on with your game")
        expect(page.locator(".hand .laid")).to_have_count(2)
        for one in (page, phone):
            one.close()

    serve, shared = serving.TableServer.run, []
    monkeypatch.setattr(serving, "EVERY_NETWORK", "127.0.0.1")
    monkeypatch.setattr(serving, "network_hosts", lambda: ["localhost"])
    monkeypatch.setattr(serving.TableServer, "run", use)
    printed = onda(
        "play", "--share", "--port", 0, "--no-browser", "--folder", tmp_path, "--judge", "greedy", status=130
    )
    code = io.StringIO()
    segno.make(shared[0]).terminal(code, compact=True)
    assert printed.out == f"{shared[0]}\n" and code.getvalue() in printed.err


def test_the_server_is_for_this_computer_alone(address, onda, folder):
    place = urlsplit(address)
    assert place.hostname == "127.0.0.1"
    for headers, status in (({}, 200), ({"Host": "example.com"}, 403), ({"Origin": "http://example.com"}, 403)):
        connection = http.client.HTTPConnection(place.hostname, place.port)
        connection.request("GET", "/api/lobby", headers=headers)
        assert connection.getresponse().status == status
        connection.close()
    assert "cannot listen" in onda("play", "--port", place.port, "--folder", folder, "--no-browser", status=2).err
