import { Details } from "./details.js";
import { bar, el, onSingleClick, searchBox, switcher } from "./dom.js";
import { formatBytes, formatChange, formatCount, formatGrowth, formatShare, trend } from "./format.js";
import { Group } from "./group.js";
import { distinctNames, shortName } from "./names.js";
import { CHANGES } from "./selection.js";
import { SortableTable } from "./table.js";
import { Treemap, describe, paint } from "./treemap.js";
/** @import { Address } from "./address.js" */
/** @import { Column } from "./table.js" */

/** @type {Record<string, string[]>} What each grouping zooms into, until the reader picks an order. */
const NESTINGS = {
  binary: ["op", "module", "symbol"],
  op: ["type", "module", "symbol"],
  type: ["op", "symbol"],
  module: ["op", "source", "symbol"],
  source: ["symbol"],
  kind: ["module", "symbol"],
  symbol: [],
};

/**
 * Without debug info, only the C library's start-up files have a source.
 * @param {Cube} cube
 */
function sourcesTell(cube) {
  const all = Group.root({ cube, measure: "ship", order: [] });
  return all.split("source").some((part) => !part.isBracketed && part.weigh() > all.weigh() / 20);
}

/**
 * The dimensions that tell something about this file, in the order of NESTINGS.
 * @param {Cube} cube
 */
function listGroupings(cube) {
  const tells = (/** @type {string} */ name) => {
    const labels = cube.dimensions.find((each) => each.name === name)?.labels ?? [];
    if (name === "binary") return labels.length > 1;
    if (name === "source") return sourcesTell(cube);
    if (name === "type" && !tells("op")) return false;
    return name === "kind" || name === "symbol" || labels.some((label) => !label.startsWith("["));
  };
  return [...new Set([...Object.keys(NESTINGS).filter(tells), ...cube.by])];
}

/** A treemap and a table of the same group, which zoom together, and the details of one row. */
export class Explorer {
  /**
   * @param {Cube} cube
   * @param {Address} address
   */
  constructor(cube, address) {
    this.cube = cube;
    this.address = address;
    this.groupings = listGroupings(cube);
    this.group = new Group({ cube, measure: cube.measure, order: [] }, new Int32Array());
    /** The settings that the group was drawn for. */
    this.drawnFor = { view: "", zoom: "" };
    /** @type {Map<Group, {text: string, hint: string}>} */
    this.names = new Map();

    this.treemap = new Treemap((group) => this.open(group));
    this.table = new SortableTable(this.columns(), {
      sortBy: cube.old ? 3 : 1,
      goesLast: (group) => group.isRest,
      decorate: (group, row) => (row.onclick = onSingleClick(() => this.open(group))),
    });
    this.table.element.classList.add("compact", "rows");
    this.details = new Details(
      cube,
      (path) => address.go({ details: path }),
      () => address.amend({ details: undefined }),
    );
    this.crumbs = el("nav", { className: "crumbs", ariaLabel: "Zoom" });
    this.status = el("span", { className: "muted", role: "status" });
    this.search = searchBox("Search all names  ( / )", (search) => address.amend({ search }));
    this.first = switcher(
      "Group by",
      this.groupings.map((name) => [name, name]),
      (name) => this.regroup(this.nestingOf([name])),
    );
    this.later = el("div", "order");
    this.changes = switcher(
      "Show",
      CHANGES.map((name) => [name, name]),
      (show) => address.go({ show, zoom: this.lastingPath() }),
    );
    this.element = el(
      "section",
      "explorer",
      el("div", "toolbar", this.first.element, this.later, cube.old && this.changes.element, this.search),
      el("div", "toolbar", this.crumbs, this.status, this.legend()),
      el("div", "split", this.treemap.element, this.table.element, this.details.element),
    );
  }

  /**
   * Completes an order that has a start.
   * @param {string[]} start
   */
  nestingOf(start) {
    const rest = start.includes("symbol") ? [] : (NESTINGS[start[start.length - 1]] ?? ["symbol"]);
    return [...new Set([...start, ...rest])].filter((name) => this.groupings.includes(name));
  }

  get order() {
    const chosen = (this.address.get("by") ?? "").split(",").filter((name) => this.groupings.includes(name));
    return chosen.length ? [...new Set(chosen)] : this.nestingOf(this.cube.by);
  }

