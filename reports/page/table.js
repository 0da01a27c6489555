import { el, rove } from "./dom.js";
import { formatCount } from "./format.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} heading
 * @property {(row: Row) => string | number} value What it sorts by.
 * @property {(row: Row) => Node | string} [show]
 * @property {string} [className] "number" sorts downwards first.
 * @property {string} [help]
 */

const ROWS_AT_ONCE = 60;

/**
 * A table that sorts by any column and draws its rows in batches.
 * @template Row
 */
export class SortableTable {
  /**
   * @param {Column<Row>[]} columns
   * @param {object} [options]
   * @param {number} [options.sortBy] A column; without it rows stay as given.
   * @param {(row: Row) => Row[]} [options.children] Rows to show under a row.
   * @param {(row: Row) => boolean} [options.goesLast] However the others are sorted.
   * @param {(row: Row, element: HTMLElement) => void} [options.decorate]
   */
  constructor(
    columns,
    { sortBy = -1, children = () => [], goesLast = () => false, decorate = () => {} } = {},
  ) {
    this.columns = columns;
    this.sortBy = sortBy;
    this.descending = this.isNumeric(sortBy);
    this.children = children;
    this.goesLast = goesLast;
    this.decorate = decorate;
    /** @type {Row[]} */
    this.rows = [];
    this.limit = ROWS_AT_ONCE;
    this.headings = columns.map(({ heading, className = "", help = "" }, index) =>
      el(
        "th",
        { className, scope: "col" },
        heading && el("button", { title: help, onclick: () => this.sort(index) }, heading),
      ),
    );
    this.body = el("tbody");
    this.table = el("table", {}, el("thead", {}, el("tr", {}, ...this.headings)), this.body);
    this.more = el("button", { className: "more", onclick: () => this.draw(this.limit + 3 * ROWS_AT_ONCE) });
    this.empty = el("p", "empty", "No rows.");
    this.element = el("div", "card scroller", this.table, this.more, this.empty);
  }

  /** @param {number} index */
  isNumeric(index) {
    return this.columns[index]?.className?.includes("number") ?? false;
  }

  /** @param {Row[]} rows */
  setRows(rows) {
    this.rows = rows;
    this.draw(ROWS_AT_ONCE);
    this.element.scrollTop = 0;
  }

  /** @param {number} index */
  sort(index) {
    this.descending = index === this.sortBy ? !this.descending : this.isNumeric(index);
    this.sortBy = index;
    this.draw(this.limit);
  }

  /**
   * @param {Row[]} rows
   * @returns {Row[]}
   */
  inOrder(rows) {
    const value = this.columns[this.sortBy]?.value ?? (() => 0);
    const sign = this.descending ? -1 : 1;
    const sorted = [...rows].sort(
      (a, b) =>
        Number(this.goesLast(a)) - Number(this.goesLast(b)) ||
        sign * (Number(value(a) > value(b)) - Number(value(a) < value(b))),
    );
    return sorted.flatMap((row) => [row, ...this.inOrder(this.children(row))]);
  }

  /** @param {Row} row */
  drawRow(row) {
    const cells = this.columns.map(({ show, value, className }) =>
      el("td", className, show ? show(row) : `${value(row)}`),
    );
    const element = el("tr", {}, ...cells);
    this.decorate(row, element);
    return element;
  }

  /** @param {number} limit */
  draw(limit) {
    const rows = this.inOrder(this.rows);
    this.limit = limit;
    this.headings.forEach((heading, index) => {
      const order = this.descending ? "descending" : "ascending";
      heading.ariaSort = index === this.sortBy ? order : null;
    });
    this.body.replaceChildren(...rows.slice(0, limit).map((row) => this.drawRow(row)));
    rove(this.body, [...this.body.querySelectorAll("button"), ...this.body.querySelectorAll("input")]);
    this.more.hidden = rows.length <= limit;
    this.more.textContent = `Show more (${formatCount(rows.length - limit)} left)`;
    this.empty.hidden = rows.length > 0;
  }
}
