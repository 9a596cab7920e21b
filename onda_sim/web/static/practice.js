// A game against the computer.

import { button, dropdown, link, para, toggle } from "./controls.js";
import { SavedGame } from "./game.js";
import { drawBetter, drawCost } from "./hints.js";
import { ask, gameAddress, pause, recall, remember, sheetIsOpen, tell, tellError } from "./shell.js";

const PACES = [
  [1600, "Slow"],
  [850, "Normal"],
  [350, "Fast"],
  [0, "At once"],
];
const SECONDS_UNTIL_STUCK = 5;
const SUBSTITUTE = "expert";

export class PracticeTable extends SavedGame {
  trouble = null; // what is wrong with the opponent to move

  constructor(root, signal) {
    super(root, signal, "Take back");
  }

  get pace() {
    return recall("pace", 850);
  }

  show(game) {
    if (game.version > this.game?.version) this.trouble = null;
    super.show(game);
  }

  shown(game, before) {
    if (!before) this.drawTools();
    this.undoButton.disabled = game.last_own_step == null;
    if (game.awaits === "opponent") this.letOpponentMove(game);
    if (game.awaits === "you" && game.taken_back?.best.move) this.propose(game.taken_back.best);
    if (game.scene.phase === "over") {
      pause(before ? 1.5 * this.pace : 0).then(() => this.isAt(game) && !sheetIsOpen() && this.openResults());
    }
  }

  drawTools() {
    const switchCoach = (on) => ask(`${this.address}/coach`, { on }).catch(tellError);
    const pace = dropdown("Pace", PACES, this.pace, (chosen) => remember("pace", chosen));
    fill(this.tools, toggle("Coach", this.game.coach, switchCoach), pace);
  }

  undo() {
    const place = { round: this.game.scene.round, step: this.game.last_own_step };
    return this.once(async () => this.show(await ask(`${this.address}/take-back`, place)));
  }

  setTrouble(game, text, lasting) {
    if (!this.isAt(game) || (this.trouble?.text === text && this.trouble.lasting === lasting)) return;
    this.trouble = { text, lasting };
    this.redraw();
  }

  waitFor(game, { strategy, loading, seconds, line }) {
    const who = `${game.names[game.scene.seat]}'s strategy, ${strategy},`;
    if (loading && seconds > 1) {
      this.setTrouble(game, `${who} is being loaded. Compiling can take a minute.`, seconds > SECONDS_UNTIL_STUCK);
    } else if (seconds > SECONDS_UNTIL_STUCK) {
      const where = line ? ` at ${line} (the terminal shows the position)` : "";
      this.setTrouble(game, `${who} has not answered for a while. It may be stuck${where}.`, true);
    }
  }

  async letOpponentMove(game) {
    await pause(game.scene.phase === "jokers" ? 0 : this.pace * (game.scene.leading ? 1.4 : 1));
    while (this.isAt(game)) {
      try {
        const answer = await this.post("opponent");
        if (!answer.thinking) return this.show(answer);
        this.waitFor(game, answer.thinking);
      } catch (error) {
        if (!this.isAt(game)) return;
        if (error.status === 409) return this.reload();
        if (error.status) return this.setTrouble(game, error.message, true);
        tell(error.message);
        await pause(2000); // the server may be starting again
      }
    }
  }

  drawTrouble() {
    const retry = button("Load it again", () => this.change("retry"), { class: "primary" });
    const substitute = button("Seat an Expert there", () => this.change("substitute", { opponent: SUBSTITUTE }));
    const ways = para("Correct its file and load it again, or give the seat to another player.");
    fill(this.prompt, el("p", { class: "reason" }, this.trouble.text), this.trouble.lasting && ways);
    fill(this.actions, this.trouble.lasting && [retry, substitute]);
  }

  drawWarning() {
    const { warning } = this.game;
    fill(this.prompt, el("div", { class: "coach" }, drawCost(warning), drawBetter(warning)));
    const takeBack = button("Take it back", () => this.undo(), { class: "primary" });
    const playOn = button("Play on", () => this.change("play-on"));
    fill(this.actions, takeBack, playOn);
    takeBack.focus({ preventScroll: true });
  }

  drawDock() {
    const { awaits, scene, names, taken_back: takenBack } = this.game;
    if (this.trouble) return this.drawTrouble();
    if (awaits === "answer") return this.drawWarning();
    if (scene.phase === "over") return this.drawRoundOver();
    if (awaits === "opponent") {
      const out = this.own.passed ? "You are out of this trick. " : "";
      return this.drawOwnMove("Hint", para(`${out}${names[scene.seat]} is thinking…`));
    }
    this.drawOwnMove("Hint", takenBack && el("div", { class: "coach" }, drawBetter(takenBack)));
  }

  /** What comes after a round. */
  drawOnward(properties = {}) {
    const { awaits, replay_of: original } = this.game;
    if (awaits === "next round")
      return button("Next round", () => this.change("next"), { class: "primary", ...properties });
    return original ? link("Back to your game", gameAddress(original), properties) : link("New game", "#/", properties);
  }

  heading() {
    const { replay_of: original, scene, rounds } = this.game;
    return [
      el("h2", {}, `${original ? "Replay of round" : "Round"} ${scene.round + 1} of ${rounds}`),
      original && el("a", { href: gameAddress(original) }, "Back to your game"),
    ];
  }
}
