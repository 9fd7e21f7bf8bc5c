// A click on a heading sorts its table by that column, and a second click reverses the order.
for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => {
    const numeric = heading.classList.contains("number");
    const before = heading.getAttribute("aria-sort");
    const ascending = before ? before === "descending" : !numeric;
    for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");

    const cell = (row) => row.cells[heading.cellIndex];
    const text = (row) => cell(row).firstChild.textContent;
    const compare = numeric
      ? (a, b) => cell(a).dataset.value - cell(b).dataset.value
      : (a, b) => text(a).localeCompare(text(b), "en", { numeric: true });
    const body = heading.closest("table").tBodies[0];
    for (const row of [...body.rows].sort((a, b) => (ascending ? compare(a, b) : compare(b, a)))) body.append(row);
  });
}
