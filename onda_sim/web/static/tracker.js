// A game at a real table: the person enters their deal and then each move, and may ask for advice.
import { NOTHING_PICKED } from "./board.js";
import { byValue, drawDealPicker, drawDeck, drawRemovable } from "./deck.js";
import { SavedGame } from "./game.js";
import { RulesForm } from "./rules_form.js";
import { nameOf } from "./scene.js";
import {
  ask,
  button,
  closeSheet,
  gameAddress,
  keepingFocus,
  openSheet,
  para,
  range,
  recall,
  remember,
  segments,
  sentence,
} from "./shell.js";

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
    this.undoButton.disabled = !game.may_undo && !game.deal;
    if (game.awaits === "nobody" && before) this.openResults();
  }

  undo() {
    if (this.seen.length) return this.setSeen(this.seen.slice(0, -1));
    const { may_undo: mayUndo, scene, deal } = this.game;
    return mayUndo ? this.change("undo") : this.openDeal(scene.round, scene.leader, deal);
  }

  /** Some rules count the values of the cards left, which only their players know. */
  enter(action, move, given = []) {
    return this.request(async () => {
      try {
        this.show(await this.post(action, { move, points: given }));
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
    const field = (input, seat) =>
      input && el("label", { class: "field" }, el("span", {}, this.game.names[seat]), input);
    const onsubmit = (event) => {
      event.preventDefault();
      done(inputs.map((input) => (input ? -input.valueAsNumber : null)));
    };
    const submit = el("button", { class: "primary big" }, "End the round");
    openSheet("How many points does each lose?", el("form", { class: "stack", onsubmit }, inputs.map(field), submit));
  }

  openDeal(round, usualLeader, cards) {
    const { rules, names } = this.game;
    const [leaders, deal] = [el("div"), [...cards]];
    let leader;
    const chooseLeader = (seat) => {
      leader = seat;
      const called = names.map((_, index) => nameOf(this.game, index));
      keepingFocus(() => fill(leaders, drawLeaders(called, leader, chooseLeader)));
    };
    const done = () =>
      this.once(async () => {
        const game = await this.post("deal", { leader, deal });
        closeSheet();
        this.show(game);
      });
    chooseLeader(usualLeader);
    const picker = drawDealPicker(deal, rules.hand_sizes[names.length], rules.options.values, "That is my deal", done);
    openSheet(`Your deal in round ${round + 1}`, [leaders, picker]);
  }

  setSeen(faces) {
    this.seen = faces;
    this.offered = NOTHING_PICKED;
    this.offering = Promise.resolve();
    keepingFocus(() => this.drawDock());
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

  /** A turn shows the joker that it takes. */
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
    const pass = { id: "pass", disabled: scene.leading, "data-key": "pass" };
    fill(
      this.actions,
      el(
        "div",
        { class: "offers" },
        offers.map((move) => offer(move)),
        onlyTurn && offer({ action: "turn" }, "Turn, and play nothing"),
      ),
      button("Pass", () => this.enter("seen", { action: "pass" }), pass),
    );
  }

  drawDock() {
    const { awaits, scene } = this.game;
    this.pad.hidden = awaits !== "other";
    if (scene.phase === "over") this.drawRoundOver();
    else if (awaits === "other") this.drawOthersMove();
    else this.drawOwnMove("Advice");
  }

  drawOnward(properties = {}) {
    const { awaits, scene, next_leader: leader } = this.game;
    if (awaits === "nobody")
      return el("a", { class: "button primary", href: "#/advice", ...properties }, "Track another");
    return button("Enter the next deal", () => this.openDeal(scene.round + 1, leader, []), {
      class: "primary",
      ...properties,
    });
  }

  heading() {
    const { scene, rounds, deal, unknown_suits: unknown } = this.game;
    return [
      el("h2", {}, `Real game, round ${scene.round + 1} of ${rounds}`),
      deal && button("Correct the deal", () => this.openDeal(scene.round, scene.leader, deal)),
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

  async function start(confirm) {
    confirm.disabled = true;
    try {
      const game = await ask("tracked", { players: names(), leader, deal, rules: await form.validChanges() });
      remember("real table", wish);
      location.assign(gameAddress(game.id));
    } catch (error) {
      problem.textContent = error.message;
      confirm.disabled = false;
    }
  }

  function drawPicker() {
    const { rules } = form;
    if (!rules) return fill(picker, el("p", { class: "problem" }, "Correct the rules first."));
    fill(picker, drawDealPicker(deal, rules.hand_sizes[names().length], rules.options.values, "Start the game", start));
  }

  function drawSeating() {
    const chooseLeader = (seat) => {
      leader = seat;
      keepingFocus(drawSeating);
    };
    const sizes = range(2, 5).map((count) => [count, count]);
    fill(
      seating,
      el("h3", {}, "Players, you included"),
      segments("Players", sizes, names().length, resize),
      drawLeaders(names(), leader, chooseLeader),
    );
  }

  function drawNaming() {
    const field = (name, index) => {
      const input = el("input", { type: "text", value: name, maxlength: 20, placeholder: `Player ${index + 2}` });
      input.addEventListener("input", () => {
        wish.names[index] = input.value;
        drawSeating();
      });
      const label = index === 0 ? "Who plays after you" : "Who plays next";
      return el("label", { class: "field" }, el("span", {}, label), input);
    };
    fill(naming, wish.names.map(field));
  }

  function resize(players) {
    wish.names = range(0, players - 2).map((index) => wish.names[index] ?? "");
    leader = Math.min(leader, players - 1);
    keepingFocus(drawSeating);
    drawNaming();
    return form.check();
  }

  await resize(names().length);
  const open = games.find((game) => game.tracked && !game.over);
  const table = el(
    "section",
    { class: "panel" },
    drawAdviceTabs("advice"),
    el("h2", {}, "Track a real game"),
    para(
      "Enter your deal, and then each move as it happens. Ask for advice whenever it is your move. Afterwards the game is reviewed like a practice game.",
    ),
    open && para(el("a", { class: "button primary", href: gameAddress(open.id) }, "Go on with your last real game")),
    seating,
    el("details", {}, el("summary", {}, "Name the players"), naming),
    form.element,
  );
  const cards = el(
    "section",
    { class: "panel" },
    el("h2", {}, "Your deal"),
    para("All your cards, before you lay any down."),
    picker,
    problem,
  );
  fill(root, el("div", { class: "page columns" }, table, cards));
  return { rules: () => form.rulesToTeach() };
}
