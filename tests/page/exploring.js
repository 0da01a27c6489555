// Usage: exploring.js PAGE LIBRARY
// The page shows the command's numbers, keeps its view in its address, and works by mouse and by keyboard.
import assert from "node:assert/strict";
import {
  choose,
  click,
  crumbs,
  details,
  isFirefox,
  names,
  openRow,
  openTab,
  paste,
  search,
  shipped,
  shownSizes,
  sizeprof,
  sum,
  text,
  texts,
  withBrowser,
} from "./browser.js";

const [path, library] = process.argv.slice(2);
const breakdown = (by, ...filters) =>
  sizeprof(library, "--by", by, "-n", "0", ...filters.flatMap((filter) => ["--filter", filter]));
const answer = breakdown("op,type");
const add = answer.rows.find((row) => row.name === "Add");

async function numbersAndAreasAreTrue(page) {
  assert.deepEqual(await shownSizes(page), shipped(answer.rows));
  const area = (selector) => page.$eval(selector, (each) => each.offsetWidth * each.offsetHeight);
  const share = (await area(".tile.outer[aria-label^='Add,']")) / (await area(".treemap"));
  assert.ok(Math.abs(share / (add.ship_bytes / answer.ship_bytes) - 1) < 0.03, `${share}`);
  assert.deepEqual(
    (await texts(page, ".confidence .badge")).map((badge) => badge.split(": ")[1]),
    Object.values(answer.confidence),
  );
}

async function treemapZoomsByKeyboard(page) {
  await page.focus(".tile[tabindex='0']");
  await page.keyboard.press("ArrowRight");
  const second = await text(page, ".tile:focus .name");
  assert.equal(second, (await names(page))[1]);
  await page.keyboard.press("Enter");
  assert.deepEqual(await crumbs(page), ["All", second]);
  await page.keyboard.press("Escape");
  assert.deepEqual(await crumbs(page), ["All"]);
  assert.equal(await text(page, ".tile:focus .name"), second);
}

async function tableSortsAndSearches(page) {
  await click(page, "th button", "Name");
  const sorted = (await names(page)).map((name) => name.toLowerCase());
  assert.deepEqual(sorted, [...sorted].sort());
  await page.keyboard.press("/");
  await page.keyboard.type("SIGMOID");
  const found = await names(page);
  assert.ok(found.includes("Sigmoid") && !found.includes("Conv"), `${found}`);
}

async function addressHoldsTheView(page, open) {
  await openTab(page, "Pick ops");
  await paste(page, "#op-list", "Add\nRelu\n");
  await openTab(page, "Explore");
  await openRow(page, "Add");
  await openRow(page, "float32");
  await choose(page, "file");
  await choose(page, "kind");
  await search(page, "add");
  const view = async () => [await crumbs(page), await shownSizes(page), await texts(page, ":checked + span")];
  const before = await view();
  assert.deepEqual(before[0], ["All", "Add", "float32"]);
  await open(await page.evaluate(() => location.href));
  assert.deepEqual(await view(), before);
  assert.equal(await page.$eval("[type=search]", (box) => box.value), "add");
  await openTab(page, "Pick ops");
  await open(await page.evaluate(() => location.href));
  await page.$eval(".more", (button) => {
    while (!button.hidden) button.click();
  });
  assert.deepEqual(await page.$$eval("td :checked", (all) => all.map((box) => box.value).sort()), [
    "Add",
    "Relu",
  ]);
}

async function backUndoesAZoom(page) {
  await openRow(page, "Add");
  await openRow(page, "float32");
  await page.evaluate(() => history.back());
  await page.waitForFunction(() => document.querySelectorAll(".crumbs button").length === 2);
  assert.deepEqual(await shownSizes(page), shipped(add.rows));
}

async function searchStaysInTheZoom(page) {
  await choose(page, "type");
  await openRow(page, "int64");
  await search(page, "Sigmoid");
  assert.deepEqual(await crumbs(page), ["All", "int64"]);
  assert.deepEqual(await names(page), []);
  assert.match(await text(page, ".empty"), /^No match here/);
}

