// The views of all objects at once, and the page's start.

function openInViewer(object) {
  choose(object);
  byId("frame-chart").focus({ preventScroll: true });
  showViewer();
}

async function drawThumbnail(figure) {
  const index = Number(figure.dataset.object);
  const object = data.objects[index];
  figure.addEventListener("click", () => openInViewer(index));
  const loaded = await loadFrame(index, object.opening);
  const zoomTo = boxOf(loaded.truth, ...loaded.predictions);
  figure.querySelectorAll(".picture").forEach((picture, method) => drawPicture(picture, object, loaded, method, zoomTo));
}

const meanChart = new TimeChart(byId("mean-chart"), {
  axisTitle: "% of an object's frames",
  panelHeight: 56,
  tops: data.overall.tops,
  onMove: (index) => meanChart.moveCursor(index),
});
meanChart.show(data.overall.percents, data.overall.values);
meanChart.svg.addEventListener("keydown", (event) => {
  meanChart.moveCursor(movedBy(event, meanChart.cursor, meanChart.times.length) ?? meanChart.cursor);
});

document.querySelectorAll("svg.scatter").forEach((svg, index) => {
  const chart = new ScatterChart(svg, data.scatters[index], openInViewer);
  watch(["object", "listed"], () => chart.showState());
});

addEventListener("beforeprint", () => document.querySelectorAll("details.note").forEach((note) => (note.open = true)));
addEventListener("popstate", followAddress);
followAddress();
if (location.hash) showViewer();
await drawing;
await Promise.all([...document.querySelectorAll("figure[data-object]")].map(drawThumbnail));
document.body.dataset.ready = performance.now();
