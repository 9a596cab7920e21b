// The game in play. The server says what is legal: this only gathers the picked cards and shows its offers.
import { drawOnward, openResults, resultTitle } from "./results.js";
import { drawUntrained } from "./rules.js";
import { drawBombStack, drawComingBombs, drawLog, drawOpponents, drawPile, drawScores, drawTide, moveSentence } from "./scene.js";
import { ask, button, closeSheet, drawAdvice, dropdown, keepingFocus, openSheet, pause, recall, remember, sheetIsOpen, tell, toggle } from "./shell.js";

const PACES = [[1600, "Slow"], [850, "Normal"], [350, "Fast"], [0, "At once"]];
const NOTHING_PICKED = { offers: [], reason: "" };

class Table {
  picked = new Set(); // keys such as "cards/3", the fourth hand card
  offered = NOTHING_PICKED;
  offering = Promise.resolve();
  hint = null;
  busy = false;

  constructor(root, signal) {
    this.signal = signal;
    const part = (name, tag = "div") => (this[name] = el(tag, { class: name }));
    this.spoken = el("p", { class: "unseen", "aria-live": "polite" });
    const water = el("div", { class: "water", "aria-hidden": "true" });
    const sea = el("div", { class: "sea" }, water, part("opponents"), part("middle"), part("bombs"));
    const dock = el("div", { class: "dock" }, part("prompt"), part("hand"), part("actions"));
    this.prompt.setAttribute("aria-live", "polite");
    this.board = el("div", { class: "board" }, sea, dock);
    fill(root, this.board, el("aside", {}, part("help"), part("side")), this.spoken);
    addEventListener("keydown", (event) => this.onKey(event), { signal });
    document.addEventListener("visibilitychange", () => document.hidden || this.reload().catch(() => {}), { signal });
  }

  get pace() {
    return recall("pace", 850);
  }

  get own() {
    return this.game.scene.seats[0];
  }

  post(action, body = {}) {
    return ask(`games/${this.game.id}/${action}`, { version: this.game.version, ...body });
  }

  async reload() {
    const game = await ask(`games/${this.game.id}`);
    if (game.version > this.game.version) {
      closeSheet();
      this.show(game);
    }
  }

  async explain(error) {
    tell(error.message);
    if (error.status === 409) await this.reload().catch(() => {});
  }

  /** Runs one request at a time, so a doubled click is dropped. */
  async once(work) {
    if (this.busy) return;
    this.busy = true;
    this.board.setAttribute("aria-busy", "true");
    await work().catch((error) => this.explain(error));
    this.busy = false;
    this.board.removeAttribute("aria-busy");
  }

  change(action, body) {
    return this.once(async () => {
      closeSheet();
      this.show(await this.post(action, body));
    });
  }

  show(game) {
    const before = this.game;
    if (this.signal.aborted || (before && game.version <= before.version)) return;
    [this.game, this.offered, this.hint] = [game, NOTHING_PICKED, null];
    this.picked.clear();
    const latest = before && game.moves.length > before.moves.length ? game.moves.at(-1) : null;
    this.spoken.textContent = latest ? moveSentence(latest, game.names) : "";
    Object.assign(this.board.dataset, { tide: game.scene.tide, awaits: game.awaits, version: game.version });
    fill(this.opponents, drawOpponents(game));
    fill(this.middle, drawTide(game), drawPile(game, latest?.faces.length > 0), drawBombStack(game));
    fill(this.bombs, drawComingBombs(game));
    keepingFocus(() => (this.drawDock(), this.drawSide()));
    if (game.awaits === "opponent") this.letOpponentMove(game);
    if (game.scene.phase === "over") pause(before ? 1.5 * this.pace : 0).then(() => this.isAt(game) && !sheetIsOpen() && this.openResults());
  }

  isAt(game) {
    return this.game === game && !this.signal.aborted;
  }

  async letOpponentMove(game) {
    await pause(game.scene.phase === "jokers" ? 0 : this.pace * (game.scene.leading ? 1.4 : 1));
    while (this.isAt(game)) {
      try {
        return this.show(await this.post("opponent"));
      } catch (error) {
        if (error.status === 409) return this.reload().catch((later) => tell(later.message));
        tell(error.message);
        if (error.status) return fill(this.prompt, el("p", { class: "reason" }, error.message));
        await pause(2000); // the server may be starting again
      }
    }
  }

  openResults(round = this.game.points.length - 1) {
    openResults(this.game, round, () => this.change("next"));
  }

