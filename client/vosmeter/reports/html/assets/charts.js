// The two kinds of chart, as SVG: scores along time, and a point for each object.

/** Round steps from `low` to `high`, at most `most` of them, and none finer than `finest`. */
function ticksOf(low, high, most, finest) {
  const rough = Math.max((high - low) / Math.max(most - 1, 1), finest);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => power * factor >= rough);
  const first = Math.ceil(low / step);
  const count = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length: count }, (_, index) => Number(((first + index) * step).toFixed(3)));
}

/** Calls `draw` again whenever the chart's width changes, so that its text keeps its size. */
function keepDrawn(svg, draw) {
  let width = svg.parentElement.clientWidth;
  new ResizeObserver(() => {
    if (width !== (width = svg.parentElement.clientWidth)) requestAnimationFrame(draw);
  }).observe(svg.parentElement);
}

function emptied(svg, height) {
  const width = svg.parentElement.clientWidth;
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.replaceChildren();
  return width;
}

/** Where a pointer is, in the chart's own units. */
function pointIn(svg, { clientX, clientY }) {
  return new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
}

/**
 * Scores along time. Each measure has a panel of its own, so that none hides another, and its axis is the same
 * for every object. `onMove(index, isFinal)` hears where the pointer puts the cursor.
 */
class TimeChart {
  static LEFT = 34;
  static RIGHT = 12;
  static TITLE = 22;
  static AXIS = 34;
  static DRAG = 10;

  constructor(svg, { axisTitle, panelHeight, tops, onMove }) {
    Object.assign(this, { svg, axisTitle, panelHeight, tops, cursor: 0 });
    const follow = (event, isFinal) => onMove(nearest(this.places, pointIn(svg, event).x), isFinal);
    // A finger that goes up or down scrolls the page, and the browser then sends no pointerup.
    let start = null; // until the pointer has gone sideways
    svg.addEventListener("pointerdown", (event) => {
      svg.setPointerCapture(event.pointerId);
      start = event.clientX;
    });
    svg.addEventListener("pointermove", (event) => {
      if (Math.abs(event.clientX - start) > TimeChart.DRAG) start = null;
      if (start === null && svg.hasPointerCapture(event.pointerId)) follow(event, false);
    });
    svg.addEventListener("pointerup", (event) => follow(event, true));
    svg.addEventListener("pointercancel", () => onMove(this.cursor, true));
    keepDrawn(svg, () => this.times && this.draw());
  }

  /** `series` has, for each method, each measure's values in thousandths. */
  show(times, series) {
    Object.assign(this, { times, series, cursor: 0 });
    this.draw();
  }

  draw() {
    const { svg, times } = this;
    const { LEFT, RIGHT, TITLE, AXIS } = TimeChart;
    const bottom = data.measures.length * (TITLE + this.panelHeight);
    const right = emptied(svg, bottom + AXIS) - RIGHT;
    const [first, last] = [times[0], times.at(-1)];
    const xOf = (time) => LEFT + (right - LEFT) * (last > first ? (time - first) / (last - first) : 0.5);
    this.places = times.map(xOf);
    for (const time of ticksOf(first, last, (right - LEFT) / (30 + 8 * `${last}`.length), 1)) {
      addShape(svg, "line", { class: "grid", x1: xOf(time), x2: xOf(time), y1: bottom, y2: bottom + 4 });
      addShape(svg, "text", { class: "tick x", x: xOf(time), y: bottom + 16 }, time);
    }
    addShape(svg, "text", { class: "axis-title", x: (LEFT + right) / 2, y: bottom + 30 }, this.axisTitle);
    this.panels = data.measures.map((name, index) => this.drawPanel(name, index, right));
    svg.setAttribute("aria-valuemin", first);
    svg.setAttribute("aria-valuemax", last);
    this.moveCursor(this.cursor);
  }

  drawPanel(measure, index, right) {
    const { LEFT, TITLE } = TimeChart;
    const [top, highest] = [TITLE + index * (TITLE + this.panelHeight), this.tops[measure]];
    const yOf = (value) => top + this.panelHeight * (1 - value / highest);
    const panel = addShape(this.svg, "g", { "data-measure": measure });
    for (const value of [0, highest / 2, highest]) {
      addShape(panel, "line", { class: "grid", x1: LEFT, x2: right, y1: yOf(value), y2: yOf(value) });
      addShape(panel, "text", { class: "tick y", x: LEFT - 6, y: yOf(value) + 4 }, value);
    }
    const title = addShape(panel, "text", { class: "panel-title", x: LEFT, y: top - 6 }, measure);
    const readout = addShape(panel, "text", { class: "readout", x: right, y: top - 6 });
    if (right > 360 || !isComparison) addShape(title, "tspan", { dx: 6 }, data.meanings[measure]);
    const cursor = addShape(panel, "line", { class: "cursor", y1: top, y2: yOf(0) });
    const dots = this.series.map((values, method) => {
      const points = values[measure].map((value, at) =>
        value === null ? null : `${this.places[at].toFixed(1)} ${yOf(value / 1000).toFixed(1)}`,
      );
      // A stretch starts with a line to itself, so that a lone value shows as a dot.
      const path = points.map((point, at) => (point && !points[at - 1] ? `M${point}L${point}` : point && `L${point}`));
      const kind = isComparison && !method ? "baseline" : "method";
      addShape(panel, "path", { class: `line ${kind}`, d: path.join("") });
      return addShape(panel, "circle", { class: `dot ${kind}`, r: 3.5 });
    });
    return { measure, yOf, readout, cursor, dots };
  }