async function escapeWorksFromASwitch(page) {
  await openRow(page, "Add");
  await choose(page, "file");
  await page.keyboard.press("Escape");
  assert.deepEqual(await crumbs(page), ["All"]);
}

async function clicksOpenWhatTheyHit(page) {
  // Firefox's driver counts clicks by the clock, so on a busy machine it would make two single ones.
  await click(page, "tbody .label", "Add", { count: isFirefox ? 1 : 2 });
  if (isFirefox)
    await page.$eval("tbody tr", (row) => row.dispatchEvent(new MouseEvent("click", { detail: 2 })));
  assert.deepEqual(await crumbs(page), ["All", "Add"]);
  await click(page, ".crumbs button", "All");
  const inner = await text(page, ".tile.inner .name");
  await page.click(".tile.inner");
  assert.deepEqual((await crumbs(page)).slice(2), [inner]);
}

async function theRestOpens(page) {
  await page.setViewport({ width: 500, height: 500 });
  await choose(page, "symbol");
  const rest = await page.$eval(".tile.outer.rest", (tile) => tile.title);
  const [, count, bytes] = /([\d,]+) more\n([\d,]+)/.exec(rest);
  await page.click(".tile.outer.rest");
  assert.deepEqual(await crumbs(page), ["All", `${count} more`]);
  assert.equal(sum(await shownSizes(page)), Number(bytes.replaceAll(",", "")));
  await page.setViewport({ width: 1440, height: 860 });
}

async function zoomOutlivesTheOrder(page) {
  await openRow(page, "Add");
  await page.select("[aria-label='Level 2']", "kind");
  assert.deepEqual(await shownSizes(page), shipped(breakdown("kind", "op=Add").rows));
  await choose(page, "symbol");
  assert.deepEqual(await crumbs(page), ["All", "Add"]);
  assert.deepEqual(await shownSizes(page), shipped(breakdown("symbol", "op=Add").rows));
}

async function detailsAgreeWithWhy(page) {
  for (const dimension of ["op", "module", "symbol"]) {
    await choose(page, dimension);
    const all = Object.keys(await shownSizes(page));
    for (const name of all.filter((each) => !each.startsWith("[")).slice(0, 3)) {
      await page.click(`tbody tr:nth-child(${all.indexOf(name) + 1}) .info button`);
      const panel = await details(page);
      const why = sizeprof("why", library, `${dimension}=${name}`);
      assert.deepEqual(
        [panel.name, panel.ship, panel.retained],
        [name, why.ship_bytes, why.retained_ship_bytes],
      );
    }
  }
}

async function gridLeadsToSymbols(page) {
  await openTab(page, "Ops by type");
  await search(page, "add");
  const cell = await page.$("tbody [title^='type: float32']");
  assert.ok(
    (await cell.evaluate((each) => each.title)).includes(shipped(add.rows).float32.toLocaleString("en")),
  );
  await cell.press("Enter");
  assert.deepEqual(await crumbs(page), ["All", "Add", "float32"]);
}

async function followsColourScheme(page) {
  if (isFirefox) return; // Its driver cannot switch the scheme.
  const red = async (value) => {
    await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value }]);
    return page.evaluate(() =>
      parseInt(getComputedStyle(document.body).backgroundColor.slice("rgb(".length)),
    );
  };
  assert.ok((await red("dark")) < 50 && (await red("light")) > 200);
}

async function aStaleAddressStillOpens(page, open) {
  await open(
    `${await page.evaluate(() => location.href)}#tab=x&size=x&by=x,,op&zoom=x&zoom=op-x&details=op%3Dx`,
  );
  assert.deepEqual(await texts(page, ":checked + span"), ["shipped", "op"]);
}

await withBrowser(async (open) => {
  for (const check of [
    numbersAndAreasAreTrue,
    treemapZoomsByKeyboard,
    tableSortsAndSearches,
    addressHoldsTheView,
    backUndoesAZoom,
    searchStaysInTheZoom,
    escapeWorksFromASwitch,
    clicksOpenWhatTheyHit,
    theRestOpens,
    zoomOutlivesTheOrder,
    detailsAgreeWithWhy,
    gridLeadsToSymbols,
    followsColourScheme,
    aStaleAddressStillOpens,
  ])
    await check(await open(path), open);
});
