// A game at a real table: the person enters their deal and then each move, and may ask for advice.

import {
  button,
  columns,
  field,
  keepingFocus,
  link,
  panel,
  para,
  range,
  segments,
  sentence,
  tableSizes,
  textInput,
} from "./controls.js";
import { byValue, drawDealPicker, drawDeck, drawRemovable } from "./deck.js";
import { SavedGame } from "./game.js";
import { RulesForm } from "./rules_form.js";
import { nameOf } from "./scene.js";
import { ask, begin, gameAddress, openSheet, recall, remember } from "./shell.js";

const SUITS = [
  ["?", "No suit"],
  ["a", "Wave"],
  ["b", "Sun"],
  ["j", "Joker"],
];
const MOST_CARDS = 6; // in one move

function drawLeaders(names, leader, choose) {
  return [el("h3", {}, "Who leads the first trick?"), segments("Leader", [...names.entries()], leader, choose)];
}

export class Tracker extends SavedGame {
  seen = []; // the cards of another's move, so far
  suit = "?";

  constructor(root, signal) {
    super(root, signal, "Undo");
    this.pad = el("div", { class: "pad" });
    this.hand.after(this.pad);
    this.board.classList.add("tracker");
  }

  show(game) {
    this.seen = [];
    super.show(game);
  }

  shown(game, before) {
    if (game.awaits === "nobody" && before) this.openResults();
  }

  undo() {
    if (this.seen.length) return this.setSeen(this.seen.slice(0, -1));
    return this.game.may_undo ? this.change("undo") : this.openDeal(true);
  }

  /** Sends a move. If it ends a round whose scoring counts unseen cards, this asks for the others' points. */
  enter(action, move, given = []) {
    return this.once(async () => {
      try {
        this.show(await this.send(action, { move, points: given }));
      } catch (error) {
        if (!error.points) throw error;
        this.askPoints(error.points, (all) => this.enter(action, move, all));
      }
    });
  }

  play(move) {
    return this.enter("move", move);
  }

  askPoints(known, done) {
    const inputs = known.map((own) => own == null && el("input", { type: "number", min: 0, required: true }));
    const fields = inputs.map((input, seat) => input && field(this.game.names[seat], input));
    const onsubmit = (event) => {
      event.preventDefault();
      done(inputs.map((input) => (input ? -input.valueAsNumber : null)));
    };
    const submit = el("button", { class: "primary big" }, "End the round");
    openSheet("How many points does each lose?", el("form", { class: "stack", onsubmit }, fields, submit));
  }

  /** Asks for the next round's deal, or for a correction of this round's. */
  openDeal(correction) {
    const { rules, names, scene, moves } = this.game;
    const deal = correction ? [...this.game.deal] : [];
    let leader = correction ? scene.leader : this.game.next_leader;
    const called = names.map((_, seat) => nameOf(this.game, seat));
    const leaders = drawLeaders(called, leader, (seat) => (leader = seat));
    const done = () => this.change("deal", { leader, deal, correction });
    const picker = drawDealPicker(deal, rules.hand_sizes[names.length], rules.options.values, "That is my deal", done);
    openSheet(`Your deal in round ${scene.round + (correction ? 1 : 2)}`, [
      el("div", { hidden: correction && moves.length > 0 }, leaders),
      picker,
    ]);
  }

  setSeen(faces) {
    this.seen = faces;
    this.setPicked([]);
    if (faces.length) this.askOffers({ cards: faces });
  }

  addSeen(face) {
    if (this.suit === "j") this.suit = this.lastSuit ?? "?";
    if (this.seen.length < MOST_CARDS) this.setSeen([...this.seen, face]);
  }

  chooseSuit(suit) {
    this.suit = suit;
    if (suit !== "j") this.lastSuit = suit;
    keepingFocus(() => this.drawDock());
  }

  /** Asks which joker a turn has taken. */
  askTake(move) {
    const take = (face) => this.enter("seen", { ...move, take: face });
    const deck = drawDeck(this.game.rules.options.values, ["?", "a", "b"], take);
    openSheet("Which joker did they take?", [para("The grey cards leave the suit open."), deck]);
  }

