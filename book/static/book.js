// The figures are drawn on white, so a dark theme that another site has stored does not apply.
Object.assign(document.documentElement.dataset, { mode: "light", theme: "light" });

// Give Markdown tables what results.css needs to turn their rows into blocks where they do not fit.
addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  for (const table of document.querySelectorAll(".pst-scrollable-table-container > table")) {
    for (const cell of table.querySelectorAll("td")) {
      const length = cell.textContent.trim().length;
      cell.dataset.label = table.tHead?.rows[0].cells[cell.cellIndex].textContent.trim() ?? "";
      cell.classList.add(length > 45 ? "long" : length > 22 ? "words" : "short");
    }
    table.style.width = "min-content";
    table.parentElement.style.setProperty("--least", `${table.offsetWidth}px`);
    table.parentElement.classList.add("least");
    table.style.width = "";
  }
});
