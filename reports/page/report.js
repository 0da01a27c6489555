import { el, searchBox } from "./dom.js";
import { SortableTable } from "./table.js";

/** @typedef {ReportRow & {children: ReportNode[]}} ReportNode */

/** @param {ReportRow[]} rows */
function nestRows(rows) {
  /** @type {ReportNode[][]} For each depth, the list that its next row joins. */
  const lists = [[]];
  for (const row of rows) {
    lists[row.depth + 1] = [];
    lists[row.depth].push({ ...row, children: lists[row.depth + 1] });
  }
  return lists[0];
}

/**
 * Keeps the rows that match, with all that is above and below them.
 * @param {ReportNode[]} rows
 * @param {string} text
 * @returns {ReportNode[]}
 */
function matchingRows(rows, text) {
  return rows.flatMap((row) => {
    if (row.texts.some((cell) => cell.toLowerCase().includes(text))) return [row];
    const children = matchingRows(row.children, text);
    return children.length ? [{ ...row, children }] : [];
  });
}

/** @param {ReportTable} report */
function reportRows(report) {
  const columns = report.columns.map(({ heading, numeric }, index) => ({
    heading,
    className: numeric ? "number" : "prose",
    value: (/** @type {ReportNode} */ row) => (numeric ? row.numbers[index] : row.texts[index].toLowerCase()),
    show: (/** @type {ReportNode} */ row) => row.texts[index],
  }));
  const table = new SortableTable(columns, {
    children: (row) => row.children,
    decorate: (row, element) => {
      element.style.setProperty("--depth", `${row.depth}`);
      element.classList.toggle("failed", row.texts.includes("FAIL"));
    },
  });
  if (report.total) table.table.append(el("tfoot", {}, table.drawRow({ ...report.total, children: [] })));
  const rows = nestRows(report.rows);
  table.setRows(rows);
  const search = searchBox("Search  ( / )", (text = "") =>
    table.setRows(matchingRows(rows, text.toLowerCase())),
  );
  return el("div", {}, report.rows.length > 10 && el("div", "toolbar", search), table.element);
}

/**
 * A line that starts with a space is laid out already, as a command to copy is.
 * @param {string[]} lines
 */
function reportLines(lines) {
  const blocks = lines.join("\n").match(/^( .*\n?)+|^.+/gm) ?? [];
  return blocks.map((block) => el(block.startsWith(" ") ? "pre" : "p", {}, block));
}

/**
 * Tables as the command gave them, each with the lines above and below it.
 * @param {ReportTable[]} reports
 * @param {string[]} warnings
 */
export function reportView(reports, warnings) {
  const parts = reports.map((report) =>
    el(
      "article",
      {},
      report.title && el("h2", {}, report.title),
      ...reportLines(report.summary),
      report.rows.length > 0 && reportRows(report),
      ...reportLines(report.notes),
    ),
  );
  return el("section", "report", ...warnings.map((text) => el("p", "warning", text)), ...parts);
}
