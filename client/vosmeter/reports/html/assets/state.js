// What the reader has chosen. Every view follows this one state, and the page's address holds all of it.

const state = {
  object: null, // an index into data.objects; null if the filter matches none
  frame: 0, // an index into that object's frames
  filter: "",
  only: "", // "group:NAME" or "attribute:NAME"
  sort: "", // a column's heading, with "-" before it for descending
  zoom: null, // "frame", "masks" or "truth"; null leaves it to the object's size
  listed: [], // the objects that pass the filter, in the table's order
};
const watchers = [];
const collator = new Intl.Collator(undefined, { numeric: true });

/** Calls `show` whenever one of these parts of the state changes. */
function watch(parts, show) {
  watchers.push({ parts, show, shown: [] });
}

/** Changes the state. `history` is "push" for a step that Back undoes, "replace", or "none" while in motion. */
function change(changes, history = "replace") {
  Object.assign(state, changes);
  if (["filter", "only", "sort"].some((part) => part in changes)) {
    state.listed = listedObjects();
    if (!state.listed.includes(state.object)) Object.assign(state, opened(state.listed[0] ?? null));
  }
  for (const watcher of watchers) {
    const values = watcher.parts.map((part) => state[part]);
    if (values.some((value, index) => value !== watcher.shown[index])) watcher.show();
    watcher.shown = values;
  }
  if (history !== "none" && address() !== location.hash) window.history[`${history}State`](null, "", address());
}

/** Opens an object where it starts to fail. A filter that hides it is cleared. */
function choose(object, history = "push") {
  change({ ...opened(object), ...(state.listed.includes(object) ? {} : { filter: "", only: "" }) }, history);
}

function opened(object) {
  return { object, frame: data.objects[object]?.opening ?? 0, zoom: null };
}

function listedObjects() {
  const words = state.filter.toLowerCase().split(/\s+/);
  const listed = [...data.objects.keys()].filter((index) => {
    const object = data.objects[index];
    const text = `${object.sequence} ${object.text}`.toLowerCase();
    const isNamed = words.every((word) => text.includes(word) || word === `${object.id}`);
    return isNamed && (!state.only || object.subsets.includes(state.only));
  });
  const column = data.columns.indexOf(state.sort.replace(/^-/, ""));
  if (column < 0) return listed;
  const sign = state.sort.startsWith("-") ? -1 : 1;
  const byName = (a, b) => sign * (collator.compare(a.sequence, b.sequence) || a.id - b.id);
  const byScore = (...pair) => {
    const [a, b] = pair.map((object) => object.cells[column - 1]);
    return (a === null) - (b === null) || sign * (a - b); // an undefined score goes last either way
  };
  return listed.sort((a, b) => (column ? byScore : byName)(data.objects[a], data.objects[b]));
}

function address() {
  const object = data.objects[state.object];
  const { filter, only, sort, zoom } = state;
  const parts = { sequence: object?.sequence, object: object?.id, frame: object?.frames[state.frame] };
  const given = Object.entries({ ...parts, filter, only, sort, zoom }).filter(([, value]) => (value ?? "") !== "");
  return `#${new URLSearchParams(given)}`;
}

/** Takes the state from the address. What it lacks, or what this report does not have, gets its default. */
function followAddress() {
  const given = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const index = data.objects.findIndex(
    ({ sequence, id }) => sequence === given.sequence && `${id}` === (given.object ?? `${id}`),
  );
  const view = opened(index < 0 ? null : index);
  if (index >= 0 && given.frame) view.frame = nearest(data.objects[index].frames, Number(given.frame));
  if (["frame", "masks", "truth"].includes(given.zoom)) view.zoom = given.zoom;
  const only = data.objects.some((object) => object.subsets.includes(given.only)) ? given.only : "";
  change({ ...view, filter: given.filter ?? "", only, sort: given.sort ?? "" }, "none");
}