  /** The zoom without its steps into "107 more", which mean something else in another view. */
  lastingPath() {
    return this.group.path.filter((_, index) => !this.group.trail[index + 1].isRest);
  }

  /** @param {string[]} order */
  regroup(order) {
    this.address.go({ by: order.join(","), zoom: this.lastingPath() });
  }

  /** A menu for each level after the first, and an empty one to add a level. */
  drawOrder() {
    const { order } = this;
    const focused = [...this.later.querySelectorAll("select")].findIndex((menu) => menu.matches(":focus"));
    const levels = Math.min(order.length + Number(!order.includes("symbol")), this.groupings.length);
    const menus = Array.from({ length: levels - 1 }, (_, index) => {
      const before = order.slice(0, index + 1);
      const choices = this.groupings.filter((name) => !before.includes(name));
      const menu = el("select", { ariaLabel: `Level ${index + 2}` });
      menu.append(...choices.map((name) => el("option", { value: name }, name)));
      menu.value = order[index + 1] ?? "";
      menu.onchange = () => {
        const chosen = [...new Set([...before, menu.value, ...order.slice(index + 1)])];
        this.regroup(menu.value === "symbol" ? [...before, "symbol"] : chosen);
      };
      return menu;
    });
    this.first.choose(order[0]);
    this.later.replaceChildren(...menus.map((menu) => el("label", {}, el("span", "caption", "then"), menu)));
    menus[focused]?.focus();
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
        "stronger: larger percentage",
      );
    return el("span", "legend", this.cube.droppable && key("hatched", "the models do not need this"));
  }

  /** @returns {Column<Group>[]} */
  columns() {
    /** @type {(heading: string, value: (group: Group) => number, className?: string) => Column<Group>} */
    const bytes = (heading, value, className = "") => ({
      heading,
      value,
      show: (group) => formatBytes(value(group)),
      className: `number ${className}`,
    });
    /** @type {Column<Group>} */
    const name = {
      heading: "Name",
      value: (group) => this.names.get(group)?.text.toLowerCase() ?? "",
      show: (group) => this.nameCell(group),
      className: "name",
    };
    /** @type {Column<Group>} */
    const info = { heading: "", value: () => 0, show: (group) => this.infoCell(group), className: "info" };
    if (this.cube.old) {
      return [
        name,
        bytes("Old", (group) => group.old, "spare"),
        bytes("New", (group) => group.size, "spare"),
        {
          ...bytes("Change", (group) => Math.abs(group.change)),
          show: (group) => el("span", `text ${trend(group.change)}`, formatChange(group.change)),
        },
        { ...bytes("Growth", (group) => group.change / group.old, "spare"), show: formatGrowth },
        info,
      ];
    }
    const size = bytes("Size", (group) => group.size);
    if (this.cube.droppable) {
      const needed = bytes("Needed", (group) => group.size - group.droppable, "spare");
      return [name, size, needed, bytes("Droppable", (group) => group.droppable), info];
    }
    const share = (/** @type {Group} */ { size }) =>
      el("span", "share", formatShare(size, this.group.size), bar(size / this.group.size));
    return [name, size, { ...bytes("Share", (group) => group.size, "spare"), show: share }, info];
  }

  /** @param {Group} group */
  nameCell(group) {
    const { text, hint } = this.names.get(group) ?? {};
    const swatch = el("span", "swatch");
    paint(swatch, group);
    const isOptional = group.dimension === "module" && this.cube.optionalModules.includes(group.name);
    return el(
      "button",
      { title: describe(group) },
      swatch,
      el("span", "words", el("span", "label", text), hint && el("span", "hint", ` ${hint}`)),
      isOptional && el("span", "badge", "optional"),
    );
  }

  /** @param {Group} group */
  infoCell(group) {
    const button = el("button", { ariaLabel: "Details", title: "Details" }, "i");
    button.onclick = (event) => {
      event.stopPropagation();
      this.address.go({ details: group.path });
    };
    return button;
  }

  /**
   * Zooms into a group, if anything lies within it. Its details open too, unless they would hide the zoom.
   * @param {Group} group
   */
  open(group) {
    if (!group.levels.length) return this.address.go({ details: group.path });
    const hasRoom = matchMedia("(min-width: 1200px)").matches;
    this.zoom(group, hasRoom && !group.isRest);
  }

  /**
   * The control that had the focus is about to go, so hand the focus to the one that follows from it.
   * @param {Group} group
   * @param {boolean} showsDetails
   */
  zoom(group, showsDetails = !this.details.element.hidden) {
    const left = describe(this.group);
    const isInTreemap = this.treemap.element.contains(document.activeElement);
    this.address.go({ zoom: group.path, details: showsDetails ? group.path : undefined });
    const buttons = [...(isInTreemap ? this.treemap.element : this.table.body).querySelectorAll("button")];
    (buttons.find((button) => button.title === left) ?? buttons[0])?.focus({ preventScroll: true });
  }

  /** Closes the details of a row, or else goes up a level. */
  stepBack() {
    const details = this.address.getAll("details");
    if (details.length && `${details}` !== `${this.group.path}`) this.address.amend({ details: undefined });
    else if (this.group.parent) this.zoom(this.group.parent);
  }

  /** @param {string} measure */
  draw(measure) {
    const { address, cube, order } = this;
    const text = address.get("search")?.trim() ?? "";
    const view = { cube, measure, order, text, show: address.oneOf("show", CHANGES) };
    const details = address.getAll("details");
    const zoom = address.getAll("zoom");
    const settings = { view: JSON.stringify([measure, order, text, view.show]), zoom: JSON.stringify(zoom) };
    const isSameView = settings.view === this.drawnFor.view;
    const isNew = !isSameView || settings.zoom !== this.drawnFor.zoom;
    // The old root remembers its children.
    if (isNew) this.group = (isSameView ? this.group.trail[0] : Group.root(view)).follow(zoom);
    this.drawnFor = settings;

    // A row that the details link to may lie outside the search.
    let subject = details.length ? this.group : undefined;
    if (subject && `${details}` !== `${subject.path}`) subject = subject.trail[0].follow(details);
    if (subject?.cells.length === 0)
      subject = Group.root({ cube, measure, order, show: "all" }).follow(details);
    this.details.show(subject?.cells.length ? subject : undefined);
    if (!isNew) return;
    if (this.search.value.trim() !== text) this.search.value = text;
    this.changes.choose(view.show);
    this.drawOrder();
    this.drawGroup();
  }

  drawGroup() {
    const { group } = this;
    const isLeaf = group.parent && !group.levels.length && group.cells.length;
    const rows = isLeaf ? [group] : group.children;
    const byName = new Map(rows.map((row) => [row.name, row]));
    const names = distinctNames(
      rows.map(({ name }) => name),
      (name) => shortName(byName.get(name) ?? group),
    );
    this.names = new Map(rows.map((row, index) => [row, names[index]]));
    const crumbs = group.trail.map((each) =>
      el(
        "button",
        {
          title: each.name,
          ariaCurrent: each === group ? "location" : null,
          onclick: onSingleClick(() => this.zoom(each)),
        },
        shortName(each),
      ),
    );
    this.crumbs.replaceChildren(...crumbs);
    this.status.textContent = this.summary(rows);
    this.table.empty.textContent = this.whyEmpty();
    this.element.classList.toggle("wordy", Boolean(this.cube.old) || rows[0]?.dimension === "symbol");
    this.table.setRows(rows);
    this.treemap.show(rows);
  }

  /** @param {Group[]} rows */
  summary(rows) {
    const { text } = this.group.view;
    const amount = this.cube.old ? formatChange(this.group.change) : formatBytes(this.group.size);
    const named = rows.reduce((sum, row) => sum + (row.isBracketed ? 0 : row.count), 0);
    const noun = rows[0]?.dimension.replace("source", "path").replace("binary", "file") ?? "";
    const count = `, ${formatCount(named)} ${noun}${named === 1 ? "" : "s"}`;
    const folded = this.cube.dimensions.reduce((sum, { unnamed }) => sum + unnamed, 0);
    const matches = folded
      ? ` where a name matches. A lower bound: ${formatCount(folded)} small names are not on this page`
      : " where a name matches";
    return amount + (named ? count : "") + (text ? matches : "");
  }

  whyEmpty() {
    const { view, parent } = this.group;
    const here = parent ? " here" : "";
    if (view.text) {
      const isElsewhere = parent && this.group.trail[0].cells.length > 0;
      return `No match${here}.${isElsewhere ? " There are some further up." : ""}`;
    }
    if (!this.group.showsChanges) return `No bytes${here}.`;
    return view.show === "changed" ? `Nothing changed${here}.` : `Nothing is ${view.show}${here}.`;
  }
}
