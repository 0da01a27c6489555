import { Address } from "./address.js";
import { el, rove, switcher } from "./dom.js";
import { Explorer } from "./explorer.js";
import { MEASURE_NAMES, formatBytes, formatChange, formatExact, formatGrowth, trend } from "./format.js";
import { Grid } from "./grid.js";
import { Group } from "./group.js";
import { reportView } from "./report.js";
import { Slimmer } from "./slimmer.js";
import { unpackCube } from "./unpack.js";

/** @param {Cube} cube */
function measuresOf(cube) {
  return Object.entries(MEASURE_NAMES).filter(([measure]) => cube.sizes[measure]);
}

/**
 * @param {string} caption
 * @param {number} bytes
 * @param {Node} [detail]
 */
function figure(caption, bytes, detail) {
  return el(
    "div",
    { title: formatExact(bytes) },
    el("dt", "caption", caption),
    el("dd", {}, formatBytes(bytes), detail),
  );
}

/** @param {{size: number, old: number, change: number}} sizes */
function growth(sizes) {
  const text = sizes.change ? `${formatChange(sizes.change)} (${formatGrowth(sizes)})` : "no change";
  return el("small", `text ${trend(sizes.change)}`, text);
}

/**
 * Nobody installs the sum over a package's devices, so that is no headline.
 * @param {Device[]} devices
 * @param {Cube} cube
 */
function deviceTotals(devices, cube) {
  const what = cube.sizes.download ? "to download" : "on disk";
  const figures = devices.map(({ name, size = 0, old = 0 }) =>
    cube.old
      ? figure(`${name}, ${what}`, size, growth({ size, old, change: size - old }))
      : figure(name, size, el("small", {}, what)),
  );
  return el("dl", "totals", ...figures);
}

/** @param {Cube} cube */
function totals(cube) {
  const figures = measuresOf(cube).map(([measure, caption]) => {
    const all = Group.root({ cube, measure, order: [] });
    return figure(caption, all.size, cube.old && growth(all));
  });
  if (cube.droppable)
    figures.push(figure("droppable", Group.root({ cube, measure: "ship", order: [] }).droppable));
  return el("dl", "totals", ...figures);
}

/** @param {Verdict[]} verdicts */
function confidenceBadges(verdicts) {
  const badges = verdicts.map(({ topic, confidence, reason }) =>
    el("span", { className: `badge ${confidence}`, title: reason ?? "" }, `${topic}: ${confidence}`),
  );
  return el("div", "confidence", ...badges);
}

/**
 * The command's own lines, and what the page has to add.
 * @param {Page} page
 * @param {Cube} cube
 */
function notesView(page, cube) {
  const notes = [
    ...cube.verdicts.flatMap(({ topic, confidence, reason }) =>
      reason ? `Confidence in ${topic}: ${confidence}, since ${reason}.` : [],
    ),
    "File is the bytes on disk, shipped is the contents of the loaded sections, and memory is what they take once loaded.",
  ];
  if (cube.sizes.download)
    notes.push("Download is the deflated size: exact for a binary, an estimate below that.");
  const [first, ...others] = page.tables;
  return reportView([{ ...first, notes: [...first.notes, ...notes] }, ...others], page.warnings);
}

/**
 * Warnings bear on every figure, so they show above all tabs.
 * @param {string[]} warnings
 */
function warningBanner([first, ...others]) {
  const more = others.length ? ` (and ${others.length} more)` : "";
  const lines = others.map((text) => el("p", {}, text));
  return el("details", "warning banner", el("summary", {}, first + more), ...lines);
}

