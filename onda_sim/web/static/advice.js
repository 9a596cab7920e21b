// A position from a real table, set up by tapping cards. The server checks it and ranks its choices.
import { drawRulesForm, drawUntrained } from "./rules.js";
import { ask, button, drawAdvice, dropdown, keepingFocus, recall, remember, segments, toggle } from "./shell.js";

const ZONES = { hand: "Your hand", jokers: "Your jokers", table: "On the table", seen: "Played before" };
const range = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);
const byValue = (one, other) => parseInt(one) - parseInt(other) || one.localeCompare(other);

function emptyPosition(facts, players = 4) {
  const other = () => ({ hand: facts.hand_sizes[players] - facts.jokers, jokers: facts.jokers, passed: false, score: 0, shown: [] });
  const zones = { hand: [], jokers: [], table: [], seen: [] };
  return { ...zones, tide: "high", bomb: "A", turned: false, bombed: false, round: 0, score: 0, leader: 0, others: range(2, players).map(other) };
}

/** As `onda advise` reads it. A whole deal without jokers asks which to lay down. */
function written({ jokers, table, seen, ...rest }) {
  const faceUp = [...seen, ...table.filter((face) => !face.endsWith("j"))];
  return { ...rest, table: table.length ? table : null, ...(jokers.length && { jokers }), ...(faceUp.length && { seen: faceUp }) };
}

export async function showAdvicePage(root) {
  const changes = recall("rules", {});
  const lobby = await ask("lobby");
  let facts = await ask("rules", { rules: changes }).catch(() => ask("rules", {}));
  let position = recall("position", emptyPosition(facts));
  let zone = "hand"; // or the index of an opponent, for the cards that it has shown
  const [cards, others, answer] = [el("section", { class: "panel" }), el("div"), el("div", { id: "answer", "aria-live": "polite" })];
  const cardsOf = (name) => position[name] ?? position.others[name].shown;

  function edit(change) {
    change();
    remember("position", position);
    fill(answer);
    keepingFocus(draw);
  }

  const set = (target, key) => (value) => edit(() => (target[key] = value));

  function number(label, target, key, least = null) {
    const input = el("input", { type: "number", min: least, value: target[key], onchange: () => ((target[key] = Number(input.value)), remember("position", position), fill(answer)) });
    return el("label", { class: "field" }, el("span", {}, label), input);
  }

  function drawZone(name, title) {
    const remove = (face, index) => drawCard(face, name === "jokers" ? "laid" : "", "button", { type: "button", title: "Remove", onclick: () => edit(() => cardsOf(name).splice(index, 1)) });
    const choose = button(title, () => edit(() => (zone = name)), { "aria-pressed": String(zone === name), "data-key": `zone/${name}` });
    return el("div", { class: "zone", "data-zone": name }, choose, el("span", { class: "faces" }, cardsOf(name).map(remove)));
  }

  function drawDeck() {
    const add = (face) => drawCard(face, "", "button", { type: "button", "data-key": `deck/${face}`, onclick: () => edit(() => (cardsOf(zone).push(face), cardsOf(zone).sort(byValue))) });
    const suits = zone === "table" ? ["a", "b", "j"] : ["a", "b"];
    return el("div", { class: "deck" }, suits.map((suit) => el("div", {}, range(1, facts.values).map((value) => add(`${value}${suit}`)))));
  }

  function drawOther(other, index) {
    return el(
      "fieldset",
      { class: "other" },
      el("legend", {}, index === 0 ? "Opponent 1, who plays after you" : `Opponent ${index + 1}`),
      number("Cards", other, "hand", 1),
      number("Jokers", other, "jokers", 0),
      number("Score", other, "score"),
      toggle(`Passed`, other.passed, set(other, "passed")),
    );
  }

  function resize(players) {
    position.others = emptyPosition(facts, players).others.map((fresh, index) => position.others[index] ?? fresh);
    [zone, position.leader] = ["hand", 0];
  }

  function draw() {
    const seats = [[0, "You"], ...position.others.map((_, index) => [index + 1, `Opponent ${index + 1}`])];
    const shownOpen = typeof zone === "number" || position.others.some((other) => other.shown.length);
    fill(
      cards,
      el("h2", {}, "Advice for a real table"),
      el("p", {}, "Choose a row, and tap cards below to add them to it. Tap a card in a row to remove it. To ask which jokers to lay down, put your whole deal in your hand."),
      Object.entries(ZONES).map(([name, title]) => drawZone(name, title)),
      el("details", { open: shownOpen }, el("summary", {}, "Cards that an opponent took in a turn"), position.others.map((_, index) => drawZone(index, `Opponent ${index + 1}`))),
      drawDeck(),
    );
    fill(
      others,
      el(
        "div",
        { class: "row" },
        segments("Tide", [["high", tideText("high")], ["low", tideText("low")]], position.tide, set(position, "tide")),
        toggle("Turned in this trick", position.turned, set(position, "turned")),
      ),
      facts.bombs.length > 0 &&
        el(
          "div",
          { class: "row" },
          dropdown("Top bomb card", facts.bombs.map((bomb) => [bomb.letter, `${bomb.letter}: ${bomb.text}`]), position.bomb, set(position, "bomb")),
          toggle("Bombed in this trick", position.bombed, set(position, "bombed")),
        ),
      el("h3", {}, "Players, you included"),
      segments("Players", range(2, 5).map((count) => [count, count]), seats.length, (players) => edit(() => resize(players))),
      position.others.map(drawOther),
      el(
        "div",
        { class: "other" },
        dropdown("Round", range(1, facts.rounds).map((count) => [count - 1, count]), position.round, set(position, "round")),
        number("Your score", position, "score"),
        dropdown("First lead", seats, position.leader, set(position, "leader")),
      ),
    );
  }

  async function advise() {
    const waiting = el("p", {}, "Thinking…");
    fill(answer, waiting);
    const found = await ask("advice", { position: written(position), rules: changes }).then(
      ({ choices, assumed, untrained }) => [drawAdvice(choices), untrained && drawUntrained(untrained), assumed.map((sentence) => el("p", { class: "assumed" }, sentence))],
      (error) => el("p", { class: "problem" }, error.message),
    );
    if (waiting.isConnected) fill(answer, found).scrollIntoView({ block: "nearest" });
  }

  async function rulesChanged() {
    remember("rules", changes);
    try {
      facts = await ask("rules", { rules: changes });
      edit(() => Object.assign(position, { bomb: "A", round: Math.min(position.round, facts.rounds - 1) }));
    } catch (error) {
      fill(answer, el("p", { class: "problem" }, error.message));
    }
  }

  draw();
  const clear = button("Start again", () => edit(() => ([position, zone] = [emptyPosition(facts, position.others.length + 1), "hand"])));
  const asking = el("p", { class: "row" }, button("Get advice", advise, { class: "primary", id: "advise" }), clear);
  const rest = el("section", { class: "panel" }, others, drawRulesForm(lobby.form, changes, rulesChanged), asking, answer);
  fill(root, el("div", { class: "page columns" }, cards, rest));
  return { rules: () => facts };
}
