// A zoom is a list of steps, each of which narrows the cells: "op is MatMul", "type is float64". Steps do not
// depend on the order of grouping, on the size shown or on a search, so a zoom outlives a change of any.
import { formatCount } from "./format.js";
import { selectCells } from "./selection.js";

/**
 * @typedef {object} View
 * @property {Cube} cube
 * @property {string} measure
 * @property {string[]} order The dimensions to split by, outermost first.
 * @property {string} [text] A search.
 * @property {boolean} [hasEmptyCells] Those with no bytes in this measure.
 * @property {string} [show] For a diff, one of CHANGES.
 */

/**
 * "=" keeps one label, "/" the labels in a folder, and "-" all but so many of the largest.
 * @typedef {{dimension: string, test: string, value: string}} Step
 */

/**
 * The cells of a group, sorted into parts. `partOfCell` follows the order of the group's cells.
 * @typedef {{steps: (part: number) => Step, partOfCell: Int32Array, count: number}} Parting
 */

/** Beyond these, a group's children are one more group, which opens in turn. */
const MOST_CHILDREN = 1000;

/** @param {string} text As "op=MatMul". */
function parseStep(text) {
  const [, dimension = "", test = "=", value = ""] = /^([a-z]+)([=/-])(.*)$/s.exec(text) ?? [];
  return { dimension, test, value };
}

/**
 * The deepest folder that holds all of the paths, with its last slash.
 * @param {string[]} paths
 */
function commonFolder(paths) {
  let folder = paths[0] ?? "";
  for (const path of paths) while (!path.startsWith(folder)) folder = folder.slice(0, -1);
  return folder.replace(/[^/\\]*$/, "");
}

/**
 * @param {Dimension} dimension
 * @param {Int32Array} cells
 * @returns {Parting}
 */
function partByLabel(dimension, cells) {
  const partOfLabel = new Int32Array(dimension.labels.length).fill(-1);
  const partOfCell = new Int32Array(cells.length);
  /** @type {number[]} */
  const labels = [];
  for (let at = 0; at < cells.length; at++) {
    const label = dimension.cells[cells[at]];
    if (partOfLabel[label] < 0) partOfLabel[label] = labels.push(label) - 1;
    partOfCell[at] = partOfLabel[label];
  }
  const steps = (/** @type {number} */ part) => ({
    dimension: dimension.name,
    test: "=",
    value: dimension.labels[labels[part]],
  });
  return { steps, partOfCell, count: labels.length };
}

/**
 * Joins files into the folders just below the one that holds them all: a/b/x.c, a/b/y.c and a/z.c become a/b/
 * and a/z.c.
 * @param {Parting} files
 * @returns {Parting}
 */
function partByFolder({ steps, partOfCell, count }) {
  const paths = Array.from({ length: count }, (_, part) => steps(part).value);
  const top = commonFolder(paths.filter((path) => !path.startsWith("[")));
  /** @type {Map<string, {part: number, paths: string[]}>} */
  const entries = new Map();
  const partOfFile = paths.map((path) => {
    const name = path.startsWith("[") ? path : path.slice(top.length).replace(/([/\\]).*/, "$1");
    const entry = entries.get(name) ?? { part: entries.size, paths: [] };
    entries.set(name, entry);
    entry.paths.push(path);
    return entry.part;
  });
  const joined = [...entries.values()].map(({ paths }) =>
    paths.length > 1 ? { test: "/", value: commonFolder(paths) } : { test: "=", value: paths[0] },
  );
  return {
    steps: (part) => ({ dimension: "source", ...joined[part] }),
    partOfCell: partOfCell.map((file) => partOfFile[file]),
    count: joined.length,
  };
}

/**
 * The indexes of the largest weights that are not negative, in descending order. Sorting all by index would
 * take too long for a library's symbols.
 * @param {Float64Array} weights
 * @param {number} most
 */
function largestOf(weights, most) {
  const least = Math.max(weights.slice().sort().at(-most) ?? 0, 0);
  const above = [];
  const tied = [];
  for (let index = 0; index < weights.length; index++)
    if (weights[index] > least) above.push(index);
    else if (weights[index] === least && tied.length < most) tied.push(index);
  return [...above.sort((a, b) => weights[b] - weights[a]), ...tied].slice(0, most);
}

