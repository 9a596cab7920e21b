// The rules form's controls for rule sets: open one or a file, save, download and remove.
import { button, dropdown, field, link, para, textInput } from "./controls.js";
import { ask, removeWithUndo } from "./shell.js";

const MOST_BYTES = 40_000;
const address = (name) => `rule-sets/${encodeURIComponent(name)}`;

async function addFile(file) {
  if (file.size > MOST_BYTES) throw new Error(`${file.name}: it is too large to be a file of rules.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  return ask("rule-sets/add", { name: file.name, content: btoa(String.fromCharCode(...bytes)) });
}

/** Makes a form's controls: the elements `opening` and `saving`, and `show` for what the server says of the sets. */
export function ruleSets(form) {
  const [list, inForce] = [el("div"), el("div")];
  const [openProblem, saveProblem] = [1, 2].map(() => el("p", { class: "problem", role: "alert" }));

  function open(values) {
    fill(openProblem);
    return values.then((found) => form.load(found)).catch((error) => fill(openProblem, error.message));
  }

  function picked() {
    open(addFile(picker.files[0]));
    picker.value = "";
  }

  async function save(replace) {
    try {
      await ask("rule-sets/save", { name: name.value, rules: await form.validValues(), replace });
      fill(saveProblem);
      await form.check();
    } catch (error) {
      fill(saveProblem, error.message, " ", error.status === 409 && button("Replace it", () => save(true)));
    }
  }

  function show({ names, in_force: current, command }) {
    const options = [
      ...(current ? [] : [[null, names.length ? "Open one…" : "None yet"]]),
      ...names.map((one) => [one, one]),
    ];
    const choose = (one) => one && open(ask(`${address(one)}/open`, {}));
    const drop = () => removeWithUndo(address(current), `“${current}” is removed.`, () => form.load(form.usual));
    const download = link("Download", `api/${address(current)}/file`, { class: "button", download: true });
    fill(list, dropdown("Your rule sets", options, current, choose));
    fill(
      inForce,
      current && el("p", { class: "row" }, `Kept as “${current}”.`, download, button("Remove", drop)),
      form.rules && [
        para("To get the guide to these rules, with a checklist fitted to them:"),
        el("code", {}, command),
      ],
    );
  }

  const picker = el("input", { type: "file", accept: ".toml,.txt", hidden: true, onchange: picked });
  const name = textInput({ name: "set-name", placeholder: "printed" }, () => fill(saveProblem));
  const openFile = button("Open a file…", () => picker.click());
  const saveButton = button("Save", () => save(false));
  return {
    opening: [el("div", { class: "rule-set" }, list, openFile, picker), openProblem],
    saving: [el("div", { class: "rule-set" }, field("Name these rules", name), saveButton), saveProblem, inForce],
    show,
  };
}
