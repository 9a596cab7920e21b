// What every page shares: requests, the notice bar, the sheet that opens over a page, and remembered settings.

const notice = document.querySelector("#notice");
const sheet = document.querySelector("#sheet");
let noticeTimer;

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Shows a notice. `undo`, if given, gets a button, and the notice then outlasts its page. */
export function tell(text, lasting = false, undo = null) {
  clearTimeout(noticeTimer);
  (sheet.open ? sheet : document.body).append(notice);
  fill(notice, withCards(text), undo && button("Undo", undo));
  notice.hidden = !text;
  notice.classList.toggle("working", lasting);
  if (!lasting) noticeTimer = setTimeout(() => tell(""), undo ? 30000 : 7000);
}

export const tellError = (error) => error.name === "AbortError" || tell(error.message);

/** Removes what `path` names, waits for `redraw`, and offers to undo that. */
export async function remove(path, text, redraw) {
  const { mark } = await ask(`${path}/remove`, {});
  const showAgain = () => {
    tell("");
    dispatchEvent(new HashChangeEvent("hashchange"));
  };
  await redraw();
  tell(text, false, () => ask("restore", { mark }).then(showAgain, tellError));
}

/** A GET, or with a body a POST. While the table is not ready, it says why and asks again, until `signal` aborts. */
export async function ask(path, body, signal = null) {
  const request = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  for (let waited = false; ; waited = true) {
    const response = await fetch(`api/${path}`, request).catch(() => null);
    if (!response) {
      const message = "The table does not answer. Start “onda play” again: your game is saved.";
      throw Object.assign(new Error(message), { status: 0 });
    }
    const refused = response.status === 403 ? " A shared table has a new address at each start." : "";
    const answer = await response.json().catch(() => ({ error: `The table answered ${response.status}.${refused}` }));
    if (response.status !== 503) {
      if (waited) tell("");
      if (response.ok) return answer;
      throw Object.assign(new Error(answer.error), { ...answer, status: response.status });
    }
    signal?.throwIfAborted();
    tell(answer.error, true);
    await pause(300);
  }
}

export const button = (content, onclick, properties = {}) =>
  el("button", { type: "button", onclick, ...properties }, content);

export function openSheet(title, content, wide = false) {
  const close = button("✕", closeSheet, { class: "close", "aria-label": "Close" });
  fill(sheet, el("header", {}, el("h2", { id: "sheet-title" }, title), close), content);
  sheet.classList.toggle("wide", wide);
  if (!sheet.open) sheet.showModal();
  sheet.querySelector("[data-first]")?.focus();
}

export function closeSheet() {
  sheet.close();
  document.body.append(notice);
}

export const sheetIsOpen = () => sheet.open;
sheet.addEventListener("close", () => sheet.open || document.body.append(notice));
sheet.addEventListener("click", (event) => event.target === sheet && event.offsetX < 0 && closeSheet());

export function recall(key, usual) {
  try {
    return JSON.parse(localStorage.getItem(key)) ?? usual;
  } catch {
    return usual;
  }
}

export const remember = (key, value) => localStorage.setItem(key, JSON.stringify(value));

/** Redraws. If that takes the keyboard's focus away, it goes back to the control with the same `data-key`. */
export function keepingFocus(draw) {
  const key = document.activeElement?.dataset.key;
  draw();
  if (key && document.activeElement === document.body)
    document.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

export const field = (label, ...content) => el("label", { class: "field" }, el("span", {}, label), content);

/** A row of buttons of which one is on. `options` are pairs of a value and its text. */
export function segments(label, options, current, choose) {
  const one = ([value, text]) =>
    button(text, () => choose(value), { "aria-pressed": String(value === current), "data-key": `${label}/${value}` });
  return el("div", { class: "segments", role: "group", "aria-label": label }, options.map(one));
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

export function listOf(tag, entries, properties = {}) {
  const items = entries.map((entry) => el("li", {}, entry));
  return el(tag, properties, items);
}

export const panel = (...content) => el("section", { class: "panel" }, content);

export const columns = (...content) => el("div", { class: "page columns" }, content);

export const gameAddress = (id) => `#/game/${encodeURIComponent(id)}`;

export const range = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

export const classes = (...names) => names.filter(Boolean).join(" ");

export const para = (...content) => el("p", {}, content);

/** A sentence of the server, with a small card in place of each "7a" and "joker(7a)". */
function withCards(text) {
  return text.split(/(joker\(\d+[ab]\)|\b\d\d?[ab]\b)/).map((part, index) => {
    if (index % 2 === 0) return part;
    return drawCard(part.match(/\d+[ab]/)[0], part.startsWith("joker") ? "inline laid" : "inline");
  });
}

export const sentence = (look, text) => el("p", { class: look }, el("span", {}, withCards(text)));
