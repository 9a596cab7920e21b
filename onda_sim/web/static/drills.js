// Puzzles: the person's own mistakes, which come back at growing intervals, and fresh ones on a topic.
import { Board } from "./board.js";
import { button, columns, panel, para, sentence } from "./controls.js";
import { drawBetter, drawCost, openChecklist } from "./hints.js";
import { drawBars, drawLevel, followProgress } from "./progress.js";
import { ask, openSheet, recall, removeWithUndo } from "./shell.js";

const TOPICS = {
  jokers: { title: "Jokers", about: "Which cards to lay down", faces: ["2j"] },
  tide: { title: "The tide", about: "Whether to turn, and how", faces: ["1a", "2b"] },
  bombs: { title: "Bombs", about: "Whether to bomb, and with what", faces: ["1b", "2b"] },
};

const SCHEDULE =
  "One that you solve comes back the next day, and then ever more rarely. It is learned when it rests for a week. One that you miss comes back after ten minutes.";

function inWords(seconds) {
  const units = [
    ["day", 86400],
    ["hour", 3600],
    ["minute", 60],
  ];
  const [unit, size] = units.find(([, length]) => seconds >= 0.95 * length) ?? units.at(-1);
  return `in ${plural(Math.max(Math.round(seconds / size), 1), unit)}`;
}

function countsSentence({ all, due, learned, next_in: wait }) {
  if (!all) return "The mistakes of your games, practised or real, will wait for you here.";
  const now = due
    ? `${plural(due, "puzzle")} ${due === 1 ? "is" : "are"} due.`
    : `None is due. The next comes ${inWords(wait)}.`;
  return `${now} You have learned ${learned} of ${all}.`;
}

function drawAnswer(verdict, { choices: [first], why }) {
  if (verdict.grade) return [drawCost(verdict), drawBetter(verdict)];
  const marked = (look, text) => para(el("span", { class: `grade ${look}` }, text), drawChoice(verdict.choice));
  const short = verdict.remark ?? "Yours measures no better than a move that was marked down here.";
  if (!verdict.right) return [marked("inaccuracy", "Not yet"), drawBetter({ best: first, why: short })];
  const best = first.action === verdict.choice.action && String(first.faces) === String(verdict.choice.faces);
  const said = best ? why : "It is not clearly worse than the best choice.";
  return [marked("right", best ? "Right" : "Good enough"), sentence("why", said)];
}

class PuzzleBoard extends Board {
  result = null;

  constructor(root, signal, topic) {
    super(root, signal);
    this.topic = topic;
  }

  get address() {
    return `drills/${this.game.id}`;
  }

  begin({ puzzle, counts }) {
    Object.assign(this, { counts, result: null });
    this.show(puzzle);
    this.board.dataset.puzzle = puzzle.id;
  }

  async next() {
    const found = await ask("drills", { topic: this.topic }, this.signal);
    if (found.puzzle) this.begin(found);
    else location.assign("#/drills");
  }

  play(move) {
    return this.once(async () => {
      this.result = await this.send("move", { move });
      Object.assign(this, { counts: this.result.counts, hint: this.result.hint });
      this.game = { ...this.game, awaits: "nobody", possible: null };
      this.board.dataset.awaits = "answer";
      this.redraw();
      this.actions.lastChild.focus({ preventScroll: true });
    });
  }

  async explain(error) {
    super.explain(error);
    if (error.status === 404 || error.status === 409) setTimeout(() => this.once(() => this.next()));
  }

  drawResult() {
    const { verdict, hint, again_in: wait } = this.result;
    const again = wait && el("small", {}, `This puzzle comes back ${inWords(wait)}.`);
    fill(this.prompt, el("div", { class: "coach" }, drawAnswer(verdict, hint), again));
    const onward = this.topic === "mistakes" && !this.counts.due ? "Done for now" : "Next puzzle";
    const all = button("All choices", () => openSheet("The best choices", this.drawWholeHint()));
    const next = button(onward, () => this.once(() => this.next()), { class: "primary", id: "next" });
    fill(this.actions, all, next);
  }

  drawDock() {
    if (this.result) this.drawResult();
    else this.drawChoosing(el("a", { class: "button", href: "#/drills" }, "Stop"));
  }

  heading() {
    const title =
      this.topic === "mistakes" ? "One of your mistakes" : `A puzzle: ${TOPICS[this.topic].title.toLowerCase()}`;
    return [el("h2", {}, title), el("small", {}, `Round ${this.game.scene.round + 1} of ${this.game.rounds}`)];
  }

  footer() {
    const drop = () => this.once(() => removeWithUndo(this.address, "The puzzle is removed.", () => this.next()));
    return (
      this.topic === "mistakes" && [el("small", {}, countsSentence(this.counts)), button("Remove this puzzle", drop)]
    );
  }
}

function drawTopic(topic) {
  const { title, about, faces } = TOPICS[topic];
  const properties = { class: "button topic", href: `#/drills/${topic}` };
  return el("a", properties, drawCards(faces), el("span", {}, el("b", {}, title), el("small", {}, about)));
}

async function showOverview(root, signal) {
  const players = (recall("new game", {}).seats?.length ?? 3) + 1;
  const [lobby, first, card] = await Promise.all([ask("lobby"), ask("games"), ask(`checklist?players=${players}`)]);
  const [own, level] = [el("div"), panel()];
  const draw = (progress) => {
    const { drills } = progress;
    fill(
      own,
      el("p", { id: "due" }, countsSentence(drills)),
      drills.due > 0 && el("a", { class: "button primary big", href: "#/drills/mistakes" }, "Drill my mistakes"),
      drills.damaged.map((file) => el("p", { class: "problem" }, `${file} cannot be read, and is left as it is.`)),
    );
    fill(level, el("h2", {}, "How well you play"), drawLevel(progress), drawBars(progress));
  };
  followProgress(first, signal, draw);
  const drills = panel(
    el("h2", {}, "Your own mistakes"),
    own,
    para(el("small", {}, SCHEDULE)),
    el("h2", {}, "Fresh puzzles"),
    para("New positions where one answer is clearly best. Those that you miss join your mistakes."),
    el("div", { class: "stack" }, lobby.topics.map(drawTopic)),
    para(button("Read the checklist", () => openChecklist(card))),
  );
  fill(root, columns(drills, level));
  return {};
}

export async function showDrills(root, signal, topic) {
  if (!topic) return showOverview(root, signal);
  fill(root, el("p", { class: "page" }, "Setting up a puzzle…"));
  const found = await ask("drills", { topic }, signal);
  if (!found.puzzle) {
    if (!signal.aborted) location.replace("#/drills");
    return {};
  }
  const board = new PuzzleBoard(root, signal, topic);
  board.begin(found);
  return { rules: () => board.game.rules };
}
