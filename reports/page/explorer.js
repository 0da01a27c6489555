import { bar, el, searchBox, switcher } from "./dom.js";
import { formatBytes, formatChange, formatCount, formatGrowth, formatShare, trend } from "./format.js";
import { Group } from "./group.js";
import { SortableTable } from "./table.js";
import { Treemap, describe, paint } from "./treemap.js";
/** @import { Column } from "./table.js" */

/** @type {Record<string, string[]>} What each grouping zooms into. */
const NESTINGS = {
  op: ["op", "type", "module", "symbol"],
  type: ["type", "op", "symbol"],
  module: ["module", "op", "symbol"],
  kind: ["kind", "module", "symbol"],
  symbol: ["symbol", "kind"],
};

/**
 * The groupings on offer, with the one that the command asked for first.
 * @param {Cube} cube
 */
function listNestings(cube) {
  const usual = NESTINGS[cube.by[0]] ?? [];
  const tells = (/** @type {string} */ name) =>
    cube.dimensions.some((each) => each.name === name && each.labels.some((label) => !label.startsWith("[")));
  const offered = Object.entries(NESTINGS).filter(([name]) => name === "kind" || tells(name));
  if (!cube.by.every((name, level) => name === usual[level])) {
    offered.unshift([cube.by.join(" / "), cube.by.includes("symbol") ? cube.by : [...cube.by, "symbol"]]);
    return { offered: new Map(offered), first: offered[0][0] };
  }
  return { offered: new Map(offered), first: tells(cube.by[0]) ? cube.by[0] : offered[0][0] };
}

/** A treemap and a table of the same group, which zoom together. */
export class Explorer {
  /**
   * @param {Cube} cube
   * @param {Measure} measure
   */
  constructor(cube, measure) {
    const { offered, first } = listNestings(cube);
    this.cube = cube;
    this.measure = measure;
    this.nestings = offered;
    this.nesting = first;
    this.text = "";
    this.changesOnly = Boolean(cube.old);
    this.group = new Group(cube, measure, [], []);

    this.treemap = new Treemap((group) => this.zoom(group));
    this.table = new SortableTable(this.columns(), { sortBy: cube.old ? 3 : 1 });
    this.table.element.classList.add("compact");
    this.crumbs = el("nav", { className: "crumbs", ariaLabel: "Zoom" });
    this.status = el("span", { className: "muted", role: "status" });
    this.search = searchBox("Search ops, modules and symbols  ( / )", (text) => this.change({ text }));
    this.groupings = switcher(
      "Group by",
      [...offered.keys()].map((name) => [name, name]),
      first,
      (nesting) => this.change({ nesting }, []),
    );
    const show = switcher(
      "Show",
      [
        ["changes", "changes"],
        ["all", "everything"],
      ],
      "changes",
      (what) => this.change({ changesOnly: what === "changes" }),
    );
    this.element = el(
      "section",
      { className: "explorer", onkeydown: (event) => this.zoomOutByKey(event) },
      el("div", "toolbar", this.groupings, cube.old && show, this.search),
      el("div", "toolbar", this.crumbs, this.status, this.legend()),
      el("div", "split", this.treemap.element, this.table.element),
    );
  }

  legend() {
    const key = (/** @type {string} */ className, /** @type {string} */ text) =>
      el("span", {}, el("span", `swatch ${className}`), text);
    if (this.cube.old)
      return el(
        "span",
        "legend",
        key("grew", "grew"),
        key("shrank", "shrank"),
        "stronger colour: larger percentage",
      );
    return el("span", "legend", this.cube.droppable && key("hatched", "the models do not need this"));
  }

