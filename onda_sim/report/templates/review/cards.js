// Draws cards and moves, for the review's pages and for the practice table. It knows no rule of the game.
"use strict";

/** An element. Text is only ever added as text, and a property that starts with "on" listens for that event. */
function el(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, ...children);
}

/** Replaces a node's children. Lists are flattened, and what is false or missing is left out. */
function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return node;
}

const SUIT_NAMES = { a: "wave", b: "sun" };
const plural = (count, word) => `${count} ${word}${count === 1 ? "" : "s"}`;
const signed = (value, digits = 2) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(digits);
const points = (value) => String(value).replace("-", "−");
const percent = (share) => `${Math.round(100 * share)}%`;

function ordinal(number) {
  const rule = new Intl.PluralRules("en", { type: "ordinal" }).select(number);
  return number + ({ one: "st", two: "nd", few: "rd" }[rule] ?? "th");
}

/** "7a" is a card, "7j" a joker that stands for a 7, and "7?" a 7 whose suit was not noted. */
function faceLabel(face) {
  const [value, suit] = [face.slice(0, -1), face.at(-1)];
  if (suit === "?") return value;
  return suit === "j" ? `joker as ${value}` : `${value} ${SUIT_NAMES[suit]}`;
}

function drawCard(face, extra = "", tag = "span", properties = {}) {
  const label = (extra.includes("laid") ? "joker " : "") + faceLabel(face);
  const role = tag === "span" ? "img" : null;
  const all = {
    class: `face face-${face.at(-1).replace("?", "unknown")} ${extra}`,
    role,
    "aria-label": label,
    "data-face": face,
    ...properties,
  };
  return el(tag, all, el("b", {}, face.slice(0, -1)), el("i"));
}

const drawCards = (faces, extra = "") =>
  el(
    "span",
    { class: "faces" },
    faces.map((face) => drawCard(face, extra)),
  );

const VERBS = { pass: "Pass", play: "Play", turn: "Turn", bomb: "Bomb", jokers: "Lay down" };

/** A move or a joker choice, on one line. */
function drawChoice(choice) {
  return el(
    "span",
    { class: "choice" },
    el("b", { class: `verb ${choice.action}` }, VERBS[choice.action]),
    choice.take && [el("small", {}, "take"), drawCard(choice.take, "laid")],
    choice.take && el("small", {}, choice.faces.length ? "play" : "and leave the trick"),
    drawCards(choice.faces),
    choice.action === "jokers" && choice.faces.length === 0 && el("small", {}, "jokers, unseen"),
    choice.spent.length > 0 &&
      el("small", {}, `spending joker${choice.spent.length > 1 ? "s" : ""} ${choice.spent.map(faceLabel).join(", ")}`),
  );
}

const tideText = (tide) => (tide === "high" ? "▲ High tide" : "▼ Low tide");
