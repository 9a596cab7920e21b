for (const table of document.querySelectorAll(".sortable")) {
  const [head, ...rows] = table.rows;
  [...head.cells].forEach((heading, column) => {
    const button = document.createElement("button");
    button.type = "button";
    button.textContent = heading.textContent;
    heading.replaceChildren(button);
    button.addEventListener("click", () => {
      const falling = heading.ariaSort !== "descending";
      for (const other of head.cells) other.ariaSort = null;
      heading.ariaSort = falling ? "descending" : "ascending";
      const text = (row) => row.cells[column].textContent;
      const figure = (row) => parseFloat(row.cells[column].dataset.value);
      const rising = (one, other) =>
        figure(one) - figure(other) || text(one).localeCompare(text(other), "en", { numeric: true });
      const filled = rows.filter(text).sort((one, other) => (falling ? rising(other, one) : rising(one, other)));
      head.after(...filled);
    });
  });
}
