// Which cells of the cube a search and a diff's filter let through.

/** What a diff can show. The first is the default. */
export const CHANGES = ["changed", "new", "gone", "grown", "shrunk", "all"];

/**
 * For each cell, whether one of its labels passes the test that is made for its dimension.
 * @param {Cube} cube
 * @param {(dimension: Dimension) => (label: number) => boolean} makeTest
 * @param {Dimension[]} dimensions
 */
function cellsWithLabel(cube, makeTest, dimensions = cube.dimensions) {
  const marked = new Uint8Array(cube.sizes.file.length);
  for (const dimension of dimensions) {
    const { labels, cells } = dimension;
    const test = makeTest(dimension);
    const passes = new Uint8Array(labels.length);
    for (let label = 0; label < labels.length; label++) passes[label] = Number(test(label));
    if (!passes.includes(1)) continue;
    for (let cell = 0; cell < marked.length; cell++) marked[cell] |= passes[cells[cell]];
  }
  return marked;
}

/**
 * @param {Dimension} dimension
 * @param {Float64Array} bytes For each cell.
 */
function sumByLabel({ labels, cells }, bytes) {
  const sums = new Float64Array(labels.length);
  for (let cell = 0; cell < cells.length; cell++) sums[cells[cell]] += bytes[cell];
  return sums;
}

/**
 * Bytes are new if any of their names is, be it the symbol or the op. They have grown if their symbol has.
 * @param {Cube} cube
 * @param {string} measure
 * @param {string} show One of CHANGES.
 */
function cellsThatChanged(cube, measure, show) {
  /** @type {Record<string, (old: number, size: number) => boolean>} */
  const tests = {
    new: (old) => old === 0,
    gone: (_, size) => size === 0,
    grown: (old, size) => old > 0 && size > old,
    shrunk: (old, size) => size > 0 && size < old,
  };
  const before = cube.old?.[measure];
  if (!before || !tests[show]) return undefined;
  const makeTest = (/** @type {Dimension} */ dimension) => {
    const old = sumByLabel(dimension, before);
    const sizes = sumByLabel(dimension, cube.sizes[measure]);
    return (/** @type {number} */ label) => tests[show](old[label], sizes[label]);
  };
  const deciding = /^(new|gone)$/.test(show) ? /^(symbol|op|module|binary)$/ : /^symbol$/;
  return cellsWithLabel(
    cube,
    makeTest,
    cube.dimensions.filter(({ name }) => deciding.test(name)),
  );
}

/**
 * @param {Cube} cube
 * @param {string} text
 */
function cellsThatMatch(cube, text) {
  const wanted = text.toLowerCase();
  return cellsWithLabel(cube, (dimension) => (label) => dimension.searchable[label].includes(wanted));
}

/** The last search, which zooming asks for again and again. */
let remembered = { text: "", matches: new Uint8Array() };

/** @param {import("./group.js").View} view */
export function selectCells({ cube, measure, text = "", show = "all", hasEmptyCells = false }) {
  if (text && text !== remembered.text) remembered = { text, matches: cellsThatMatch(cube, text) };
  const changed = cellsThatChanged(cube, measure, show);
  const sizes = cube.sizes[measure];
  const old = cube.old?.[measure] ?? sizes;
  const matches = text ? remembered.matches : undefined;
  const cells = new Int32Array(sizes.length);
  let count = 0;
  for (let cell = 0; cell < sizes.length; cell++)
    if (
      (hasEmptyCells || sizes[cell] > 0 || old[cell] > 0) &&
      (!matches || matches[cell]) &&
      (!changed || changed[cell])
    )
      cells[count++] = cell;
  return cells.subarray(0, count);
}
