// Steps through a reviewed round, and opens its mistakes. It needs cards.js.

function drawSeatRow(seat, name, toMove) {
  const held = seat.cards
    ? [drawCards(seat.cards), drawCards(seat.joker_cards, "laid")]
    : [
        `${plural(seat.hand, "card")}, ${plural(seat.jokers, "joker")}`,
        seat.shown.length > 0 && [", holds ", drawCards(seat.shown)],
      ];
  return el(
    "div",
    { class: `seat-row${toMove ? " to-move" : ""}` },
    el("span", { class: "who" }, name, seat.passed && el("small", {}, " passed")),
    el("span", { class: "held" }, held),
  );
}

const drawRow = (who, choice, mark) => el("div", {}, el("span", { class: "who" }, who), drawChoice(choice), mark);

function drawSecondOpinion(second) {
  if (second.same) return el("p", { class: "aside" }, "The checklist makes the same mistake.");
  const cost = second.close ? "about as good" : `costs ${second.loss.toFixed(2)}`;
  return drawRow("Checklist", second, el("small", {}, cost));
}

/** The choice with its grade and cost, and under those the better choice with its reason. */
function drawVerdict({ choice, price, note }, name, judged) {
  const grade = price?.grade && el("span", { class: `grade ${price.grade}` }, price.grade);
  const rows = [drawRow(name, choice, grade)];
  if (price?.plays_to_win) {
    rows.push(el("p", {}, `✓ ${price.remark}`), drawRow("For points", price.best, el("small", {}, signed(price.loss))));
  } else if (price?.best) {
    const [low, high] = price.loss_ci.map((end) => end.toFixed(2));
    const doubt = price.grade ? "" : " That is too small or too unsure to grade.";
    rows.push(
      el("p", {}, `It costs ${price.loss.toFixed(2)} points (${low} to ${high}).${doubt}`),
      drawRow(price.grade ? "Better" : "Perhaps", price.best),
      price.why && el("p", { class: "why" }, price.why),
      price.second_opinion && drawSecondOpinion(price.second_opinion),
    );
  } else if (judged) {
    rows.push(el("p", {}, price ? "✓ Nothing better was found." : "There was no other choice."));
  }
  if (price?.remark && !price.plays_to_win) rows.push(el("p", { class: "aside" }, price.remark));
  if (note) rows.push(el("p", { class: "aside" }, `Its note: “${note}”`));
  return el("div", { class: "verdict" }, rows);
}

/** One decision: the table, the hands, what was chosen and what it cost. */
function drawMoment(step, names, bombs, judged) {
  const { scene } = step;
  const bomb = bombs[scene.bomb];
  const lying = scene.lying && (!scene.leading || scene.phase === "over") ? scene.lying : null;
  const empty =
    scene.phase === "jokers" ? `Jokers are laid down. First to lead: ${names[scene.leader]}.` : "The table is empty.";
  return el(
    "div",
    { class: "moment" },
    el(
      "div",
      { class: `felt ${scene.tide}` },
      el("span", {}, tideText(scene.tide), scene.turned && " (turned)"),
      el("span", { class: "on-table" }, lying ? [drawCards(lying.faces), ` by ${names[lying.seat]}`] : empty),
      bomb && el("span", {}, `Bomb ${bomb.letter}: ${bomb.text}`, scene.bombed && " (no more bombs in this trick)"),
    ),
    step.choice && drawVerdict(step, names[scene.seat], judged),
    scene.seats.map((seat, index) => drawSeatRow(seat, names[index], index === scene.seat && Boolean(step.choice))),
  );
}

/** The steps with a mistake by those whom the reader cares for: in a person's game, the person. */
function mistakesOf({ steps, focus }) {
  return steps
    .map((_, index) => index)
    .filter((index) => steps[index].price?.grade && focus.includes(steps[index].scene.seat));
}

function stepName({ number, choice }, moves) {
  if (!choice) return "The end";
  return number ? `Move ${number} of ${moves}` : "Jokers";
}

/** A viewer, which opens at the costliest mistake. `replay`, if given, is offered a reviewed seat's step. */
function roundViewer(round, replay = null) {
  const { steps, names } = round;
  const graded = mistakesOf(round);
  const moves = steps.filter((step) => step.number && step.choice).length;
  const first = Math.max(
    steps.findIndex((step) => round.focus.includes(step.scene.seat)),
    0,
  );
  const [stage, counter] = [el("div"), el("output", { "aria-live": "polite" })];
  let shown = graded.toSorted((one, other) => steps[other].price.loss - steps[one].price.loss)[0] ?? first;

  const button = (text, target) => el("button", { type: "button", onclick: () => show(target()) }, text);
  const back = button("← Back", () => shown - 1);
  const next = button("Next →", () => shown + 1);
  const nextMistake = button("Next mistake", () => graded.find((index) => index > shown) ?? graded[0]);
  const entries = steps.slice(0, -1).map((step, index) => {
    const grade = step.price?.grade;
    const mark = grade && el("span", { class: `grade ${grade}` }, `${grade} ${step.price.loss.toFixed(1)}`);
    return button(
      [
        el("small", { class: "number" }, step.number),
        el("span", { class: "who" }, names[step.scene.seat]),
        drawChoice(step.choice),
        mark,
      ],
      () => index,
    );
  });
  const list = el("div", { class: "move-list", role: "group", "aria-label": "All choices" }, entries);

  function show(index) {
    shown = Math.min(Math.max(index, 0), steps.length - 1);
    const step = steps[shown];
    const judged = round.reviewed.includes(step.scene.seat);
    const result = round.points?.map((own, seat) => `${names[seat]} ${points(own)}`).join(", ");
    fill(
      stage,
      drawMoment(step, names, round.bombs, judged),
      !step.choice && el("p", {}, result ? `The round ends: ${result}.` : "The record ends here."),
      replay &&
        step.choice &&
        judged &&
        el("button", { type: "button", class: "replay", onclick: () => replay(shown) }, "Replay the deal from here"),
    );
    counter.value = stepName(step, moves);
    for (const [place, entry] of entries.entries()) entry.setAttribute("aria-current", place === shown);
    requestAnimationFrame(
      () => (list.scrollTop = (entries[shown]?.offsetTop ?? list.scrollHeight) - list.clientHeight / 2),
    );
  }

  function onkeydown(event) {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (move) show(shown + move);
  }

  show(shown);
  const controls = el("div", { class: "stepper" }, back, next, graded.length > 0 && nextMistake, counter);
  return el("div", { class: "viewer", onkeydown }, el("div", {}, controls, stage), list);
}
