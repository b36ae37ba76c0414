"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

// Plotly reads a subset of HTML in its labels.
const asText = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const nameOf = (object) => `${object.sequence}, object ${object.id}`;

// J and F end at 1, but T can be higher.
function rangeOf(values) {
  const top = values.reduce((highest, value) => Math.max(highest, value ?? 0), 1);
  return [-0.03 * top, 1.03 * top];
}

function plot(id, traces, { xaxis, yaxis, ...layout }) {
  const axis = { gridcolor: colour("line"), zeroline: false, automargin: true };
  const shared = {
    margin: { l: 36, r: 8, t: 24, b: 24 },
    font: { family: getComputedStyle(document.body).fontFamily, size: 11, color: colour("muted") },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    xaxis: { ...axis, ...xaxis },
    yaxis: { ...axis, ...yaxis },
  };
  const config = { responsive: true, displayModeBar: false };
  return Plotly.react(id, traces, { ...shared, ...layout }, config);
}

function plotOverTime(id, x, thousandths, xaxis, showlegend) {
  const traces = Object.entries(thousandths).map(([name, values]) => ({
    name,
    x,
    y: values.map((value) => (value === null ? null : value / 1000)),
    // Without markers, a value between two undefined ones would not show.
    mode: values.length < 3 || values.includes(null) ? "lines+markers" : "lines",
    marker: { size: 3 },
    line: { color: colour(name), width: 1.8 },
    yaxis: name === "T" ? "y2" : "y",
  }));
  const yaxis = { range: rangeOf([]), hoverformat: ".3f" };
  const yaxis2 = {
    ...yaxis,
    range: rangeOf(traces.flatMap((each) => (each.name === "T" ? each.y : []))),
    overlaying: traces.some((each) => each.name !== "T") ? "y" : undefined,
    side: "right",
    tickmode: "auto",
    tickfont: { color: colour("T") },
    showgrid: false,
    zeroline: false,
    automargin: true,
  };
  return plot(id, traces, { xaxis, yaxis, yaxis2, showlegend, hovermode: "x unified" });
}

function makeSortable(table) {
  const headings = [...table.tHead.rows[0].cells];
  const labels = table.classList.contains("labels-2") ? 2 : 1;
  const collator = new Intl.Collator(undefined, { numeric: true });
  const body = table.tBodies[0];
  headings.forEach((heading, column) => {
    const isText = column < labels;
    onActivate(heading, () => {
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      headings.forEach((each) => (each.ariaSort = null));
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      const keyed = [...body.rows].map((row) => [row.cells[column].textContent, row]);
      // An undefined score goes last either way.
      keyed.sort(([a], [b]) => (isText ? sign * collator.compare(a, b) : isNaN(a) - isNaN(b) || sign * (a - b) || 0));
      body.replaceChildren();
      for (const [, row] of keyed) body.append(row);
    });
  });
}

function onActivate(element, action) {
  element.tabIndex = 0;
  element.addEventListener("click", action);
  element.addEventListener("keydown", (event) => event.key === "Enter" && action());
}

// The table starts in the order of data.objects.
const rows = [...byId("objects").tBodies[0].rows];

function choose(index) {
  const object = data.objects[index];
  document.querySelector("tr.chosen")?.classList.remove("chosen");
  rows[index].classList.add("chosen");
  byId("chosen").textContent = nameOf(object);
  return plotOverTime("object-chart", object.frames, object.values, { title: { text: "frame" }, tickformat: "d" }, true);
}

function plotAttributes() {
  const traces = data.measures.map((name) => ({
    type: "bar",
    name,
    x: data.attributes.map((each) => asText(each.label)),
    y: data.attributes.map((each) => each.means[name]),
    marker: { color: colour(name) },
  }));
  const yaxis = { range: rangeOf(traces.flatMap((each) => each.y)), hoverformat: ".3f", title: { text: "mean" } };
  return plot("attribute-chart", traces, { xaxis: { type: "category" }, yaxis, showlegend: true, hovermode: "x unified" });
}

async function plotScatter({ x, y }) {
  const many = data.objects.length > 300;
  const trace = {
    mode: "markers",
    x: data.objects.map((each) => each.means[x]),
    y: data.objects.map((each) => each.means[y]),
    text: data.objects.map((each) => asText(nameOf(each))),
    marker: { color: colour(y), size: many ? 4 : 8, opacity: many ? 0.4 : 0.7 },
    hovertemplate: `%{text}<br>${x} %{x:.3f}, ${y} %{y:.3f}<extra></extra>`,
  };
  const axis = (text, values) => ({ title: { text }, range: rangeOf(values) });
  const chart = await plot(`scatter-${x}${y}`, [trace], { xaxis: axis(x, trace.x), yaxis: axis(y, trace.y) });
  chart.on("plotly_click", ({ points: [{ pointIndex }] }) => {
    choose(pointIndex);
    rows[pointIndex].scrollIntoView({ block: "center" });
  });
}

document.querySelectorAll(".sortable").forEach(makeSortable);
rows.forEach((row, index) => onActivate(row, () => choose(index)));
byId("filter").addEventListener("input", ({ target }) => {
  const wanted = target.value.trim().toLowerCase();
  rows.forEach((row, index) => (row.hidden = !data.objects[index].sequence.toLowerCase().includes(wanted)));
});

Promise.all([
  choose(0),
  plotOverTime("time-chart", data.overall.percents, data.overall.values, { ticksuffix: "%" }, false),
  data.attributes.length && plotAttributes(),
  ...data.correlations.map(plotScatter),
]).then(() => (document.body.dataset.ready = "true"));
