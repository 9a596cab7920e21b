// The controls and blocks that every page is made of.

export const button = (content, onclick, properties = {}) =>
  el("button", { type: "button", onclick, ...properties }, content);

/** Redraws. If that takes the keyboard's focus away, it goes back to the control with the same `data-key`. */
export function keepingFocus(draw) {
  const key = document.activeElement?.dataset.key;
  draw();
  if (key && document.activeElement === document.body)
    document.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

export const field = (label, ...content) => el("label", { class: "field" }, el("span", {}, label), content);

export const textInput = (properties, change) =>
  el("input", { type: "text", ...properties, oninput: (event) => change(event.target.value) });

/** A row of buttons of which one is on. `options` are pairs of a value and its text. */
export function segments(label, options, current, choose) {
  const press = (value) => {
    for (const [index, one] of buttons.entries()) one.setAttribute("aria-pressed", options[index][0] === value);
    choose(value);
  };
  const buttons = options.map(([value, text]) =>
    button(text, () => press(value), { "aria-pressed": String(value === current), "data-key": `${label}/${value}` }),
  );
  return el("div", { class: "segments", role: "group", "aria-label": label }, buttons);
}

export function toggle(text, checked, change) {
  const box = el("input", { type: "checkbox", checked, "data-key": text, onchange: () => change(box.checked) });
  return el("label", { class: "toggle" }, box, text);
}

export function dropdown(label, options, current, choose) {
  const entries = options.map(([value, text]) => el("option", { selected: value === current }, text));
  const list = el("select", { "data-key": label, onchange: () => choose(options[list.selectedIndex][0]) }, entries);
  return field(label, list);
}

export function tableSizes(players, choose) {
  const sizes = range(2, 5).map((count) => [count, count]);
  return [el("h3", {}, "Players, you included"), segments("Players", sizes, players, choose)];
}

/** An element of one kind round each entry. */
export const each = (tag, entries) => entries.map((entry) => el(tag, {}, entry));

export const listOf = (tag, entries, properties = {}) => el(tag, properties, each("li", entries));

export const link = (text, href, properties = {}) => el("a", { class: "button primary", href, ...properties }, text);

export const panel = (...content) => el("section", { class: "panel" }, content);

export const columns = (...content) => el("div", { class: "page columns" }, content);

export const range = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

export const classes = (...names) => names.filter(Boolean).join(" ");

export const para = (...content) => el("p", {}, content);

/** A sentence of the server, with a small card in place of each "7a" and "joker(7a)". */
export function withCards(text) {
  return text.split(/(joker\(\d+[ab]\)|\b\d\d?[ab]\b)/).map((part, index) => {
    if (index % 2 === 0) return part;
    return drawCard(part.match(/\d+[ab]/)[0], part.startsWith("joker") ? "inline laid" : "inline");
  });
}

export const sentence = (look, text) => el("p", { class: look }, el("span", {}, withCards(text)));
