// The report reads without this. It adds the charts, the search, the sorting and the calendars' readouts.
"use strict";

function reveal(target) {
  for (let each = target; each; each = each.parentElement) {
    each.hidden = false;
    if (each.matches("details")) each.open = true;
  }
}

function followLinks() {
  const follow = (hash) => reveal(document.getElementById(hash.slice(1)));
  document.addEventListener("click", (event) => follow(event.target.closest("a")?.hash ?? ""));
  follow(location.hash);
}

function markSection() {
  const observer = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      document.querySelector(`nav a[href="#${target.id}"]`).ariaCurrent = isIntersecting ? "location" : null;
    }
  }, { rootMargin: "-20% 0px -80% 0px" });
  all("section").forEach((section) => observer.observe(section));
}

function readOut(region) {
  const table = region.querySelector("table");
  const rows = [...table.tBodies[0].rows];
  const readout = region.closest(".calendar").querySelector(".readout");
  let pointed = null;

  function point(cell) {
    if (!cell?.matches("tbody td")) return;
    pointed?.classList.remove("pointed");
    (pointed = cell).classList.add("pointed");
    const day = table.tHead.rows[1].cells[cell.cellIndex - 1].abbr;
    readout.textContent = `${cell.parentElement.cells[0].textContent}, ${day}. ${cell.title}`;
  }

  region.scrollLeft = region.scrollWidth;
  // Not `pointerover`, which a resting mouse also fires when the keys scroll the page under it.
  for (const kind of ["pointermove", "pointerdown"]) region.addEventListener(kind, (event) => point(event.target));
  region.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
    if (!move) return;
    event.preventDefault();
    const row = pointed && rows[rows.indexOf(pointed.parentElement) + move[0]];
    point(pointed ? row?.cells[pointed.cellIndex + move[1]] : rows[0].lastElementChild);
    pointed.scrollIntoView({ block: "nearest", inline: "center" });
  });
}

function search(input) {
  const textOf = (element) => {
    const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    const parts = [];
    while (texts.nextNode()) {
      if (!texts.currentNode.parentElement.closest(".lineage, .links, thead, .about dt")) parts.push(texts.currentNode.data);
    }
    const table = element.closest(".entry")?.querySelector("summary b").textContent;
    const fullNames = (element.matches("tr") ? [element] : all(".columns tbody tr", element)).map(
      (row) => `${table}.${row.cells[0].firstChild.data}`);
    return [...parts, ...fullNames].join(" ").toLowerCase();
  };
  const layers = new Map(all(".layer").map((layer) => [layer, layer.open]));
  let texts = null;

  input.addEventListener("input", () => {
    texts ??= new Map(all(".term, .entry, .columns tbody tr").map((each) => [each, textOf(each)]));
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    const matches = (element) => words.every((word) => texts.get(element).includes(word));
    all(".term, .entry").forEach((each) => { each.hidden = !matches(each); });
    // A table's own name would otherwise mark every one of its columns.
    const isNamed = (entry) => words.every((word) => entry.querySelector("summary b").textContent.toLowerCase().includes(word));
    all(".columns tbody tr").forEach((row) => row.classList.toggle("found", matches(row) && !isNamed(row.closest(".entry"))));
    const entries = all(".entry:not([hidden])");
    entries.forEach((entry) => { entry.open = entries.length <= 3 && Boolean(entry.querySelector(".found")); });
    all(".shelf").forEach((shelf) => { shelf.hidden = !shelf.querySelector(":is(.term, .entry):not([hidden])"); });
    layers.forEach((wasOpen, layer) => { layer.open = wasOpen || words.length > 0; });
    const counted = (selector, noun) => {
      const count = all(`${selector}:not([hidden])`).length;
      return `${count} ${noun}${count === 1 ? "" : "s"}`;
    };
    input.nextElementSibling.value = words.length ? `${counted(".term", "term")} and ${counted(".entry", "table")}` : "";
  });
}

function openAll(button, registers) {
  let opened = null;
  button.addEventListener("click", () => {
    const closed = opened ? null : all("details:not([open])");
    (closed ?? opened).forEach((each) => { each.open = Boolean(closed); });
    registers.forEach((register) => register.showAll(Boolean(closed)));
    button.textContent = (opened = closed) ? "Close all" : "Open all";
  });
}

function openForPrint() {
  let opened = [];
  addEventListener("beforeprint", () => {
    opened = all("#answer details:not([open])");
    opened.forEach((each) => { each.open = true; });
  });
  addEventListener("afterprint", () => opened.forEach((each) => { each.open = false; }));
}

document.documentElement.classList.add("scripts");
openAll(document.getElementById("open-all"), all(".register").map(register));
followLinks();
markSection();
openForPrint();
all(".calendar .scrolls").forEach(readOut);
all("#search").forEach(search);
drawCharts();
document.documentElement.classList.add("drawn");
