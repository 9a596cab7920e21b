// A saved game on the board: what the practice table and the tracker share.
import { Board } from "./board.js";
import { button, para, sentence } from "./controls.js";
import { openResults, resultTitle } from "./results.js";
import { ask, closeSheet, openSheet } from "./shell.js";

/** Sends a game's moves and draws its hints. A subclass gives `undo()`, `drawOnward()` and `heading()`. */
export class SavedGame extends Board {
  constructor(root, signal, undoText) {
    super(root, signal);
    // It is never drawn again, so that the others' moves cannot take it from under a finger.
    const content = [el("span", { "aria-hidden": "true" }, "↶"), el("span", { class: "word" }, undoText)];
    this.undoButton = button(content, () => this.undo(), { id: "undo", "aria-label": undoText });
    this.promptRow.prepend(this.undoButton);
    document.addEventListener("visibilitychange", () => document.hidden || this.reload(), { signal });
  }

  get address() {
    return `games/${encodeURIComponent(this.game.id)}`;
  }

  async reload() {
    const game = await ask(this.address).catch(() => this.game);
    if (game.version <= this.game.version) return;
    closeSheet();
    this.show(game);
  }

  async explain(error) {
    super.explain(error);
    if (error.status === 409) await this.reload();
  }

  change(action, body) {
    return this.once(async () => this.show(await this.send(action, body)));
  }

  play(move) {
    return this.change("move", { move });
  }

  show(game) {
    if (this.signal.aborted || game.version <= this.game?.version) return;
    const before = this.game;
    super.show(game);
    this.shown(game, before);
  }

  openResults(round = this.game.points.length - 1) {
    openResults(this.game, round, (properties) => this.drawOnward(properties));
  }

  askHint() {
    return this.once(async () => {
      const { game } = this;
      fill(this.prompt, para("Thinking…"));
      const hint = await this.post("hint").finally(() => this.redraw());
      if (!this.isAt(game)) return;
      this.hint = { ...hint, followed: hint.choices[0] };
      this.redraw();
      this.follow(hint.choices[0]);
    });
  }

  follow(choice) {
    closeSheet();
    this.hint.followed = choice;
    this.propose(choice);
  }

  drawHinted(word) {
    const why = button("Why?", () => openSheet(word, this.drawWholeHint()));
    const best = this.hint.followed === this.hint.choices[0];
    return [
      para(`${word}: `, drawChoice({ ...this.hint.followed, spent: [] }), why),
      best && sentence("why narrow-only", this.hint.why),
    ];
  }

  /** Draws the dock for the person's move. `word` is what this kind of game calls a hint. */
  drawOwnMove(word, said = null) {
    const asking = button(word, () => this.askHint(), {
      id: "hint",
      disabled: !this.game.possible,
      "data-key": "hint",
    });
    this.drawChoosing(asking, this.hint ? this.drawHinted(word) : said);
  }

  drawRoundOver() {
    fill(this.prompt, para(resultTitle(this.game)));
    fill(
      this.actions,
      button("Review", () => this.openResults()),
      this.drawOnward(),
    );
  }

  footer() {
    const { points, replay_of: original, file } = this.game;
    const review = points.length > 0 && !original && button("Review a round", () => this.openResults());
    return [review, el("small", { class: "file" }, "Saved as ", el("code", {}, file))];
  }
}