  moveCursor(index) {
    this.cursor = index;
    const x = this.places[index];
    const spoken = this.panels.map(({ measure, yOf, readout, cursor, dots }) => {
      const values = this.series.map((each) => each[measure][index]).map((value) => value && value / 1000);
      cursor.setAttribute("transform", `translate(${x})`);
      values.forEach((value, method) => {
        dots[method].setAttribute("transform", `translate(${x} ${yOf(value)})`);
        dots[method].setAttribute("visibility", value === null ? "hidden" : "visible");
      });
      const texts = values.map((value, method) => (isComparison ? `${"AB"[method]} ` : "") + scoreText(value));
      readout.textContent = texts.join(" · ");
      return `${measure} ${readout.textContent}`;
    });
    this.svg.setAttribute("aria-valuenow", this.times[index]);
    this.svg.setAttribute("aria-valuetext", `${this.axisTitle} ${this.times[index]}: ${spoken.join(", ")}`);
  }
}

/** A point for each object, at two of the table's columns. Pointing or the arrows name one; a click or Enter opens it. */
class ScatterChart {
  static HEIGHT = 250;
  static REACH = 24; // how far from a point a click may be

  constructor(svg, axes, onOpen) {
    Object.assign(this, { svg, axes, caption: svg.closest("figure").querySelector("output"), named: 0 });
    const pointed = (event) => {
      const { x, y } = pointIn(svg, event);
      const distances = this.points.map((point) => Math.hypot(point.x - x, point.y - y));
      const index = nearest(distances, 0);
      return distances[index] < ScatterChart.REACH && this.name(index);
    };
    svg.addEventListener("pointermove", pointed);
    svg.addEventListener("click", (event) => pointed(event) && onOpen(this.points[this.named].object));
    svg.addEventListener("focus", () => this.name(this.named));
    svg.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && this.points.length) onOpen(this.points[this.named].object);
      this.name(movedBy(event, this.named, this.points.length));
    });
    keepDrawn(svg, () => this.draw());
    this.draw();
  }

  draw() {
    const { svg } = this;
    const [across, up] = this.axes;
    const [left, top, bottom] = [48, 10, ScatterChart.HEIGHT - 36];
    const right = emptied(svg, ScatterChart.HEIGHT) - 12;
    const xOf = (value) => left + ((right - left) * value) / across.top;
    const yOf = (value) => bottom - ((bottom - top) * value) / up.top;
    for (const value of ticksOf(0, across.top, 6, 0.1)) {
      addShape(svg, "line", { class: "grid", x1: xOf(value), x2: xOf(value), y1: top, y2: bottom });
      addShape(svg, "text", { class: "tick x", x: xOf(value), y: bottom + 16 }, value);
    }
    for (const value of ticksOf(0, up.top, 6, 0.1)) {
      addShape(svg, "line", { class: "grid", x1: left, x2: right, y1: yOf(value), y2: yOf(value) });
      addShape(svg, "text", { class: "tick y", x: left - 6, y: yOf(value) + 4 }, value);
    }
    if (isComparison) addShape(svg, "line", { class: "cursor", x1: left, y1: bottom, x2: right, y2: top });
    addShape(svg, "text", { class: "axis-title", x: (left + right) / 2, y: bottom + 32 }, across.title);
    addShape(svg, "text", { class: "axis-title", transform: `translate(12 ${bottom / 2}) rotate(-90)` }, up.title);
    this.points = data.objects
      .map((_, object) => ({ object, values: this.axes.map((axis) => axis.values[object]) }))
      .filter(({ values }) => !values.includes(null))
      .map((point) => ({ ...point, x: xOf(point.values[0]), y: yOf(point.values[1]) }))
      .sort((a, b) => a.x - b.x);
    const r = this.points.length > 300 ? 2 : 4;
    for (const point of this.points) point.shape = addShape(svg, "circle", { cx: point.x, cy: point.y, r });
    this.marker = addShape(svg, "circle", { class: "marker", r: 8, visibility: "hidden" });
    this.showState();
  }

  /** Marks the chosen object, and fades those that the filter hides. */
  showState() {
    const listed = new Set(state.listed);
    for (const { object, shape } of this.points) {
      shape.setAttribute("class", `point ${object === state.object ? "chosen" : listed.has(object) ? "" : "faded"}`);
    }
  }

  name(index) {
    const point = this.points[index];
    if (!point) return false;
    this.named = index;
    const scores = this.axes.map((axis, at) => `${axis.title} ${scoreText(point.values[at])}`);
    this.caption.textContent = `${nameOf(data.objects[point.object])}: ${scores.join(", ")}`;
    this.marker.setAttribute("transform", `translate(${point.x} ${point.y})`);
    this.marker.removeAttribute("visibility");
    return true;
  }
}
