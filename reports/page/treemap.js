import { el, onSingleClick, rove } from "./dom.js";
import { formatBytes, formatChange, formatExact, formatGrowth, formatShare, trend } from "./format.js";
import { shortName } from "./names.js";
/** @import { Group } from "./group.js" */

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

const HUES = [215, 28, 150, 280, 350, 185, 48, 245, 100, 320];
const TITLE_HEIGHT = 22;
const SMALLEST_TILE_AREA = 60;

/**
 * Cuts a box into near squares: fill a strip along the short side for as long as that improves its worst
 * aspect ratio, then go on in what is left.
 * @param {number[]} weights Positive, and descending but for the last.
 * @param {Box} box
 */
function squarify(weights, { x, y, width, height }) {
  const scale = (width * height) / weights.reduce((sum, weight) => sum + weight, 0);
  const areas = weights.map((weight) => weight * scale);
  /** @type {Box[]} */
  const boxes = [];
  while (boxes.length < areas.length) {
    const first = boxes.length;
    const side = Math.min(width, height);
    const worst = (/** @type {number} */ sum, /** @type {number} */ last) =>
      Math.max(
        (side * side * Math.max(areas[first], areas[last])) / (sum * sum),
        (sum * sum) / (side * side * areas[last]),
      );
    let end = first + 1;
    let sum = areas[first];
    while (end < areas.length && worst(sum + areas[end], end) <= worst(sum, end - 1)) sum += areas[end++];

    const thickness = sum / side;
    let along = 0;
    for (const length of areas.slice(first, end).map((area) => area / thickness)) {
      boxes.push(
        width >= height
          ? { x, y: y + along, width: thickness, height: length }
          : { x: x + along, y, width: length, height: thickness },
      );
      along += length;
    }
    if (width >= height) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return boxes;
}

/** @param {Group} group */
export function describe(group) {
  const lines = [`${group.dimension}: ${group.name}`];
  if (group.cube.old)
    lines.push(`${formatExact(group.old)} to ${formatExact(group.size)} ${formatGrowth(group)}`);
  else lines.push(`${formatExact(group.size)}, ${formatShare(group.size, group.trail[0].size)} of all`);
  if (group.cube.droppable) lines.push(`${formatExact(group.droppable)} droppable`);
  return lines.join("\n");
}

/**
 * An inner tile has the colour of the outer one, or within a row such as [core] a faded one of its own.
 * In a diff it has that of its growth.
 * @param {HTMLElement} element
 * @param {Group} group
 * @param {Group} outer
 */
export function paint(element, group, outer = group) {
  const named = [outer, group].find((each) => !each.isBracketed && !each.isRest);
  if (group.cube.old) {
    element.classList.add(trend(group.change));
    element.style.setProperty(
      "--heat",
      `${Math.sqrt(Math.abs(group.change) / Math.max(group.old, group.size, 1))}`,
    );
  } else if (!named) {
    element.classList.add("same");
  } else {
    element.classList.toggle("faded", named !== outer);
    element.style.setProperty("--hue", `${HUES[named.rank % HUES.length]}`);
  }
  if (group.droppable) element.style.setProperty("--droppable", `${(100 * group.droppable) / group.size}%`);
}

/**
 * Tiles are narrow, so ops and functions go without their scopes, and a name may break between its words.
 * @param {Group} group
 */
function tileName(group) {
  const name = shortName(group);
  const unscoped = { op: /^([a-z][\w.]*::?)+/, symbol: /^[\w:]+(<[^()]*>)?::(?=[\w~]+[<(])|^([a-z]\w*::)+/ };
  const short = name.replace(group.dimension === "op" ? unscoped.op : unscoped.symbol, "");
  return short.split(/(?<=[a-z])(?=[A-Z])|(?<=::|\w_|[/<(])/).flatMap((word) => [word, el("wbr")]);
}

/** Draws the children of a group, and theirs within them where there is room. */
export class Treemap {
  /** @param {(group: Group) => void} open */
  constructor(open) {
    this.open = open;
    this.element = el("div", { className: "treemap", role: "group", ariaLabel: "Treemap" });
    /** @type {Group[]} */
    this.groups = [];
    this.drawnFor = "";
    new ResizeObserver(() => this.drawnFor !== this.extent() && this.draw()).observe(this.element);
  }

  extent() {
    return `${this.element.clientWidth} ${this.element.clientHeight}`;
  }

  /** @param {Group[]} groups Siblings, in descending order. */
  show(groups) {
    this.groups = groups;
    this.draw();
  }

  draw() {
    const { clientWidth: width, clientHeight: height } = this.element;
    this.drawnFor = this.extent();
    this.element.replaceChildren();
    rove(this.element, this.place(this.groups, { x: 0, y: 0, width, height }, true));
  }

  /**
   * Groups too small to see share one tile, so that areas stay true.
   * @param {Group[]} groups
   * @param {Box} box
   * @param {boolean} isOuter
   */
  place(groups, box, isOuter) {
    const total = groups.reduce((sum, group) => sum + group.weigh(), 0);
    if (!total || !box.width || !box.height) return [];
    const least = (total * SMALLEST_TILE_AREA * (isOuter ? 3 : 1)) / (box.width * box.height);
    const visible = groups.filter(
      (group, rank) => !group.isRest && group.weigh() > 0 && (rank === 0 || group.weigh() >= least),
    );
    if (visible.length === groups.length - 1 && groups[visible.length].weigh())
      visible.push(groups[visible.length]);
    const weights = visible.map((group) => group.weigh());
    const rest = total - weights.reduce((sum, weight) => sum + weight, 0);
    const { parent } = groups[0];
    if (rest && parent) {
      visible.push(parent.lastChildren(visible.length));
      weights.push(rest);
    }
    const boxes = squarify(weights, box);
    return visible.map((group, index) => this.addTile(group, boxes[index], isOuter));
  }

  /**
   * @param {HTMLElement} tile
   * @param {Box} box
   */
  put(tile, { x, y, width, height }) {
    Object.assign(tile.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
    this.element.append(tile);
  }

  /**
   * @param {Group} group
   * @param {Box} box
   * @param {boolean} isOuter
   */
  addTile(group, box, isOuter) {
    const nests = isOuter && !group.isRest && box.width > 76 && box.height > 60 && group.children.length > 1;
    const amount = group.cube.old ? formatChange(group.change) : formatBytes(group.size);
    const tile = el("button", {
      className: `tile ${isOuter ? "outer" : "inner"}`,
      title: describe(group),
      ariaLabel: `${group.name}, ${amount}`,
      tabIndex: -1,
    });
    if (box.width < 40 || box.height < 19) {
      tile.classList.add("bare");
    } else {
      tile.append(el("span", "name", ...tileName(group)));
      tile.style.setProperty("--lines", `${Math.min(Math.max(Math.floor((box.height - 20) / 14), 1), 3)}`);
      if (nests ? box.width > 130 : box.height > 36 && box.width > 7 * amount.length)
        tile.append(el("span", "amount", amount));
    }
    tile.classList.toggle("striped", group.droppable > 0 && !nests);
    tile.classList.toggle("nests", nests);
    tile.classList.toggle("rest", group.isRest);
    tile.onclick = onSingleClick(() => this.open(group));
    paint(tile, group, isOuter ? group : group.parent);
    this.put(tile, box);
    if (nests)
      this.place(
        group.children,
        {
          x: box.x + 3,
          y: box.y + TITLE_HEIGHT,
          width: box.width - 6,
          height: box.height - TITLE_HEIGHT - 3,
        },
        false,
      );
    return tile;
  }
}
