// Sets up a game, and shows the past ones.

import { button, columns, dropdown, keepingFocus, link, panel, para, range, tableSizes, toggle } from "./controls.js";
import { drawBars, drawLevel, drawPastGames, followProgress } from "./progress.js";
import { RulesForm } from "./rules_form.js";
import { ask, begin, gameAddress, recall, remember } from "./shell.js";

const USUAL_OPPONENT = "greedy";

function firstSeats(lobby, wish) {
  const known = wish.seats.filter((id) => lobby.opponents.some((one) => one.id === id));
  const seats = known.length ? known : Array(3).fill(USUAL_OPPONENT);
  if (lobby.preferred.length === 1) return seats.fill(lobby.preferred[0]);
  return lobby.preferred.length ? lobby.preferred.slice(0, 4) : seats;
}

async function newGamePanel(lobby) {
  const wish = recall("new game", { seats: [], coach: true });
  let seats = firstSeats(lobby, wish);
  const [choices, bySeat] = [el("div"), el("div", { class: "rule-fields" })];
  const problem = el("p", { class: "problem", role: "alert" });
  const form = new RulesForm(
    lobby.form,
    () => seats.length + 1,
    () => fill(problem),
  );

  function seat(chosen) {
    seats = chosen;
    const level = (one) => {
      const state = { "aria-pressed": String(seats.includes(one.id)), "data-key": one.id };
      return button([el("b", {}, one.name), el("small", {}, one.about)], () => seat(seats.map(() => one.id)), state);
    };
    const resize = (players) => seat(range(0, players - 2).map((index) => seats[index] ?? seats.at(-1)));
    const levels = lobby.opponents.map((one) => [one.id, one.name]);
    const choice = (id, index) =>
      dropdown(`Opponent ${index + 1}`, levels, id, (other) => seat(seats.with(index, other)));
    keepingFocus(() => {
      const opponents = el("div", { class: "levels" }, lobby.opponents.map(level));
      fill(choices, tableSizes(seats.length + 1, resize), el("h3", {}, "Opponents"), opponents);
      fill(bySeat, seats.map(choice));
    });
    return form.check();
  }

  function deal(event) {
    remember("new game", { seats, coach: wish.coach });
    return begin("games", { opponents: seats, coach: wish.coach }, form, event.currentTarget, problem);
  }

  await seat(seats);
  const element = panel(
    el("h2", {}, "New game"),
    choices,
    toggle("A coach warns me of blunders", wish.coach, (coach) => Object.assign(wish, { coach })),
    el("details", {}, el("summary", {}, "Mix the opponents"), bySeat),
    form.element,
    problem,
    button("Deal", deal, { class: "primary big", id: "deal" }),
  );
  return { element, form };
}

function drawHero([latest]) {
  const goOn = latest && !latest.over && link("Go on with your game", gameAddress(latest.id));
  const learn = button("Learn the rules", () => document.querySelector("#open-rules").click());
  return el(
    "section",
    { class: "hero" },
    el(
      "div",
      {},
      el("h1", {}, "Ride the tide."),
      para(
        "Be first to empty your hand. Pick your own jokers, turn the tide so that low beats high, and bomb what you cannot beat.",
      ),
      el("p", { class: "row" }, goOn, learn),
    ),
    el(
      "div",
      { class: "fan", "aria-hidden": "true" },
      ["3b", "7a", "8j", "9a", "15b"].map((face) => drawCard(face)),
    ),
  );
}

const drawShared = ({ address, code }) =>
  el(
    "section",
    { class: "panel shared" },
    el("h2", {}, "Play on your phone"),
    el("img", { src: code, alt: "The table's address as a QR code" }),
    el(
      "small",
      {},
      "Whoever is on this network and has this address can see and play your games: ",
      el("code", {}, address),
    ),
  );

export async function showLobby(root, signal) {
  const [lobby, first] = await Promise.all([ask("lobby"), ask("games")]);
  const { element, form } = await newGamePanel(lobby);
  const past = panel();
  const drawPast = (progress) => {
    const { due } = progress.drills;
    const drill = due > 0 && para(link(`Drill ${plural(due, "mistake")}`, "#/drills/mistakes", { class: "button" }));
    fill(
      past,
      el("h2", {}, "Your games"),
      drawLevel(progress),
      drill,
      drawBars(progress),
      drawPastGames(progress, redraw),
    );
  };
  const redraw = async () => drawPast(await ask("games"));
  followProgress(first, signal, drawPast);
  const second = el("div", { class: "stack" }, lobby.shared && drawShared(lobby.shared), past);
  fill(root, drawHero(first.games), columns(element, second));
  return { rules: () => form.rulesToTeach() };
}
