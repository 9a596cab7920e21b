// The rules in force, for a newcomer.
import { each, listOf, para } from "./controls.js";
import { openSheet } from "./shell.js";

const part = (content) => (Array.isArray(content) ? drawCards(content) : el("span", {}, content));
const example = (...parts) => el("p", { class: "example" }, parts.map(part));
const lesson = (title, ...content) => el("section", { class: "lesson" }, el("h3", {}, title), content);

export function drawBombs(bombs) {
  const entry = (bomb) => [el("b", {}, bomb.letter), drawCards(bomb.faces), bomb.text];
  return listOf("ul", bombs.map(entry), { class: "bomb-list" });
}

/** The server's warning that a user's own trained player does not know these rules. */
export const drawUntrained = ({ sentences, command }) =>
  el(
    "div",
    { class: "untrained" },
    each("p", sentences),
    para(
      "To fit a player to these rules, run this command. Then start the table with its file as --judge and as --opponents.",
    ),
    el("code", {}, command),
  );

function goalLesson({ has }) {
  const held = has.jokers ? "cards and jokers" : "cards";
  return lesson(
    "Empty your hand first",
    para(
      `A round ends the moment someone has no hand cards left. Everyone else loses points for the ${held} that they still hold. The highest total after the last round wins.`,
    ),
    para("The deck has two suits, waves (a) and suns (b), and two copies of each card."),
  );
}

/** Cards of neighbouring values round the middle of the deck, one for each of three suits. "-" leaves a value out. */
function middleCards({ values }, suits) {
  const faces = [...suits].map((suit, place) => [Math.ceil(values / 2) + place - 1, suit]);
  return faces.filter(([value, suit]) => suit !== "-" && value >= 1 && value <= values).map((face) => face.join(""));
}

function jokerLesson({ options }) {
  const most = options.max_jokers_per_play;
  const limit = most !== null && most < options.jokers ? `, but a play may hold only ${most}` : "";
  const use =
    most === 0 ? "They cannot stand in for a card in an ordinary play." : `Each can stand for any card${limit}.`;
  return lesson(
    "Choose your jokers",
    para(
      `A round starts with everyone laying ${plural(options.jokers, "card")} of their choice face down, as jokers. ${use} You need not get rid of them to go out.`,
    ),
    most !== 0 && example(middleCards(options, "aja"), "A joker completes a run."),
  );
}

function trickLesson({ options }) {
  const suited = options.run_suits === "same";
  const [wave, sun, run] = ["-a-", "-b-", suited ? "aaa" : "aba"].map((suits) => middleCards(options, suits));
  return lesson(
    "Lead, then beat it or pass",
    para(
      `The leader plays a single card, a set of 2 to 4 equal values, or a run of 2 to 4 values in a row${suited ? ", all of one suit" : ""}.`,
    ),
    example(wave, "single", [...wave, ...sun], "set", run, "run"),
    para(
      "In turn, the others play the same shape with as many cards, but better, or they pass. Whoever passes is out of this trick. When all but one have passed, that one leads the next trick.",
    ),
  );
}

function tideLesson({ has, options }) {
  const [lower, higher] = [middleCards(options, "-b-"), middleCards(options, "--a")];
  if (!has.turns) return lesson("Higher is better", example(higher, "beats", lower));
  const most = options.jokers_after_turn ? Math.min(options.max_jokers_per_play ?? Infinity, options.jokers - 1) : 0;
  const wild = `You may use ${most ? plural(most, "other joker") : "no joker"} for that.`;
  const optional = options.play_after_turn === "optional" ? " Or play nothing, and leave the trick." : "";
  return lesson(
    "The tide says what is better",
    example("▲ High tide:", higher, "beats", lower),
    example("▼ Low tide:", lower, "beats", higher),
    para("Once a trick, one player who is not leading may turn the tide:"),
    listOf("ol", [
      "Take one of your jokers back into your hand, as the card that it is, and show it.",
      "Flip the tide. It stays so until someone turns it again.",
      `Beat the table under the new tide. ${wild}${optional}`,
    ]),
    para(
      el("b", {}, "To turn at this table, "),
      "pick the cards that would win under the other tide. A violet Turn button appears for each joker that you can take. If the joker's own card is part of the play, pick that joker too.",
    ),
  );
}

function bombLesson({ bombs, options }) {
  const changes = options.bomb_rotation === "when_played" ? "when it has been played" : "after every trick";
  return lesson(
    "A bomb beats anything",
    para(
      `Once a trick, one player who is not leading may play the pattern on the top bomb card, whatever lies on the table. The others must then beat that like an ordinary play. “Suited” means all of one suit. The top card goes to the bottom ${changes}:`,
    ),
    drawBombs(bombs),
  );
}

export function openRules(rules) {
  openSheet("How to play", [
    goalLesson(rules),
    rules.has.jokers && jokerLesson(rules),
    trickLesson(rules),
    tideLesson(rules),
    rules.has.bombs && bombLesson(rules),
    lesson(
      "At this table",
      para(
        "Tap cards to pick them, and the table offers what they can make. By keyboard: ← → move along your hand, Space picks, Enter plays, Esc puts the cards back, P passes, H asks for a hint and Z takes a move back.",
      ),
      listOf("ul", rules.confirmed),
      para("The printed rulebook was not at hand, so these are assumptions or your own settings:"),
      listOf("ul", rules.assumed),
    ),
  ]);
}
