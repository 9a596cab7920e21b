// Draws what everyone at the table can see. `me` is the seat of the person.

import { button, classes, each, range } from "./controls.js";
import { drawBombs } from "./rules.js";
import { openSheet } from "./shell.js";

const AVATARS = ["", "🦀", "🐙", "🐢", "🐬"];
const DOING = {
  pass: ["pass", "passes"],
  play: ["play", "plays"],
  bomb: ["bomb with", "bombs with"],
  turn: ["turn the tide", "turns the tide"],
};

export const nameOf = ({ names, me }, seat) => (seat === me ? "You" : names[seat]);

function drawLastMove(move) {
  if (!move) return null;
  if (move.action === "pass") return el("span", { class: "passed-mark" }, "Passed");
  const verb = move.action !== "play" && el("b", { class: `verb ${move.action}` }, VERBS[move.action]);
  return [verb, drawCards(move.faces)];
}

function drawOpponent(game, place) {
  const { scene } = game;
  const index = (game.me + place) % scene.seats.length;
  const seat = scene.seats[index];
  const over = scene.phase === "over";
  const backs = (count, kind) => el("span", { class: kind }, each("i", Array(count).fill(null)));
  const held = seat.cards
    ? [drawCards(seat.cards), drawCards(seat.joker_cards, "laid")]
    : [backs(seat.hand, "backs"), el("b", {}, seat.hand), backs(seat.jokers, "stars")];
  const holds = `${plural(seat.hand, "card")} and ${plural(seat.jokers, "joker")}`;
  const passed = seat.last?.action === "pass";
  const earlier = seat.last && !over && (scene.leading || (passed && !seat.passed));
  const toMove = ["opponent", "other"].includes(game.awaits) && scene.seat === index;
  const level = game.levels?.[index];
  return el(
    "div",
    {
      class: classes(
        "opponent",
        toMove && "to-move",
        !over && seat.passed && "out",
        !over && seat.hand <= 2 && "nearly-out",
      ),
    },
    el("span", { class: "avatar", "aria-hidden": "true" }, AVATARS[place]),
    el("span", { class: "name" }, el("b", {}, game.names[index]), el("small", {}, `${points(game.totals[index])} pts`)),
    level && el("small", { class: "level", title: level }, level),
    el("span", { class: "holding", role: "group", "aria-label": holds }, held),
    el(
      "span",
      { class: classes("did", earlier && "earlier") },
      earlier && passed ? "passed before" : drawLastMove(seat.last),
    ),
    !over && seat.shown.length > 0 && el("span", { class: "shown" }, "holds ", drawCards(seat.shown)),
  );
}

export const drawOpponents = (game) => range(1, game.names.length - 1).map((place) => drawOpponent(game, place));

export function drawTide({ scene }) {
  const high = scene.tide === "high";
  return el(
    "div",
    { class: `token tide-card ${scene.tide}` },
    el("span", { class: "arrow", "aria-hidden": "true" }, high ? "▲" : "▼"),
    el("b", {}, high ? "High tide" : "Low tide"),
    el("small", {}, high ? "higher wins" : "lower wins"),
    scene.turned && el("em", {}, "turned"),
  );
}

const fromTheTop = ({ scene, rules }) => [...rules.bombs.slice(scene.bomb), ...rules.bombs.slice(0, scene.bomb)];

export function drawBombStack(game) {
  const [top] = fromTheTop(game);
  if (!top) return el("div");
  // Where a played bomb card goes to the bottom at once, the one that shows has not been used.
  const mark = game.rules.options.bomb_rotation === "when_played" ? "next trick" : "used";
  const card = [
    el("b", {}, `Bomb ${top.letter}`),
    drawCards(top.faces),
    el("small", {}, top.text),
    game.scene.bombed && el("em", {}, mark),
  ];
  const showAll = () => openSheet("The bomb cards, from the top", drawBombs(fromTheTop(game)));
  return button(card, showAll, { class: "token bomb-card", title: "The cards shown are one example" });
}

export function drawComingBombs(game) {
  const coming = fromTheTop(game).slice(1);
  const entry = (bomb) => el("span", { class: "coming" }, el("b", {}, bomb.letter), ` ${bomb.text}`);
  return coming.length > 0 && [el("span", {}, "Next bombs"), coming.map(entry)];
}

export function moveSentence(move, game) {
  const verb = DOING[move.action][move.seat === game.me ? 0 : 1];
  const joint = move.action === "turn" && move.formation ? " with " : " ";
  const article = { single: "a ", run: "the ", pattern: "the " }[move.formation.split(" ")[0]] ?? "";
  return `${nameOf(game, move.seat)} ${verb}${joint}${article}${move.formation}`.trim();
}

/** Draws the cards on the table. `fresh` is whether they have only just been played. */
export function drawPile(game, fresh) {
  const { scene, me } = game;
  const { lying } = scene;
  const does = (seat, verb) => `${nameOf(game, seat)} ${verb}${seat === me ? "" : "s"}`;
  if (!lying) {
    const caption = el("p", {}, `${does(scene.leader, "lead")} the first trick`);
    return el("div", { class: "pile" }, el("span", { class: "spot" }), caption);
  }
  const taken = scene.leading && scene.phase !== "over";
  const arrival = fresh && `${lying.seat === me ? "from-below" : "from-above"} ${lying.action}`;
  const caption = taken ? `${does(scene.seat, "take")} the trick` : moveSentence(lying, game);
  const cards = drawCards(lying.faces);
  cards.style.setProperty("--count", lying.faces.length);
  return el("div", { class: classes("pile", taken && "taken", arrival) }, cards, el("p", {}, caption));
}

export function drawScores(game) {
  const row = (label, values) => [el("th", {}, label), each("td", values.map(points))];
  const names = game.names.map((_, seat) => nameOf(game, seat));
  const rounds = (game.points ?? []).map((own, round) => row(ordinal(game.first_round + round + 1), own));
  const rows = [
    [el("td"), each("th", names)],
    ...rounds,
    row(game.first_round ? `From the ${ordinal(game.first_round + 1)}` : "Total", game.totals),
  ];
  return el("table", { class: "scores" }, each("tr", rows));
}

export function drawLog(game) {
  const entry = (move) => el("li", {}, el("span", {}, nameOf(game, move.seat)), drawChoice(move));
  const properties = { class: "log", tabindex: 0, "aria-label": "This round's moves, the latest first" };
  return el("ol", properties, game.moves.toReversed().map(entry));
}
