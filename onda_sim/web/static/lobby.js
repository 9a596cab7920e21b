// Sets up a game, and shows the past ones.
import { drawRulesForm, openRules } from "./rules.js";
import { ask, button, dropdown, keepingFocus, recall, remember, segments, toggle } from "./shell.js";

const MOST_BARS = 30;

function drawNewGame(lobby, changes) {
  const known = (id) => lobby.opponents.some((one) => one.id === id);
  const wish = recall("new game", { seats: [], coach: true });
  let seats = lobby.preferred.length > 1 ? lobby.preferred.slice(0, 4) : wish.seats.filter(known);
  if (!seats.length) seats = Array(3).fill("playbook:lines=3");
  if (lobby.preferred.length === 1) seats.fill(lobby.preferred[0]);
  const [choices, bySeat, problem] = [el("div"), el("div", { class: "rule-fields" }), el("p", { class: "problem", role: "alert" })];

  function seat(chosen) {
    seats = chosen;
    const level = (one) =>
      button([el("b", {}, one.name), el("small", {}, one.about)], () => seat(seats.map(() => one.id)), {
        "aria-pressed": String(seats.includes(one.id)),
        "data-key": one.id,
      });
    const resize = (players) => seat(Array.from({ length: players - 1 }, (_, index) => seats[index] ?? seats.at(-1)));
    const levels = lobby.opponents.map((one) => [one.id, one.name]);
    keepingFocus(() => {
      fill(
        choices,
        el("h3", {}, "Players, you included"),
        segments("Players", [2, 3, 4, 5].map((count) => [count, count]), seats.length + 1, resize),
        el("h3", {}, "Opponents"),
        el("div", { class: "levels" }, lobby.opponents.map(level)),
      );
      fill(bySeat, seats.map((id, index) => dropdown(`Opponent ${index + 1}`, levels, id, (other) => seat(seats.with(index, other)))));
    });
  }

  async function deal(event) {
    event.target.disabled = true;
    try {
      const game = await ask("games", { opponents: seats, rules: changes, coach: wish.coach });
      remember("new game", { seats, coach: wish.coach });
      location.hash = `#/game/${game.id}`;
    } catch (error) {
      [problem.textContent, event.target.disabled] = [error.message, false];
    }
  }

  seat(seats);
  return el(
    "section",
    { class: "panel" },
    el("h2", {}, "New game"),
    choices,
    toggle("A coach warns me of blunders", wish.coach, (on) => (wish.coach = on)),
    el("details", {}, el("summary", {}, "Mix the opponents"), bySeat),
    drawRulesForm(lobby.form, changes, () => remember("rules", changes)),
    problem,
    button("Deal", deal, { class: "primary big", id: "deal" }),
  );
}

function drawProgress(games) {
  const priced = games.filter((game) => game.loss != null).slice(0, MOST_BARS).reverse();
  if (!priced.length) return el("p", {}, "After each round, your decisions are priced against the best ones found. The points that you lose a round will show here.");
  const rounds = priced.reduce((sum, game) => sum + game.rounds_reviewed, 0);
  const mean = priced.reduce((sum, game) => sum + game.loss * game.rounds_reviewed, 0) / rounds;
  const most = Math.max(...priced.map((game) => game.loss), 1);
  const bar = (game) => {
    const column = el("i");
    column.style.height = `${(5 * game.loss) / most}rem`;
    return el("a", { href: `#/game/${game.id}`, title: `${game.loss.toFixed(2)} points a round` }, el("small", {}, game.loss.toFixed(1)), column);
  };
  return [
    el("p", {}, el("b", { class: "figure" }, mean.toFixed(2)), ` points a round lost by your choices, over ${plural(rounds, "round")}. Lower is better.`),
    el("div", { class: "bars" }, priced.map(bar)),
    el("small", {}, "A bar for each game, the newest on the right."),
  ];
}

function drawPastGame(game, nameOf) {
  if (game.damaged) return el("li", {}, el("a", { href: `#/game/${game.id}` }, `${game.id}.jsonl cannot be read`));
  const [own, ...others] = game.totals;
  const place = 1 + others.filter((total) => total > own).length;
  const result = game.over ? `${ordinal(place)} with ${points(own)}` : `Go on with round ${game.rounds_played + 1}`;
  const facts = [
    new Date(1000 * game.started).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
    `${game.opponents.length + 1} players`,
    [...new Set(game.opponents.map(nameOf))].join(", "),
    game.helped > 0 && `helped ${plural(game.helped, "time")}`,
  ];
  const loss = game.loss != null && el("span", {}, `loss ${game.loss.toFixed(2)}`);
  return el("li", {}, el("a", { href: `#/game/${game.id}`, class: !game.over && "unfinished" }, el("b", {}, result), loss, el("small", {}, facts.filter(Boolean).join(" · "))));
}

export async function showLobby(root) {
  const [lobby, { games, folder }] = await Promise.all([ask("lobby"), ask("games")]);
  const changes = recall("rules", {});
  const rules = () => ask("rules", { rules: changes });
  const nameOf = (id) => lobby.opponents.find((one) => one.id === id)?.name ?? id;
  const unfinished = games[0] && !games[0].over && !games[0].damaged ? games[0] : null;
  fill(
    root,
    el(
      "section",
      { class: "hero" },
      el(
        "div",
        {},
        el("h1", {}, "Ride the tide."),
        el("p", {}, "Be first to empty your hand. Pick your own jokers, turn the tide so that low beats high, and bomb what you cannot beat."),
        el(
          "p",
          { class: "row" },
          unfinished && el("a", { class: "button primary", href: `#/game/${unfinished.id}` }, "Go on with your game"),
          button("Learn the rules", async () => openRules(await rules().catch(() => ask("rules", {})))),
        ),
      ),
      el("div", { class: "fan", "aria-hidden": "true" }, ["3b", "7a", "8j", "9a", "15b"].map((face) => drawCard(face))),
    ),
    el(
      "div",
      { class: "page columns" },
      drawNewGame(lobby, changes),
      el(
        "section",
        { class: "panel" },
        el("h2", {}, "Your games"),
        drawProgress(games),
        el("ul", { class: "past" }, games.map((game) => drawPastGame(game, nameOf))),
        el("small", {}, `Saved in ${folder}. Each file opens in `, el("code", {}, "onda review"), "."),
      ),
    ),
  );
  return { rules };
}