  pickedFaces(kind) {
    const faces = kind === "cards" ? this.own.cards : this.own.joker_cards;
    return faces.filter((_, index) => this.picked.has(`${kind}/${index}`));
  }

  setPicked(keys) {
    const picked = (this.picked = new Set(keys));
    this.offered = NOTHING_PICKED;
    keepingFocus(() => this.drawDock());
    if (!picked.size) return;
    const game = this.game;
    this.offering = this.post("offers", { cards: this.pickedFaces("cards"), jokers: this.pickedFaces("jokers") }).then(
      (offered) => {
        if (this.picked !== picked || !this.isAt(game)) return;
        this.offered = offered;
        keepingFocus(() => this.drawDock());
      },
      (error) => this.isAt(game) && this.explain(error),
    );
  }

  pickFor({ move }) {
    const keys = [];
    const find = (kind, faces, face) => {
      const index = faces.findIndex((own, place) => own === face && !keys.includes(`${kind}/${place}`));
      if (index >= 0) keys.push(`${kind}/${index}`);
    };
    const laying = move.action === "jokers";
    for (const face of (laying ? move.jokers : move.cards) ?? []) find("cards", this.own.cards, face);
    for (const face of laying ? [] : [...(move.jokers ?? []), move.take]) find("jokers", this.own.joker_cards, face);
    this.setPicked(keys);
  }

  take(options) {
    const play = (option) => this.change("move", { move: option.move });
    if (options.length === 1) return play(options[0]);
    const entry = (option, index) => button([drawCards(option.faces), el("small", {}, option.formation || "no play")], () => play(option), { "data-first": index === 0 });
    openSheet(options[0].spent.length ? "What does the joker stand for?" : "What do you play?", el("div", { class: "options" }, options.map(entry)));
  }

  askHint() {
    return this.once(async () => {
      const game = this.game;
      fill(this.prompt, el("p", {}, "Thinking…"));
      const hint = await this.post("hint").finally(() => keepingFocus(() => this.drawDock()));
      if (!this.isAt(game)) return;
      this.hint = hint;
      this.pickFor(hint.choices[0]);
      this.drawSide();
    });
  }

  drawHand() {
    const { possible, scene } = this.game;
    const card = (kind) => (face, index) => {
      const key = `${kind}/${index}`;
      const idle = possible && !possible[kind].includes(face);
      const flip = () => this.setPicked(this.picked.has(key) ? [...this.picked].filter((other) => other !== key) : [...this.picked, key]);
      const state = { "aria-pressed": String(this.picked.has(key)), "aria-disabled": !possible && "true", "data-key": key };
      return drawCard(face, `${kind === "jokers" ? "laid" : ""} ${idle ? "idle" : ""}`, "button", { type: "button", ...state, onclick: () => possible && flip() });
    };
    this.hand.dataset.phase = scene.phase;
    const shown = JSON.stringify([this.game.version, this.own.cards]);
    if (shown !== this.handShown) fill(this.hand, this.own.cards.map(card("cards")), this.own.joker_cards.map(card("jokers")));
    this.handShown = shown;
    for (const one of this.hand.children) one.setAttribute("aria-pressed", this.picked.has(one.dataset.key));
  }

  promptText() {
    const { awaits, scene, names, possible, jokers } = this.game;
    if (scene.phase === "over") return resultTitle(this.game);
    if (awaits === "opponent") return `${this.own.passed ? "You are out of this trick. " : ""}${names[scene.seat]} is thinking…`;
    if (scene.phase === "jokers") return `Pick ${plural(jokers, "card")} to lay down. A joker can stand for any card.`;
    if (scene.leading) return "Your lead: pick a single card, a set or a run.";
    const ways = { play: `go ${scene.tide === "high" ? "higher" : "lower"}`, turn: "turn the tide", bomb: "bomb" };
    const open = possible.actions.map((action) => ways[action]).filter(Boolean);
    if (!open.length) return "Nothing that you hold beats that, so you must pass.";
    return `Your move: ${new Intl.ListFormat("en-GB", { type: "disjunction" }).format([...open, "pass"])}.`;
  }

  drawOffer(options, index) {
    const [{ action, take, formation }] = options;
    const what = options.length > 1 ? "as…" : formation || (take ? "and leave the trick" : "as jokers");
    const text = [el("b", {}, VERBS[action]), take && drawCard(take, "laid"), el("span", {}, what)];
    return button(text, () => this.take(options), { class: `offer ${action}`, "data-key": `offer/${index}` });
  }

