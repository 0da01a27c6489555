import { bar, copyButton, el, searchBox } from "./dom.js";
import { predict, registrationsOf } from "./forecast.js";
import { formatBytes, formatChange, formatExact, formatShare } from "./format.js";
import { readOpList, writeOpList } from "./op_list.js";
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

/**
 * As a POSIX shell needs it: quoted only if it has to be.
 * @param {string} word
 */
function shellWord(word) {
  return /^[\w.:,/+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Tick boxes for ops, the size of a build that has just those, and their list to copy. */
export class Slimmer {
  /**
   * @param {Forecast} forecast
   * @param {import("./address.js").Address} address
   */
  constructor(forecast, address) {
    this.forecast = forecast;
    this.address = address;
    this.ops = weighOps(forecast);
    /** @type {Op[]} */
    this.matching = [];
    /** @type {Set<number>} */
    this.ticked = new Set();
    this.list = readOpList(forecast.grammar, "");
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
      className: key === "own" ? "number" : "number spare",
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
          className: "name reason spare",
          help: "Sorts the ops that stay to the top",
        },
        bytes("Its own", "own", "What only this op keeps alive"),
        bytes("With shared code", "needs", "All that this op needs outside the core"),
      ],
      { sortBy: 2 },
    );
    this.table.element.classList.add("compact");

    this.result = el("div", { className: "result", role: "status" });
    this.text = el("textarea", { id: "op-list", spellcheck: false });
    this.text.oninput = () => address.amend({ list: this.text.value });
    this.complaint = el("p", "warning");
    this.commands = el("div", "commands");
    this.search = searchBox("Search ops  ( / )", (op) => address.amend({ op }));
    this.element = el(
      "section",
      {},
      this.toolbar(),
      el("div", "split slim", this.table.element, this.panel()),
    );
  }

  toolbar() {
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
      el("span", "muted", "Tick the ops to keep, or paste a list of them."),
      this.search,
    );
  }

  panel() {
    return el(
      "aside",
      "card",
      this.forecast.binary && el("p", "muted", this.forecast.binary),
      this.result,
      el(
        "div",
        "heading",
        el(
          "label",
          { htmlFor: "op-list", className: "caption" },
          "Ops to keep: names, or a config with opsets and types",
        ),
        copyButton("Copy", () => this.text.value),
      ),
      this.text,
      this.complaint,
      this.commands,
    );
  }

  /**
   * A config needs opsets: those that it has for the op's domain, or else all at which the op has a kernel.
   * @param {Op} op
   */
  useOf({ name, index }) {
    const domainOf = (/** @type {string} */ op) => op.replace(/:?[^:]*$/, "");
    const listed = this.list.uses.flatMap(({ op, opsets = [] }) =>
      domainOf(op) === domainOf(name) ? opsets : [],
    );
    const own = this.forecast.ops[index].registrations.map(({ versions }) => versions[0] || 1);
    return { op: name, opsets: [...new Set(listed.length ? listed : own)] };
  }

  /**
   * All else in the list stays, ops that the library lacks included.
   * @param {Op[]} ops
   * @param {boolean} keep
   */
  tick(ops, keep) {
    if (this.list.error) return;
    const names = new Set(ops.map(({ name }) => name));
    const uses = keep
      ? [...this.list.uses, ...ops.filter((op) => !this.ticked.has(op.index)).map((op) => this.useOf(op))]
      : this.list.uses.filter(({ op }) => !names.has(op));
    this.address.amend({ list: writeOpList(this.forecast.grammar, { ...this.list, uses }) });
  }

  draw() {
    const wanted = this.address.get("op") ?? "";
    if (this.search.value.trim() !== wanted) this.search.value = wanted;
    const matching = this.ops.filter(({ name }) => name.toLowerCase().includes(wanted.toLowerCase()));
    if (`${matching.map(({ index }) => index)}` !== `${this.matching.map(({ index }) => index)}`)
      this.table.setRows((this.matching = matching));

    const { grammar, ticked } = this.forecast;
    const text = this.address.get("list") ?? ticked.map((index) => `${this.ops[index].name}\n`).join("");
    if (this.text.value !== text) this.text.value = text;
    this.list = readOpList(grammar, text);
    const names = new Set(this.list.uses.map(({ op }) => op));
    this.ticked = new Set(this.ops.filter(({ name }) => names.has(name)).map(({ index }) => index));
    this.drawPrediction();
    this.drawCommands();
  }

  /** Each command writes the list itself, so that it works wherever it is pasted. */
  drawCommands() {
    const lines = writeOpList(this.forecast.grammar, this.list).trim().split("\n");
    const writeList = `printf '%s\\n' ${lines.map(shellWord).join(" ")} >ops.txt &&\n`;
    const blocks = this.forecast.commands.flatMap(({ purpose, line }) => [
      el(
        "div",
        "heading",
        el("span", "caption", purpose),
        copyButton("Copy", () => writeList + line),
      ),
      el("pre", {}, el("span", "muted", writeList), line),
    ]);
    this.commands.replaceChildren(...(this.list.uses.length ? blocks : []));
  }

  drawPrediction() {
    const { shipBytes, margin } = this.forecast;
    const { uses, allowedTypes, error } = this.list;
    const { bytes, keeps, lacking } = predict(this.forecast, uses, allowedTypes);
    this.boxes.forEach((box, index) => {
      box.disabled = Boolean(error); // A tick would rewrite the text, and lose what is not understood.
      box.checked = this.ticked.has(index);
      box.indeterminate = !box.checked && keeps.has(box.value);
      this.reasons[index].textContent = box.indeterminate ? `${keeps.get(box.value)?.reason}` : "";
    });
    const leeway = margin ? `, give or take ${Math.round(100 * margin)}%` : "";
    const extra = this.boxes.filter((box) => box.indeterminate).length;
    this.result.replaceChildren(
      el("span", "caption", `Predicted shipped size of a rebuild${leeway}`),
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
    // A build would take in the lacking ops, whose size this library cannot tell.
    if (error || lacking.length)
      this.result.replaceChildren(
        el("span", "caption", "Predicted shipped size"),
        el("data", "muted", "none"),
      );
    const lacks = `This library has no kernel for ${lacking.join(", ")}.`;
    this.complaint.textContent = error ? `This list is refused: ${error}.` : lacks;
    this.complaint.hidden = !error && !lacking.length;
  }
}
