// Shows the page that the address names.
import { showAdvicePage } from "./advice.js";
import { showLobby } from "./lobby.js";
import { openRules } from "./rules.js";
import { ask, closeSheet, tell } from "./shell.js";
import { showTable } from "./table.js";

let leaving = new AbortController();
let page = null;

async function route() {
  leaving.abort();
  leaving = new AbortController();
  closeSheet();
  const [, name, id] = location.hash.split("/");
  const root = el("main");
  document.querySelector("main").replaceWith(root);
  document.body.dataset.page = name === "game" ? "game" : "other";
  try {
    const show = new Map([["game", showTable], ["advice", showAdvicePage]]).get(name) ?? showLobby;
    page = await show(root, leaving.signal, id);
  } catch (error) {
    page = null;
    fill(root, el("section", { class: "page" }, el("p", {}, error.message), el("a", { href: "#/" }, "Back to your games")));
  }
}

document.querySelector("#open-rules").addEventListener("click", async () => {
  try {
    openRules(await (page?.rules() ?? ask("rules", {})));
  } catch (error) {
    tell(error.message);
  }
});
addEventListener("hashchange", route);
route();