  drawOthersMove() {
    const { scene, names, rules } = this.game;
    const { offers, reason } = this.offered;
    const seat = scene.seats[scene.seat];
    const sorted = this.seen.toSorted(byValue);
    const remove = (index) => this.setSeen(this.seen.toSpliced(this.seen.indexOf(sorted[index]), 1));
    const question = `What does ${names[scene.seat]} ${scene.leading ? "lead" : "do"}? Tap the cards${scene.leading ? "" : ", or Pass"}.`;
    const tray = para(`${names[scene.seat]}: `, el("span", { class: "faces tray" }, drawRemovable(sorted, remove)));
    fill(this.prompt, reason && sentence("reason", reason), sorted.length ? tray : para(question));

    const suits = SUITS.filter(([suit]) => suit !== "j" || rules.has.jokers);
    const noJoker = (face) => face.endsWith("j") && this.seen.filter((own) => own.endsWith("j")).length >= seat.jokers;
    fill(
      this.pad,
      segments("Suit", suits, this.suit, (suit) => this.chooseSuit(suit)),
      drawDeck(rules.options.values, [this.suit], (face) => this.addSeen(face), noJoker),
    );

    const offer = (move, text = VERBS[move.action]) => {
      const enter = () => (move.action === "turn" ? this.askTake(move) : this.enter("seen", move));
      return button(el("b", {}, text), enter, { class: `offer ${move.action}`, "data-key": `offer/${move.action}` });
    };
    const mayTurn = rules.has.turns && !scene.leading && !scene.turned && seat.jokers > 0;
    const onlyTurn = mayTurn && !sorted.length && rules.options.play_after_turn === "optional";
    const buttons = [
      offers.map((move) => offer(move)),
      onlyTurn && offer({ action: "turn" }, "Turn, and play nothing"),
    ];
    this.drawActions(null, buttons, () => this.enter("seen", { action: "pass" }), !scene.leading);
  }

  drawDock() {
    const { awaits, scene } = this.game;
    this.pad.hidden = awaits !== "other";
    if (scene.phase === "over") this.drawRoundOver();
    else if (awaits === "other") this.drawOthersMove();
    else this.drawOwnMove("Advice");
  }

  drawOnward(properties = {}) {
    if (this.game.awaits === "nobody") return link("Track another", "#/advice", properties);
    return button("Enter the next deal", () => this.openDeal(false), { class: "primary", ...properties });
  }

  heading() {
    const { scene, rounds, unknown_suits: unknown } = this.game;
    return [
      el("h2", {}, `Real game, round ${scene.round + 1} of ${rounds}`),
      button("Correct the deal", () => this.openDeal(true)),
      unknown > 0 &&
        el("small", {}, `Advice guesses the suit of ${plural(unknown, "card")} that you entered without one.`),
    ];
  }
}

export function drawAdviceTabs(current) {
  const tabs = [
    ["advice", "Track a game"],
    ["position", "One position"],
  ];
  return segments("Advice", tabs, current, (page) => location.assign(`#/${page}`));
}

export async function showTrackerStart(root) {
  const [lobby, { games }] = await Promise.all([ask("lobby"), ask("games")]);
  const wish = recall("real table", { names: ["", "", ""] });
  const [seating, naming, picker] = [el("div"), el("div", { class: "rule-fields" }), el("div")];
  const problem = el("p", { class: "problem", role: "alert" });
  const deal = [];
  let leader = 0;
  const names = () => ["You", ...wish.names.map((name, index) => name.trim() || `Player ${index + 2}`)];
  const form = new RulesForm(lobby.form, () => names().length, drawPicker);

  function start(confirm) {
    remember("real table", wish);
    return begin("tracked", { players: names(), leader, deal }, form, confirm, problem);
  }

  function drawPicker() {
    const { rules } = form;
    if (!rules) return fill(picker, el("p", { class: "problem" }, "Correct the rules first."));
    fill(picker, drawDealPicker(deal, rules.hand_sizes[names().length], rules.options.values, "Start the game", start));
  }

  function drawSeating() {
    const leaders = drawLeaders(names(), leader, (seat) => (leader = seat));
    fill(seating, tableSizes(names().length, resize), leaders);
  }

  function drawName(name, index) {
    const input = textInput({ value: name, maxlength: 20, placeholder: `Player ${index + 2}` }, (typed) => {
      wish.names[index] = typed;
      drawSeating();
    });
    return field(index === 0 ? "Who plays after you" : "Who plays next", input);
  }

  function resize(players) {
    wish.names = range(0, players - 2).map((index) => wish.names[index] ?? "");
    leader = Math.min(leader, players - 1);
    keepingFocus(drawSeating);
    fill(naming, wish.names.map(drawName));
    return form.check();
  }

  await resize(names().length);
  const open = games.find((game) => game.tracked && !game.over);
  const table = panel(
    drawAdviceTabs("advice"),
    el("h2", {}, "Track a real game"),
    para(
      "Enter your deal, and then each move as it happens. Ask for advice whenever it is your move. Afterwards the game is reviewed like a practice game.",
    ),
    open && para(link("Go on with your last real game", gameAddress(open.id))),
    seating,
    el("details", {}, el("summary", {}, "Name the players"), naming),
    form.element,
  );
  const cards = panel(el("h2", {}, "Your deal"), para("All your cards, before you lay any down."), picker, problem);
  fill(root, columns(table, cards));
  return { rules: () => form.rulesToTeach() };
}