/** The tabs, and the switch between sizes that they share. */
class Workspace {
  /**
   * @param {Page} page
   * @param {Cube} cube
   */
  constructor(page, cube) {
    this.cube = cube;
    this.address = new Address(() => this.draw());
    this.explorer = new Explorer(cube, this.address);
    /** @type {Map<string, {caption: string, element: HTMLElement, draw?: (measure: string) => void}>} */
    this.tabs = new Map();
    this.addTab("explore", "Explore", this.explorer);
    if (this.explorer.groupings.includes("type"))
      this.addTab("types", "Ops by type", new Grid(cube, this.address));
    if (page.forecast) this.addTab("pick", "Pick ops", new Slimmer(page.forecast, this.address));
    if (page.causes?.rows.length) {
      const causes = { ...page.causes, summary: page.tables[0].summary };
      this.addTab("causes", "Causes", { element: reportView([causes], []) });
    }
    this.addTab("notes", "Notes", { element: notesView(page, cube) });

    this.buttons = [...this.tabs].map(([tab, { caption }]) =>
      el("button", { role: "tab", value: tab, onclick: () => this.address.go({ tab }) }, caption),
    );
    const tabBar = el("div", { className: "tabs", role: "tablist" }, ...this.buttons);
    rove(tabBar, this.buttons);
    this.sizes = switcher("Size", measuresOf(cube), (size) => this.address.go({ size }));
    this.navigation = el("div", "toolbar navigation", tabBar, this.sizes.element);
    this.panel = el("main", { role: "tabpanel" });
    document.addEventListener("keydown", (event) => this.stepBackByKey(event));
  }

  /**
   * @param {string} name
   * @param {string} caption
   * @param {{element: HTMLElement, draw?: (measure: string) => void}} view
   */
  addTab(name, caption, view) {
    this.tabs.set(name, { caption, element: view.element, draw: view.draw?.bind(view) });
  }

  /**
   * In a search box, Backspace is for typing, and Escape first empties it.
   * @param {KeyboardEvent} event
   */
  stepBackByKey({ key, target }) {
    if (!this.explorer.element.isConnected) return;
    const isTyping = target === this.explorer.search;
    if (key === "Escape" && isTyping && this.explorer.search.value) this.address.amend({ search: undefined });
    else if (key === "Escape" || (key === "Backspace" && !isTyping)) this.explorer.stepBack();
  }

  draw() {
    const name = this.address.oneOf("tab", [...this.tabs.keys()]);
    const measure = this.address.oneOf("size", [this.cube.measure, ...Object.keys(this.cube.sizes)]);
    const tab = this.tabs.get(name);
    for (const button of this.buttons) button.ariaSelected = `${button.value === name}`;
    this.sizes.choose(measure);
    this.sizes.element.classList.toggle("idle", !/^(explore|types)$/.test(name));
    if (tab && !tab.element.isConnected) this.panel.replaceChildren(tab.element);
    tab?.draw?.(measure);
  }
}

/** @param {Page} page */
async function showPage(page) {
  const baseNames = page.files.map((path) => path.replace(/.*[/\\](?=.)/, ""));
  const title = (baseNames[0] === baseNames[1] ? page.files : baseNames).join(" → ");
  const filters = page.cube?.filters.length ? `, only ${page.cube.filters.join(", ")}` : "";
  document.title = title ? `${title} – sizeprof` : "sizeprof";
  const heading = el(
    "div",
    {},
    el("span", "caption", `sizeprof${filters}`),
    el(
      "div",
      "title",
      el("h1", { title: page.files.join("\n") }, title),
      page.cube && confidenceBadges(page.cube.verdicts),
    ),
  );
  const header = el("header", {}, heading);
  document.body.append(header);
  if (!page.cube) return document.body.append(el("main", {}, reportView(page.tables, page.warnings)));

  const cube = await unpackCube(page.cube);
  const workspace = new Workspace(page, cube);
  header.append(page.devices?.length ? deviceTotals(page.devices, cube) : totals(cube));
  if (page.warnings.length) document.body.append(warningBanner(page.warnings));
  document.body.append(workspace.navigation, workspace.panel);
  workspace.draw();
}

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || document.activeElement?.matches("textarea, [type=search]")) return;
  event.preventDefault();
  /** @type {HTMLElement | null} */ (document.querySelector("[type=search]"))?.focus();
});
await showPage(JSON.parse(document.getElementById("data")?.textContent ?? ""));
