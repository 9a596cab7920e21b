// The person's level and past games.
import { button, listOf, para } from "./controls.js";
import { ask, gameAddress, removeWithUndo, tellError } from "./shell.js";

const MOST_BARS = 30;

/** Calls `draw` with the past games, and again as rounds are reviewed that nobody had looked at. */
export function followProgress(first, signal, draw) {
  draw(first);
  if (!first.unreviewed || signal.aborted) return;
  ask("reviews", {}, signal).then((progress) => followProgress(progress, signal, draw), tellError);
}

function trendSentence(trend) {
  if (!trend) return "A trend shows after 8 rounds.";
  const { rounds, change, clear } = trend;
  const fact = `In your last ${rounds} rounds you lost ${Math.abs(change).toFixed(1)} points a round ${change > 0 ? "more" : "less"} than in the ${rounds} before`;
  if (!clear) return `No clear trend. ${fact}, which may be chance.`;
  return `${change > 0 ? "▼ Slipping" : "▲ Improving"}. ${fact}.`;
}

function drawLadder({ name, anchors }) {
  const rung = ([level, loss]) =>
    el("li", { "aria-current": level === name && "step" }, el("b", {}, level), el("small", {}, loss.toFixed(1)));
  return el(
    "ol",
    { class: "ladder", "aria-label": "The levels, with what each loses a round" },
    Object.entries(anchors).map(rung),
  );
}

export function drawLevel({ level, unreviewed }) {
  const waiting = unreviewed > 0 && el("p", { class: "reviewing" }, `Reviewing ${plural(unreviewed, "round")}…`);
  if (!level) {
    return (
      waiting ||
      para(
        "After each round, your decisions are priced against the best ones found. The points that you lose a round will show here, with your level.",
      )
    );
  }
  const [weakest, strongest] = level.between;
  const span = level.rounds === 1 ? "one round" : `your last ${level.rounds} rounds`;
  const notes = [
    "Each level stands for what that computer player loses a round.",
    weakest !== strongest && `On so few rounds, yours may be anything from ${weakest} to ${strongest}.`,
    level.helped && "You had hints or took moves back, which flatters it.",
    !level.like_anchors &&
      "The levels were measured against three Beginners, with the usual rules and coach, so for your games they are rough.",
  ];
  return el(
    "div",
    { class: "your-level" },
    para("Your level: ", el("b", { class: "figure" }, level.name)),
    para(`Your choices lost ${level.loss.toFixed(2)} points a round, over ${span}.`),
    drawLadder(level),
    el("p", { class: "trend" }, trendSentence(level.trend)),
    el("small", {}, notes.filter(Boolean).join(" ")),
    waiting,
  );
}

export function drawBars({ games }) {
  const priced = games
    .filter((game) => game.loss != null)
    .slice(0, MOST_BARS)
    .reverse();
  const most = Math.max(...priced.map((game) => game.loss), 1);
  const bar = (game) => {
    const column = el("i");
    column.style.height = `${(4 * game.loss) / most}rem`;
    const properties = { href: gameAddress(game.id), title: `${game.loss.toFixed(2)} points a round` };
    return el("a", properties, el("small", {}, game.loss.toFixed(1)), column);
  };
  const caption = el("small", {}, "The loss a round in each game, the newest on the right. Lower is better.");
  return priced.length > 0 && [el("div", { class: "bars" }, priced.map(bar)), caption];
}

function drawPastGame(game) {
  const own = game.totals[game.me];
  const place = 1 + game.totals.filter((total) => total > own).length;
  const ending = game.first_round
    ? `From round ${game.first_round + 1}: ${points(own)}`
    : `${ordinal(place)} with ${points(own)}`;
  const result = game.over ? ending : `Go on with round ${game.first_round + game.rounds_played + 1}`;
  const facts = [
    game.started > 0 && new Date(1000 * game.started).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
    `${game.players} players`,
    game.tracked ? "a real game" : [...new Set(game.opponents)].join(", "),
    game.helped > 0 && `helped ${plural(game.helped, "time")}`,
  ];
  return el(
    "a",
    { href: gameAddress(game.id), class: !game.over && "unfinished" },
    el("b", {}, result),
    game.loss != null && el("span", {}, `loss ${game.loss.toFixed(2)}`),
    el("small", {}, facts.filter(Boolean).join(" · ")),
    el("small", {}, el("code", {}, game.file)),
  );
}

/** Lists the games. `redraw` is called when one has been removed. */
export function drawPastGames({ games, damaged, folder }, redraw) {
  const unreadable = (file) => el("a", { href: gameAddress(file.id) }, `${file.file} cannot be read as a game`);
  const drop = ({ id, file }) =>
    removeWithUndo(`games/${encodeURIComponent(id)}`, `${file} is removed.`, redraw).catch(tellError);
  const entry = (game) => [
    drawPastGame(game),
    button("✕", () => drop(game), { class: "close", "aria-label": `Remove ${game.file}` }),
  ];
  return [
    listOf("ul", [...games.map(entry), ...damaged.map(unreadable)], { class: "past" }),
    el("small", {}, `Saved in ${folder}. Each file opens in `, el("code", {}, "onda review"), ", and may be renamed."),
  ];
}
