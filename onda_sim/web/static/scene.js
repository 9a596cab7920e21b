// Draws what everyone at the table can see.
import { drawBombs } from "./rules.js";
import { button, openSheet } from "./shell.js";

const AVATARS = ["", "🦀", "🐙", "🐢", "🐬"];

function drawLastMove(move) {
  if (!move) return null;
  if (move.action === "pass") return el("span", { class: "passed-mark" }, "Passed");
  return [move.action !== "play" && el("b", { class: `verb ${move.action}` }, VERBS[move.action]), drawCards(move.faces)];
}

function drawOpponent(game, index) {
  const { scene } = game;
  const seat = scene.seats[index];
  const over = scene.phase === "over";
  const backs = (count, kind) => el("span", { class: kind }, Array.from({ length: count }, () => el("i")));
  const held = over
    ? [drawCards(seat.cards), drawCards(seat.joker_cards, "laid")]
    : [backs(seat.hand, "backs"), el("b", {}, seat.hand), backs(seat.jokers, "stars")];
  const earlier = seat.last && !over && (scene.leading || (seat.last.action === "pass" && !seat.passed));
  const states = [game.awaits === "opponent" && scene.seat === index && "to-move", seat.passed && !over && "out", !over && seat.hand <= 2 && "nearly-out"];
  return el(
    "div",
    { class: ["opponent", ...states].filter(Boolean).join(" ") },
    el("span", { class: "avatar", "aria-hidden": "true" }, AVATARS[index]),
    el("span", { class: "name" }, el("b", {}, game.names[index]), el("small", {}, `${points(game.totals[index])} pts`)),
    el("span", { class: "holding", role: "group", "aria-label": `${plural(seat.hand, "card")} and ${plural(seat.jokers, "joker")}` }, held),
    el("span", { class: `did${earlier ? " earlier" : ""}` }, earlier && seat.last.action === "pass" ? "passed last trick" : drawLastMove(seat.last)),
    !over && seat.shown.length > 0 && el("span", { class: "shown" }, "holds ", drawCards(seat.shown)),
  );
}

export const drawOpponents = (game) => game.names.slice(1).map((_, index) => drawOpponent(game, index + 1));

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

export function drawBombStack({ scene, bombs }) {
  if (!bombs.length) return el("div");
  const [top, ...coming] = [...bombs.slice(scene.bomb), ...bombs.slice(0, scene.bomb)];
  const card = [el("b", {}, `Bomb ${top.letter}`), drawCards(top.faces), el("small", {}, top.text), scene.bombed && el("em", {}, "used")];
  return button(card, () => openSheet("The bomb cards, from the top", drawBombs([top, ...coming])), { class: "token bomb-card", title: "The cards shown are one example" });
}

export function drawComingBombs({ scene, bombs }) {
  const coming = [...bombs.slice(scene.bomb + 1), ...bombs.slice(0, scene.bomb)];
  return coming.length > 0 && [el("span", {}, "Next bombs"), coming.map((bomb) => el("span", { class: "coming" }, el("b", {}, bomb.letter), ` ${bomb.text}`))];
}

export function moveSentence(move, names) {
  const you = move.seat === 0;
  const verb = { pass: ["pass", "passes"], play: ["play", "plays"], bomb: ["bomb with", "bombs with"], turn: ["turn the tide", "turns the tide"] };
  const joint = move.action === "turn" && move.formation ? " with " : " ";
  return `${names[move.seat]} ${verb[move.action][you ? 0 : 1]}${joint}${move.formation}`.trim();
}

/** `fresh` is whether the cards have only just been played. */
export function drawPile({ scene, names }, fresh) {
  const { lying } = scene;
  const name = (seat, verb) => `${names[seat]} ${verb}${seat === 0 ? "" : "s"}`;
  if (!lying) return el("div", { class: "pile" }, el("span", { class: "spot" }), el("p", {}, `${name(scene.leader, "lead")} the first trick`));
  const taken = scene.leading && scene.phase !== "over";
  const classes = ["pile", taken && "taken", fresh && (lying.seat === 0 ? "from-below" : "from-above"), fresh && lying.action];
  const caption = taken ? `${name(scene.seat, "take")} the trick` : moveSentence(lying, names);
  const cards = drawCards(lying.faces);
  cards.style.setProperty("--count", lying.faces.length);
  return el("div", { class: classes.filter(Boolean).join(" ") }, cards, el("p", {}, caption));
}

export function drawScores(game) {
  const row = (label, values) => el("tr", {}, el("th", {}, label), values.map((value) => el("td", {}, points(value))));
  return el(
    "table",
    { class: "scores" },
    el("tr", {}, el("td"), game.names.map((name) => el("th", {}, name))),
    game.points.map((own, round) => row(ordinal(round + 1), own)),
    row("Total", game.totals),
  );
}

export function drawLog({ moves, names }) {
  const entry = (move) => el("li", {}, el("span", {}, names[move.seat]), drawChoice(move));
  return el("ol", { class: "log", tabindex: 0, "aria-label": "This round's moves, the latest first" }, moves.toReversed().map(entry));
}
