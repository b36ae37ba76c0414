// The report's data, and the helpers that the other scripts share. page.py joins them all into one module.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const isComparison = data.methods.length > 1;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const scoreText = (value) => (value === null ? "-" : value.toFixed(3));
const nameOf = (object) => (object.text ? object.sequence : `${object.sequence}, object ${object.id}`);

/** The index of the number that is nearest to `wanted`. */
function nearest(numbers, wanted) {
  const distance = (index) => Math.abs(numbers[index] - wanted);
  return numbers.reduce((best, _, index) => (distance(index) < distance(best) ? index : best), 0);
}

/** Where a key moves a position in a list, or undefined for other keys. `back` and `on` name the arrows. */
function movedBy(event, position, length, back = "ArrowLeft", on = "ArrowRight") {
  if (event.altKey || event.ctrlKey || event.metaKey) return undefined;
  const step = event.shiftKey ? 10 : 1;
  const moved = { [back]: position - step, [on]: position + step, Home: 0, End: length - 1 }[event.key];
  if (moved === undefined) return undefined;
  event.preventDefault();
  return clamp(moved, 0, length - 1);
}

/** Adds an SVG element to `parent`. Its text is only ever set as text. */
function addShape(parent, tag, attributes, text = "") {
  const shape = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  shape.textContent = text;
  return parent.appendChild(shape);
}
