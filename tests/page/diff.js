// Usage: diff.js PAGE
// For the libraries of tests/slow/page/diff.sh.
import assert from "node:assert/strict";
import { choose, details, names, openRow, texts, withPage } from "./browser.js";

await withPage(process.argv[2], async (page) => {
  assert.deepEqual(await names(page), ["grows", "shrinks", "comes", "goes"]);
  assert.deepEqual(await texts(page, "tbody tr:first-child .number"), [
    "4.00 KiB",
    "8.00 KiB",
    "+4.00 KiB",
    "+100.0%",
  ]);
  assert.deepEqual(await texts(page, ".tile.grew .name"), ["grows", "comes"]);
  assert.deepEqual(await texts(page, ".tile.shrank .amount"), ["-2.00 KiB", "-512 B"]);
  for (const [show, name] of Object.entries({
    new: "comes",
    gone: "goes",
    grown: "grows",
    shrunk: "shrinks",
  })) {
    await choose(page, show);
    assert.deepEqual(await names(page), [name]);
  }
  await choose(page, "all");
  assert.ok((await names(page)).includes("stays"));
  await openRow(page, "comes");
  assert.equal((await details(page)).ship, 1024);

  await page.keyboard.press("Escape");
  await page.setViewport({ width: 400, height: 800 });
  const fits = (each) => each.clientWidth > 0 && each.scrollWidth <= each.clientWidth;
  for (const selector of ["html", ".words", ".crumbs button"])
    assert.ok(await page.$eval(selector, fits), selector);
  assert.ok((await page.$eval("td.name", (cell) => cell.clientWidth)) > 200);
});
