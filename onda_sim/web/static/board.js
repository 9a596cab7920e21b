// A table with the person's hand, for games and for puzzles.
// The server says what is legal: this only gathers the picked cards and shows what it offers for them.

import { button, classes, keepingFocus, para, sentence } from "./controls.js";
import { drawHint } from "./hints.js";
import {
  drawBombStack,
  drawComingBombs,
  drawLog,
  drawOpponents,
  drawPile,
  drawScores,
  drawTide,
  moveSentence,
} from "./scene.js";
import { ask, closeSheet, openSheet, sheetIsOpen, tell } from "./shell.js";

const NOTHING_PICKED = { offers: [], reason: "" };

/** The letter on the key, or where that is no Latin one, the letter that has its place on a Latin keyboard. */
function latinLetter({ key, code }) {
  const letter = /^[a-z]$/i.test(key) ? key : code.replace(/^Key/, "");
  return letter.toLowerCase();
}

/** Draws a round. A subclass gives `address`, `play(move)`, `drawDock()`, `heading()` and `footer()`. */
export class Board {
  picked = new Set(); // keys such as "cards/3", the fourth hand card
  offered = NOTHING_PICKED;
  offering = Promise.resolve();
  busy = false;

  constructor(root, signal) {
    this.signal = signal;
    for (const name of ["opponents", "middle", "bombs", "prompt", "hand", "actions", "help", "side", "tools"]) {
      this[name] = el("div", { class: name });
    }
    this.prompt.setAttribute("aria-live", "polite");
    this.spoken = el("p", { class: "unseen", "aria-live": "polite" });
    const water = el("div", { class: "water", "aria-hidden": "true" });
    const sea = el("div", { class: "sea" }, water, this.opponents, this.middle, this.bombs);
    this.promptRow = el("div", { class: "prompt-row" }, this.prompt);
    this.dock = el("div", { class: "dock" }, this.promptRow, this.hand, this.actions);
    this.board = el("div", { class: "board" }, sea, this.dock);
    root.className = "at-table";
    fill(root, this.board, el("aside", {}, this.help, this.side, this.tools), this.spoken);
    addEventListener("keydown", (event) => this.onKey(event), { signal });
  }

  get own() {
    return this.game.scene.seats[this.game.me];
  }

  post(action, body = {}) {
    return ask(`${this.address}/${action}`, { version: this.game.version, ...body }, this.signal);
  }

  /** Sends a choice. A sheet in which it was made closes only if it is accepted, so nothing typed is lost. */
  async send(action, body) {
    const answer = await this.post(action, body);
    closeSheet();
    return answer;
  }

  isAt(game) {
    return this.game === game && !this.signal.aborted;
  }

