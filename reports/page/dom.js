// Elements are only ever built here, from text nodes, so no name from a binary can become markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} [properties] A string is the class.
 * @param {...(Node | string | false | undefined)} children
 */
export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * A row of radio buttons, which browsers already work by arrow keys.
 * @template {string} Value
 * @param {string} name
 * @param {[Value, string][]} options Values with their captions.
 * @param {Value} chosen
 * @param {(value: Value) => void} choose
 */
export function switcher(name, options, chosen, choose) {
  const buttons = options.map(([value, caption]) =>
    el(
      "label",
      {},
      el("input", { type: "radio", name, value, checked: value === chosen, onchange: () => choose(value) }),
      el("span", {}, caption),
    ),
  );
  return el(
    "form",
    { className: "switcher", role: "radiogroup", ariaLabel: name },
    el("span", "caption", name),
    el("div", {}, ...buttons),
  );
}

/**
 * @param {string} placeholder
 * @param {(text: string) => void} search Gets the text in lower case.
 */
export function searchBox(placeholder, search) {
  const box = el("input", { type: "search", placeholder, ariaLabel: placeholder, spellcheck: false });
  box.oninput = () => search(box.value.trim().toLowerCase());
  return box;
}

/**
 * In a table, up and down stay in the column.
 * @param {HTMLElement[]} items
 * @param {number} from
 * @param {string} key
 */
function neighbour(items, from, key) {
  const direction = /Up|Left/.test(key) ? -1 : 1;
  const column = (/** @type {number} */ index) => items[index].closest("td")?.cellIndex;
  let to = from + direction;
  while (/Up|Down/.test(key) && items[to] && column(to) !== column(from)) to += direction;
  return to;
}

/**
 * Makes many controls one stop for Tab, and lets the arrow keys, Home and End move among them.
 * @param {HTMLElement} parent
 * @param {HTMLElement[]} items
 */
export function rove(parent, items) {
  items.forEach((item, index) => (item.tabIndex = index ? -1 : 0));
  parent.onkeydown = (event) => {
    const from = items.findIndex((item) => item === event.target);
    if (from < 0 || event.altKey || !/^(Arrow|Home|End)/.test(event.key)) return;
    event.preventDefault();
    let next;
    if (event.key === "Home") next = items[0];
    else if (event.key === "End") next = items.at(-1);
    else next = items[neighbour(items, from, event.key)];
    if (!next) return;
    items.forEach((item) => (item.tabIndex = item === next ? 0 : -1));
    next.focus();
  };
}

/** @param {number} fraction */
export function bar(fraction) {
  const fill = el("span");
  fill.style.width = `${100 * Math.min(Math.abs(fraction), 1)}%`;
  return el("span", "bar", fill);
}
