// Draws what the judge says: ranked choices, and the verdict on one choice.
import { button, listOf, para, sentence } from "./controls.js";
import { openSheet } from "./shell.js";

export function openChecklist({ jokers, lines, ties, fitted }) {
  const origin = fitted
    ? "It was fitted to these rules and this number of players."
    : "It was fitted to the usual rules. The rules form shows the command that fits one to yours.";
  openSheet("The checklist", [
    para(jokers),
    para("Go out if you can. Otherwise follow the first numbered line that you can; if there is none, pass."),
    listOf("ol", lines, { class: "checklist" }),
    para(ties),
    el("p", { class: "assumed" }, `A group is a single, a set or a run. ${origin}`),
  ]);
}

function costText({ close, loss }) {
  if (close) return "Close";
  return loss > 0 ? `Costs ${loss.toFixed(2)}` : "Wins less often";
}

function drawOption(choice, cost, pick) {
  const wins = choice.win === null ? "" : ` · wins ${percent(choice.win)} of games`;
  const figures = `${signed(choice.margin, 1)} on the others${wins}`;
  const content = [drawChoice(choice), el("b", { class: "cost" }, cost), el("small", {}, figures)];
  return pick ? button(content, () => pick(choice)) : el("div", {}, content);
}

/** A hint, or advice. `pick`, if given, is called with a choice that is clicked. */
export function drawHint({ choices, why, second_opinion: second, assumes, card }, pick = null) {
  const [best, ...others] = choices;
  const costed = (choice) => drawOption(choice, costText(choice), pick);
  const checklist = button("The checklist", () => openChecklist(card));
  return [
    listOf("ol", [drawOption(best, "Best", pick)], { class: "advice ranked" }),
    sentence("why", why),
    listOf("ol", others.map(costed), { class: "advice", start: 2 }),
    second && [
      el("h3", { class: "row spread" }, "Second opinion", checklist),
      listOf("ol", [costed(second)], { class: "advice second-opinion" }),
    ],
    el("p", { class: "assumed" }, assumes),
  ];
}

function secondOpinionLine(second) {
  const cost = second.close ? "which is about as good as the best" : `which costs ${second.loss.toFixed(1)}`;
  return el("p", { class: "second-opinion" }, "The checklist would ", drawChoice(second), cost);
}

/** The better choice and the reason for it, after one that was graded. */
export const drawBetter = ({ best, why, second_opinion: second }) => [
  para("Better: ", drawChoice(best)),
  why && sentence("why", why),
  second && secondOpinionLine(second),
];

export const drawCost = ({ grade, loss }) =>
  para(el("span", { class: `grade ${grade}` }, grade), `That costs about ${loss.toFixed(1)} points.`);
