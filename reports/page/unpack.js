// Undoes html_pack.c.

/** @param {Packed} packed */
function inflate(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const reader = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(reader).arrayBuffer();
}

/** @param {Packed} packed */
export async function unpackNumbers(packed) {
  const bytes = new Uint8Array(await inflate(packed));
  const numbers = new Float64Array(bytes.length);
  let count = 0;
  for (let at = 0, last = 0; at < bytes.length; ) {
    let coded = 0;
    for (let scale = 1, more = true; more; scale *= 128) {
      more = bytes[at] >= 128;
      coded += (bytes[at++] & 127) * scale;
    }
    last += coded % 2 ? -(coded + 1) / 2 : coded / 2;
    numbers[count++] = last;
  }
  return numbers.slice(0, count);
}

/** @param {Packed} packed */
export async function unpackIds(packed) {
  return new Int32Array(await unpackNumbers(packed));
}

/** @param {Record<string, Packed>} [packed] */
async function unpackSizes(packed) {
  if (!packed) return undefined;
  /** @type {Sizes} */
  const sizes = {};
  for (const [measure, column] of Object.entries(packed)) sizes[measure] = await unpackNumbers(column);
  return sizes;
}

/**
 * @param {PackedDimension} packed
 * @returns {Promise<Dimension>}
 */
async function unpackDimension(packed) {
  const text = new TextDecoder().decode(await inflate(packed.labels));
  const labels = text.split("\n").slice(0, -1);
  const searchable = text.toLowerCase().split("\n").slice(0, -1);
  return { ...packed, labels, searchable, cells: await unpackIds(packed.cells) };
}

/**
 * @param {PackedCube} packed
 * @returns {Promise<Cube>}
 */
export async function unpackCube(packed) {
  return {
    ...packed,
    dimensions: await Promise.all(packed.dimensions.map(unpackDimension)),
    sizes: (await unpackSizes(packed.sizes)) ?? {},
    old: await unpackSizes(packed.old),
    droppable: await unpackSizes(packed.droppable),
  };
}
