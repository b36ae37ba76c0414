// Draws one method's mask against the truth, pixel for pixel, over the video's frame.

// A pixel's kind has one bit for the truth and one for the prediction.
const [MISSED, EXTRA, BOTH] = [1, 2, 3];
const KINDS = { missed: MISSED, extra: EXTRA, both: BOTH };
const MAX_ZOOM = 8;
const ZOOM_MARGIN = 1.5;
const SPECK = 0.03; // a truth under this share of the frame's sides gets a ring

/** The bounding box of some masks, or null if they are empty. Right and bottom are exclusive. */
function boxOf(...masks) {
  let [left, top, right, bottom] = [Infinity, Infinity, 0, 0];
  for (const runs of masks) {
    for (let at = 0; at < runs.length; at += 3) {
      top = Math.min(top, runs[at]);
      bottom = Math.max(bottom, runs[at] + 1);
      left = Math.min(left, runs[at + 1]);
      right = Math.max(right, runs[at + 2]);
    }
  }
  return right ? { left, top, width: right - left, height: bottom - top } : null;
}

/** Draws into an element of the class "picture", and returns the number of pixels of each kind. */
function drawPicture(picture, object, { truth, predictions, video }, method, zoomTo) {
  const [backdrop, masks] = picture.querySelectorAll("canvas");
  const { width, height } = object;
  picture.style.setProperty("--shape", width / height);
  cleared(backdrop, video?.width ?? 1, video?.height ?? 1);
  if (video) backdrop.getContext("2d").drawImage(video, 0, 0);
  const counts = paintMasks(cleared(masks, width, height), truth, predictions[method], Boolean(video));

  const share = (box) => Math.max(box.width / width, box.height / height);
  const centre = (box) => [(box.left + box.width / 2) / width, (box.top + box.height / 2) / height];
  const scale = zoomTo ? clamp(1 / (ZOOM_MARGIN * share(zoomTo)), 1, MAX_ZOOM) : 1;
  const shift = zoomTo ? centre(zoomTo).map((at) => clamp(0.5 - at * scale, 1 - scale, 0)) : [0, 0];
  picture.firstElementChild.style.transform = `translate(${100 * shift[0]}%, ${100 * shift[1]}%) scale(${scale})`;
  masks.classList.toggle("enlarged", picture.clientWidth * scale > 2 * width);

  const [ring, speck] = [picture.querySelector(".ring"), boxOf(truth)];
  ring.hidden = !speck || share(speck) * scale > SPECK;
  if (speck) [ring.style.left, ring.style.top] = centre(speck).map((at, axis) => `${100 * (at * scale + shift[axis])}%`);
  return counts;
}

function cleared(canvas, width, height) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  context.clearRect(0, 0, width, height);
  return context;
}

/** Over a video a region is translucent, inside a solid outline. */
function paintMasks(context, truth, prediction, overVideo) {
  const counts = [0, 0, 0, 0];
  const box = boxOf(truth, prediction);
  if (!box) return counts;
  const { left, top, width, height } = box;
  const kinds = new Uint8Array(width * height);
  for (const [runs, bit] of [[truth, MISSED], [prediction, EXTRA]]) {
    for (let at = 0; at < runs.length; at += 3) {
      const row = (runs[at] - top) * width - left;
      for (let pixel = row + runs[at + 1], end = row + runs[at + 2]; pixel < end; pixel++) kinds[pixel] |= bit;
    }
  }
  const [outlines, fills] = [new Uint32Array(4), new Uint32Array(4)];
  for (const [name, kind] of Object.entries(KINDS)) {
    const { rgb, opacity } = data.colours[name];
    new Uint8Array(outlines.buffer).set([...rgb, 255], 4 * kind);
    new Uint8Array(fills.buffer).set([...rgb, overVideo ? 255 * opacity : 255], 4 * kind);
  }
  const image = context.createImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++, at++) {
      const kind = kinds[at];
      if (!kind) continue;
      const isInside =
        x > 0 && y > 0 && x < width - 1 && y < height - 1 &&
        kinds[at - 1] === kind && kinds[at + 1] === kind && kinds[at - width] === kind && kinds[at + width] === kind;
      pixels[at] = isInside ? fills[kind] : outlines[kind];
      counts[kind]++;
    }
  }
  context.putImageData(image, left, top);
  return counts;
}
