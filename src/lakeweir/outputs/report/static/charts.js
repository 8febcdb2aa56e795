// Each chart reads its figures from the table beside it, so the two cannot differ.
// Numbers here are only geometry: every figure that is printed is the table's own text.
// Across, a place is a percentage, and down it is pixels, so a chart fits any screen or paper as it is.
"use strict";

const drawCharts = (() => {
  const DAY = 24 * 60 * 60 * 1000;

  const number = (text) => (text.trim() ? Number(text.replace("−", "-").replaceAll(",", "")) : NaN);
  const spelled = (value) => value.toLocaleString("en", { maximumSignificantDigits: 15 }).replace("-", "−");
  const lastCell = (row) => row.lastElementChild.textContent;
  const scale = (low, high, start, end) => (value) => start + ((value - low) / (high - low)) * (end - start);
  const widthOf = (texts) => 8 + 7 * Math.max(...texts.map((text) => text.length));
  const withUnit = (text, unit) => `${text} ${unit}`.trim();

  // Round values between the two, at most one more than `most`.
  function ticks(low, high, most) {
    const power = 10 ** Math.floor(Math.log10((high - low) / most));
    const step = [1, 2, 5, 10].map((each) => each * power).find((each) => (high - low) / each <= most);
    const first = Math.ceil(low / step);
    return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => (first + at) * step);
  }

  function shape(parent, tag, attributes, text = "") {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) {
      made.setAttribute(name, /^(x\d?|cx|width)$/.test(name) ? `${value}%` : value);
    }
    made.textContent = text;
    return parent.appendChild(made);
  }

  // Labels stand in the margins, outside the plot. `points` are what the reader can ask about.
  function plotIn(holder, { height, left, right, below }) {
    const chart = holder.querySelector(".chart");
    const place = Object.assign(document.createElement("div"), { className: "plot", tabIndex: 0, role: "group" });
    place.ariaLabel = `Chart: ${holder.dataset.title}. Its figures are in the table, and the arrow keys read them.`;
    place.style.cssText = `--left: ${left}px; --right: ${right}px; --below: ${below}px`;
    chart.replaceChildren(place);
    const svg = shape(place, "svg", { width: 100, height, "aria-hidden": true });
    return {
      place, svg, points: [],
      line: (kind, x1, y1, x2, y2) => shape(svg, "line", { class: kind, x1, y1, x2, y2 }),
      bar: (kind, x, y, width, height) => shape(svg, "rect", { class: kind, x, y, width, height }),
      text: (kind, x, y, words, dx = 0) => shape(svg, "text", { class: kind, x, y, dx, dy: "0.35em" }, words),
    };
  }

  // Pointing, tapping and the arrow keys show the nearest point's figure.
  function readOut({ place, svg, points }, along, said = () => {}) {
    const tip = place.appendChild(Object.assign(document.createElement("p"), { className: "tip", role: "status" }));
    let pointed = null;

    function show(point) {
      pointed?.mark.classList.remove("pointed");
      pointed = point;
      tip.textContent = point?.text ?? "";
      said(point);
      if (!point) return;
      point.mark.classList.add("pointed");
      tip.style.cssText = `left: ${point.x}%; top: ${point.y}px; translate: ${-point.x}% calc(-100% - 6px)`;
    }

    function showNearest(event) {
      const box = svg.getBoundingClientRect();
      const at = { x: (100 * (event.clientX - box.left)) / box.width, y: event.clientY - box.top };
      const distance = (point) => Math.abs((along === "x" ? point.x : point.middle) - at[along]);
      show(points.reduce((best, point) => (distance(point) < distance(best) ? point : best), points[0]));
    }

    for (const kind of ["pointermove", "pointerdown", "click"]) place.addEventListener(kind, showNearest);
    place.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && show(null));
    place.addEventListener("focus", () => show(pointed ?? points.at(along === "x" ? -1 : 0)));
    place.addEventListener("blur", () => show(null));
    place.addEventListener("keydown", (event) => {
      const move = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
      if (event.key === "Escape") show(null);
      if (!move) return;
      event.preventDefault();
      show(points[points.indexOf(pointed) + move] ?? pointed ?? points.at(-1));
    });
  }

  function waterfall(holder) {
    const ROW = 40, BAR = 16;
    const steps = [];
    for (const row of holder.querySelectorAll("[data-step]")) {
      const isTotal = row.classList.contains("total");
      const from = isTotal ? 0 : steps.at(-1).to;
      steps.push({ name: row.dataset.step, text: lastCell(row), isTotal, from, to: from + number(lastCell(row)) });
    }
    // A break is small beside its totals, which are then marks on a cut axis, and never bars.
    const fromZero = "fromZero" in holder.dataset;
    const ends = [...steps.map((step) => step.to), ...(fromZero ? [0] : [])];
    const [least, most] = [Math.min(...ends), Math.max(...ends)];
    const span = most - least || Math.max(1, Math.abs(most) / 100);
    const [low, high] = [fromZero ? least : least - span * 0.06, least + span];
    const isCut = low > 0 || high < 0;
    const [x, height] = [scale(low, high, 0, 100), steps.length * ROW];
    const [left, right] = ["name", "text"].map((part) => widthOf(steps.map((step) => step[part])));
    const plot = plotIn(holder, { height, left, right: right + 6, below: isCut ? 42 : 24 });

    ticks(low, high, 4).forEach((tick, at) => {
      plot.line("rule", x(tick), 0, x(tick), height);
      plot.text(`tick middle ${at % 2 ? "spare" : ""}`, x(tick), height + 12, spelled(tick));
    });
    if (isCut) plot.text("tick middle", 50, height + 30, "The axis does not start at zero");
    steps.forEach((step, at) => {
      const middle = at * ROW + 26, top = middle - BAR / 2;
      const isMark = step.isTotal && !fromZero;
      const [start, end] = (isMark ? [step.to, step.to] : [step.from, step.to]).map(x).sort((a, b) => a - b);
      if (at) plot.line("link", x(steps[at - 1].to), top - ROW + BAR, x(steps[at - 1].to), top);
      // With its outline, so that a step of next to nothing still shows.
      const kind = isMark ? "mark" : !step.isTotal && step.to < step.from ? "step down" : "step";
      const mark = end > start ? plot.bar(kind, start, top, end - start, BAR) : plot.line(kind, end, top, end, top + BAR);
      plot.text("name", 0, middle, step.name);
      plot.text(step.isTotal ? "strong" : "", end, middle, step.text, 7);
      plot.points.push({ x: end, y: top, middle, mark, text: `${step.name}: ${withUnit(step.text, holder.dataset.unit)}` });
    });
    readOut(plot, "y");
  }

  function choice(name, texts, changed) {
    const select = document.createElement("select");
    select.setAttribute("aria-label", name);
    select.append(...[...new Set(texts)].map((text) => new Option(text, text)));
    select.addEventListener("change", changed);
    return select;
  }

  // One measure in one currency at a time, since no two of them share a scale.
  function chosenSeries(holder) {
    const tables = [...holder.querySelectorAll("table")];
    const controls = holder.querySelector(".controls");
    const headings = (table) => [...table.tHead.rows[0].cells].slice(1).map((cell) => cell.dataset.name);
    if (!controls.children.length) {
      const currencies = choice("Currency", tables.map((table) => table.dataset.currency), () => daily(holder));
      currencies.hidden = !tables.some((table) => table.dataset.currency);
      const measures = choice("Figure", tables.flatMap(headings), () => daily(holder));
      controls.append(measures, currencies, document.createElement("output"));
    }
    const [measure, currency] = [...controls.querySelectorAll("select")].map((select) => select.value);
    const table = tables.find((t) => t.dataset.currency === currency && headings(t).includes(measure));
    tables.forEach((each) => { each.closest(".series").hidden = each !== table; });
    const column = table ? headings(table).indexOf(measure) + 1 : 0;
    const rows = table ? [...table.tBodies[0].rows].reverse() : [];
    const days = rows.map((row) => ({ day: row.cells[0].textContent, text: row.cells[column].textContent.trim() }));
    return { days, unit: table?.tHead.rows[0].cells[column].dataset.unit ?? "" };
  }

  function daily(holder) {
    const HEIGHT = 170;
    const { days, unit } = chosenSeries(holder);
    const latest = days.at(-1) ?? { day: "no figures", text: "" };
    function headline({ day, text } = latest) {
      const figure = Object.assign(document.createElement("b"), { textContent: text });
      holder.querySelector("output").replaceChildren(figure, ` ${text && unit} on ${day}`);
    }
    headline();

    const bars = days.map((each) => ({ ...each, at: Date.parse(each.day) / DAY, value: number(each.text) }))
      .filter((bar) => Number.isFinite(bar.at + bar.value));
    const values = bars.map((bar) => bar.value);
    const low = Math.min(0, ...values) * 1.08, high = Math.max(0, ...values) * 1.08 || (low ? 0 : 1);
    const [first, last] = [bars[0]?.at ?? 0, bars.at(-1)?.at ?? 0];
    const margin = Math.max(0.7, (8 - (last - first)) / 2);
    const [x, y] = [scale(first - margin, last + margin, 0, 100), scale(low, high, HEIGHT, 0)];
    const levels = ticks(low, high, 4);
    const plot = plotIn(holder, { height: HEIGHT, left: Math.max(52, widthOf(levels.map(spelled))), right: 12, below: 24 });

    for (const level of levels) {
      plot.line("rule", 0, y(level), 100, y(level));
      plot.text("tick end", 0, y(level), spelled(level), -6);
    }
    const apart = Math.ceil((last - first + 1) / 4);
    const format = { month: "short", timeZone: "UTC", ...(apart > 45 ? { year: "numeric" } : { day: "numeric" }) };
    for (let at = first + Math.floor(apart / 2); bars.length && at <= last; at += apart) {
      plot.text("tick middle", x(at), HEIGHT + 12, new Date(at * DAY).toLocaleDateString("en-GB", format));
    }
    const width = (x(1) - x(0)) * (last - first > 90 ? 1 : 0.68);
    for (const { at, value, day, text } of bars) {
      const top = y(Math.max(value, 0));
      const mark = plot.bar("column", x(at) - width / 2, top, width, Math.abs(y(value) - y(0)));
      plot.points.push({ x: x(at), y: top, mark, text: `${day}: ${withUnit(text, unit)}`, bar: { day, text } });
    }
    plot.line("axis", 0, y(0), 100, y(0));
    plot.text("tick", 0, -8, unit);
    readOut(plot, "x", (point) => headline(point?.bar));
  }

  function spend(holder) {
    const HEIGHT = 320;
    const text = (name) => lastCell(holder.querySelector(`[data-figure="${name}"]`));
    const money = (figure) => withUnit(figure, holder.dataset.unit);
    const rows = [...holder.querySelector(".by-day").tBodies[0].rows].map((row) => [...row.cells].map((cell) => cell.textContent));
    const [days, billed, estimated] = [0, 1, 2].map((at) => [0, ...rows.map((row) => number(row[at]))]);
    const [today, lastDay] = [days.at(-1), Number(holder.dataset.days)];
    const [soFar, forecast, kill, budget] = ["spend", "forecast", "kill", "budget"].map((name) => number(text(name)));
    const alerts = [...holder.querySelectorAll(".thresholds span")].map((each) => number(each.textContent));
    const top = Math.max(budget, soFar, Math.min(forecast, budget * 1.5), ...alerts) * 1.1;
    const [x, y] = [scale(0, lastDay, 0, 100), scale(0, top, HEIGHT, 0)];
    const levels = ticks(0, top, 5);
    const plot = plotIn(holder, { height: HEIGHT, left: widthOf(levels.map(spelled)), right: 12, below: 42 });

    for (const level of levels) plot.text("tick end", 0, y(level), spelled(level), -6);
    for (const day of ticks(0, lastDay, 7)) plot.text("tick middle", x(day), HEIGHT + 12, day);
    plot.text("tick middle", 50, HEIGHT + 30, "simulated" in holder.dataset ? "Day of a simulated month" : "Day of the month");
    plot.line("axis", 0, HEIGHT, 100, HEIGHT);
    const level = (kind, amount) => plot.line(kind, 0, y(amount), 100, y(amount));
    const lower = alerts.filter((alert) => alert !== kill && alert !== budget);
    lower.forEach((alert) => level("alert", alert));
    level("budget", budget);
    level("kill", kill);

    // A path takes no percentages, so it is stretched. This also cuts off a forecast that leaves the plot.
    const stretched = shape(plot.svg, "svg", { viewBox: `0 0 100 ${HEIGHT}`, preserveAspectRatio: "none" });
    const path = (kind, points) => shape(stretched, "polyline", { class: kind, points: points.map(([day, amount]) => [x(day), y(amount)]).join(" ") });
    const known = days.map((day, at) => [day, billed[at]]).filter(([, amount]) => Number.isFinite(amount));
    const [billedTo] = known.at(-1);
    path("billed", [...known, [billedTo, 0]]);
    path("estimated", days.map((day, at) => [day, estimated[at]]));
    path("forecast", [[today, soFar], [lastDay, forecast]]);
    shape(plot.svg, "circle", { class: "today", cx: x(today), cy: y(soFar), r: 3.5 });

    // Among the upper thresholds there is no room, so a label goes above them.
    const above = (amount) => y(amount > kill * 0.82 ? Math.min(Math.max(amount, budget), top * 0.93) : amount) - 10;
    lower.forEach((alert) => plot.text("tick", 0, y(alert) + 9, `Alert at ${money(spelled(alert))}`));
    plot.text("strong", 0, y(budget) - 9, `Budget ${money(text("budget"))}`);
    plot.text("kill end", 100, y(kill) + 9, `Compute stops at ${money(text("kill"))}`);
    if (billedTo) plot.text(`billed ${x(billedTo) > 85 ? "end" : ""}`, x(billedTo), HEIGHT - 10, "Billed", x(billedTo) > 85 ? -6 : 6);
    plot.text(today > 5 ? "end" : "", x(today), above(estimated.at(-1)), "Estimated");
    plot.text("forecast end", 100, above(forecast), `Forecast ${money(text("forecast"))}`);

    const point = (day, amount, said) => {
      const at = { x: x(day), y: y(Math.min(amount, top)) };
      plot.points.push({ ...at, text: said, mark: shape(plot.svg, "circle", { class: "dot", cx: at.x, cy: at.y, r: 4 }) });
    };
    for (const [day, bill, estimate] of rows) {
      point(number(day), number(estimate), `Day ${day}: ${money(estimate)} estimated${bill && `, ${money(bill)} billed`}`);
    }
    // On the month's last day, the forecast is a little to the right of that day's own point.
    point(lastDay + (today === lastDay ? 0.01 : 0), forecast, `Forecast for day ${lastDay}: ${money(text("forecast"))}`);
    readOut(plot, "x");
  }

  return () => document.querySelectorAll("[data-chart]").forEach((holder) => ({ waterfall, daily, spend })[holder.dataset.chart](holder));
})();
