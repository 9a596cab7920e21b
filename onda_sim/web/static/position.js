// A position from a real table, set up by tapping cards. The server checks it and ranks its choices.

import {
  button,
  columns,
  dropdown,
  field,
  keepingFocus,
  panel,
  para,
  range,
  segments,
  sentence,
  tableSizes,
  toggle,
} from "./controls.js";
import { byValue, drawDeck, drawRemovable } from "./deck.js";
import { drawHint } from "./hints.js";
import { drawUntrained } from "./rules.js";
import { RulesForm } from "./rules_form.js";
import { ask, recall, remember } from "./shell.js";
import { drawAdviceTabs } from "./tracker.js";

const ZONES = { hand: "Your hand", jokers: "Your jokers", table: "On the table", seen: "Played before" };

function emptyPosition({ hand_sizes: sizes, options: { jokers } }, players = 4) {
  const other = () => ({ hand: sizes[players] - jokers, jokers, passed: false, score: 0, shown: [] });
  const zones = { hand: [], jokers: [], table: [], seen: [] };
  const trick = { tide: "high", bomb: "A", turned: false, bombed: false };
  return { ...zones, ...trick, round: 0, score: 0, leader: 0, others: range(2, players).map(other) };
}

/** A position as `onda advise` reads it. A whole deal without jokers asks which to lay down. */
function written({ jokers, table, seen, ...rest }) {
  const faceUp = [...seen, ...table.filter((face) => !face.endsWith("j"))];
  return {
    ...rest,
    table: table.length ? table : null,
    ...(jokers.length && { jokers }),
    ...(faceUp.length && { seen: faceUp }),
  };
}

export async function showPositionPage(root) {
  const lobby = await ask("lobby");
  let { rules } = lobby; // the last that were valid
  let position = recall("position", null);
  let zone = "hand"; // or the index of an opponent, for the cards that it has shown
  const [cards, others] = [panel(), el("div")];
  const answer = el("div", { id: "answer", "aria-live": "polite" });
  const players = () => (position?.others.length ?? 3) + 1;
  const cardsOf = (name) => position[name] ?? position.others[name].shown;
  const form = new RulesForm(lobby.form, players, rulesChanged);

  function changed() {
    remember("position", position);
    fill(answer);
  }

  function edit(change) {
    change();
    changed();
    keepingFocus(draw);
  }

  const set = (target, key) => (value) => edit(() => Object.assign(target, { [key]: value }));

  function number(label, target, key, least = null) {
    const input = el("input", { type: "number", min: least, value: target[key] });
    input.addEventListener("change", () => {
      target[key] = Number(input.value);
      changed();
    });
    return field(label, input);
  }

  function drawZone(name, title) {
    const remove = (index) => edit(() => cardsOf(name).splice(index, 1));
    const choose = () => {
      zone = name;
      keepingFocus(draw);
    };
    const heading = button(title, choose, { "aria-pressed": String(zone === name), "data-key": `zone/${name}` });
    const faces = el("span", { class: "faces" }, drawRemovable(cardsOf(name), remove, name === "jokers" ? "laid" : ""));
    return el("div", { class: "zone", "data-zone": name }, heading, faces);
  }

  function add(face) {
    cardsOf(zone).push(face);
    cardsOf(zone).sort(byValue);
  }

  function drawOther(other, index) {
    return el(
      "fieldset",
      { class: "other" },
      el("legend", {}, index === 0 ? "Opponent 1, who plays after you" : `Opponent ${index + 1}`),
      number("Cards", other, "hand", 1),
      number("Jokers", other, "jokers", 0),
      number("Score", other, "score"),
      toggle("Passed", other.passed, set(other, "passed")),
    );
  }

  function resize(count) {
    position.others = emptyPosition(rules, count).others.map((fresh, index) => position.others[index] ?? fresh);
    position.leader = 0;
    zone = "hand";
    form.check();
  }

  function drawCardZones() {
    const shownOpen = typeof zone === "number" || position.others.some((other) => other.shown.length);
    const shown = position.others.map((_, index) => drawZone(index, `Opponent ${index + 1}`));
    const suits = zone === "table" && rules.has.jokers ? ["a", "b", "j"] : ["a", "b"];
    fill(
      cards,
      drawAdviceTabs("position"),
      el("h2", {}, "Advice on one position"),
      para(
        "Choose a row, and tap cards below to add them to it. Tap a card in a row to remove it. To ask which jokers to lay down, put your whole deal in your hand.",
      ),
      Object.entries(ZONES).map(([name, title]) => drawZone(name, title)),
      drawDeck(rules.options.values, suits, (face) => edit(() => add(face))),
      el("details", { open: shownOpen }, el("summary", {}, "Cards that an opponent took in a turn"), shown),
    );
  }

  function draw() {
    const seats = [[0, "You"], ...position.others.map((_, index) => [index + 1, `Opponent ${index + 1}`])];
    const tides = ["high", "low"].map((tide) => [tide, tideText(tide)]);
    const bombs = rules.bombs.map((bomb) => [bomb.letter, `${bomb.letter}: ${bomb.text}`]);
    const rounds = range(1, rules.rounds[players()]).map((count) => [count - 1, count]);
    drawCardZones();
    fill(
      others,
      el(
        "div",
        { class: "row" },
        segments("Tide", tides, position.tide, set(position, "tide")),
        toggle("Turned in this trick", position.turned, set(position, "turned")),
      ),
      bombs.length > 0 &&
        el(
          "div",
          { class: "row" },
          dropdown("Top bomb card", bombs, position.bomb, set(position, "bomb")),
          toggle("Bombed in this trick", position.bombed, set(position, "bombed")),
        ),
      tableSizes(players(), (count) => edit(() => resize(count))),
      position.others.map(drawOther),
      el(
        "div",
        { class: "other" },
        dropdown("Round", rounds, position.round, set(position, "round")),
        number("Your score", position, "score"),
        dropdown("First lead", seats, position.leader, set(position, "leader")),
      ),
    );
  }

  async function drawAnswer() {
    try {
      const advice = await ask("advice", { position: written(position), rules: await form.validValues() });
      const assumed = advice.assumed.map((text) => sentence("assumed", text));
      return [drawHint(advice), advice.untrained && drawUntrained(advice.untrained), assumed];
    } catch (error) {
      return sentence("problem", error.message);
    }
  }

  async function advise() {
    const waiting = para("Thinking…");
    fill(answer, waiting);
    const found = await drawAnswer();
    if (waiting.isConnected) fill(answer, found).scrollIntoView({ block: "nearest" });
  }

  function rulesChanged() {
    const before = JSON.stringify(rules);
    rules = form.rules ?? rules;
    position ??= emptyPosition(rules);
    if (!rules.bombs.some((bomb) => bomb.letter === position.bomb)) position.bomb = "A";
    position.round = Math.min(position.round, rules.rounds[players()] - 1);
    if (JSON.stringify(rules) !== before || !cards.hasChildNodes()) edit(() => {});
  }

  function clear() {
    position = emptyPosition(rules, players());
    zone = "hand";
  }

  await form.check();
  const asking = el(
    "p",
    { class: "row" },
    button("Get advice", advise, { class: "primary", id: "advise" }),
    button("Start again", () => edit(clear)),
  );
  fill(root, columns(cards, panel(others, form.element, asking, answer)));
  return { rules: () => form.rulesToTeach() };
}