/**
 * Sorts cells into one list for each rank, by counting.
 * @param {Int32Array} cells
 * @param {Int32Array} partOfCell
 * @param {Int32Array} rankOfPart
 * @param {number} ranks
 */
function dealCells(cells, partOfCell, rankOfPart, ranks) {
  const next = new Int32Array(ranks + 1);
  for (let at = 0; at < cells.length; at++) next[rankOfPart[partOfCell[at]] + 1]++;
  for (let rank = 0; rank < ranks; rank++) next[rank + 1] += next[rank];
  const sorted = new Int32Array(cells.length);
  const lists = Array.from({ length: ranks }, (_, rank) => sorted.subarray(next[rank], next[rank + 1]));
  for (let at = 0; at < cells.length; at++) sorted[next[rankOfPart[partOfCell[at]]]++] = cells[at];
  return lists;
}

/** @param {Group[]} groups */
export function joinCells(groups) {
  const joined = new Int32Array(groups.reduce((count, { cells }) => count + cells.length, 0));
  let at = 0;
  for (const { cells } of groups) {
    joined.set(cells, at);
    at += cells.length;
  }
  return joined;
}

/** Some cells of the cube, with their sums. It splits into the next dimension when first asked to. */
export class Group {
  /**
   * @param {View} view
   * @param {Int32Array} cells
   * @param {Group} [parent]
   * @param {Step} [step] From the parent to this group.
   */
  constructor(view, cells, parent, step) {
    this.view = view;
    this.cube = view.cube;
    this.cells = cells;
    this.parent = parent;
    this.step = step;
    this.dimension = step?.dimension ?? "";
    this.name = step?.value ?? "All";
    /** Its place among its siblings, and how many of them it stands for. */
    this.rank = 0;
    this.count = 1;
    this.size = this.sum(this.cube.sizes);
    this.old = this.sum(this.cube.old);
    this.droppable = this.sum(this.cube.droppable);
    this.change = this.size - this.old;
    /** @type {Group[] | undefined} */
    this.cached = undefined;
  }

  /** @param {View} view */
  static root(view) {
    return new Group(view, selectCells(view));
  }

  /** @param {Sizes} [sizes] */
  sum(sizes) {
    const bytes = sizes?.[this.view.measure];
    const { cells } = this;
    let total = 0;
    if (bytes) for (let at = 0; at < cells.length; at++) total += bytes[cells[at]];
    return total;
  }

  /**
   * What a tile's area stands for.
   * @param {number} size
   * @param {number} old
   */
  weigh(size = this.size, old = this.old) {
    return this.showsChanges ? Math.abs(size - old) : Math.max(size, old);
  }

  get showsChanges() {
    return Boolean(this.cube.old) && this.view.show !== "all";
  }

  /**
   * The group that some steps lead to. It may have no cells. A step that this cube cannot take is left out.
   * @param {string[]} path
   */
  follow(path) {
    return path.map(parseStep).reduce((/** @type {Group} */ group, step) => group.narrow(step), this);
  }

  /**
   * @param {Step} step
   * @returns {Group}
   */
  narrow(step) {
    const { test, value } = step;
    const dimension = this.cube.dimensions.find(({ name }) => name === step.dimension);
    if (!dimension) return this;
    if (test === "-") return this.beyond(step.dimension, Math.max(Math.trunc(Number(value)) || 0, 0));
    const passes = new Uint8Array(dimension.labels.length);
    dimension.labels.forEach((label, index) => {
      if (test === "/" ? label.startsWith(value) : label === value) passes[index] = 1;
    });
    const cells = new Int32Array(this.cells.length);
    let count = 0;
    for (let at = 0; at < cells.length; at++)
      if (passes[dimension.cells[this.cells[at]]]) cells[count++] = this.cells[at];
    return new Group(this.view, cells.subarray(0, count), this, step);
  }

