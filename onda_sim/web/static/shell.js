// What every page shares: requests, the notice bar, the sheet that opens over a page, and remembered settings.
import { button, withCards } from "./controls.js";

const notice = document.querySelector("#notice");
const sheet = document.querySelector("#sheet");
let noticeTimer;

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

const hideNotice = () => fill(notice).toggleAttribute("hidden", true);

/** Shows a notice. `undo`, if given, gets a button, which only an error or another undo displaces. */
export function tell(text, lasting = false, undo = null) {
  if (notice.querySelector("button") && (lasting || !text)) return;
  clearTimeout(noticeTimer);
  (sheet.open ? sheet : document.body).append(notice);
  fill(notice, withCards(text), undo && button("Undo", undo));
  notice.hidden = !text;
  notice.classList.toggle("working", lasting);
  if (!lasting) noticeTimer = setTimeout(hideNotice, undo ? 15000 : 7000);
}

export const tellError = (error) => error.name === "AbortError" || tell(error.message);

/** Removes what `path` names, waits for `redraw`, and offers to undo that. */
export async function removeWithUndo(path, text, redraw) {
  const { mark } = await ask(`${path}/remove`, {});
  const showAgain = () => {
    hideNotice();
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

export const gameAddress = (id) => `#/game/${encodeURIComponent(id)}`;

/** Begins a game with the rules of a form, and goes to it. What keeps it from beginning is shown in `problem`. */
export async function begin(path, body, form, pressed, problem) {
  pressed.disabled = true;
  try {
    location.assign(gameAddress((await ask(path, { ...body, rules: await form.validValues() })).id));
  } catch (error) {
    fill(problem, !form.wrongFields() && withCards(error.message));
    pressed.disabled = false;
  }
}
