import { copyButton, el } from "./dom.js";
import { MEASURE_NAMES, formatBytes, formatChange, formatExact, trend } from "./format.js";
import { Graph } from "./graph.js";
import { Group } from "./group.js";
import { distinctNames, shortSymbol } from "./names.js";

const MOST_PLACES = 3;
const MOST_THAT_GO = 8;

/**
 * The row's bytes in each measure. Those that one measure leaves out, such as zeroed data, count in the others.
 * @param {Group} group
 */
function sizeList(group) {
  const isRanked = group.trail.some((each) => each.isRest);
  const { cells } = isRanked ? group : Group.root({ ...group.view, hasEmptyCells: true }).follow(group.path);
  const rows = Object.keys(MEASURE_NAMES)
    .filter((measure) => group.cube.sizes[measure])
    .flatMap((measure) => {
      const { size, change, droppable } = new Group({ ...group.view, measure }, cells);
      const amount = el("data", { value: `${size}`, title: formatExact(size) }, formatBytes(size));
      return el(
        "div",
        {},
        el("dt", "caption", MEASURE_NAMES[measure]),
        el("dd", {}, amount),
        change !== 0 && group.cube.old && el("dd", `caption text ${trend(change)}`, formatChange(change)),
        droppable > 0 && el("dd", "caption", `${formatBytes(droppable)} droppable`),
      );
    });
  return el("dl", "sizes", ...rows);
}

/** Slow work waits for this, so that what is ready shows at once. */
function afterPaint() {
  return new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
}

/** A panel about one row: its whole name, its sizes, what keeps it and what it keeps. */
export class Details {
  /**
   * @param {Cube} cube
   * @param {(path: string[]) => void} open Shows another row's details.
   * @param {() => void} close
   */
  constructor(cube, open, close) {
    this.cube = cube;
    this.open = open;
    this.close = close;
    this.graph = afterPaint().then(() => Graph.unpack(cube, cube.graph));
    this.element = el("aside", { className: "card details", ariaLabel: "Details", hidden: true });
  }

  /** @param {Group} [group] */
  async show(group) {
    this.element.hidden = !group;
    if (!group) return this.element.replaceChildren();
    const rest = el("div", { ariaBusy: "true" });
    this.element.replaceChildren(
      el(
        "div",
        "heading",
        el("span", "caption", group.step?.test === "/" ? "folder" : group.dimension),
        copyButton("Copy name", () => group.name),
        el("button", { className: "plain", ariaLabel: "Close", onclick: this.close }, "✕"),
      ),
      el("h2", "whole", group.name),
      rest,
    );
    this.element.scrollTop = 0;
    await afterPaint();
    if (!rest.isConnected) return;
    rest.append(sizeList(group), this.places(group));
    const graph = await this.graph;
    await afterPaint();
    if (rest.isConnected) rest.append(...this.reasons(graph, group));
    rest.ariaBusy = null;
  }

  /**
   * Where else the row's bytes count.
   * @param {Group} group
   */
  places(group) {
    const lines = this.cube.dimensions
      .filter(({ name }) => name !== "symbol" && (name !== group.dimension || group.step?.test !== "="))
      .map((dimension) => ({ name: dimension.name, parts: group.namesAlong(dimension, MOST_PLACES) }))
      .filter(({ parts }) => parts.length > 1 || parts.some((part) => !part.startsWith("[no ")))
      .map(({ name, parts }) => [el("dt", "muted", name), el("dd", {}, parts.join(", "))]);
    return el("dl", "places", ...lines.flat());
  }

  /**
   * @param {Graph} graph
   * @param {Group} group
   */
  reasons(graph, group) {
    if (!group.size) return [el("p", "muted", "It is not in the new file.")];
    const subject = graph.subjectOf(group);
    if (!subject) return [el("p", "muted", "These bytes belong to no function or object.")];
    const { untraced, savingDoubt } = this.cube.graph;
    const chain = graph.chainTo(subject.nodes);
    const { bytes, ofCell } = graph.retainedBy(subject);
    const links = chain.map(({ name, role }) =>
      el("li", {}, role && el("span", "badge", role), this.symbolLink(name)),
    );
    const amount = el("data", { value: `${bytes}`, title: formatExact(bytes) }, formatBytes(bytes));
    return [
      el("h3", {}, "Why it is kept"),
      el("p", "verdict", verdictOn(chain, subject.isOp, untraced)),
      el("ol", "chain", ...links),
      el("h3", {}, "What would go with it"),
      el(
        "p",
        "retained",
        savingDoubt && "About ",
        amount,
        " shipped: itself, and all that only it keeps alive.",
        savingDoubt && el("span", "muted", ` This is an estimate: ${savingDoubt}.`),
      ),
      this.whatGoes(ofCell),
    ];
  }

  /**
   * @param {string} name
   * @param {string} text
   */
  symbolLink(name, text = shortSymbol(name)) {
    if (name.startsWith("[")) return el("span", "link muted", name);
    return el(
      "button",
      { className: "link", title: name, onclick: () => this.open([`symbol=${name}`]) },
      text,
    );
  }

  /** @param {Float64Array} ofCell */
  whatGoes(ofCell) {
    const cube = { ...this.cube, sizes: { ship: ofCell }, old: undefined, droppable: undefined };
    const groups = Group.root({ cube, measure: "ship", order: [] }).split("symbol", MOST_THAT_GO);
    const names = distinctNames(
      groups.map(({ name }) => name),
      shortSymbol,
    );
    const rows = groups.map(({ name, size, isRest }, index) =>
      el(
        "li",
        {},
        isRest
          ? el("span", "link muted", name)
          : this.symbolLink(name, `${names[index].text} ${names[index].hint}`.trim()),
        el("span", "muted", formatBytes(size)),
      ),
    );
    return el("ul", "goes", ...rows);
  }
}

/**
 * @param {import("./graph.js").Link[]} chain
 * @param {boolean} isOp
 * @param {string} [untraced] Why references may be missing.
 */
function verdictOn(chain, isOp, untraced) {
  if (isOp && chain.length) return "It is in the op table, so it stays whether or not a model uses it.";
  if (chain.slice(1).some(({ role }) => role)) return "No reference is known. It stays with a neighbour.";
  if (chain.length > 1) return "The shortest chain of references to it:";
  if (untraced) return `What uses it is not known: ${untraced}.`;
  if (chain.length) return "Nothing else in the file uses it, but it is a root.";
  return "No root reaches it. Linking with --gc-sections drops such code.";
}