  /**
   * @param {string} dimension
   * @param {number} skipped
   * @param {Int32Array} cells
   * @param {number} count Of the children that it stands for.
   */
  rest(dimension, skipped, cells, count) {
    const group = new Group(this.view, cells, this, { dimension, test: "-", value: `${skipped}` });
    return Object.assign(group, { name: `${formatCount(count)} more`, count });
  }

  /**
   * The same as `beyond`, from children that are at hand.
   * @param {number} skipped
   */
  lastChildren(skipped) {
    const last = this.children.slice(skipped);
    const count = last.reduce((sum, child) => sum + child.count, 0);
    return this.rest(last[0].dimension, skipped, joinCells(last), count);
  }

  /**
   * All children but the largest, as one group.
   * @param {string} name A dimension.
   * @param {number} skipped
   */
  beyond(name, skipped) {
    return this.split(name, skipped).find((group) => group.isRest) ?? this;
  }

  /**
   * A part's weight is negative if a diff leaves it out, since nothing in it changed.
   * @param {Parting} parting
   */
  weighParts({ partOfCell, count }) {
    const { sizes, old } = this.cube;
    const [now, before] = [sizes[this.view.measure], old?.[this.view.measure]];
    const [size, oldSize] = [new Float64Array(count), new Float64Array(count)];
    const isShown = new Uint8Array(count).fill(Number(!this.showsChanges));
    for (let at = 0; at < partOfCell.length; at++) {
      const cell = this.cells[at];
      size[partOfCell[at]] += now[cell];
      if (!before) continue;
      oldSize[partOfCell[at]] += before[cell];
      if (before[cell] !== now[cell]) isShown[partOfCell[at]] = 1;
    }
    for (let part = 0; part < count; part++)
      size[part] = isShown[part] ? this.weigh(size[part], oldSize[part]) : -1;
    return size;
  }

  /**
   * One group for each of the largest labels of a dimension, in descending order, and one for the rest.
   * @param {string} name
   * @returns {Group[]}
   */
  split(name, most = MOST_CHILDREN) {
    const dimension = this.cube.dimensions.find((each) => each.name === name);
    if (!dimension) return [];
    const byLabel = partByLabel(dimension, this.cells);
    const parting = name === "source" ? partByFolder(byLabel) : byLabel;
    const weights = this.weighParts(parting);
    const largest = largestOf(weights, most);

    const rankOfPart = new Int32Array(parting.count);
    let count = -largest.length;
    for (let part = 0; part < parting.count; part++) {
      rankOfPart[part] = weights[part] < 0 ? largest.length + 1 : largest.length;
      if (weights[part] >= 0) count++;
    }
    largest.forEach((part, rank) => (rankOfPart[part] = rank));
    const lists = dealCells(this.cells, parting.partOfCell, rankOfPart, largest.length + 2);
    const groups = largest.map((part, rank) => new Group(this.view, lists[rank], this, parting.steps(part)));
    if (count > 0) groups.push(this.rest(name, most, lists[most], count));
    groups.forEach((group, rank) => (group.rank = rank));
    return groups;
  }

  /** The dimensions that the zoom has not yet settled. */
  get levels() {
    const settled = this.trail.map(({ step }) => step?.test === "=" && step.dimension);
    return this.view.order.filter((name) => !settled.includes(name));
  }

  /** An inner level that would only repeat this group as its one child is passed over. */
  get children() {
    for (const [index, name] of this.cached ? [] : this.levels.entries()) {
      this.cached = this.split(name);
      if (this.cached.length > 1 || (index === 0 && (!this.parent || this.isRest))) break;
    }
    return (this.cached ??= []);
  }

  /** @returns {Group[]} From the root to this group. */
  get trail() {
    return [...(this.parent?.trail ?? []), this];
  }

  /** The steps to this group, as the address spells them. */
  get path() {
    return this.trail.flatMap(({ step }) => (step ? step.dimension + step.test + step.value : []));
  }

  get isRest() {
    return this.step?.test === "-";
  }

  /** Whether this is one of sizeprof's own rows, such as [core]. */
  get isBracketed() {
    return this.name.startsWith("[");
  }
}
