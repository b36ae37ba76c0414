// The table of objects, with its filter. It is one stop for the Tab key; the arrows move within it.

const table = byId("objects");
const rows = [...table.tBodies[0].rows]; // in the order of data.objects
const headings = [...table.tHead.rows[0].cells];

function showViewer() {
  byId("viewer").scrollIntoView({ block: "nearest" });
}

/** Scrolls the table alone, and not the page. */
function reveal(row) {
  const box = table.parentElement;
  const [inner, outer] = [row, box].map((each) => each.getBoundingClientRect());
  const above = outer.top + table.tHead.offsetHeight - inner.top;
  box.scrollTop += above > 0 ? -above : Math.max(inner.bottom - outer.bottom, 0);
}

watch(["listed"], () => {
  const listed = new DocumentFragment();
  for (const index of state.listed) listed.append(rows[index]);
  table.tBodies[0].replaceChildren(listed);
  byId("filter").value = state.filter;
  byId("only").value = state.only;
  const count = state.listed.length;
  byId("count").textContent = count < rows.length ? `${count.toLocaleString("en")} of ${rows.length.toLocaleString("en")} match` : "";
  data.columns.forEach((name, column) => {
    const order = state.sort === name ? "ascending" : state.sort === `-${name}` ? "descending" : "none";
    headings[column].setAttribute("aria-sort", order);
  });
});

let chosenRow;
watch(["object", "listed"], () => {
  const hadFocus = table.tBodies[0].contains(document.activeElement);
  const mark = (row, isChosen) => {
    row?.setAttribute("aria-current", isChosen);
    row?.querySelector("button").setAttribute("tabindex", isChosen ? 0 : -1);
  };
  mark(chosenRow, false);
  mark((chosenRow = rows[state.object]), true);
  if (chosenRow) reveal(chosenRow);
  if (hadFocus) chosenRow?.querySelector("button").focus({ preventScroll: true });
});

table.tBodies[0].addEventListener("click", ({ target }) => {
  const index = rows.indexOf(target.closest("tr"));
  if (index < 0) return;
  choose(index);
  showViewer();
});

table.tBodies[0].addEventListener("keydown", (event) => {
  const moved = movedBy(event, state.listed.indexOf(state.object), state.listed.length, "ArrowUp", "ArrowDown");
  if (moved !== undefined) choose(state.listed[moved], event.repeat ? "none" : "replace");
});

// A column sorts ascending, then descending, and then gives way to the report's own order.
data.columns.forEach((name, column) =>
  headings[column].addEventListener("click", () => {
    change({ sort: state.sort === name ? `-${name}` : state.sort === `-${name}` ? "" : name });
  }),
);

// Back undoes a whole filter, not a letter of it.
byId("filter").addEventListener("input", ({ target }) => {
  change({ filter: target.value }, state.filter && target.value ? "replace" : "push");
});
byId("only").addEventListener("change", ({ target }) => change({ only: target.value }, "push"));

for (const button of document.querySelectorAll("button[data-only]")) {
  button.addEventListener("click", () => {
    change({ only: button.dataset.only, filter: "" }, "push");
    byId("only").focus();
    byId("browse").scrollIntoView();
  });
}
