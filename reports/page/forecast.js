// The arithmetic of a reduced build, in three steps. The target's rules say what is kept besides the listed
// ops. That selects registrations. And the graph, which was walked when the page was written, is left as
// pairs of a set of registrations and the bytes that only those need.

/** Among a set of types, it stands for all of them. */
const anyType = "unknown";
const newestOpset = 63;
/** The rows of a "custom" entry list the types of these inputs. */
const inputOfColumn = ["0", "2", "1"];

/**
 * What a build keeps of one op. `opsets` has a bit for each, and `reason` is empty for a listed op.
 * @typedef {{opsets: bigint, types: Set<string>, reason: string}} Keep
 */

/** @typedef {Map<string, Keep>} Keeps */
/** @typedef {import("./op_list.js").Use} Use */

/** @param {Versions} versions */
function opsetBits([first, last]) {
  const clamp = (/** @type {number} */ opset) => BigInt(Math.min(Math.max(opset, 1), newestOpset));
  return (2n << clamp(last || newestOpset)) - (1n << clamp(first));
}

const anyOpset = opsetBits([0, 0]);

/**
 * Unites `more` with what is kept of the op, and tells whether that grew.
 * @param {Keeps} keeps
 * @param {string} op
 * @param {Keep} more
 */
function keepOp(keeps, op, more) {
  const old = keeps.get(op) ?? { opsets: 0n, types: new Set(), reason: more.reason };
  const kept = { ...old, opsets: old.opsets | more.opsets, types: new Set([...old.types, ...more.types]) };
  keeps.set(op, kept);
  return kept.opsets !== old.opsets || kept.types.size > old.types.size;
}

/**
 * @param {Forecast} forecast
 * @param {string} name As a config spells it.
 */
function typeNamed(forecast, name) {
  return forecast.typeNames.find(([spelled]) => spelled === name)?.[1] ?? anyType;
}

/**
 * The types that a config gives for one tensor, such as "input 0".
 * @param {Forecast} forecast
 * @param {Use} use
 * @param {string} tensor
 * @returns {string[]}
 */
function typesOfTensor(forecast, use, tensor) {
  if (tensor === "custom") {
    const rows = use.types?.custom;
    const isOneKernel = Array.isArray(rows) && rows.length === 1;
    return [isOneKernel ? `${rows[0]}`.replaceAll("std::", "").replaceAll(",", "_") : anyType];
  }
  const [side, index] = tensor.split(" ");
  const rows = side === "input" && Array.isArray(use.types?.custom) ? use.types.custom : undefined;
  const names =
    rows?.map((/** @type {any} */ row) => row?.[inputOfColumn.indexOf(index)]) ??
    use.types?.[`${side}s`]?.[index];
  if (!Array.isArray(names) || !names.length) return [anyType];
  return names.map((name) => typeNamed(forecast, name));
}

/**
 * @param {Forecast} forecast
 * @param {Use} use
 * @returns {Keep}
 */
function keepOfUse(forecast, use) {
  const { tensor = "input 0", second, secondFrom = 0 } = forecast.ops.find((op) => op.name === use.op) ?? {};
  const types = new Set(typesOfTensor(forecast, use, tensor));
  const hasSecond = second && use.opsets?.some((opset) => opset >= secondFrom);
  if (hasSecond && typesOfTensor(forecast, use, second).includes(anyType)) types.add(anyType);
  const opsets = use.opsets?.reduce((bits, opset) => bits | opsetBits([opset, opset]), 0n);
  return { opsets: opsets ?? anyOpset, types, reason: "" };
}

/**
 * The op of each group by which a rule fires, or undefined. Its conditions are about the first.
 * @param {Rule} rule
 * @param {(op: string) => Keep | undefined} find
 */
function causesOf(rule, find) {
  const suits = (/** @type {Keep} */ { opsets, types, reason }) =>
    !(rule.listedOnly && reason) &&
    opsets & opsetBits([rule.fromOpset, 0]) &&
    (!rule.ifTypes.length || rule.ifTypes.some((type) => types.has(type))) &&
    (!rule.ifTypesBesides.length ||
      [...types].some((type) => type !== anyType && !rule.ifTypesBesides.includes(type)));
  const causes = rule.when.map((group, place) =>
    group.find((op) => {
      const keep = find(op);
      return keep && (place > 0 || suits(keep));
    }),
  );
  return causes.every(Boolean) ? causes : undefined;
}

/**
 * Applies the rules until nothing changes, as reducer/plan/closure.c does.
 * @param {Keeps} keeps
 * @param {Rule[]} rules
 * @param {bigint} opsets Those of the list, which added ops take.
 * @param {Set<string>} tensorTypes Those that any tensor may have.
 */
