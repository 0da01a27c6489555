import { el, searchBox } from "./dom.js";
import { formatBytes, formatChange, trend } from "./format.js";
import { Group, joinCells } from "./group.js";
import { SortableTable } from "./table.js";
import { describe } from "./treemap.js";
/** @import { Address } from "./address.js" */
/** @import { Column } from "./table.js" */

/** Ops down, element types across, with colour for the bytes of each pair. */
export class Grid {
  /**
   * @param {Cube} cube
   * @param {Address} address
   */
  constructor(cube, address) {
    this.cube = cube;
    this.address = address;
    this.measure = "";
    /** @type {(text: string) => void} */
    this.filter = () => {};
    this.holder = el("div", "grid");
    this.search = searchBox("Search ops  ( / )", (op) => address.amend({ op }));
    const help = el(
      "span",
      "muted",
      "The bytes that only this op keeps alive, by element type. Pick a cell to see its symbols.",
    );
    this.element = el("section", {}, el("div", "toolbar", help, this.search), this.holder);
  }

  /** @param {Group} [group] */
  amount(group) {
    return (this.cube.old ? group?.change : group?.size) ?? 0;
  }

  /**
   * @param {Group | undefined} group
   * @param {number} largest The amount that gets the strongest colour.
   */
  cell(group, largest) {
    const amount = this.amount(group);
    if (!group || !amount) return "";
    const className = this.cube.old ? `heat ${trend(amount)}` : "heat";
    const text = this.cube.old ? formatChange(amount) : formatBytes(amount);
    const button = el(
      "button",
      {
        className,
        title: describe(group),
        onclick: () =>
          this.address.go({ tab: "explore", zoom: group.path, search: undefined, details: undefined }),
      },
      text,
    );
    button.style.setProperty("--heat", `${Math.min(Math.sqrt(Math.abs(amount) / largest), 1)}`);
    return button;
  }

  /** @param {string} measure */
  draw(measure) {
    const text = this.address.get("op") ?? "";
    if (measure !== this.measure) this.build(measure);
    if (this.search.value.trim() !== text) this.search.value = text;
    this.filter(text.toLowerCase());
  }

  /** @param {string} measure */
  build(measure) {
    this.measure = measure;
    const view = { cube: this.cube, measure, order: ["op", "type"], show: "changed" };
    const all = Group.root(view).split("op", Infinity);
    const ops = all.filter((op) => !op.isBracketed || op.name === "[shared by ops]");
    const types = new Group(view, joinCells(ops))
      .split("type")
      .filter((type) =>
        ops.some((op) => op.children.some((pair) => pair.name === type.name && this.amount(pair))),
      );
    const pairs = ops.filter((op) => !op.isBracketed).flatMap((op) => op.children);
    const largest = pairs.reduce((most, pair) => Math.max(most, Math.abs(this.amount(pair))), 1);
    const format = this.cube.old ? formatChange : formatBytes;
    /** @type {(op: Group, type: Group) => Group | undefined} */
    const pair = (op, type) => op.children.find((each) => each.name === type.name);
    /** @type {Column<Group>[]} */
    const columns = [
      { heading: "Op", value: (op) => op.name.toLowerCase(), show: (op) => op.name },
      {
        heading: "Total",
        value: (op) => Math.abs(this.amount(op)),
        show: (op) => format(this.amount(op)),
        className: "number",
      },
      ...types.map((type) => ({
        heading: type.name,
        help: `${format(this.amount(type))} in all`,
        value: (/** @type {Group} */ op) => Math.abs(this.amount(pair(op, type))),
        show: (/** @type {Group} */ op) => this.cell(pair(op, type), largest),
        className: "number pair",
      })),
    ];
    const table = new SortableTable(columns, { sortBy: 1 });
    this.filter = (text) => table.setRows(ops.filter((op) => op.name.toLowerCase().includes(text)));
    this.holder.replaceChildren(table.element);
  }
}
