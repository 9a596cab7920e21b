for (const fork of document.querySelectorAll(".fork:has(ol)")) {
  const branches = [...fork.querySelectorAll("ol")];
  const last = Math.max(...branches.map((branch) => branch.children.length));
  let shown = 1;
  const show = () => {
    for (const branch of branches) {
      const current = Math.min(shown, branch.children.length) - 1;
      [...branch.children].forEach((step, index) => {
        step.classList.toggle("later", index > current);
        step.classList.toggle("current", index === current);
      });
      branch.scrollTop = branch.scrollHeight; // the current move stays just above the buttons
    }
    fork.querySelector("output").value = `Move ${shown} of ${last}`;
    for (const button of fork.querySelectorAll("button")) {
      button.disabled = button.dataset.step < 0 ? shown === 1 : shown === last;
    }
  };
  for (const button of fork.querySelectorAll("button")) {
    button.addEventListener("click", () => {
      shown = Math.min(Math.max(shown + Number(button.dataset.step), 1), last);
      show();
    });
  }
  fork.querySelector(".controls").hidden = false;
  fork.classList.add("stepped");
  // The lists are as tall as their tallest move needs, so that none is cut and the buttons stay where they are.
  const fit = () => {
    const steps = [...fork.querySelectorAll("li")];
    for (const step of steps) step.className = "current";
    fork.style.setProperty("--tallest", `${Math.max(...steps.map((step) => step.offsetHeight)) + 4}px`);
    show();
  };
  new ResizeObserver(fit).observe(fork.querySelector("h3"));
  fit();
}