function closeOverRules(keeps, rules, opsets, tensorTypes) {
  const anyOp = { opsets: anyOpset, types: tensorTypes, reason: "" };
  const find = (/** @type {string} */ op) => (op === "*" ? anyOp : keeps.get(op));
  for (let grew = true; grew; ) {
    grew = false;
    for (const rule of rules) {
      const causes = causesOf(rule, find)?.filter((op) => op !== "*");
      if (!causes) continue;
      const reason = causes.length ? `${rule.name}, for ${causes.join(" + ")}` : rule.name;
      const types = new Set([...rule.types, ...rule.typesOf.flatMap((op) => [...(find(op)?.types ?? [])])]);
      if (!types.size) types.add(anyType);
      for (const { op, opset } of rule.adds)
        grew =
          keepOp(keeps, op, { opsets: opset ? opsetBits([opset, opset]) : opsets, types, reason }) || grew;
      for (const op of rule.widens.filter(find))
        grew = keepOp(keeps, op, { opsets: 0n, types, reason }) || grew;
    }
  }
}

/**
 * @param {Keep | undefined} keep
 * @param {Registration} registration
 */
function selects(keep, { versions, types, stays }) {
  if (stays || !keep) return Boolean(stays);
  const hasType = !types || keep.types.has(anyType) || types.some((type) => keep.types.has(type));
  return hasType && (keep.opsets & opsetBits(versions)) !== 0n;
}

/** @param {Share} share */
export function registrationsOf(share) {
  const ids = [];
  for (let at = 1; at < share.length; at += 2)
    for (let id = share[at]; id < share[at] + share[at + 1]; id++) ids.push(id);
  return ids;
}

/**
 * The types that run where a config allows these: an op without a float16 kernel runs between casts.
 * @param {Forecast} forecast
 * @param {string[]} allowed
 */
function typesThatRun(forecast, allowed) {
  const types = new Set(allowed.map((name) => typeNamed(forecast, name)));
  if (types.has("float16")) types.add("float32");
  return types.size ? types : new Set([anyType]);
}

/**
 * The shipped size of a build for a list, what it keeps, and the listed ops that the library cannot serve.
 * @param {Forecast} forecast
 * @param {Use[]} uses
 * @param {string[]} allowedTypes
 */
export function predict(forecast, uses, allowedTypes = []) {
  // Only a config that was made from an optimized model has types.
  const isOptimized = uses.some((use) => use.types);
  const tensorTypes = typesThatRun(forecast, forecast.heedsAllowedTypes ? allowedTypes : []);
  /** @type {Keeps} */
  const keeps = new Map();
  for (const use of uses) {
    const keep = keepOfUse(forecast, use);
    keepOp(keeps, use.op, isOptimized ? keep : { ...keep, types: tensorTypes });
  }
  const listed = [...keeps].filter(([op]) => !op.includes(":"));
  const opsets = listed.reduce((bits, [, keep]) => bits | keep.opsets, 0n) || anyOpset;
  if (!isOptimized) closeOverRules(keeps, forecast.rules, opsets, tensorTypes);
  closeOverRules(keeps, forecast.buildRules, opsets, tensorTypes);

  const isNeeded = (/** @type {OpNeed} */ { op, lastOpset }) =>
    ((keeps.get(op)?.opsets ?? 0n) & opsetBits([0, lastOpset])) !== 0n;
  const without = forecast.modules.filter(({ neededBy }) => !neededBy.some(isNeeded)).map(({ name }) => name);
  for (const { op, reason, module = "" } of forecast.always)
    if (!without.includes(module)) keepOp(keeps, op, { opsets: anyOpset, types: new Set([anyType]), reason });

  const stays = forecast.ops.map((op) => op.registrations.map((one) => selects(keeps.get(op.name), one)));
  const served = new Set(forecast.ops.filter((_, op) => stays[op].includes(true)).map(({ name }) => name));
  const { floor, shares } =
    forecast.builds.find((build) => `${build.without}` === `${without}`) ?? forecast.builds[0];
  const selected = stays.flat();
  const needed = shares.filter((share) => registrationsOf(share).some((id) => selected[id]));
  return {
    bytes: needed.reduce((sum, [bytes]) => sum + bytes, floor),
    keeps,
    lacking: [...(forecast.buildsAddedOps ? keeps.keys() : new Set(uses.map(({ op }) => op)))].filter(
      (op) => !served.has(op) && !forecast.withoutKernel.includes(op),
    ),
  };
}
