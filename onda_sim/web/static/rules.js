// The rules for a newcomer, and the form that changes them.
import { button, dropdown, openSheet } from "./shell.js";

const example = (...parts) => el("p", { class: "example" }, parts.map((part) => (Array.isArray(part) ? drawCards(part) : el("span", {}, part))));
const lesson = (title, ...content) => el("section", { class: "lesson" }, el("h3", {}, title), content);
const para = (text) => el("p", {}, text);
const list = (lines) => el("ul", {}, lines.map((line) => el("li", {}, line)));

export const drawBombs = (bombs) =>
  el("ul", { class: "bomb-list" }, bombs.map((bomb) => el("li", {}, el("b", {}, bomb.letter), drawCards(bomb.faces), bomb.text)));

/** The server's warning that a trained player does not know these rules. */
export const drawUntrained = ({ sentences, command }) =>
  el(
    "div",
    { class: "untrained" },
    sentences.map(para),
    para("To fit a player to these rules, run this command. Then start the table with its file as --judge and as --opponents."),
    el("code", {}, command),
  );

export function openRules({ bombs, rules }) {
  openSheet("How to play", [
    lesson(
      "Empty your hand first",
      para("A round ends the moment someone has no hand cards left. Everyone else loses points for the cards and jokers that they still hold. The highest total after the last round wins."),
      para("The deck has two suits, waves (a) and suns (b), and two copies of each card."),
    ),
    lesson(
      "Choose your jokers",
      para("A round starts with everyone laying cards of their choice face down. These become jokers: each can stand for any card. You need not get rid of them to go out."),
      example(["7a", "8j", "9b"], "A joker fills the gap as an 8."),
    ),
    lesson(
      "Lead, then beat it or pass",
      para("The leader plays a single card, a set of 2 to 4 equal values, or a run of 2 to 4 values in a row."),
      example(["6a"], "single", ["9a", "9b"], "set", ["3b", "4a", "5a"], "run"),
      para("In turn, the others play the same shape with as many cards, but better, or they pass. Whoever passes is out of this trick. When all but one have passed, that one leads the next trick."),
    ),
    lesson(
      "The tide says what is better",
      example("▲ High tide:", ["9a"], "beats", ["6b"]),
      example("▼ Low tide:", ["3b"], "beats", ["6b"]),
      para("Once a trick, one player may turn the tide: take one of your jokers back into your hand as the card that it is, flip the tide, and beat the table under the new tide. The tide then stays."),
    ),
    bombs.length > 0 &&
      lesson(
        "A bomb beats anything",
        para("Once a trick, one player who is not leading may play the pattern on the top bomb card, whatever lies on the table. The others must then beat that, in any suits. “Suited” means all of one suit. The bomb cards take turns:"),
        drawBombs(bombs),
      ),
    lesson(
      "At this table",
      para("Tap cards to pick them, and the table offers what they can make. By keyboard: ← → move along your hand, Space picks, Enter plays, Esc puts the cards back, P passes and H asks for a hint."),
      list(rules.confirmed),
      para("The printed rulebook was not at hand, so these are assumptions or your own settings. Where they differ from the lessons above, they hold:"),
      list(rules.assumed),
    ),
  ]);
}

/** `changes` holds the options that differ from the form's own, as typed. It is changed in place. */
export function drawRulesForm(form, changes, changed) {
  const [fields, summary] = [el("div", { class: "rule-fields" }), el("summary")];
  const set = (values) => {
    for (const field of form.fields.filter((one) => one.key in values)) {
      if (values[field.key] === field.value) delete changes[field.key];
      else changes[field.key] = values[field.key];
    }
    summary.textContent = `Rules: ${Object.keys(changes).length ? plural(Object.keys(changes).length, "change") : "as usual"}`;
  };
  const edit = (values) => (set(values), changed());
  const drawField = (field) => {
    const label = field.key.replaceAll("_", " ") + (field.assumed ? " *" : "");
    const value = changes[field.key] ?? field.value;
    if (field.choices.length) {
      return dropdown(label, field.choices.map((one) => [one.value, one.text]), value, (chosen) => edit({ [field.key]: chosen }));
    }
    const long = field.value.length > 40;
    const input = el(long ? "textarea" : "input", { name: field.key, rows: long && 5, spellcheck: "false", onchange: () => edit({ [field.key]: input.value }) });
    input.value = value;
    return el("label", { class: `field${long ? " long" : ""}` }, el("span", {}, label), input, el("small", {}, field.help));
  };
  const usual = Object.fromEntries(form.fields.map((field) => [field.key, field.value]));
  const preset = (text, values) => button(text, () => (edit({ ...usual, ...values }), fill(fields, form.fields.map(drawField))));
  set({});
  return el(
    "details",
    { class: "rules-form" },
    summary,
    el("p", { class: "row" }, preset("The usual rules", {}), Object.entries(form.presets).map(([name, values]) => preset(`The ${name} edition`, values))),
    fill(fields, form.fields.map(drawField)),
    el("small", {}, "* The usual value is an assumption, as the printed rulebook was not at hand."),
  );
}
