// A click on a heading sorts by its column. Cells without a number, and unranked runs, go last either way.
document.querySelectorAll("table.sortable").forEach((table, number) => {
  const headings = [...table.tHead.rows[0].cells];

  function sortBy(column, descending) {
    const rows = [...table.tBodies[0].rows];
    const numeric = rows.some((row) => "order" in row.cells[column].dataset);
    const sign = descending ? -1 : 1;
    rows.sort((one, other) => {
      const [first, second] = [one.cells[column], other.cells[column]];
      if (!numeric) return sign * first.textContent.localeCompare(second.textContent, undefined, { numeric: true });
      const [x, y] = [Number(first.dataset.order), Number(second.dataset.order)];
      return Number.isNaN(x) - Number.isNaN(y) || sign * (x - y) || 0;
    });
    rows.sort((one, other) => ("last" in one.dataset) - ("last" in other.dataset));
    table.tBodies[0].append(...rows);
    headings.forEach((other) => other.removeAttribute("aria-sort"));
    headings[column].setAttribute("aria-sort", descending ? "descending" : "ascending");
  }

  headings.forEach((heading, column) => heading.addEventListener("click", () => {
    const before = heading.getAttribute("aria-sort");
    const descending = before ? before === "ascending" : heading.classList.contains("number");
    sortBy(column, descending);
    noteInAddress({ [`sort${number}`]: `${column}${descending ? "down" : "up"}` });
  }));
  const [, column, direction] = inAddress(`sort${number}`)?.match(/^(\d+)(up|down)$/) ?? [];
  if (headings[column]) sortBy(Number(column), direction === "down");
});
