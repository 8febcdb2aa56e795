// Sorts, filters and downloads a table. The rows in the page are the only copy of its data.
// A heading's classes say what its column is: `n` sorts by size, `choice` gets a filter, and `beneath` does not sort.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function register(holder) {
  const PAGE = 20;
  const body = holder.querySelector("tbody"), input = holder.querySelector("input");
  const headings = all("th", holder).map((cell, at) => ({ cell, at, name: cell.textContent, is: (kind) => cell.classList.contains(kind) }));
  const rows = [...body.rows].map((row) => ({ row, texts: [...row.cells].map((cell) => cell.textContent.trim()) }));
  const plain = (figure) => figure.replace("−", "-").replace(/[+,]/g, "");
  const collator = new Intl.Collator("en", { numeric: true });
  let sorted = rows, found = rows, room = PAGE;

  const filters = headings.filter((heading) => heading.is("choice")).flatMap(({ at, name }) => {
    const values = [...new Set(rows.map(({ texts }) => texts[at]))].sort(collator.compare);
    if (values.length < 2) return [];
    const select = document.createElement("select");
    select.setAttribute("aria-label", name);
    select.append(new Option(`${name}: all`), ...values.map((value) => new Option(value || "None", value)));
    holder.querySelector(".download").before(select);
    return [{ at, name, select }];
  });

  function draw() {
    const chosen = filters.filter(({ select }) => select.selectedIndex > 0);
    const wanted = input.value.trim().toLowerCase();
    found = sorted.filter(({ texts }) => chosen.every(({ at, select }) => texts[at] === select.value)
      && (!wanted || texts.some((text) => [text, plain(text)].some((each) => each.toLowerCase().includes(wanted)))));
    body.replaceChildren(...found.slice(0, room).map(({ row }) => row));
    const isFiltered = chosen.length > 0 || wanted !== "";
    const [shown, matching, held] = [body.rows.length, found.length, rows.length].map((count) => count.toLocaleString("en"));
    holder.querySelector("output").value = isFiltered
      ? `Showing ${shown} of ${matching} that match, among ${held} ${holder.dataset.noun}.`
      : `Showing ${shown} of ${held} ${holder.dataset.noun}.`;
    holder.querySelector(".show-more").hidden = found.length <= room;
    Object.assign(holder.querySelector(".download-found"), { hidden: !isFiltered || !found.length, textContent: `Download the ${matching} filtered` });
    holder.querySelector(".clear").hidden = !isFiltered;
  }

  function filterBy({ search = "", ...values }) {
    input.value = search;
    for (const { name, select } of filters) {
      select.selectedIndex = Math.max(0, [...select.options].findIndex((option, at) => at && option.value === values[name]));
    }
    draw();
  }

  function sortBy({ cell, at, is }) {
    const was = cell.getAttribute("aria-sort");
    const isDown = was ? was === "ascending" : is("n");
    headings.forEach((heading) => heading.cell.removeAttribute("aria-sort"));
    cell.setAttribute("aria-sort", isDown ? "descending" : "ascending");
    const size = (text) => Math.abs(Number(plain(text)));
    const compare = is("n") ? (a, b) => size(a) - size(b) : collator.compare;
    sorted = [...rows].sort((a, b) => compare(a.texts[at], b.texts[at]) * (isDown ? -1 : 1));
    draw();
  }

  // An apostrophe keeps text from running as a formula, also in a spreadsheet that splits lines at semicolons.
  function download(some) {
    const quoted = (text) => `"${text.replace(/(^|[;\t\r\n])(?=[\s"]*[=+\-@])/g, "$1'").replaceAll('"', '""')}"`;
    const lines = some.map(({ texts }) => texts.map((text, at) => (headings[at].is("n") ? plain(text) : quoted(text))));
    const csv = [headings.map(({ name }) => quoted(name)), ...lines].map((line) => `${line.join(",")}\r\n`);
    const part = some.length < holder.dataset.total ? `-${some.length}-of-${holder.dataset.total}` : "";
    const href = URL.createObjectURL(new Blob(["\ufeff", ...csv], { type: "text/csv" }));
    Object.assign(document.createElement("a"), { href, download: `${holder.id}${part}.csv` }).click();
  }

  for (const heading of headings.filter((each) => !each.is("beneath"))) {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: heading.name });
    button.addEventListener("click", () => sortBy(heading));
    heading.cell.replaceChildren(button);
  }
  holder.querySelector(".tools").addEventListener("input", draw);
  holder.querySelector(".download").addEventListener("click", () => download(rows));
  holder.querySelector(".download-found").addEventListener("click", () => download(found));
  holder.querySelector(".clear").addEventListener("click", () => filterBy({}));
  holder.querySelector(".show-more").addEventListener("click", () => { room += 5 * PAGE; draw(); });
  // A link to the table says which rows it means: in `data-filter`, or else by its own text.
  document.addEventListener("click", (event) => {
    const link = event.target.closest(`a[href="#${holder.id}"]`);
    if (link) filterBy(link.dataset.filter ? JSON.parse(link.dataset.filter) : { search: link.textContent });
  });
  draw();
  return { showAll(isAll) { room = isAll ? Infinity : PAGE; filterBy({}); } };
}