  /** @returns {Column<Group>[]} */
  columns() {
    /** @type {(heading: string, value: (group: Group) => number) => Column<Group>} */
    const bytes = (heading, value) => ({
      heading,
      value,
      show: (group) => formatBytes(value(group)),
      className: "number",
    });
    /** @type {Column<Group>} */
    const name = {
      heading: "Name",
      value: (group) => group.name.toLowerCase(),
      show: (group) => this.nameCell(group),
      className: "name",
    };
    if (this.cube.old) {
      return [
        name,
        bytes("Old", (group) => group.old),
        bytes("New", (group) => group.size),
        {
          ...bytes("Change", (group) => Math.abs(group.change)),
          show: (group) => el("span", `text ${trend(group.change)}`, formatChange(group.change)),
        },
        { ...bytes("Growth", (group) => group.change / group.old), show: formatGrowth },
      ];
    }
    const size = bytes("Size", (group) => group.size);
    if (this.cube.droppable)
      return [
        name,
        size,
        bytes("Needed", (group) => group.size - group.droppable),
        bytes("Droppable", (group) => group.droppable),
      ];
    const share = (/** @type {Group} */ { size }) =>
      el("span", "share", formatShare(size, this.group.size), bar(size / this.group.size));
    return [name, size, { ...size, heading: "Share", show: share }];
  }

  /** @param {Group} group */
  nameCell(group) {
    const swatch = el("span", "swatch");
    paint(swatch, group);
    return el("button", { title: describe(group), onclick: () => this.zoom(group) }, swatch, group.name);
  }

  /**
   * Applies new settings, and zooms as far along `path` as it still leads.
   * @param {Partial<Pick<Explorer, "measure" | "nesting" | "text" | "changesOnly">>} settings
   * @param {Group[]} [path]
   */
  change(settings, path = this.group.trail) {
    Object.assign(this, settings);
    let group = Group.root(this.cube, this.measure, this.nestings.get(this.nesting) ?? [], this.text);
    for (const { dimension, label } of path)
      group = group.children.find((child) => child.dimension === dimension && child.label === label) ?? group;
    this.draw(group);
  }

  /**
   * Shows a group that was found elsewhere, by op and then type.
   * @param {Group} group
   */
  reveal(group) {
    this.search.value = "";
    for (const input of this.groupings.querySelectorAll("input")) input.checked = input.value === "op";
    this.change({ nesting: "op", text: "" }, group.trail);
    this.table.body.querySelector("button")?.focus();
  }

  /**
   * The control that had the focus is about to go, so hand the focus to the one that follows from it.
   * @param {Group} group
   */
  zoom(group) {
    const left = this.group;
    const area = this.treemap.element.contains(document.activeElement)
      ? this.treemap.element
      : this.table.body;
    this.draw(group);
    const buttons = [...area.querySelectorAll("button")];
    const next =
      buttons.find((button) => left.parent === group && button.title === describe(left)) ?? buttons[0];
    next?.focus();
  }

  /** @param {KeyboardEvent} event */
  zoomOutByKey(event) {
    if (event.target !== this.search && this.group.parent && /^(Escape|Backspace)$/.test(event.key))
      this.zoom(this.group.parent);
  }

  /** @param {Group} group */
  draw(group) {
    this.group = group;
    const all = group.children.length || !group.parent ? group.children : [group];
    const rows = this.changesOnly ? all.filter((child) => child.hasChanged) : all;
    const crumbs = group.trail.map((each) =>
      el(
        "button",
        { title: each.name, ariaCurrent: each === group ? "location" : null, onclick: () => this.zoom(each) },
        each.name,
      ),
    );
    this.crumbs.replaceChildren(...crumbs);
    const amount = this.cube.old ? formatChange(group.change) : formatBytes(group.size);
    const named = rows.filter((row) => !row.isBracketed).length;
    const plural = named === 1 ? "" : "s";
    const count = named ? `, ${formatCount(named)} ${rows[0].dimension}${plural}` : "";
    this.status.textContent = `${amount}${count}${this.text && " where a name matches"}`;
    const nothing = this.changesOnly ? "Nothing changed." : "No bytes.";
    this.table.empty.textContent = this.text ? "No name matches." : nothing;
    this.element.classList.toggle(
      "wordy",
      Boolean(this.cube.old) || rows.some((row) => row.name.length > 48),
    );
    this.table.setRows(rows);
    this.treemap.show(rows, (each) =>
      this.changesOnly ? Math.abs(each.change) : Math.max(each.size, each.old),
    );
  }
}
