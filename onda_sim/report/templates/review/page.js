for (const data of document.querySelectorAll(".example script")) {
  const example = JSON.parse(data.textContent);
  data.parentNode.append(drawMoment(example, example.names, example.bombs, true));
}

const rounds = JSON.parse(document.querySelector("#rounds").textContent);
const roundChoice = document.querySelector("#round-choice select");
const manyGames = rounds.some((round) => round.game !== rounds[0].game);
const worstLoss = (round) => Math.max(0, ...mistakesOf(round).map((index) => round.steps[index].price.loss));
for (const round of rounds) {
  const game = manyGames ? `game ${round.game}, ` : "";
  const file = round.file ? `: ${round.file}` : "";
  const label = `${game}${ordinal(round.round + 1)} round (${mistakesOf(round).length} graded)${file}`;
  roundChoice.append(el("option", {}, label));
}
const losses = rounds.map(worstLoss);
roundChoice.selectedIndex = losses.indexOf(Math.max(...losses));
const showRound = () => {
  const round = rounds[roundChoice.selectedIndex];
  const repeated = new Set(round.names).size < round.names.length;
  const names = round.names.map((name, seat) => (repeated ? `${name} (seat\u00a0${seat})` : name));
  document.querySelector("#viewer").replaceChildren(roundViewer({ ...round, names }));
};
roundChoice.addEventListener("change", showRound);
roundChoice.closest("p").hidden = rounds.length < 2;
showRound();