  drawDock() {
    const { awaits, warning, possible } = this.game;
    this.drawHand();
    if (awaits === "answer") {
      const cost = `That costs about ${warning.loss.toFixed(1)} points. Better:`;
      fill(this.prompt, el("p", { class: "coach" }, el("span", { class: "grade blunder" }, "Coach"), cost, drawChoice(warning.best)));
      const answer = (text, back) => button(text, () => this.change("answer", { take_back: back }), { class: back && "primary" });
      fill(this.actions, answer("Play on", false), answer("Take it back", true));
      return this.actions.lastChild.focus({ preventScroll: true });
    }
    const { offers, reason } = this.offered;
    const hinted = this.hint && el("p", {}, "Hint: ", drawChoice({ ...(this.hint.chosen ?? this.hint.choices[0]), spent: [] }), button("Why?", () => openSheet("Hint", this.drawHint())));
    fill(this.prompt, reason ? el("p", { class: "reason" }, reason) : hinted || el("p", {}, this.promptText()));
    if (this.game.scene.phase === "over") {
      return fill(this.actions, button("Review", () => this.openResults()), drawOnward(this.game, () => this.change("next")));
    }
    const mayPass = Boolean(possible?.actions.includes("pass"));
    const pass = { id: "pass", disabled: !mayPass, class: mayPass && possible.actions.length === 1 && "primary", "data-key": "pass" };
    fill(
      this.actions,
      button("Hint", () => this.askHint(), { id: "hint", disabled: !possible, "data-key": "hint" }),
      el("div", { class: "offers" }, offers.map((options, index) => this.drawOffer(options, index))),
      button("Pass", () => this.change("move", { move: { action: "pass" } }), pass),
    );
  }

  drawHint() {
    const { choices, playbook } = this.hint;
    const line = ({ number, text }) => el("p", { class: "line" }, el("b", {}, `Line ${number}. `), text);
    return [
      drawAdvice(choices, (choice) => (closeSheet(), (this.hint = { ...this.hint, chosen: choice }), this.pickFor(choice))),
      el("p", { class: "row" }, "The playbook says: ", drawChoice(playbook.choice)),
      playbook.counted && playbook.lines.length > 0 && el("small", {}, "It makes the move that counts the most. Here that is decided by:"),
      playbook.lines.map(line),
    ];
  }

  drawSide() {
    const { game } = this;
    fill(this.help, this.hint && [el("h2", {}, "Hint"), this.drawHint()]);
    fill(
      this.side,
      el("h2", {}, `${game.replay_of ? "Replay of round" : "Round"} ${game.scene.round + 1} of ${game.rounds}`),
      el("small", {}, `Against ${[...new Set(game.opponents)].join(", ")}`),
      drawScores(game),
      game.replay_of ? el("a", { href: `#/game/${game.replay_of}` }, "Back to your game") : game.points.length > 0 && button("Review a round", () => this.openResults()),
      drawLog(game),
      el(
        "div",
        { class: "row spread" },
        toggle("Coach", game.coach, (on) => this.change("coach", { on })),
        dropdown("Pace", PACES, this.pace, (pace) => remember("pace", pace)),
      ),
    );
  }

  async onKey(event) {
    if (sheetIsOpen() || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select")) return;
    const cards = [...this.hand.children];
    const at = cards.indexOf(document.activeElement);
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const shortcut = { p: "#pass", h: "#hint" }[event.key.toLowerCase()];
    if (step) cards.at(at < 0 ? Math.min(step, 0) : (at + step) % cards.length)?.focus();
    else if (shortcut && !event.repeat) this.actions.querySelector(shortcut)?.click();
    else if (event.key === "Escape") this.setPicked([]);
    else if (event.key === "Enter" && this.picked.size && (at >= 0 || event.target === document.body)) {
      event.preventDefault();
      await this.offering;
      const offers = this.actions.querySelectorAll(".offer");
      if (offers.length === 1) offers[0].click();
      else offers[0]?.focus();
    }
  }
}

export async function showTable(root, signal, id) {
  const game = await ask(`games/${encodeURIComponent(id)}`);
  const table = new Table(root, signal);
  table.show(game);
  if (game.untrained && !sheetIsOpen()) openSheet("These rules are new to the computer", drawUntrained(game.untrained));
  return { rules: () => table.game };
}
