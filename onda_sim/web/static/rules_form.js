// The form that changes the rules. The server checks every edit, and each error stands at its field.
import { bombEditor } from "./bomb_editor.js";
import { button, dropdown, field as labelled, para, range, textInput, toggle } from "./controls.js";
import { ask, recall, remember } from "./shell.js";

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

export class RulesForm {
  rules = null; // in words and figures, while every field is valid
  errors = {};

  /** `players` gives the table size, and `checked` is called after each check. */
  constructor(form, players, checked = () => {}) {
    Object.assign(this, { form, players, checked });
    this.changes = this.recalled(); // the options that differ from the form's own
    this.summary = el("summary");
    this.fields = el("div", { class: "rule-fields" });
    this.inForce = el("div", { class: "in-force" });
    const preset = ([name, values]) => button(`The ${name} edition`, () => this.load({ ...this.changes, ...values }));
    const reset = button(form.start ? "As on the command line" : "The usual rules", () => this.load({}));
    this.details = el(
      "details",
      { class: "rules-form" },
      this.summary,
      el("p", { class: "row" }, reset, Object.entries(form.presets).map(preset)),
      this.fields,
      el("small", {}, "* The usual value is an assumption, as the printed rulebook was not at hand."),
    );
    this.element = el("div", {}, this.details, this.inForce);
  }

  /** Rules from the command line beat those of earlier visits. Only what was changed since that start is kept. */
  recalled() {
    if (!this.form.start) return recall("rules", {});
    const kept = recall("rules since the start", {});
    return kept.start === this.form.start ? kept.changes : {};
  }

  valueIn(field) {
    return field.key in this.changes ? this.changes[field.key] : field.value;
  }

  async load(changes) {
    this.changes = changes;
    this.problems = null;
    await this.check();
  }

  set(field, value) {
    this.changes = { ...this.changes, [field.key]: value };
    this.check();
  }

  async check() {
    const { changes } = this;
    const players = this.players();
    const { errors, values, bombs, rules, changes: sentences } = await ask("rules", { rules: changes, players });
    if (changes !== this.changes || players !== this.players()) return;
    const differs = ({ key, value }) => key in errors || (key in values && !same(values[key], value));
    const kept = (field) => [field.key, field.key in values ? values[field.key] : changes[field.key]];
    const edited = this.form.fields.filter((field) => field.key in changes && differs(field));
    Object.assign(this, { errors, rules: rules ?? null, changes: Object.fromEntries(edited.map(kept)) });
    if (this.form.start) remember("rules since the start", { start: this.form.start, changes: this.changes });
    else remember("rules", this.changes);
    this.show(bombs, sentences ?? []);
    this.checked();
  }

  show(bombs, sentences) {
    if (!this.problems) this.drawFields();
    for (const [key, problem] of this.problems) problem.textContent = this.errors[key] ?? "";
    this.editor.showChecks(bombs);
    if (bombs.some((bomb) => bomb.error)) this.problems.get("bombs").textContent = "";
    const count = Object.keys(this.changes).length;
    const usual = this.form.start ? "as on the command line" : "as usual";
    this.summary.textContent = `Rules: ${count ? plural(count, "change") : usual}`;
    const overridden = (text) =>
      this.rules && ![...this.rules.confirmed, ...this.rules.assumed].includes(text) && count > 0;
    const given = this.form.given.filter((text) => !overridden(text));
    const wrong = this.wrongFields();
    fill(
      this.inForce,
      wrong ? el("p", { class: "problem" }, wrong) : [...given, ...sentences].map((text) => para(text)),
    );
  }

  wrongFields() {
    const labels = this.form.fields.filter((field) => field.key in this.errors).map((field) => `“${field.label}”`);
    return labels.length ? `Correct the rules first: ${labels.join(", ")}.` : "";
  }

  /** Throws if a field is wrong, and shows that field. */
  async validChanges() {
    await this.check();
    if (!this.wrongFields()) return this.changes;
    this.details.open = true;
    const problem = [...this.fields.querySelectorAll(".problem")].find((one) => one.textContent);
    problem.closest("details").open = true;
    problem.scrollIntoView({ block: "center" });
    throw new Error(this.wrongFields());
  }

  async rulesToTeach() {
    await this.validChanges();
    return this.rules;
  }

  drawInput(field, value, change, name = field.key) {
    const inputmode = field.kind === "text" ? "text" : "numeric";
    return textInput({ inputmode, name, value: Array.isArray(value) ? value.join(" ") : value }, change);
  }

  drawBySize(field, label) {
    const box = el("div", { class: "field" });
    const bySize = (sizes) => {
      const input = (players) => {
        const change = (typed) => {
          sizes[players] = typed;
          this.set(field, { ...sizes });
        };
        const own = this.drawInput(field, sizes[players] ?? field.usual, change, `${field.key}-${players}`);
        return el("label", {}, el("small", {}, `${players} players`), own);
      };
      return [el("span", {}, label), el("div", { class: "by-size" }, range(2, 5).map(input))];
    };
    const draw = (value) => {
      const apart = typeof value === "object";
      const flip = (on) => {
        const now = this.valueIn(field);
        const next = on
          ? Object.fromEntries(range(2, 5).map((size) => [size, now]))
          : (now[this.players()] ?? field.usual);
        draw(next);
        this.set(field, next);
      };
      const single = () =>
        labelled(
          label,
          this.drawInput(field, value, (typed) => this.set(field, typed)),
        );
      fill(
        box,
        apart ? bySize({ ...value }) : single(),
        el("small", {}, field.help),
        toggle("By table size", apart, flip),
      );
    };
    draw(this.valueIn(field));
    return box;
  }

  drawControl(field) {
    const label = field.label + (field.assumed ? " *" : "");
    const value = this.valueIn(field);
    const set = (changed) => this.set(field, changed);
    if (field.kind === "choice")
      return dropdown(
        label,
        field.choices.map((one) => [one.value, one.text]),
        value,
        set,
      );
    if (field.kind === "by size") return this.drawBySize(field, label);
    if (field.kind === "bombs") {
      this.editor = bombEditor(Array.isArray(value) ? value : [], field.most, set);
      return el(
        "details",
        { open: field.key in this.changes },
        el("summary", {}, `${label} (from the top)`),
        this.editor.element,
      );
    }
    return labelled(label, this.drawInput(field, value, set), el("small", {}, field.help));
  }

  drawFields() {
    this.problems = new Map();
    const draw = (field) => {
      this.problems.set(field.key, el("p", { class: "problem", role: "alert" }));
      const wide = ["choice", "bombs"].includes(field.kind);
      return el(
        "div",
        { class: wide && "wide", "data-rule": field.key },
        this.drawControl(field),
        this.problems.get(field.key),
      );
    };
    const order = (field) => ({ choice: 1, bombs: 2 })[field.kind] ?? 0;
    fill(this.fields, this.form.fields.toSorted((one, other) => order(one) - order(other)).map(draw));
  }
}
