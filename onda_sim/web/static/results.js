// The sheet after a round: its points, and its review.

import { segments } from "./controls.js";
import { drawScores, nameOf } from "./scene.js";
import { ask, gameAddress, openSheet, tellError } from "./shell.js";

export function resultTitle(game) {
  const { totals, scene, me } = game;
  if (game.awaits !== "nobody" || game.replay_of || game.first_round) {
    return scene.seat === me ? "You went out first!" : `${game.names[scene.seat]} went out`;
  }
  const winners = [...totals.keys()].filter((seat) => totals[seat] === Math.max(...totals));
  const names = winners.map((seat) => nameOf(game, seat));
  if (winners.length > 1) return `${new Intl.ListFormat("en").format(names)} share the win`;
  return winners[0] === me ? "You win the game!" : `${names[0]} wins the game`;
}

function drawSummary({ luck, loss, rest, margin, grades, decisions }) {
  const tile = (value, label, about) =>
    el("div", {}, el("b", {}, signed(value, 1)), el("span", {}, label), el("small", {}, about));
  const found = Object.entries(grades).filter(([, count]) => count);
  const marks = found.map(([grade, count]) => el("span", { class: `grade ${grade}` }, `${count} × ${grade}`));
  return [
    el(
      "div",
      { class: "tiles" },
      tile(luck, "Your deal", "what its cards were worth"),
      tile(-loss.value, "Your choices", "against the best found"),
      tile(rest, "The rest", "hidden cards, others' play"),
      tile(margin, "Result", "against the others' mean"),
    ),
    el("p", { class: "row" }, found.length ? marks : "No clear mistake", ` in ${plural(decisions, "decision")}.`),
  ];
}

/** Opens a round's result and review. `drawOnward` gives the button for what comes after the round. */
export function openResults(game, round, drawOnward) {
  const review = el("div", { class: "review" }, el("p", {}, "Reviewing your decisions…"));
  const rounds = game.points.map((_, number) => [number, ordinal(game.first_round + number + 1)]);
  const choice =
    rounds.length > 1 &&
    !game.replay_of &&
    segments("Round", rounds, round, (other) => openResults(game, other, drawOnward));
  const between = ["next round", "nobody"].includes(game.awaits);
  openSheet(
    between ? resultTitle(game) : "The rounds so far",
    [
      el("div", { class: "result" }, drawScores(game), between && drawOnward({ "data-first": true })),
      el("div", { class: "row spread" }, el("h3", {}, `Your ${rounds[round][1]} round`), choice),
      review,
    ],
    true,
  );
  const address = `games/${encodeURIComponent(game.id)}`;
  const replay = (step) =>
    ask(`${address}/replay`, { round, step }).then((again) => location.assign(gameAddress(again.id)), tellError);
  ask(`${address}/review`, { round }).then(
    (found) => fill(review, drawSummary(found.summary), roundViewer(found, game.kind === "practice" ? replay : null)),
    (error) => fill(review, el("p", { class: "problem" }, error.message)),
  );
}