  async explain(error) {
    if (!this.signal.aborted) tell(error.message);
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

  show(game) {
    const before = this.game;
    this.game = game;
    this.hint = null;
    this.offered = NOTHING_PICKED;
    this.picked = new Set();
    const latest = before?.id === game.id && game.moves.length > before.moves.length ? game.moves.at(-1) : null;
    this.spoken.textContent = latest ? moveSentence(latest, game) : "";
    Object.assign(this.board.dataset, { tide: game.scene.tide, awaits: game.awaits, version: game.version });
    fill(this.opponents, drawOpponents(game));
    fill(this.middle, drawTide(game), drawPile(game, latest?.faces.length > 0), drawBombStack(game));
    fill(this.bombs, drawComingBombs(game));
    this.drawHand();
    this.redraw();
  }

  redraw() {
    keepingFocus(() => {
      this.drawDock();
      fill(this.help, this.hint && [el("h2", {}, "The best choices"), this.drawWholeHint()]);
      fill(this.side, this.heading(), drawScores(this.game), drawLog(this.game), this.footer());
    });
  }

  drawWholeHint() {
    return drawHint(this.hint, this.game.possible && ((choice) => this.follow(choice)));
  }

  pickedFaces(kind) {
    const faces = kind === "cards" ? this.own.cards : this.own.joker_cards;
    return faces.filter((_, index) => this.picked.has(`${kind}/${index}`));
  }

  /** Shows the server's answer, unless other cards have been picked meanwhile. */
  askOffers(body) {
    const { game } = this;
    const offering = this.post("offers", body).then(
      (offered) => {
        if (this.offering !== offering || !this.isAt(game)) return;
        this.offered = offered;
        keepingFocus(() => this.drawDock());
      },
      (error) => this.isAt(game) && this.explain(error),
    );
    this.offering = offering;
  }

  setPicked(keys, offered = null) {
    this.picked = new Set(keys);
    this.offered = offered ?? NOTHING_PICKED;
    this.offering = Promise.resolve();
    for (const card of this.hand.children) card.setAttribute("aria-pressed", this.picked.has(card.dataset.key));
    keepingFocus(() => this.drawDock());
    if (this.picked.size && !offered)
      this.askOffers({ cards: this.pickedFaces("cards"), jokers: this.pickedFaces("jokers") });
  }

  /** Picks a choice's cards, and offers that very choice and no other that they could make. */
  propose(choice) {
    const { move } = choice;
    const keys = [];
    const find = (kind, faces, face) => {
      const index = faces.findIndex((own, place) => own === face && !keys.includes(`${kind}/${place}`));
      if (index >= 0) keys.push(`${kind}/${index}`);
    };
    const laying = move.action === "jokers";
    for (const face of (laying ? move.jokers : move.cards) ?? []) find("cards", this.own.cards, face);
    for (const face of laying ? [] : [...(move.jokers ?? []), move.take]) find("jokers", this.own.joker_cards, face);
    this.setPicked(keys, move.action === "pass" ? NOTHING_PICKED : { offers: [[choice]], reason: "" });
    this.actions.querySelector(move.action === "pass" ? "#pass" : ".offer").focus({ preventScroll: true });
  }

  take(options) {
    if (options.length === 1) return this.play(options[0].move);
    const entry = (option, index) => {
      const content = [drawCards(option.faces), el("small", {}, option.formation || "no play")];
      return button(content, () => this.play(option.move), { "data-first": index === 0 });
    };
    const question = options[0].spent.length ? "What does the joker stand for?" : "What do you play?";
    openSheet(question, el("div", { class: "options" }, options.map(entry)));
  }

  drawHand() {
    const { possible, scene } = this.game;
    const card = (kind) => (face, index) => {
      const key = `${kind}/${index}`;
      const idle = possible && !possible[kind].includes(face);
      const flip = () => {
        const others = [...this.picked].filter((other) => other !== key);
        if (this.game.awaits === "you") this.setPicked(this.picked.has(key) ? others : [...others, key]);
      };
      const state = { "aria-pressed": "false", "aria-disabled": !possible && "true", "data-key": key };
      const look = classes(kind === "jokers" && "laid", idle && "idle");
      return drawCard(face, look, "button", { type: "button", ...state, onclick: flip });
    };
    this.hand.dataset.phase = scene.phase;
    keepingFocus(() => fill(this.hand, this.own.cards.map(card("cards")), this.own.joker_cards.map(card("jokers"))));
  }

  /** What the person may do, whose move it is. */
  task() {
    const { scene, possible, rules } = this.game;
    if (scene.phase === "jokers") return `Pick ${plural(rules.options.jokers, "card")} to lay face down.`;
    if (scene.leading) return "Your lead: pick a single card, a set or a run.";
    const ways = { play: `go ${scene.tide === "high" ? "higher" : "lower"}`, turn: "turn the tide", bomb: "bomb" };
    const open = possible.actions.map((action) => ways[action]).filter(Boolean);
    if (!open.length) return "Nothing that you hold beats that, so you must pass.";
    return `Your move: ${new Intl.ListFormat("en-GB", { type: "disjunction" }).format([...open, "pass"])}.`;
  }

  drawOffer(options, index) {
    const [{ action, take, formation }] = options;
    const plain = take ? "and leave the trick" : "as jokers";
    const what = options.length > 1 ? "as…" : formation || plain;
    const text = [el("b", {}, VERBS[action]), take && drawCard(take, "laid"), el("span", {}, what)];
    return button(text, () => this.take(options), { class: `offer ${action}`, "data-key": `offer/${index}` });
  }

  /** Draws the prompt and the offers. `first` is a button before them, and `said` takes the place of the usual prompt. */
  drawChoosing(first, said) {
    const { possible } = this.game;
    const { offers, reason } = this.offered;
    fill(this.prompt, reason ? sentence("reason", reason) : said || para(this.task()));
    const mayPass = Boolean(possible?.actions.includes("pass"));
    const buttons = offers.map((options, index) => this.drawOffer(options, index));
    this.drawActions(
      first,
      buttons,
      () => this.play({ action: "pass" }),
      mayPass,
      mayPass && possible.actions.length === 1,
    );
  }

  drawActions(first, offers, pass, mayPass, mustPass = false) {
    const passing = button("Pass", pass, {
      id: "pass",
      disabled: !mayPass,
      class: mustPass && "primary",
      "data-key": "pass",
    });
    fill(this.actions, first, el("div", { class: "offers" }, offers), passing);
  }

  async onKey(event) {
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    if (sheetIsOpen() || modified || event.target.matches("select, input[type=text]")) return;
    const cards = [...this.hand.children];
    const at = cards.indexOf(document.activeElement);
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const shortcut = { p: "#pass", h: "#hint", z: "#undo" }[latinLetter(event)];
    if (step) cards.at(at < 0 ? Math.min(step, 0) : (at + step) % cards.length)?.focus();
    else if (shortcut && !event.repeat) this.dock.querySelector(shortcut)?.click();
    else if (event.key === "Escape" && this.picked.size) this.setPicked([]);
    else if (event.key === "Enter" && this.picked.size && (at >= 0 || event.target === document.body)) {
      event.preventDefault();
      await this.offering;
      const offers = this.actions.querySelectorAll(".offer");
      if (offers.length === 1) offers[0].click();
      else offers[0]?.focus();
    }
  }
}
