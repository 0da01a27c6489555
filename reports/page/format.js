// Numbers as the terminal's tables write them.

/** @type {Record<string, string>} */
export const MEASURE_NAMES = { ship: "shipped", download: "download", file: "file", vm: "memory" };

/** @param {number} value */
function decimalsForThreeDigits(value) {
  if (value >= 99.95) return 0;
  return value >= 9.995 ? 1 : 2;
}

/** @param {number} bytes */
export function formatBytes(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  let unit = 0;
  for (; Math.abs(bytes) >= 1023.5 && unit < units.length - 1; unit++) bytes /= 1024;
  const decimals = unit === 0 ? 0 : decimalsForThreeDigits(Math.abs(bytes));
  return `${bytes.toFixed(decimals)} ${units[unit]}`;
}

/** @param {number} bytes */
export function formatChange(bytes) {
  return (bytes > 0 ? "+" : "") + formatBytes(bytes);
}

/** @param {number} count */
export function formatCount(count) {
  return `${count}`.replace(/\B(?=(\d{3})+$)/g, ",");
}

/** @param {number} bytes */
export function formatExact(bytes) {
  return `${formatCount(bytes)} bytes`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function formatShare(part, whole) {
  return whole ? `${((100 * part) / whole).toFixed(1)}%` : "";
}

/** @param {{size: number, old: number}} group */
export function formatGrowth({ size, old }) {
  if (size === old) return "";
  if (!old || !size) return old ? "removed" : "added";
  return (size > old ? "+" : "") + formatShare(size - old, old);
}

/**
 * The class that colours a change.
 * @param {number} change
 */
export function trend(change) {
  if (change === 0) return "same";
  return change > 0 ? "grew" : "shrank";
}
