// What keeps a row's bytes in the file, and what would go with them. These are the walks of `sizeprof why`
// (reports/answers/why*.c, analyzer/profile/chains.c), on the graph that html_graph.c writes.
import { unpackIds, unpackNumbers, unpackText } from "./unpack.js";
/** @import { Group } from "./group.js" */

const NODE_REPLACEABLE = 1;
const NODE_NAMED = 2;
const NODE_HOLDS_OBJECT = 4;
const NODE_ITEM = 8;
/** Beyond the ids of all nodes: the mark of a root in a search. */
const NO_PARENT = 2 ** 31 - 1;

/** @typedef {{name: string, role: string, cell: number}} Link */

export class Graph {
  /**
   * @param {Cube} cube
   * @param {PackedGraph} packed
   */
  static async unpack(cube, packed) {
    /** @type {Record<string, Int32Array>} */
    const columns = {};
    for (const [name, column] of Object.entries(packed.columns)) columns[name] = await unpackIds(column);
    const rowNames = (await unpackText(packed.rowNames)).split("\n");
    return new Graph(cube, packed, columns, await unpackNumbers(packed.heldBytes), rowNames);
  }

  /**
   * @param {Cube} cube
   * @param {PackedGraph} packed
   * @param {Record<keyof PackedGraph["columns"], Int32Array>} columns
   * @param {Float64Array} heldBytes
   * @param {string[]} rowNames
   */
  constructor(cube, packed, columns, heldBytes, rowNames) {
    this.cube = cube;
    this.packed = packed;
    this.columns = columns;
    this.heldBytes = heldBytes;
    this.count = columns.flags.length;
    this.registrations = Array.from(columns.rowNodes, (node, index) => {
      const [op, type, binary] = rowNames.slice(3 * index, 3 * index + 3);
      return { node, op, type, binary };
    });
    this.rows = new Map(this.registrations.map((row) => [row.node, row]));
    this.reachable = this.reach(new Uint8Array(this.count));
  }

  /** @param {Uint8Array} blocked */
  reach(blocked) {
    const { firstEdge, edges } = this.columns;
    const reached = new Uint8Array(this.count);
    const stack = new Int32Array(this.count);
    let height = 0;
    for (const start of this.packed.starts) stack[height++] = start;
    while (height > 0) {
      const node = stack[--height];
      for (let edge = firstEdge[node]; edge < firstEdge[node + 1]; edge++) {
        const next = edges[edge] >> 1;
        if (reached[next] || blocked[next]) continue;
        reached[next] = 1;
        stack[height++] = next;
      }
    }
    return reached;
  }

  /**
   * An op, or one type of it, goes when its registrations do.
   * @param {Group} group
   */
  registrationsOf({ trail, view }) {
    const steps = trail.flatMap(({ step }) => step ?? []);
    const value = (/** @type {string} */ name) => steps.find((step) => step.dimension === name)?.value;
    const isPlain = steps.every(
      ({ dimension, test }) => test === "=" && /^(op|type|binary)$/.test(dimension),
    );
    if (!isPlain || view.text) return [];
    return this.registrations.filter(
      ({ op, type, binary }) =>
        op === value("op") && (value("type") ?? type) === type && (value("binary") ?? binary) === binary,
    );
  }

  /**
   * The nodes that go when a row does, whoever refers to them; or undefined if its bytes belong to none.
   * @param {Group} group
   */
  subjectOf(group) {
    const { heldBy, heldIn, flags } = this.columns;
    const nodes = new Uint8Array(this.count);
    const registrations = this.registrationsOf(group);
    for (const { node } of registrations) nodes[node] = 1;
    if (registrations.length) return { nodes, isOp: true };

    const isOwn = new Uint8Array(this.cube.sizes.file.length);
    for (let at = 0; at < group.cells.length; at++) isOwn[group.cells[at]] = 1;
    for (let at = 0; at < heldBy.length; at++)
      if (heldIn[at] >= 0 && isOwn[heldIn[at]]) nodes[heldBy[at]] = 1;
    if (!nodes.includes(1)) return undefined;

    // A linker would take a template instance or a string from another object. So those go only if nothing
    // that stays needs them, unless the row holds nothing else.
    const isPlace = /^(module|source|object)$/.test(group.dimension);
    if (nodes.some((marked, node) => marked && !(flags[node] & NODE_REPLACEABLE)))
      for (let node = 0; node < this.count; node++)
        if (
          flags[node] & NODE_REPLACEABLE &&
          nodes[node] &&
          (isPlace || !(flags[node] & NODE_NAMED)) &&
          !this.rows.has(node)
        )
          nodes[node] = 0;
    return { nodes, isOp: false };
  }

