// Short names for rows. A C++ name loses its least telling parts first, until it fits:
//
//     void at::native::add<c10::Half, 4>(at::Tensor&)::{lambda(long)#2}::operator()(long) const
//     add<Half, 4>()::λ2
//
// Names that end up alike each get a hint: the words at which their whole names part.

const SHORT_NAME_LENGTH = 44;
const MOST_HINTS = 2;

/**
 * Empties the brackets that lie within `depth` others of their kind.
 * @param {string} name
 * @param {string} brackets "<>" or "()".
 * @param {number} depth
 * @param {string} filling
 */
function emptyBrackets(name, [open, close], depth, filling) {
  let result = "";
  let from = 0;
  for (let at = 0, level = 0; at < name.length; at++) {
    if (name[at] === open && !/operator<?$/.test(name.slice(Math.max(at - 9, 0), at)) && level++ === depth) {
      result += name.slice(from, at + 1) + filling;
      from = name.length;
    } else if (name[at] === close && level > 0 && --level === depth) {
      from = at;
    }
  }
  return result + name.slice(from);
}

/**
 * Only a function template has one. It ends at the last space before the name, outside all brackets.
 * @param {string} name
 */
function dropReturnType(name) {
  let start = 0;
  for (let at = 0, level = 0; at < name.length; at++) {
    if (name[at] === "(" && level === 0) return name[at - 1] === ">" ? name.slice(start) : name;
    if (name[at] === "<") level++;
    if (name[at] === ">") level--;
    if (name[at] === " " && level === 0) start = at + 1;
  }
  return name;
}

/**
 * A template that was made for a lambda is known by where that was written.
 * @param {string} name
 */
function dropArguments(name) {
  const owner = /(\w+)(<…>)?\(\)::λ/.exec(name)?.[1] ?? "";
  const bare = emptyBrackets(name, "<>", 0, "…");
  return bare.includes(owner) ? bare : bare.replace("<…>", `<${owner}>`);
}

/** @type {((name: string) => string)[]} */
const SHORTENINGS = [
  (name) => dropReturnType(name.replace(/\(anonymous namespace\)::|\[abi:\w+\]/g, "")),
  (name) =>
    emptyBrackets(name, "()", 0, "")
      .replace(/\(\) const/g, "()")
      .replace(/(\{lambda\(\)#|\$_)(\d+)\}?(::operator\(\)\(\))?/g, "λ$2"),
  (name) => name.replace(/(?<![\w:])([a-z_]\w*::)+(?!operator|~)/g, ""),
  (name) => emptyBrackets(name, "<>", 1, "…"),
  dropArguments,
];

/** @param {string} name */
export function shortSymbol(name) {
  if (name.startsWith("[")) return name;
  for (const shorten of SHORTENINGS) if (name.length > SHORT_NAME_LENGTH) name = shorten(name);
  return name;
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => string} keyOf
 */
function groupBy(items, keyOf) {
  /** @type {Map<string, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** @typedef {{whole: string, text: string, hints: string[]}} ShortName */

/**
 * Gives each name the word at which it parts from the others, and again among those that share that word.
 * @param {ShortName[]} names
 */
function addHints(names) {
  if (names.length < 2 || names[0].hints.length === MOST_HINTS) return;
  const first = names[0].whole;
  let at = 0;
  while (at < first.length && names.every(({ whole }) => whole[at] === first[at])) at++;
  while (at > 0 && /\w/.test(first[at - 1])) at--;
  const wordAt = (/** @type {ShortName} */ { whole }) =>
    /(?:\w+::|\(anonymous namespace\)::)*(\w+)/.exec(whole.slice(at))?.[1] ?? "";
  for (const [word, alike] of groupBy(names, wordAt)) {
    for (const name of alike) name.hints.push(word);
    addHints(alike);
  }
}

/**
 * A short name for each of some rows, and a hint for those that need one to differ.
 * @param {string[]} wholes
 * @param {(whole: string) => string} shorten
 */
export function distinctNames(wholes, shorten) {
  /** @type {ShortName[]} */
  const names = wholes.map((whole) => ({ whole, text: shorten(whole), hints: [] }));
  for (const alike of groupBy(names, ({ text }) => text).values()) addHints(alike);
  for (const name of names) name.hints = [...new Set(name.hints)].filter(Boolean);
  for (const alike of groupBy(names, ({ text, hints }) => `${text} ${hints}`).values())
    if (alike.length > 1) alike.forEach((name, index) => name.hints.push(`#${index + 1}`));
  return names.map(({ text, hints }) => ({ text, hint: hints.join(" ") }));
}

/**
 * What to call a group where the zoom that leads to it is in view.
 * @param {import("./group.js").Group} group
 */
export function shortName({ name, dimension, isRest, trail }) {
  if (isRest || name.startsWith("[")) return name;
  if (dimension === "symbol") return shortSymbol(name);
  const folder = trail.slice(0, -1).findLast(({ step }) => step?.test === "/")?.name ?? "";
  if (dimension !== "source" || !name.startsWith(folder)) return name;
  return name.slice(folder.length).replace(/^.+([/\\][^/\\]+[/\\][^/\\]+[/\\]?)$/, "…$1");
}
