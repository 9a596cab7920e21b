// The deck as buttons, for entering cards from a real table. Nothing here changes its size as cards are entered,
// so the deck never moves under a finger.
import { button, each, keepingFocus, range } from "./controls.js";

const COPIES = 2;

export const byValue = (one, other) => parseInt(one, 10) - parseInt(other, 10) || one.localeCompare(other);

/** A block of cards for each suit, where "j" is a joker and "?" no suit. `isGone` tells which cannot be added. */
export function drawDeck(values, suits, add, isGone = () => false) {
  const card = (face) => {
    const properties = { type: "button", disabled: isGone(face), "data-key": `deck/${face}` };
    return drawCard(face, "", "button", { ...properties, onclick: () => add(face) });
  };
  const blocks = suits.map((suit) => range(1, values).map((value) => card(`${value}${suit}`)));
  return el("div", { class: "deck" }, each("div", blocks));
}

export function drawRemovable(faces, remove, look = "") {
  const card = (face, index) =>
    drawCard(face, look, "button", { type: "button", title: "Remove", onclick: () => remove(index) });
  return faces.map(card);
}

/** Gathers a whole deal in `cards`, which it changes in place. `done` is called with the button that confirms it. */
export function drawDealPicker(cards, size, values, text, done) {
  const picker = el("div", { class: "deal-picker" });
  const edit = (change) => {
    change();
    cards.sort(byValue);
    keepingFocus(draw);
  };
  const isGone = (face) => cards.length >= size || cards.filter((own) => own === face).length >= COPIES;

  function draw() {
    const missing = size - cards.length;
    const slots = [
      drawRemovable(cards, (index) => edit(() => cards.splice(index, 1))),
      range(1, Math.max(missing, 0)).map(() => el("i", { class: "slot" })),
    ];
    const label = missing > 0 ? `${plural(missing, "card")} to go` : `${plural(-missing, "card")} too many`;
    const confirm = { class: "primary big", id: "dealt", disabled: missing !== 0 };
    fill(
      picker,
      el("div", { class: "slots" }, slots),
      drawDeck(values, ["a", "b"], (face) => edit(() => cards.push(face)), isGone),
      button(missing ? label : text, (event) => done(event.currentTarget), confirm),
    );
  }

  draw();
  return picker;
}
