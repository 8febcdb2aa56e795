// Each chart reads its figures from the table beside it, so the two cannot differ.
// Numbers here are only geometry: every figure that is printed is the table's own text.
"use strict";

const charts = (() => {
  const NAMES = ["ink", "muted", "faint", "rule", "accent", "bar", "second", "fail"];
  const FONT = getComputedStyle(document.body).fontFamily;
  const DAY = 24 * 60 * 60 * 1000;
  const TOOLTIP = "padding: 2px 4px; color: #201d1a; font-variant-numeric: tabular-nums";
  const drawn = new Map();
  let colours;

  const number = (text) => (text.trim() ? Number(text.replace("−", "-").replaceAll(",", "")) : NaN);
  const lastCell = (row) => row.lastElementChild.textContent;
  const source = (data) => new Bokeh.ColumnDataSource({ data });
  const field = (name) => ({ field: name });
  const range = (start, end) => new Bokeh.Range1d({ start, end });

  function frame(height, options) {
    const plot = Bokeh.Plotting.figure({
      height, sizing_mode: "stretch_width", output_backend: "svg", tools: [], toolbar_location: null,
      background_fill_color: null, border_fill_color: null, outline_line_color: null,
      min_border_left: 0, min_border_right: 12, context_menu: null, ...options,
    });
    for (const axis of [...plot.xaxes, ...plot.yaxes]) {
      axis.setv({
        axis_line_color: null, major_tick_line_color: null, minor_tick_line_color: null,
        major_label_text_color: colours.muted, major_label_text_font: FONT,
        major_label_text_font_size: "11px", major_tick_out: 2,
        axis_label_text_color: colours.muted, axis_label_text_font: FONT,
        axis_label_text_font_size: "11px", axis_label_text_font_style: "normal",
      });
    }
    plot.xgrid.grid_line_color = null;
    plot.ygrid.grid_line_color = colours.rule;
    return plot;
  }

  function figures(axis, grid, ticks) {
    axis.formatter = new Bokeh.NumeralTickFormatter({ format: "0,0.[00]" });
    axis.ticker = grid.ticker = new Bokeh.BasicTicker({ desired_num_ticks: ticks });
  }

  function label(plot, options) {
    plot.text({
      text_font: { value: FONT }, text_font_size: "11px", text_baseline: "middle",
      text_color: colours.ink, ...options,
    });
  }

  function waterfall(holder, width) {
    const steps = [];
    for (const row of holder.querySelectorAll("[data-step]")) {
      const isTotal = row.classList.contains("total");
      const from = isTotal ? 0 : steps.at(-1).to;
      steps.push({ name: row.dataset.step, text: lastCell(row), isTotal, from, to: from + number(lastCell(row)) });
    }
    // A break is small beside its totals, which are then marks on a cut axis, and never bars.
    const fromZero = "fromZero" in holder.dataset;
    const ends = [...steps.map((step) => step.to), ...(fromZero ? [0] : [])];
    const [low, high] = [Math.min(...ends), Math.max(...ends)];
    const span = high - low || 1;
    const room = (20 + 7 * Math.max(...steps.map((step) => step.text.length))) / Math.max(width - 230, 90);
    const plot = frame(steps.length * 36 + (fromZero ? 30 : 50), {
      x_range: range(low - (fromZero ? 0 : span * 0.06), high + span * room),
      y_range: range(steps.length - 0.5, -0.5),
    });
    plot.yaxis.ticker = new Bokeh.FixedTicker({ ticks: steps.map((_, at) => at) });
    plot.yaxis.major_label_overrides = new Map(steps.map((step, at) => [at, step.name]));
    plot.yaxis.major_label_text_font_size = "12px";
    plot.ygrid.grid_line_color = null;
    plot.xgrid.grid_line_color = colours.rule;
    figures(plot.xaxis, plot.xgrid, width < 500 ? 2 : 4);
    if (low > span * 0.06 || high < 0) plot.xaxis.axis_label = "The axis does not start at zero";
    steps.forEach((step, at) => {
      const colour = step.isTotal ? colours.ink : step.to < step.from ? colours.second : colours.bar;
      const isMark = step.isTotal && !fromZero;
      const [left, right] = isMark ? [step.to, step.to] : [step.from, step.to].sort((a, b) => a - b);
      plot.hbar({
        y: [at], left: [left], right: [right], height: 0.52, line_width: isMark ? 3 : 1,
        color: step.isTotal && fromZero ? colours.bar : colour,
      });
      if (at) {
        const x = steps[at - 1].to;
        plot.segment({ x0: [x], x1: [x], y0: [at - 0.74], y1: [at - 0.26], color: colours.faint });
      }
      label(plot, {
        x: [right], y: [at], text: [step.text], x_offset: 7,
        text_font_style: step.isTotal ? "bold" : "normal",
      });
    });
    return plot;
  }

  function choice(name, options, changed) {
    const select = document.createElement("select");
    select.setAttribute("aria-label", name);
    select.append(...options.map(([text, value]) => new Option(text, value)));
    select.addEventListener("change", changed);
    return select;
  }

  // One measure in one currency at a time, since no two of them share a scale.
  function chosenSeries(holder) {
    const tables = [...holder.querySelectorAll("table")];
    const controls = holder.querySelector(".controls");
    const headings = (table) => [...table.tHead.rows[0].cells].slice(1).map((cell) => cell.textContent);
    if (!controls.children.length) {
      const unique = (texts) => [...new Set(texts)].map((text) => [text, text]);
      const currencies = choice("Currency", unique(tables.map((t) => t.dataset.currency)), () => draw(holder));
      currencies.hidden = !tables.some((table) => table.dataset.currency);
      const measures = choice("Figure", unique(tables.flatMap(headings)), () => draw(holder));
      controls.append(measures, currencies, document.createElement("output"));
    }
    const [measure, currency] = [...controls.querySelectorAll("select")].map((select) => select.value);
    const table = tables.find((t) => t.dataset.currency === currency && headings(t).includes(measure));
    tables.forEach((each) => { each.closest(".series").hidden = each !== table; });
    const column = table ? headings(table).indexOf(measure) + 1 : 0;
    const rows = table ? [...table.tBodies[0].rows].reverse() : [];
    return rows.map((row) => ({ day: row.cells[0].textContent, text: row.cells[column].textContent.trim() }));
  }

  function daily(holder, width) {
    const points = chosenSeries(holder);
    const latest = points.at(-1) ?? { day: "no figures", text: "" };
    const figure = Object.assign(document.createElement("b"), { textContent: latest.text });
    holder.querySelector("output").replaceChildren(figure, ` on ${latest.day}`);
    const data = source({
      x: points.map((point) => Date.parse(point.day)), y: points.map((point) => number(point.text)),
      day: points.map((point) => point.day), text: points.map((point) => point.text),
    });
    const [xs, ys] = [data.data.x, data.data.y.filter(Number.isFinite)];
    const [low, high] = [Math.min(0, ...ys), Math.max(0, ...ys)];
    const [first, last] = [xs[0] ?? 0, xs.at(-1) ?? 0];
    const isDense = (last - first) / DAY > width / 5;
    const margin = Math.max(0.7, (8 - (last - first) / DAY) / 2) * DAY;
    const plot = frame(width > 700 ? 240 : 170, {
      x_axis_type: "datetime", x_range: range(first - margin, last + margin),
      y_range: range(low * 1.08, high * 1.08 || (low ? 0 : 1)), min_border_left: 52,
    });
    figures(plot.yaxis, plot.ygrid, 3);
    plot.xaxis.ticker = new Bokeh.AdaptiveTicker({ base: 2, mantissas: [1], min_interval: DAY, desired_num_ticks: 4 });
    if (last - first > 14 * DAY) plot.xaxis.ticker = new Bokeh.DatetimeTicker({ desired_num_ticks: width < 500 ? 3 : 5 });
    plot.xaxis.formatter = new Bokeh.DatetimeTickFormatter({ hours: "%e %b", days: "%e %b", months: "%b %Y", years: "%Y", boundary_scaling: false });
    plot.vbar({
      x: field("x"), top: field("y"), width: DAY * (isDense ? 1 : 0.68), source: data,
      fill_color: colours.bar, line_color: null,
    });
    plot.add_layout(new Bokeh.Span({ location: 0, dimension: "width", line_color: colours.muted }));
    // Unseen and a whole day wide, so that the pointer never falls between two bars.
    const targets = plot.vbar({ x: field("x"), top: field("y"), width: DAY, source: data, color: null });
    const tooltips = `<div style="${TOOLTIP}">@day &nbsp; <b>@text</b></div>`;
    plot.add_tools(new Bokeh.HoverTool({ renderers: [targets], mode: "vline", tooltips }));
    return plot;
  }

  function spend(holder, width) {
    const text = (name) => lastCell(holder.querySelector(`[data-figure="${name}"]`));
    const rows = [...holder.querySelector(".by-day").tBodies[0].rows];
    const [days, billed, estimated] = [0, 1, 2].map((at) => [0, ...rows.map((row) => number(row.cells[at].textContent))]);
    const [today, lastDay] = [days.at(-1), Number(holder.dataset.days)];
    const [soFar, forecast, kill, budget] = ["spend", "forecast", "kill", "budget"].map((name) => number(text(name)));
    const alerts = [...holder.querySelectorAll(".thresholds span")].map((each) => number(each.textContent));
    const top = Math.max(budget, soFar, Math.min(forecast, budget * 1.5), ...alerts) * 1.1;
    const plot = frame(360, { x_range: range(0, lastDay), y_range: range(0, top) });
    figures(plot.yaxis, plot.ygrid, 4);
    plot.ygrid.grid_line_color = null;
    plot.xaxis.axis_label = "simulated" in holder.dataset ? "Day of a simulated month" : "Day of the month";
    plot.xaxis.axis_line_color = colours.muted;

    const level = (y, color, line_dash) => plot.line({ x: [0, lastDay], y: [y, y], color, line_dash });
    const say = (x, y, words, text_color, options) => label(plot, { x: [x], y: [y], text: [words], text_color, ...options });
    const lower = alerts.filter((alert) => alert !== kill && alert !== budget);
    lower.forEach((alert) => level(alert, colours.faint, [2, 3]));
    lower.forEach((alert) => say(0, alert, `Alert at ${alert.toLocaleString("en")}`, colours.muted, { y_offset: 9 }));
    level(budget, colours.ink, []);
    level(kill, colours.fail, [6, 3]);
    say(0, budget, `Budget ${text("budget")}`, colours.ink, { y_offset: -9, text_font_style: "bold" });
    say(lastDay, kill, `Compute stops at ${text("kill")}`, colours.fail, { y_offset: 9, text_align: "right" });

    const billedTo = billed.findLastIndex(Number.isFinite);
    if (billedTo) {
      const [x, y] = [days.slice(0, billedTo + 1), billed.slice(0, billedTo + 1)];
      plot.varea({ x, y1: y.map(() => 0), y2: y, fill_color: colours.accent, fill_alpha: 0.25 });
      say(billedTo, 0, "Billed", colours.accent, { x_offset: 6, y_offset: -10 });
    }
    plot.line({ x: days, y: estimated, color: colours.ink, line_width: 2 });
    plot.line({ x: [today, lastDay], y: [soFar, forecast], color: colours.second, line_width: 2, line_dash: [5, 4] });
    plot.scatter({ x: [today], y: [soFar], size: 7, color: colours.ink });
    // Among the upper thresholds there is no room, so a label goes above them.
    const clear = (y) => (y > kill * 0.82 ? Math.min(Math.max(y, budget), top * 0.93) : y);
    say(today, clear(estimated.at(-1)), "Estimated", colours.ink, { y_offset: -10, text_align: today > 5 ? "right" : "left" });
    say(lastDay, clear(forecast), `Forecast ${text("forecast")}`, colours.second, { y_offset: -10, text_align: "right" });
    return plot;
  }

  async function draw(holder) {
    const theme = getComputedStyle(document.documentElement);
    colours = Object.fromEntries(NAMES.map((name) => [name, theme.getPropertyValue(`--${name}`).trim()]));
    const place = holder.querySelector(".chart");
    const plot = { waterfall, daily, spend }[holder.dataset.chart](holder, place.clientWidth);
    place.style.setProperty("--height", `${plot.height}px`);
    place.setAttribute("role", "img");
    place.setAttribute("aria-label", `Chart: ${holder.dataset.title}. Its figures are in the table.`);
    const earlier = drawn.get(holder);
    const chart = { colours, shown: Bokeh.Plotting.show(plot, place) };
    drawn.set(holder, chart);
    (await earlier?.shown)?.remove();
    chart.view = await chart.shown;
    await chart.view.ready;
  }

  // A browser does not wait for a chart to fit the page, so paper gets a copy that scales,
  // and that takes its colours from the style sheet.
  function copyForPrint(chart, holder) {
    const svg = chart.view?.export("svg").ctx.get_svg().cloneNode(true);
    if (!svg) return;
    const pen = document.createElement("canvas").getContext("2d");
    for (const part of ["fill", "stroke"]) {
      for (const shape of svg.querySelectorAll(`[${part}]:not([${part}="none"])`)) {
        pen.fillStyle = shape.getAttribute(part);
        const name = NAMES.find((each) => chart.colours[each] === pen.fillStyle);
        if (name) shape.style[part] = `var(--${name})`;
      }
    }
    svg.setAttribute("viewBox", `0 0 ${svg.getAttribute("width")} ${svg.getAttribute("height")}`);
    holder.querySelector(".chart > svg")?.remove();
    holder.querySelector(".chart").append(svg);
  }

  return {
    drawWithin(element) {
      const holders = [...element.querySelectorAll("[data-chart]")];
      const wanted = holders.filter((each) => !drawn.has(each) && !each.closest("details:not([open])"));
      return Promise.all(wanted.map(draw));
    },
    drawAgain: () => [...drawn.keys()].forEach(draw),
    copyForPrint: () => drawn.forEach(copyForPrint),
  };
})();
