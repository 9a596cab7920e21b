// Edits the list of bomb cards. The server draws each one, or says what is wrong with it.
import { button, dropdown, field, keepingFocus, range, textInput } from "./controls.js";

const MOST_OF_A_VALUE = 4;
const WIDEST_PATTERN = 8;
const SHAPES = [
  ["single 1", "Single card"],
  ...range(2, 4).map((length) => [`set ${length}`, `Set of ${length}`]),
  ...range(2, 6).map((length) => [`run ${length}`, `Run of ${length}`]),
  ["pattern", "Pattern…"],
];
const SUITS = [
  ["any", "Any suits"],
  ["same", "One suit"],
  ["alternating", "Alternating"],
  ["a", "Waves only"],
  ["b", "Suns only"],
];

function withShape({ shape: _shape, length: _length, counts: _counts, ...rest }, chosen) {
  const [shape, length] = chosen.split(" ");
  return shape === "pattern" ? { counts: [2, 2], ...rest } : { shape, length: Number(length), ...rest };
}

function withText({ ...bomb }, key, value) {
  if (value.length) bomb[key] = value;
  else delete bomb[key];
  return bomb;
}

function drawCounts(counts, letter, change) {
  const all = range(0, WIDEST_PATTERN - 1).map((place) => counts[place] ?? 0);
  const step = (count, place) => {
    const next = all.with(place, (count + 1) % (MOST_OF_A_VALUE + 1));
    const trimmed = next.slice(0, Math.max(next.findLastIndex(Boolean), 0) + 1);
    const properties = {
      "aria-label": `Cards of value ${place + 1} in the pattern`,
      "data-key": `count/${letter}/${place}`,
    };
    return button(String(count), () => change(trimmed), { ...properties, class: count === 0 && "none" });
  };
  const title = el("span", {}, "How many cards of each value in a row? Tap to change.");
  return el("div", { class: "field wide" }, title, el("div", { class: "counts" }, all.map(step)));
}

/** Makes an editor, with its `element` and `showChecks` for the server's answer. `change` gets each new list. */
export function bombEditor(initial, most, change) {
  let bombs = initial;
  let checks = [];
  const element = el("div", { class: "bomb-editor" });

  function showChecks(found) {
    checks = found;
    for (const [index, bomb] of element.querySelectorAll(".bomb").entries()) {
      const { error, faces = [], text } = checks[index] ?? {};
      fill(bomb.querySelector(".picture"), drawCards(faces), el("small", {}, text));
      fill(bomb.querySelector(".problem"), error);
    }
  }

  function set(changed, redraw = true) {
    bombs = changed;
    if (redraw) keepingFocus(draw);
    change(bombs);
  }

  function drawBomb(bomb, index) {
    const letter = String.fromCharCode("A".charCodeAt(0) + index);
    const edit = (changed) => set(bombs.with(index, changed));
    const text = (label, key, shown, read, placeholder) => {
      const change = (typed) => set(bombs.with(index, withText(bombs[index], key, read(typed))), false);
      return field(label, textInput({ value: shown, placeholder, name: `${key}-${letter}` }, change));
    };
    const tool = (sign, label, action, disabled = false) =>
      button(sign, action, { "aria-label": `${label} bomb ${letter}`, disabled, "data-key": `${label}/${letter}` });
    const raise = () => set(bombs.toSpliced(index - 1, 2, bombs[index], bombs[index - 1]));
    const shape = bomb.counts ? "pattern" : `${bomb.shape} ${bomb.length}`;
    return el(
      "fieldset",
      { class: "bomb" },
      el(
        "div",
        { class: "bomb-head wide" },
        el("b", {}, letter),
        el("span", { class: "picture" }),
        tool("↑", "Raise", raise, index === 0),
        tool("✕", "Remove", () => set(bombs.toSpliced(index, 1))),
      ),
      dropdown(`Shape of ${letter}`, SHAPES, shape, (chosen) => edit(withShape(bombs[index], chosen))),
      dropdown(`Suits of ${letter}`, SUITS, bomb.suits ?? "any", (suits) => edit({ ...bombs[index], suits })),
      bomb.counts && drawCounts(bomb.counts, letter, (counts) => edit({ ...bombs[index], counts })),
      text(
        "Lowest card, as in 1 7",
        "lows",
        bomb.lows?.join(" "),
        (typed) => typed.split(/[\s,;]+/).filter(Boolean),
        "any",
      ),
      text("Name", "name", bomb.name, (typed) => typed.trim(), "none"),
      el("p", { class: "problem wide", role: "alert" }), // last, so that no control moves when it appears
    );
  }

  function draw() {
    const add = () => set([...bombs, { shape: "run", length: 2, suits: "any" }]);
    fill(
      element,
      bombs.map(drawBomb),
      button("Add a bomb card", add, { disabled: bombs.length >= most, "data-key": "add bomb" }),
    );
    showChecks(checks);
  }

  draw();
  return { element, showChecks };
}
