import { bar, el, searchBox } from "./dom.js";
import { predict, registrationsOf } from "./forecast.js";
import { formatBytes, formatChange, formatExact, formatShare } from "./format.js";
import { readOpList } from "./op_list.js";
import { SortableTable } from "./table.js";

/**
 * For each op, the bytes that it alone needs, and all that it needs outside the core.
 * @param {Forecast} forecast
 */
function weighOps(forecast) {
  const ops = forecast.ops.map(({ name }, index) => ({ name, index, own: 0, needs: 0 }));
  const opOf = forecast.ops.flatMap(({ registrations }, index) => registrations.map(() => ops[index]));
  for (const share of forecast.builds[0].shares) {
    const users = new Set(registrationsOf(share).map((id) => opOf[id]));
    for (const user of users) {
      user.needs += share[0];
      if (users.size === 1) user.own += share[0];
    }
  }
  return ops;
}

/** @typedef {ReturnType<typeof weighOps>[number]} Op */

/** Tick boxes for ops, the size of a build that has just those, and their list to copy. */
export class Slimmer {
  /** @param {Forecast} forecast */
  constructor(forecast) {
    this.forecast = forecast;
    this.ops = weighOps(forecast);
    this.matching = this.ops;
    this.ticked = new Set(forecast.ticked);
    this.boxes = this.ops.map((op) =>
      el("input", {
        type: "checkbox",
        value: op.name,
        onchange: () => this.tick([op], !this.ticked.has(op.index)),
      }),
    );
    this.reasons = this.ops.map(() => el("span", "muted"));
    /** @type {(heading: string, key: "own" | "needs", help: string) => import("./table.js").Column<Op>} */
    const bytes = (heading, key, help) => ({
      heading,
      help,
      value: (op) => op[key],
      show: (op) => formatBytes(op[key]),
      className: "number",
    });
    this.table = new SortableTable(
      [
        {
          heading: "Op",
          value: (op) => op.name.toLowerCase(),
          show: (op) => el("label", {}, this.boxes[op.index], op.name),
          className: "name",
        },
        {
          heading: "Why it stays",
          value: (op) => (this.ticked.has(op.index) ? "" : this.reasons[op.index].textContent || "~"),
          show: (op) => this.reasons[op.index],
          className: "name reason",
          help: "Sorts the ops that stay to the top",
        },
        bytes("Its own", "own", "What only this op keeps alive"),
        bytes("With shared code", "needs", "All that this op needs outside the core"),
      ],
      { sortBy: 2 },
    );
    this.table.element.classList.add("compact");
    this.table.setRows(this.ops);

    this.result = el("div", { className: "result", role: "status" });
    this.list = el("textarea", { id: "op-list", spellcheck: false, oninput: () => this.readList() });
    this.strangers = el("p", "warning");
    this.copy = el("button", { className: "primary", onclick: () => this.copyList() });
    this.element = el(
      "section",
      {},
      this.toolbar(),
      el("div", "split slim", this.table.element, this.panel()),
    );
    this.tick([], true);
  }

  toolbar() {
    const search = searchBox("Search ops  ( / )", (text) => {
      this.matching = this.ops.filter((op) => op.name.toLowerCase().includes(text));
      this.table.setRows(this.matching);
    });
    const all = el(
      "button",
      { className: "plain", onclick: () => this.tick(this.matching, true) },
      "Tick all",
    );
    const none = el(
      "button",
      { className: "plain", onclick: () => this.tick(this.matching, false) },
      "Untick all",
    );
    return el(
      "div",
      "toolbar",
      all,
      none,
      el("span", "muted", "Tick the ops to keep, or paste a list of them on the right."),
      search,
    );
  }

  panel() {
    const { file, hasTarget } = this.forecast;
    return el(
      "aside",
      "card",
      this.result,
      el(
        "div",
        "toolbar",
        el("label", { htmlFor: "op-list", className: "caption" }, "Ops to keep"),
        this.copy,
      ),
      this.list,
      this.strangers,
      el(
        "p",
        "muted",
        `Save the list as ops.txt, then ${hasTarget ? "write the build config" : "see what goes"}:`,
      ),
      el(
        "pre",
        {},
        hasTarget ? `sizeprof reduce ${file} --model ops.txt -o slim` : `sizeprof ${file} --model ops.txt`,
      ),
      el(
        "p",
        "muted",
        "A name alone keeps every opset and element type of its op. A config, or the model itself, drops those too.",
      ),
    );
  }

  /**
   * @param {Op[]} ops
   * @param {boolean} keep
   */
  tick(ops, keep) {
    for (const op of ops) this.ticked[keep ? "add" : "delete"](op.index);
    this.list.value = this.ops.flatMap((op) => (this.ticked.has(op.index) ? `${op.name}\n` : [])).join("");
    this.readList();
  }

  readList() {
    const list = readOpList(this.list.value);
    const names = new Set(list.uses.map(({ op }) => op));
    this.ticked = new Set(this.ops.filter(({ name }) => names.has(name)).map(({ index }) => index));
    this.update(list);
  }

  async copyList() {
    this.list.select();
    // Browsers withhold the clipboard from pages that come over plain HTTP.
    const copied = await navigator.clipboard?.writeText(this.list.value).then(
      () => true,
      () => false,
    );
    this.copy.textContent = copied ? "Copied" : "Press Ctrl+C";
  }

  /** @param {import("./op_list.js").OpList} list */
  update({ uses, unread, allowedTypes }) {
    const { shipBytes } = this.forecast;
    const { bytes, keeps, lacking } = predict(this.forecast, uses, allowedTypes);
    this.boxes.forEach((box, index) => {
      box.checked = this.ticked.has(index);
      box.indeterminate = !box.checked && keeps.has(box.value);
      this.reasons[index].textContent = box.indeterminate ? `${keeps.get(box.value)?.reason}` : "";
    });
    const extra = this.boxes.filter((box) => box.indeterminate).length;
    this.result.replaceChildren(
      el("span", "caption", "Predicted shipped size"),
      el("data", { value: `${bytes}`, title: formatExact(bytes) }, formatBytes(bytes)),
      bar(bytes / shipBytes),
      el(
        "p",
        {},
        el(
          "strong",
          "text shrank",
          `${formatChange(bytes - shipBytes)} (${formatShare(bytes - shipBytes, shipBytes)})`,
        ),
        ` from ${formatBytes(shipBytes)}`,
      ),
      el(
        "p",
        "muted",
        `${this.ticked.size} of ${this.ops.length} ops ticked${extra ? `, and ${extra} more that the framework needs for them` : ""}`,
      ),
    );
    const complaint = (/** @type {string} */ why, /** @type {string[]} */ texts) =>
      texts.length ? `Not counted, as ${why}: ${texts.slice(0, 10).join(", ")}. ` : "";
    this.strangers.textContent =
      complaint("this library has no kernel for it", lacking) + complaint("this page cannot read it", unread);
    this.strangers.hidden = !this.strangers.textContent;
    this.copy.textContent = "Copy";
  }
}
