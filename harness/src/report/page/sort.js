// A click on a column's title sorts its table; a second click reverses the order.
for (const header of document.querySelectorAll("th")) {
  // A browser leaves a focused control where it is if any of it shows, even under the first column.
  header.addEventListener("focusin", () => {
    const edge = (cell, side) => cell.getBoundingClientRect()[side], table = header.closest(".table");
    const covered = edge(header.parentNode.cells[0], "right") - edge(header, "left");
    const beyond = Math.max(0, edge(header, "right") - edge(table, "right"));
    if (header.cellIndex) table.scrollLeft += Math.min(-covered, beyond);
  });
  header.addEventListener("click", () => {
    const table = header.closest("table");
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    for (const other of table.querySelectorAll("th")) other.ariaSort = null;
    header.ariaSort = sign > 0 ? "ascending" : "descending";

    const byText = (a, b) => sign * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
    // A row without a figure, such as a wrong answer, stays last in either direction.
    const byValue = ({ dataset: a }, { dataset: b }) =>
      a.value && b.value ? sign * (a.value - b.value) : !a.value - !b.value;
    const compare = header.classList.contains("number") ? byValue : byText;
    const body = table.tBodies[0];
    const cell = (row) => row.cells[header.cellIndex];
    body.append(...[...body.rows].sort((a, b) => compare(cell(a), cell(b))));
  });
}
