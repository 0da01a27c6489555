// Reads what people paste into the page, as `sizeprof reduce` would: op names on lines or between commas, or
// the lines of a config,
//
//     DOMAIN;13,14;Add{"inputs": {"0": ["float"]}},Relu
//
// It follows the readers in frameworks/ rule for rule, and the grammar tells it what they know of frameworks.
// Text that they refuse is refused here, so the page never gives a size that the command would not.

/**
 * One mention of an op. Without `opsets` it is at every opset, and without `types` for every type.
 * @typedef {{op: string, opsets?: number[], types?: any}} Use
 */

/**
 * @typedef {object} OpList
 * @property {Use[]} uses
 * @property {boolean} isConfig
 * @property {string[]} directives As they were written.
 * @property {string[]} allowedTypes As the config spells them.
 * @property {string} [error] Why it is refused.
 */

const opName = /^[A-Za-z_][\w.:-]*$/;
const allOpsDirective = "!no_ops_specified_means_all_ops_are_required";

class Refusal extends Error {}

/** @param {string} line */
function startsLikeList(line) {
  return /^["'`[{(]*[\w.:-]+["'`]? *[,;\t]/.test(line);
}

/** @param {string} line */
function isHeading(line) {
  return line.endsWith(":") && !startsLikeList(line);
}

/** @param {string} line */
function skipBullet(line) {
  return line.replace(/^[-*•·–]\s*/, "");
}

/**
 * The lines that say something, without their comments.
 * @param {string} text
 */
function cleanLines(text) {
  const lines = text.split(/\r\n|\r|\n/).map((typed, index) => {
    const spaced = typed.replace(/[^\S\t]/g, " ");
    return { number: index + 1, line: spaced.replace(/(^|\s)(#|\/\/(\s|$)).*/, "").trim() };
  });
  return lines.filter(({ line }) => line && !/^```+[^`,; ]*$/.test(line));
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
    if (letter === "}" && depth === 0) entries.push("");
  }
  return entries.map((entry) => entry.trim()).filter(Boolean);
}

/**
 * Each tensor that an entry's JSON speaks of, with one of its types.
 * @param {any} json
 * @returns {[string, unknown][]}
 */
function typedTensors(json) {
  const listed = ["inputs", "outputs"].flatMap((side) =>
    Object.entries(json?.[side] ?? {}).flatMap(([index, names]) => {
      if (!/^\d+$/.test(index) || !Array.isArray(names))
        throw new Refusal('expected types like {"inputs": {"0": ["float"]}}');
      return names.map((name) => [`${side} ${index}`, name]);
    }),
  );
  const custom = Object.values(json?.custom ?? {}).flatMap((row) =>
    [0, 2, 1].map((input, column) => [`inputs ${input}`, row?.[column]]),
  );
  return /** @type {[string, unknown][]} */ ([...listed, ...custom]);
}

class ListReader {
  /**
   * @param {Grammar} grammar
   * @param {string} text
   */
  constructor(grammar, text) {
    this.grammar = grammar;
    this.lines = cleanLines(text);
    /** The line at fault, or zero. */
    this.number = 0;
    const isConfig = new RegExp(grammar.configLine, "m").test(text);
    /** @type {OpList} */
    this.list = { uses: [], isConfig, directives: [], allowedTypes: [] };
  }

  /**
   * @param {string} domain
   * @param {string} name
   */
  qualify(domain, name) {
    return domain === "" || domain === this.grammar.defaultDomain ? name : `${domain}:${name}`;
  }

  /** @param {string} line */
  isPath(line) {
    const hasRoot = /^["'`]?(\.{0,2}|~|[A-Za-z]:)[/\\][^,]*$/.test(line);
    return hasRoot || (new RegExp(this.grammar.modelPath, "i").test(line) && !startsLikeList(line));
  }

  /** @param {string} title */
  checkTitle(title) {
    const words = title.split(/[ \t:/]/).filter(Boolean);
    if (words.length && words.every((word) => this.grammar.wellKnownOps.includes(word)))
      throw new Refusal(
        `'${title}' is laid out as a title, but names ops; list them like the others, or put # before it`,
      );
  }

  /** @param {string} line */
  readNames(line) {
    const names = this.list.uses.length ? line : line.replace(/^[^,]*?: (?=\[)/, "");
    for (const word of names.replace(/["'`[\]{}()]/g, " ").split(/[,;\t]/)) {
      const name = word.trim();
      const [, domain = "", rest = name] = /^([^:]*):([^:]*)$/.exec(name) ?? [];
      if (opName.test(name)) this.list.uses.push({ op: this.qualify(domain, rest) });
      else if (name)
        throw new Refusal(`'${name}' is not an op's name; put commas between names, and # before other text`);
    }
  }

  readPlainList() {
    const { uses } = this.list;
    /** @type {{number: number, line: string} | undefined} A heading that may well be an op. */
    let bare;
    let hasHeadings = false;
    for (const { number, line: typed } of this.lines.filter(({ line }) => line !== "---" && line !== "...")) {
      const line = skipBullet(typed);
      this.number = number;
      if (isHeading(line)) {
        const mayBeOp = opName.test(line);
        if (mayBeOp && bare && /^[A-Z]/.test(line)) break;
        this.checkTitle(line);
        if (mayBeOp && ((!hasHeadings && uses.length) || line.includes("::")))
          throw new Refusal(`'${line}' may be an op or a heading; remove the colon, or put # before it`);
        hasHeadings = true;
        bare = mayBeOp ? { number, line } : undefined;
        continue;
      }
      bare = undefined;
      if (uses.length || !this.isPath(line)) this.readNames(line);
    }
    this.number = bare?.number ?? 0;
    if (bare)
      throw new Refusal(`nothing stands under the heading '${bare.line}'; if it is an op, remove the colon`);
  }

  /** @param {unknown} name */
  checkType(name) {
    if (typeof name !== "string" || !new RegExp(this.grammar.typeName).test(name))
      throw new Refusal(`'${name}' is not a type that a config may name`);
  }

  /** @param {string} line */
  readDirective(line) {
    const [directive, ...types] = line.split(/[;,\s]+/).filter(Boolean);
    this.list.directives.push(line);
    if (directive === allOpsDirective) return;
    if (directive !== "!globally_allowed_types") throw new Refusal(`there is no directive '${directive}'`);
    types.forEach((name) => this.checkType(name));
    this.list.allowedTypes.push(...types);
  }

  /** @param {string} entry */
  readEntry(entry) {
    const [, name, json] = /^([^{]*?)\s*(\{.*)?$/.exec(entry) ?? [];
    if (!opName.test(name) && !/^\d+[A-Za-z_][\w.-]*$/.test(name))
      throw new Refusal(`'${name}' is not an op's name`);
    let types;
    try {
      types = json && JSON.parse(json);
    } catch {
      throw new Refusal(`the types after ${name} are not valid JSON`);
    }
    for (const [, type] of typedTensors(types)) this.checkType(type);
    return { name, types };
  }

  /** @param {string} line */
  readOpLine(line) {
    const [domain, numbers, ops] = /^([^;]*);([^;]*);([^;]*);?$/.exec(line)?.slice(1) ?? [];
    if (ops === undefined) throw new Refusal("expected DOMAIN;OPSET;OP,OP,...");
    if (!/^[\w.:/-]*$/.test(domain.trim())) throw new Refusal(`'${domain}' is not a domain's name`);
    const words = numbers.split(",").filter(Boolean);
    const wrong = words.find((word) => !/^\s*\+?0*[1-9]\d{0,8}\s*$/.test(word));
    if (wrong || !words.length) throw new Refusal(`'${wrong ?? ""}' is not an opset's number`);
    for (const { name, types } of splitEntries(ops).map((entry) => this.readEntry(entry)))
      this.list.uses.push({ op: this.qualify(domain.trim(), name), opsets: words.map(Number), types });
  }

  /** @param {string} line */
  isProse(line) {
    if (isHeading(line) || this.isPath(line)) return true;
    const hasWords = / |^[^A-Za-z]/.test(line);
    return !this.list.uses.length && hasWords && !new RegExp(this.grammar.notProse, "i").test(line);
  }

  refuseDifferingTypes() {
    const seen = new Map();
    for (const { op, types } of this.list.uses) {
      const text = `${[...new Set(typedTensors(types).map(String))].sort()}`;
      if ((seen.get(op) ?? text) !== text) throw new Refusal(`${op} is listed twice with different types`);
      seen.set(op, text);
    }
  }

  readConfig() {
    let hasOpLine = false;
    for (const { number, line: typed } of this.lines) {
      const line = skipBullet(typed);
      this.number = number;
      if (typed.startsWith("!")) {
        this.readDirective(typed);
      } else if (line.includes(";") || !this.isProse(line)) {
        this.readOpLine(line);
        hasOpLine = true;
      } else {
        this.checkTitle(line);
      }
    }
    this.number = 0;
    this.refuseDifferingTypes();
    if (!hasOpLine && this.list.directives.some((line) => line.startsWith(allOpsDirective)))
      throw new Refusal("it asks for every op, so nothing can go");
  }
}

/**
 * @param {Grammar} grammar
 * @param {string} text
 * @returns {OpList}
 */
export function readOpList(grammar, text) {
  const reader = new ListReader(grammar, text);
  const model = grammar.models.find(({ pattern }) => new RegExp(pattern, "m").test(text));
  try {
    if (model)
      throw new Refusal(
        `it is ${model.name}, which describes a model; write the page again with --model FILE to tick its ops`,
      );
    if (reader.list.isConfig) reader.readConfig();
    else reader.readPlainList();
    return reader.list;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const place = reader.number ? `line ${reader.number}: ` : "";
    return { ...reader.list, uses: [], error: place + error.message };
  }
}

/**
 * The text of a list, in the form that it was read from.
 * @param {Grammar} grammar
 * @param {OpList} list
 */
export function writeOpList(grammar, { uses, isConfig, directives }) {
  if (!isConfig) return [...new Set(uses.map(({ op }) => `${op}\n`))].join("");
  /** @type {Map<string, string[]>} */
  const lines = new Map();
  for (const { op, opsets, types } of uses) {
    const [, domain = grammar.defaultDomain, name = op] = /^(.*[^:]):([^:]+)$/.exec(op) ?? [];
    const start = `${domain};${opsets};`;
    lines.set(start, [...(lines.get(start) ?? []), name + (types ? JSON.stringify(types) : "")]);
  }
  // With no op left, this directive would ask for all of them.
  const kept = directives.filter((line) => lines.size || !line.startsWith(allOpsDirective));
  return [...kept, ...[...lines].map(([start, entries]) => start + entries.join(","))].join("\n") + "\n";
}
