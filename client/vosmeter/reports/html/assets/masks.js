// Unpacks the masks and the video's frames that the page carries. chunks.py describes the format.

/** Remembers the last few answers of `load`. */
function remembered(count, load) {
  const answers = new Map();
  return (...key) => {
    const name = key.join();
    if (!answers.has(name)) answers.set(name, load(...key));
    if (answers.size > count) answers.delete(answers.keys().next().value);
    return answers.get(name);
  };
}

const carried = remembered(16, (id) => JSON.parse(byId(id)?.textContent ?? "null"));

const chunkOf = remembered(16, async (object, chunk) => {
  const deflated = Uint8Array.from(atob(carried(`masks-${object}`)[chunk]), (letter) => letter.charCodeAt(0));
  const inflating = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"));
  return unpacked(await new Response(inflating).arrayBuffer());
});

/** A chunk's masks. Each is a flat list of its runs: row, first column, column after the last, and so on. */
function unpacked(buffer) {
  const maskCount = new Uint32Array(buffer, 0, 1)[0];
  const runCounts = new Uint32Array(buffer, 4, maskCount);
  const planes = new Uint8Array(buffer, 4 + 4 * maskCount);
  const total = planes.length / 6;
  const runs = new Uint16Array(3 * total);
  for (let column = 0; column < 3; column++) {
    const low = planes.subarray(column * total);
    const high = planes.subarray((3 + column) * total);
    for (let run = 0, value = 0; run < total; run++) {
      value = (value + low[run] + 256 * high[run] - 128) & 0xffff;
      runs[3 * run + column] = value;
    }
  }
  let end = 0;
  return [...runCounts].map((count) => runs.subarray(end, (end += 3 * count)));
}

/** One frame of an object as {truth, predictions, video}, or null if the page does not carry its masks. */
async function loadFrame(index, frame) {
  const object = data.objects[index];
  const chunks = carried(`masks-${index}`);
  const chunk = Math.floor(frame / data.chunkFrames);
  if (!chunks?.[chunk]) return null;
  const [masks, video] = await Promise.all([chunkOf(index, chunk), videoFrame(object.video, object.frames[frame])]);
  if (chunks[chunk + 1]) chunkOf(index, chunk + 1); // so that playing never waits
  const layers = 1 + data.methods.length;
  const first = (frame % data.chunkFrames) * layers;
  const [truth, ...predictions] = masks.slice(first, first + layers);
  return { truth, predictions, video };
}

async function videoFrame(video, number) {
  const jpeg = carried(`video-${video}`)?.[number];
  if (!jpeg) return null;
  const image = new Image();
  await new Promise((resolve) => Object.assign(image, { onload: resolve, src: `data:image/jpeg;base64,${jpeg}` }));
  return image;
}
