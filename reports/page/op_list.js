// Reads what people paste into the page: op names on lines or between commas, or the lines of a config,
//
//     ai.onnx;13,14;Add{"inputs": {"0": ["float"]}},Relu
//
// Whatever it does not understand is handed back, never passed over.

/**
 * One mention of an op. Without `opsets` it is at every opset, and without `types` for every type.
 * @typedef {{op: string, opsets?: number[], types?: any}} Use
 */

/**
 * `allowedTypes` are those of a config's `!globally_allowed_types`, as it spells them.
 * @typedef {{uses: Use[], unread: string[], allowedTypes?: string[]}} OpList
 */

const opName = /^[A-Za-z_][\w.:-]*$/;
const allOpsDirective = "!no_ops_specified_means_all_ops_are_required";
const configLine = /^([\w.]*)\s*;\s*(\d[\d,\s]*);(.*)$/;

/**
 * @param {string} domain
 * @param {string} name
 */
function qualify(domain, name) {
  return domain === "" || domain === "ai.onnx" ? name : `${domain}:${name}`;
}

/**
 * Splits at the commas that are outside braces.
 * @param {string} text
 */
function splitEntries(text) {
  const entries = [""];
  let depth = 0;
  for (const letter of text) {
    if (letter === "{") depth++;
    if (letter === "}") depth--;
    if (letter === "," && depth === 0) entries.push("");
    else entries[entries.length - 1] += letter;
  }
  return entries.map((entry) => entry.trim()).filter(Boolean);
}

/**
 * @param {OpList} list
 * @param {string[]} fields The line, then its domain, opsets and ops.
 */
function readConfigLine(list, [, domain, numbers, ops]) {
  const opsets = (numbers.match(/\d+/g) ?? []).map(Number);
  for (const entry of splitEntries(ops.replace(/;$/, ""))) {
    const [, name, json] = /^([^{]*?)\s*(\{.*)?$/.exec(entry) ?? [];
    try {
      if (opName.test(name))
        list.uses.push({ op: qualify(domain, name), opsets, types: json && JSON.parse(json) });
      else list.unread.push(entry);
    } catch {
      list.unread.push(entry);
    }
  }
}

/**
 * @param {OpList} list
 * @param {string} line
 */
function readNames(list, line) {
  const names = line.replace(/^[^,]*: (?=\[)/, "").replace(/["'`[\]{}()]/g, " ");
  for (const word of names.split(/[,;\t]/)) {
    const name = word.trim().replace(/^ai\.onnx:(?!:)/, "");
    if (opName.test(name)) list.uses.push({ op: name });
    else if (name) list.unread.push(name);
  }
}

/**
 * @param {OpList} list
 * @param {string} line
 */
function readDirective(list, line) {
  const [directive, ...types] = line.split(/[;,\s]+/).filter(Boolean);
  if (directive === "!globally_allowed_types") list.allowedTypes = [...(list.allowedTypes ?? []), ...types];
  else list.unread.push(line);
}

/**
 * @param {string} text
 * @returns {OpList}
 */
export function readOpList(text) {
  /** @type {OpList} */
  const list = { uses: [], unread: [] };
  for (const typed of text.split(/[\r\n]+/)) {
    const line = typed.replace(/(^|\s)(#|\/\/(\s|$)).*/, "").trim();
    const isFraming = /^(```\w*|---|\.\.\.|[^,;]*:)$/.test(line); // A fence, a rule or a heading.
    const body = line.replace(/^[-*•·–]\s*/, "");
    const fields = configLine.exec(body);
    if (fields) readConfigLine(list, fields);
    else if (body.startsWith("!")) readDirective(list, body);
    else if (!isFraming) readNames(list, body);
  }
  // It speaks only of a config without ops, for which nothing can be cut.
  if (list.uses.length) list.unread = list.unread.filter((text) => text !== allOpsDirective);
  return list;
}
