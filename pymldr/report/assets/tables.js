// Sorts every table by a click on a heading. A searchable one has more rows than it shows.
for (const table of document.querySelectorAll("table")) {
  const box = table.closest(".searchable"), body = table.tBodies[0], headings = [...table.tHead.rows[0].cells];
  const search = box?.querySelector("input"), most = box ? Number(box.dataset.most) : Infinity;
  const isNumber = headings.map(heading => heading.classList.contains("number"));
  const rows = box ? JSON.parse(box.querySelector("script").textContent)
    : [...body.rows].map(row => [...row.cells].map(cell => cell.textContent));

  const show = () => {
    const wanted = search?.value.trim().toLowerCase();
    const found = wanted ? rows.filter(row => row[0].toLowerCase().includes(wanted)) : rows;
    body.replaceChildren();
    for (const cells of found.slice(0, most)) {
      const row = body.insertRow();
      cells.forEach((text, place) => Object.assign(row.insertCell(), {
        textContent: text, className: isNumber[place] ? "number" : text.length > 36 ? "long" : "",
      }));
    }
    if (box) box.querySelector("[role=status]").textContent = !found.length ? "No name has these letters."
      : found.length > most ? `The first ${most} of ${found.length.toLocaleString("en")}. Search or sort to see others.` : "";
  };

  headings.forEach((heading, place) => heading.querySelector("button")?.addEventListener("click", () => {
    const rising = heading.ariaSort ? heading.ariaSort === "descending" : !isNumber[place], sign = rising ? 1 : -1;
    const number = row => parseFloat(row[place].replaceAll(",", "").replace("inf", "Infinity"));
    const byNumber = (a, b) => isNaN(a) - isNaN(b) || sign * (a - b) || 0; // what is undefined stays last
    rows.sort((a, b) => isNumber[place] ? byNumber(number(a), number(b)) : sign * a[place].localeCompare(b[place]));
    for (const other of headings) other.ariaSort = null;
    heading.ariaSort = rising ? "ascending" : "descending";
    show();
  }));
  if (box) {
    search.addEventListener("input", show);
    show();
  }
}
