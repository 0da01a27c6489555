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
  const isScattered = bytes[0] === 1;
  let count = 0;
  for (let at = 1, last = 0; at < bytes.length; ) {
    let coded = 0;
    for (let scale = 1, more = true; more; scale *= 128) {
      more = bytes[at] >= 128;
      coded += (bytes[at++] & 127) * scale;
    }
    const value = coded % 2 ? -(coded + 1) / 2 : coded / 2;
    last = isScattered ? value : last + value;
    numbers[count++] = last;
  }
  return numbers.slice(0, count);
}

/** @param {Packed} packed */
export async function unpackIds(packed) {
  return new Int32Array(await unpackNumbers(packed));
}

/** @param {Packed} packed */
export async function unpackText(packed) {
  return new TextDecoder().decode(await inflate(packed));
}

/** @param {Record<string, Packed>} [packed] */
async function unpackSizes(packed) {
  if (!packed) return undefined;
  /** @type {Sizes} */
  const sizes = {};
  for (const [measure, column] of Object.entries(packed)) sizes[measure] = await unpackNumbers(column);
  for (const column of Object.values(sizes))
    if (column !== sizes.ship)
      for (let cell = 0; cell < column.length; cell++) column[cell] += sizes.ship[cell];
  return sizes;
}

/**
 * @param {PackedDimension} packed
 * @returns {Promise<Dimension>}
 */
async function unpackDimension(packed) {
  const text = await unpackText(packed.labels);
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