  /**
   * The shipped bytes that would go with a subject: in all, and for each cell.
   * @param {{nodes: Uint8Array, isOp: boolean}} subject
   */
  retainedBy({ nodes, isOp }) {
    const { heldBy, heldIn, flags, objects } = this.columns;
    const blocked = nodes.slice();
    const stays = new Uint8Array(this.count);
    for (let node = 0; node < this.count; node++) {
      if (!(flags[node] & NODE_HOLDS_OBJECT)) continue;
      if (!nodes[node]) stays[objects[node]] = 1;
      blocked[objects[node]] = 1 - stays[objects[node]];
    }
    const reached = this.reach(blocked);
    const ofCell = new Float64Array(this.cube.sizes.file.length);
    let bytes = 0;
    for (let at = 0; at < heldBy.length; at++) {
      const node = heldBy[at];
      const goesUnreached = !isOp && (blocked[node] || (objects[node] >= 0 && !reached[objects[node]]));
      if (this.reachable[node] ? reached[node] : !goesUnreached) continue;
      bytes += this.heldBytes[at];
      if (heldIn[at] >= 0) ofCell[heldIn[at]] += this.heldBytes[at];
    }
    return { bytes, ofCell };
  }

  /**
   * A breadth-first search from some roots. Returns the first target that it meets, or -1.
   * @param {Uint8Array} targets
   * @param {number[]} roots
   * @param {boolean} followsTies
   * @param {Int32Array} parents Gets the node before each.
   */
  search(targets, roots, followsTies, parents) {
    const { firstEdge, edges, flags } = this.columns;
    const queue = new Int32Array(this.count);
    let tail = 0;
    parents.fill(-1);
    for (const root of roots) {
      if (targets[root] || parents[root] >= 0) continue;
      parents[root] = NO_PARENT;
      queue[tail++] = root;
    }
    for (let head = 0; head < tail; head++) {
      const node = queue[head];
      for (let edge = firstEdge[node]; edge < firstEdge[node + 1]; edge++) {
        const next = edges[edge] >> 1;
        if (parents[next] >= 0 || !(flags[next] & NODE_ITEM) || (edges[edge] & 1 && !followsTies)) continue;
        parents[next] = node;
        if (targets[next]) return next;
        queue[tail++] = next;
      }
    }
    return -1;
  }

  /**
   * The shortest way from a root to the targets, or none. A use tells more than being a root, an export more
   * than an initializer, and a reference more than a tie.
   * @param {Uint8Array} targets
   * @returns {Link[]}
   */
  chainTo(targets) {
    const { roots, rootKinds } = this.columns;
    const kindOf = (/** @type {number} */ index) => this.packed.rootKinds[rootKinds[index]];
    const all = [...roots];
    const callers = all.filter((_, index) => kindOf(index) !== "static initializer");
    const parents = new Int32Array(this.count);
    let last = this.search(targets, callers, false, parents);
    if (last < 0) last = this.search(targets, all, false, parents);
    const own = all.findIndex((root) => targets[root]);
    if (last < 0 && own >= 0) return [this.link(all[own], kindOf(own))];
    if (last < 0) last = this.search(targets, all, true, parents);
    const chain = [];
    for (let node = last; node >= 0 && node !== NO_PARENT; node = parents[node]) {
      const parent = parents[node];
      const role = parent === NO_PARENT ? kindOf(all.indexOf(node)) : this.tieBetween(parent, node);
      chain.unshift(this.link(node, role));
    }
    return chain;
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  tieBetween(from, to) {
    const { firstEdge, edges } = this.columns;
    const refers = edges.subarray(firstEdge[from], firstEdge[from + 1]).includes(to << 1);
    return refers ? "" : "no reference, but linked as one piece";
  }

  /**
   * @param {number} node
   * @param {string} role
   * @returns {Link}
   */
  link(node, role) {
    const row = this.rows.get(node);
    if (row) return { name: `[registration of ${row.op}]`, role, cell: -1 };
    const cell = this.columns.heldIn[this.columns.heldBy.indexOf(node)] ?? -1;
    const symbols = this.cube.dimensions.find(({ name }) => name === "symbol");
    return { name: symbols?.labels[symbols.cells[cell]] ?? "[not on this page]", role, cell };
  }
}
