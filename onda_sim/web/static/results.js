// The sheet after a round: its points, and its review.
import { drawScores } from "./scene.js";
import { ask, button, openSheet, segments, tell } from "./shell.js";

export function resultTitle(game) {
  if (game.awaits === "nobody" && !game.replay_of) {
    const winners = game.names.filter((_, seat) => game.totals[seat] === Math.max(...game.totals));
    if (winners.length > 1) return `${new Intl.ListFormat("en").format(winners)} share the win`;
    return winners[0] === game.names[0] ? "You win the game!" : `${winners[0]} wins the game`;
  }
  return game.scene.seat === 0 ? "You went out first!" : `${game.names[game.scene.seat]} went out`;
}

/** What comes after a round. `next` deals the next one. */
export function drawOnward(game, next, properties = {}) {
  if (game.awaits === "next round") return button("Next round", next, { class: "primary", ...properties });
  const [href, text] = game.replay_of ? [`#/game/${game.replay_of}`, "Back to your game"] : ["#/", "New game"];
  return el("a", { class: "button primary", href, ...properties }, text);
}

function drawSummary({ luck, loss, rest, margin, grades, decisions }) {
  const tile = (value, label, about) => el("div", {}, el("b", {}, signed(value, 1)), el("span", {}, label), el("small", {}, about));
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

export function openResults(game, round, next) {
  const review = el("div", { class: "review" }, el("p", {}, "Reviewing your decisions…"));
  const rounds = game.points.map((_, number) => [number, ordinal(number + 1)]);
  const choice = rounds.length > 1 && !game.replay_of && segments("Round", rounds, round, (other) => openResults(game, other, next));
  const between = ["next round", "nobody"].includes(game.awaits);
  openSheet(
    between ? resultTitle(game) : "The rounds so far",
    [
      el("div", { class: "result" }, drawScores(game), between && drawOnward(game, next, { "data-first": true })),
      el("div", { class: "row spread" }, el("h3", {}, `Your ${ordinal(round + 1)} round`), choice),
      review,
    ],
    true,
  );
  let replaying = false;
  async function replay(step) {
    if (replaying) return;
    replaying = true;
    await ask(`games/${game.id}/replay`, { round, step }).then((again) => (location.hash = `#/game/${again.id}`), (error) => tell(error.message));
    replaying = false;
  }
  ask(`games/${game.id}/review`, { round }).then(
    (found) => fill(review, drawSummary(found.summary), roundViewer(found, replay)),
    (error) => fill(review, el("p", { class: "problem" }, error.message)),
  );
}
