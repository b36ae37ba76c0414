// The chosen object, frame by frame: its pictures, its chart, and the controls that move through them.

const viewer = byId("viewer");
const slider = byId("slider");
const chosen = () => data.objects[state.object];
let drawing = Promise.resolve();
let playing = null; // while playing: when the next frame is due

function goTo(frame, isFinal = true) {
  setPlaying(false);
  change({ frame: clamp(frame, 0, chosen().frames.length - 1) }, isFinal ? "replace" : "none");
}

const frameChart = new TimeChart(byId("frame-chart"), {
  axisTitle: "frame",
  panelHeight: 44,
  tops: data.tops,
  onMove: goTo,
});

watch(["object"], () => {
  setPlaying(false);
  const object = chosen();
  viewer.classList.toggle("empty", !object);
  byId("chosen").textContent = object ? nameOf(object) : "No object matches the filter";
  byId("expression").textContent = object?.text ?? "";
  byId("about").textContent = object?.about ?? "";
  if (!object) return;
  slider.max = object.frames.length - 1;
  viewer.classList.toggle("without-video", !byId(`video-${object.video}`));
  frameChart.show(object.frames, object.values);
});

watch(["object", "frame", "zoom"], () => {
  const object = chosen();
  if (!object) return;
  slider.value = state.frame;
  slider.setAttribute("aria-valuetext", `frame ${object.frames[state.frame]}`);
  byId("frame").textContent = object.frames[state.frame];
  byId("zoom").value = state.zoom ?? (object.isSmall ? "masks" : "frame");
  frameChart.moveCursor(state.frame);
  drawing = drawPictures(state.object, state.frame);
});

async function drawPictures(index, frame) {
  viewer.setAttribute("aria-busy", true);
  const loaded = await loadFrame(index, frame);
  if (index !== state.object || frame !== state.frame) return; // a later call draws what is chosen now
  viewer.classList.toggle("unpictured", !loaded);
  if (loaded) {
    const masks = boxOf(loaded.truth, ...loaded.predictions);
    const zoomTo = { masks, truth: boxOf(loaded.truth) ?? masks }[byId("zoom").value];
    viewer.querySelectorAll("figure").forEach((figure, method) => {
      const counts = drawPicture(figure.querySelector(".picture"), chosen(), loaded, method, zoomTo);
      for (const [name, kind] of Object.entries(KINDS)) {
        figure.querySelector(`[data-count=${name}]`).textContent = `${counts[kind].toLocaleString("en")} px`;
      }
    });
  }
  viewer.setAttribute("aria-busy", false);
}

function setPlaying(isPlaying) {
  playing = isPlaying ? { due: performance.now() } : null;
  byId("play").textContent = isPlaying ? "Pause" : "Play";
}

/** Shows every frame: on a slow machine it plays slower, and skips none. */
async function togglePlaying() {
  if (playing) return goTo(state.frame);
  const last = chosen().frames.length - 1;
  if (state.frame === last) goTo(0);
  setPlaying(true);
  const mine = playing;
  while (state.frame < last) {
    const period = 1000 / byId("rate").value;
    mine.due = Math.max(mine.due + period, performance.now() - period);
    await Promise.all([drawing, new Promise((resolve) => setTimeout(resolve, mine.due - performance.now()))]);
    if (playing !== mine) return;
    change({ frame: state.frame + 1 }, "none");
  }
  goTo(last);
}

byId("play").addEventListener("click", togglePlaying);
byId("previous").addEventListener("click", () => goTo(state.frame - 1));
byId("next").addEventListener("click", () => goTo(state.frame + 1));
slider.addEventListener("input", () => goTo(slider.valueAsNumber, false));
slider.addEventListener("change", () => goTo(slider.valueAsNumber));
byId("zoom").addEventListener("change", ({ target }) => change({ zoom: target.value }));
byId("bare").addEventListener("change", ({ target }) => viewer.classList.toggle("bare", target.checked));
byId("enlarge").hidden = !document.fullscreenEnabled;
byId("enlarge").addEventListener("click", () =>
  document.fullscreenElement ? document.exitFullscreen() : viewer.requestFullscreen(),
);
addEventListener("popstate", () => setPlaying(false));

// The left and right arrows work anywhere. The keys that would scroll the page work only within the viewer.
document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (!chosen() || event.defaultPrevented || target.matches("select, [type=search], .scrolls")) return;
  const isWithin = viewer.contains(target);
  if (key === " " && (isWithin || table.tBodies[0].contains(target)) && !target.matches("#viewer :is(button, [type=checkbox])")) {
    event.preventDefault();
    if (!event.repeat) togglePlaying();
  } else if (isWithin || key.startsWith("Arrow")) {
    const moved = movedBy(event, state.frame, chosen().frames.length);
    if (moved !== undefined) goTo(moved, !event.repeat);
  }
});

// Browsers limit how often the address may change, so a key that is held writes it when it is let go.
document.addEventListener("keyup", ({ key }) => key.startsWith("Arrow") && change({}));
