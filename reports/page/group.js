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
 * A group's cells, sorted into parts. `partAt` has the part of each, in their order.
 * @typedef {{steps: (part: number) => Step, partAt: Int32Array, count: number}} Parting
 */

/** Beyond these, a group's children are one more group, which opens in turn. */
const MOST_CHILDREN = 1000;

/** @param {number} count */
function nameOfRest(count) {
  return `${formatCount(count)} more`;
}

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

/** For each label, one more than its part. It is all zeros between calls of partByLabel. */
let partOfLabel = new Int32Array();

/**
 * A part for each label that the cells have. This takes no time for other labels, since a treemap asks it of
 * many small groups, and a library has hundreds of thousands of symbols.
 * @param {Dimension} dimension
 * @param {Int32Array} cells
 * @returns {Parting}
 */
function partByLabel({ name, labels, cells: labelOfCell }, cells) {
  if (partOfLabel.length < labels.length) partOfLabel = new Int32Array(labels.length);
  const known = partOfLabel;
  const partAt = new Int32Array(cells.length);
  const labelOfPart = new Int32Array(Math.min(labels.length, cells.length));
  let count = 0;
  for (let at = 0; at < cells.length; at++) {
    const label = labelOfCell[cells[at]];
    if (!known[label]) {
      labelOfPart[count++] = label;
      known[label] = count;
    }
    partAt[at] = known[label] - 1;
  }
  for (let part = 0; part < count; part++) known[labelOfPart[part]] = 0;
  const steps = (/** @type {number} */ part) => ({
    dimension: name,
    test: "=",
    value: labels[labelOfPart[part]],
  });
  return { steps, partAt, count };
}

/**
 * Joins files into the folders just below the one that holds them all: a/b/x.c, a/b/y.c and a/z.c become a/b/
 * and a/z.c.
 * @param {Parting} files
 * @returns {Parting}
 */
function partByFolder({ steps, partAt, count }) {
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
    partAt: partAt.map((file) => partOfFile[file]),
    count: joined.length,
  };
}

/**
 * The indexes of the largest weights that are not negative, in descending order. Sorting all would take too
 * long for a library's symbols, so those in the running are cut back whenever there are many.
 * @param {Float64Array} weights
 * @param {number} most
 */
function largestOf(weights, most) {
  const best = (/** @type {number[]} */ indexes) =>
    indexes.sort((a, b) => weights[b] - weights[a]).slice(0, most);
  /** @type {number[]} */
  let running = [];
  for (let index = 0, toBeat = -1; index < weights.length; index++) {
    if (weights[index] > toBeat) running.push(index);
    if (running.length <= 2 * most) continue;
    running = best(running);
    toBeat = weights[running[most - 1]];
  }
  return best(running);
}

/**
 * @param {Int32Array} cells
 * @param {Int32Array} partAt
 * @param {number} count
 * @param {Float64Array} bytes For each cell of the cube.
 */
function sumByPart(cells, partAt, count, bytes) {
  const sums = new Float64Array(count);
  for (let at = 0; at < cells.length; at++) sums[partAt[at]] += bytes[cells[at]];
  return sums;
}

/**
 * Sorts cells into one list for each rank, by counting.
 * @param {Int32Array} cells
 * @param {Int32Array} partAt
 * @param {Int32Array} rankOfPart
 * @param {number} ranks
 */
function dealCells(cells, partAt, rankOfPart, ranks) {
  const next = new Int32Array(ranks + 1);
  for (let at = 0; at < cells.length; at++) next[rankOfPart[partAt[at]] + 1]++;
  for (let rank = 0; rank < ranks; rank++) next[rank + 1] += next[rank];
  const sorted = new Int32Array(cells.length);
  const lists = Array.from({ length: ranks }, (_, rank) => sorted.subarray(next[rank], next[rank + 1]));
  for (let at = 0; at < cells.length; at++) sorted[next[rankOfPart[partAt[at]]]++] = cells[at];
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
    const child = this.cached?.find((each) => each.path.at(-1) === step.dimension + test + value);
    if (child) return child;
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
    return Object.assign(group, { name: nameOfRest(count), count });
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
  weighParts({ partAt, count }) {
    const { cells } = this;
    const [now, before] = [this.cube.sizes[this.view.measure], this.cube.old?.[this.view.measure]];
    const size = sumByPart(cells, partAt, count, now);
    if (!before) return size;
    const old = sumByPart(cells, partAt, count, before);
    const isShown = new Uint8Array(count).fill(Number(!this.showsChanges));
    for (let at = 0; at < cells.length; at++)
      if (before[cells[at]] !== now[cells[at]]) isShown[partAt[at]] = 1;
    return size.map((bytes, part) => (isShown[part] ? this.weigh(bytes, old[part]) : -1));
  }

  /**
   * The parts along a dimension: the largest in descending order, and how many others there are to show.
   * @param {Dimension} dimension
   * @param {number} most
   */
  rankParts(dimension, most) {
    const byLabel = partByLabel(dimension, this.cells);
    const parting = dimension.name === "source" ? partByFolder(byLabel) : byLabel;
    const weights = this.weighParts(parting);
    const largest = largestOf(weights, most);
    let others = -largest.length;
    for (let part = 0; part < weights.length; part++) if (weights[part] >= 0) others++;
    return { parting, weights, largest, others };
  }

  /**
   * The names of the groups that `split` would give.
   * @param {Dimension} dimension
   * @param {number} most
   */
  namesAlong(dimension, most) {
    const { parting, largest, others } = this.rankParts(dimension, most);
    return [...largest.map((part) => parting.steps(part).value), ...(others ? [nameOfRest(others)] : [])];
  }

  /**
   * One group for each of the largest labels of a dimension, in descending order, and one for the rest.
   * @param {string} name
   * @returns {Group[]}
   */
  split(name, most = MOST_CHILDREN) {
    const dimension = this.cube.dimensions.find((each) => each.name === name);
    if (!dimension) return [];
    const { parting, weights, largest, others } = this.rankParts(dimension, most);
    const rankOfPart = new Int32Array(parting.count);
    for (let part = 0; part < parting.count; part++)
      rankOfPart[part] = weights[part] < 0 ? largest.length + 1 : largest.length;
    largest.forEach((part, rank) => (rankOfPart[part] = rank));
    const lists = dealCells(this.cells, parting.partAt, rankOfPart, largest.length + 2);
    const groups = largest.map((part, rank) => new Group(this.view, lists[rank], this, parting.steps(part)));
    if (others > 0) groups.push(this.rest(name, most, lists[most], others));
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
