// The form that changes the rules. The server checks and keeps every edit, and each error stands at its field.
import { bombEditor } from "./bomb_editor.js";
import { button, dropdown, each, field, keepingFocus, range, textInput, toggle } from "./controls.js";
import { ruleSets } from "./rule_sets.js";
import { ask, recall, tellError } from "./shell.js";

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

export class RulesForm {
  rules = null; // in words and figures, while every field is valid
  errors = {};
  draft = null; // the set in which the server keeps what is typed here
  checking = Promise.resolve();

  /** Makes the form. `players` gives the table size, and `checked` is called after each check. */
  constructor(form, players, checked = () => {}) {
    Object.assign(this, { form, players, checked, usual: form.usual });
    this.values = form.in_force; // by field, as typed
    this.valid = form.in_force; // and as each was when it was last valid
    this.summary = el("summary");
    this.fields = el("div", { class: "rule-fields" });
    this.inForce = el("div", { class: "in-force" });
    this.sets = ruleSets(this);
    const preset = ([name, values]) =>
      button(`The ${name} edition`, () => this.load({ ...this.values, ...values }, this.draft));
    const starts = [
      button("The usual rules", () => this.load(form.usual)),
      form.given && button("As on the command line", () => this.load(form.given)),
    ];
    this.details = el(
      "details",
      { class: "rules-form" },
      this.summary,
      el("p", { class: "row" }, starts, Object.entries(form.presets).map(preset)),
      this.sets.opening,
      this.fields,
      el("small", {}, "* The usual value is an assumption, as the printed rulebook was not at hand."),
      this.sets.saving,
    );
    this.element = el("div", {}, this.details, this.inForce);
    this.checking = this.adoptRemembered().catch(tellError);
  }

  /** Earlier releases kept typed rules in the browser alone. They become a set. */
  async adoptRemembered() {
    const remembered = recall("rules", {});
    if (same(remembered, {})) return;
    const { values } = await ask("rules", { rules: { ...this.usual, ...remembered } });
    await ask("rule-sets/keep", { rules: { ...this.usual, ...values }, players: 2 });
    if (!this.form.given) this.values = { ...this.usual, ...remembered };
    localStorage.removeItem("rules");
  }

  /** Fills every field anew. What was typed before stays in its draft, unless that is given to go on with. */
  async load(values, draft = null) {
    await this.checking;
    Object.assign(this, { values, draft, problems: null });
    await this.check();
  }

  set(option, value) {
    this.values = { ...this.values, [option.key]: value };
    this.check().catch(tellError);
  }

  /** Checks the fields and keeps the valid ones. One check runs at a time, so a draft ends with the last edit. */
  check() {
    const done = this.checking.then(async () => {
      const players = this.players();
      const answer = await ask("rules", { rules: this.values, players });
      this.valid = { ...this.valid, ...answer.values };
      const sets = await ask("rule-sets/keep", { rules: this.valid, players, draft: this.draft });
      Object.assign(this, { errors: answer.errors, rules: answer.rules ?? null, draft: sets.draft });
      if (players === this.players()) this.show(answer, sets);
    });
    this.checking = done.catch(() => {});
    return done;
  }

  show({ bombs, changes = [] }, sets) {
    if (!this.problems) this.drawFields();
    for (const [key, problem] of this.problems) problem.textContent = this.errors[key] ?? "";
    this.editor.showChecks(bombs);
    if (bombs.some((bomb) => bomb.error)) this.problems.get("bombs").textContent = "";
    const count = Object.keys(this.usual).filter((key) => !same(this.valid[key], this.usual[key])).length;
    const named = !sets.unnamed && sets.in_force;
    this.summary.textContent = `Rules: ${named || (count ? plural(count, "change") : "as usual")}`;
    const wrong = this.wrongFields();
    fill(this.inForce, wrong ? el("p", { class: "problem" }, wrong) : each("p", changes));
    keepingFocus(() => this.sets.show(sets));
    this.checked();
  }

  wrongFields() {
    const labels = this.form.fields.filter((option) => option.key in this.errors).map((option) => `“${option.label}”`);
    return labels.length ? `Correct the rules first: ${labels.join(", ")}.` : "";
  }

  /** Throws if a field is wrong, and shows that field. */
  async validValues() {
    await this.check();
    if (!this.wrongFields()) return this.valid;
    this.details.open = true;
    const problem = [...this.fields.querySelectorAll(".problem")].find((one) => one.textContent);
    problem.closest("details").open = true;
    problem.scrollIntoView({ block: "center" });
    throw new Error(this.wrongFields());
  }

  async rulesToTeach() {
    await this.validValues();
    return this.rules;
  }

  drawInput(option, value, change, name = option.key) {
    const inputmode = option.kind === "text" ? "text" : "numeric";
    return textInput({ inputmode, name, value: Array.isArray(value) ? value.join(" ") : value }, change);
  }

  drawBySize(option, label) {
    const [box, usual] = [el("div", { class: "field" }), this.usual[option.key]];
    const bySize = (sizes) => {
      const input = (players) => {
        const change = (typed) => {
          sizes[players] = typed;
          this.set(option, { ...sizes });
        };
        const own = this.drawInput(option, sizes[players] ?? usual, change, `${option.key}-${players}`);
        return el("label", {}, el("small", {}, `${players} players`), own);
      };
      return [el("span", {}, label), el("div", { class: "by-size" }, range(2, 5).map(input))];
    };
    const draw = (value) => {
      const apart = typeof value === "object";
      const flip = (on) => {
        const now = this.values[option.key];
        const next = on ? Object.fromEntries(range(2, 5).map((size) => [size, now])) : (now[this.players()] ?? usual);
        draw(next);
        this.set(option, next);
      };
      const single = () =>
        field(
          label,
          this.drawInput(option, value, (typed) => this.set(option, typed)),
        );
      fill(
        box,
        apart ? bySize({ ...value }) : single(),
        el("small", {}, option.help),
        toggle("By table size", apart, flip),
      );
    };
    draw(this.values[option.key]);
    return box;
  }

  drawControl(option) {
    const label = option.label + (option.assumed ? " *" : "");
    const value = this.values[option.key];
    const set = (changed) => this.set(option, changed);
    if (option.kind === "choice")
      return dropdown(
        label,
        option.choices.map((one) => [one.value, one.text]),
        value,
        set,
      );
    if (option.kind === "by size") return this.drawBySize(option, label);
    if (option.kind === "bombs") {
      this.editor = bombEditor(Array.isArray(value) ? value : [], option.most, set);
      return el(
        "details",
        { open: !same(value, this.usual.bombs) },
        el("summary", {}, `${label} (from the top)`),
        this.editor.element,
      );
    }
    return field(label, this.drawInput(option, value, set), el("small", {}, option.help));
  }

  drawFields() {
    this.problems = new Map();
    const draw = (option) => {
      this.problems.set(option.key, el("p", { class: "problem", role: "alert" }));
      const wide = ["choice", "bombs"].includes(option.kind);
      return el(
        "div",
        { class: wide && "wide", "data-rule": option.key },
        this.drawControl(option),
        this.problems.get(option.key),
      );
    };
    const order = (option) => ({ choice: 1, bombs: 2 })[option.kind] ?? 0;
    fill(this.fields, this.form.fields.toSorted((one, other) => order(one) - order(other)).map(draw));
  }
}
