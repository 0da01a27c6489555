// Usage: sources.js PAGE TEMPLATES_PAGE
// For the libraries of tests/slow/page/sources.sh.
import assert from "node:assert/strict";
import {
  choose,
  click,
  copied,
  details,
  names,
  openRow,
  search,
  shownSizes,
  sum,
  texts,
  withBrowser,
} from "./browser.js";

async function foldersThenFilesThenSymbols(page) {
  const groupings = await texts(page, "[aria-label='Group by'] label");
  assert.ok(groupings.includes("source") && !groupings.includes("type"), `${groupings}`);
  await choose(page, "shipped");
  await choose(page, "source");
  await openRow(page, "src/");
  await openRow(page, "codec/");
  assert.deepEqual(await names(page), ["large.c", "small.c"]);
  await openRow(page, "large.c");
  assert.equal((await shownSizes(page)).large_table, 40000);
}

async function detailsFollowReferences(page) {
  await openRow(page, "look_up");
  const panel = await details(page);
  assert.deepEqual(panel.chain, ["api", "look_up"]);
  assert.equal(panel.retained, panel.ship + 40000);
  await click(page, ".goes .link", "large_table");
  assert.deepEqual((await details(page)).chain, ["api", "look_up", "large_table"]);
}

async function searchFindsTheSmallest(page) {
  await choose(page, "shipped");
  await choose(page, "symbol");
  await search(page, "tiny_");
  assert.match((await texts(page, "[role=status]"))[0], /^11\.7 KiB, 12,000 symbols where a name matches$/);
  await search(page, "tiny_11234");
  assert.equal(sum(await shownSizes(page)), 1);
}

async function longNamesStayDistinct(page) {
  await search(page, "::multiply");
  const shown = await names(page);
  assert.equal(new Set(shown).size, 6, `${shown}`);
  for (const name of shown) assert.match(name, /^multiply_blocks/);
  await page.click("tbody .label");
  const { name } = await details(page);
  assert.ok(name.length > 240 && Object.hasOwn(await shownSizes(page), name), name);
  assert.equal(await copied(page, await page.$(".details .copy")), name);
}

await withBrowser(async (open) => {
  const [sources, templates] = process.argv.slice(2);
  const page = await open(sources);
  await foldersThenFilesThenSymbols(page);
  await detailsFollowReferences(page);
  await searchFindsTheSmallest(await open(sources));
  await longNamesStayDistinct(await open(templates));
});
