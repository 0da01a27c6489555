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
 * @param {string} name
 * @param {[string, string][]} options Values with their captions.
 * @param {(value: string) => void} onChoice
 */
export function switcher(name, options, onChoice) {
  const inputs = options.map(([value]) =>
    el("input", { type: "radio", name, value, onchange: () => onChoice(value) }),
  );
  const buttons = options.map(([, caption], index) =>
    el("label", {}, inputs[index], el("span", {}, caption)),
  );
  const element = el(
    "form",
    { className: "switcher", role: "radiogroup", ariaLabel: name },
    el("span", "caption", name),
    el("div", {}, ...buttons),
  );
  const choose = (/** @type {string} */ value) =>
    inputs.forEach((input) => (input.checked = input.value === value));
  return { element, choose };
}

/**
 * @param {string} placeholder
 * @param {(text: string | undefined) => void} search Gets no text once the box is empty.
 */
export function searchBox(placeholder, search) {
  const box = el("input", { type: "search", placeholder, ariaLabel: placeholder, spellcheck: false });
  box.oninput = () => search(box.value.trim() || undefined);
  return box;
}

/**
 * The first click of two redraws the page, so the second would land on something that nobody chose.
 * @param {() => void} action
 */
export function onSingleClick(action) {
  return (/** @type {MouseEvent} */ event) => event.detail < 2 && action();
}

/**
 * @param {string} caption
 * @param {() => string} text
 */
export function copyButton(caption, text) {
  const button = el("button", "plain copy", caption);
  // Unlike navigator.clipboard, this also works on a page that came over plain HTTP.
  const fill = (/** @type {ClipboardEvent} */ event) => {
    event.clipboardData?.setData("text/plain", text());
    event.preventDefault();
  };
  button.onclick = () => {
    document.addEventListener("copy", fill);
    button.textContent = document.execCommand("copy") ? "Copied" : "Could not copy";
    document.removeEventListener("copy", fill);
    setTimeout(() => (button.textContent = caption), 1500);
  };
  return button;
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
