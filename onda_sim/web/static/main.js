// Shows the page that the address names.
import { showDrills } from "./drills.js";
import { showLobby } from "./lobby.js";
import { showPositionPage } from "./position.js";
import { PracticeTable } from "./practice.js";
import { drawUntrained, openRules } from "./rules.js";
import { ask, closeSheet, openSheet, sheetIsOpen, tell } from "./shell.js";
import { showTrackerStart, Tracker } from "./tracker.js";
import "./taps.js";

async function showGame(root, signal, id) {
  const game = await ask(`games/${id}`);
  const table = new (game.kind === "tracker" ? Tracker : PracticeTable)(root, signal);
  table.show(game);
  if (game.untrained && !sheetIsOpen()) openSheet("These rules are new to your player", drawUntrained(game.untrained));
  return { rules: () => game.rules };
}

// Each draws into its root until the signal aborts, and says which rules the Rules button teaches.
const PAGES = new Map([
  ["game", showGame],
  ["drills", showDrills],
  ["advice", showTrackerStart],
  ["position", showPositionPage],
]);
let leaving = new AbortController();
let page = null;

async function route() {
  leaving.abort();
  leaving = new AbortController();
  closeSheet();
  tell("");
  const [, name, id] = location.hash.split("/");
  const root = el("main");
  document.querySelector("main").replaceWith(root);
  scrollTo(0, 0);
  page = (PAGES.get(name) ?? showLobby)(root, leaving.signal, id).catch((error) => {
    const back = el("a", { href: "#/" }, "Back to your games");
    fill(root, el("section", { class: "page" }, el("p", {}, error.message), back));
    return {};
  });
}

document.querySelector("#open-rules").addEventListener("click", async () => {
  try {
    const { rules } = await page;
    openRules(rules ? await rules() : (await ask("lobby")).rules);
  } catch (error) {
    tell(error.message);
  }
});
addEventListener("hashchange", route);
route();
