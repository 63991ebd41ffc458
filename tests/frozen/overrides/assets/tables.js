/* Sorts a long table by any column: up, down, then back to the author's order. */
(() => {
  const words = new Intl.Collator("en", { numeric: true });

  function sort(table, head, original) {
    const order = { null: "ascending", ascending: "descending" }[head.getAttribute("aria-sort")];
    for (const other of head.parentElement.cells) other.removeAttribute("aria-sort");
    const rows = [...original];
    if (order) {
      head.setAttribute("aria-sort", order);
      const numeric = rows.some((row) => "sort" in row.cells[head.cellIndex].dataset);
      const valueOf = (cell) => (numeric ? cell.dataset.sort : cell.textContent);
      rows.sort((first, second) => {
        const [a, b] = [first, second].map((row) => valueOf(row.cells[head.cellIndex]));
        if (a === undefined || b === undefined) return (a === undefined) - (b === undefined);
        return (numeric ? a - b : words.compare(a, b)) * (order === "ascending" ? 1 : -1);
      });
    }
    table.tBodies[0].append(...rows);
  }

  function start() {
    for (const table of document.querySelectorAll(".sp-table[data-sortable]:not(:has(.sp-sort))")) {
      const original = [...table.tBodies[0].rows];
      for (const head of table.tHead.rows[0].cells) {
        const button = Object.assign(document.createElement("button"), { type: "button", className: "sp-sort" });
        button.append(...head.childNodes);
        button.addEventListener("click", () => sort(table, head, original));
        head.append(button);
      }
    }
  }

  start();
  window.document$?.subscribe(start);
})();
