// Usage: prediction.js PAGE LIBRARY ROUNDS [LIST_FILE...]
// For seeded random sets of ops, and for each file as it is pasted, the page predicts what `sizeprof reduce`
// does.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { openTab, withPage } from "./browser.js";

const [path, library, rounds, ...lists] = process.argv.slice(2);
let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;

async function expectAgreement(page) {
  const list = await page.locator("#op-list").inputValue();
  writeFileSync("ops.txt", list);
  execFileSync("sizeprof", ["reduce", library, "--model", "ops.txt", "-o", "plan"], { stdio: "pipe" });
  const plan = JSON.parse(readFileSync("plan/plan.json", "utf8"));
  assert.equal(
    Number(await page.locator(".result data").getAttribute("value")),
    plan.predicted_ship_bytes,
    list,
  );
}

await withPage(path, async (page) => {
  await openTab(page, "Pick ops");
  const ops = (await page.locator("#op-list").inputValue()).trim().split("\n");
  await expectAgreement(page);

  await page.getByRole("button", { name: "Untick all" }).click();
  await page.locator("input[value=Conv]").check();
  await page.locator("input[value=Relu]").press("Space");
  assert.equal(await page.locator("#op-list").inputValue(), "Conv\nRelu\n");
  await expectAgreement(page);

  for (let round = 0; round < Number(rounds); round++) {
    const pool = round % 2 ? ops : ops.filter((op) => !op.includes(":"));
    const share = random() ** 2;
    await page.locator("#op-list").fill(["Abs", ...pool.filter(() => random() < share)].join(", "));
    await expectAgreement(page);
  }

  for (const list of lists) {
    await page.locator("#op-list").fill(readFileSync(list, "utf8"));
    await expectAgreement(page);
    assert.equal(await page.locator(".card .warning").isVisible(), false, list);
  }

  await page.locator("#op-list").fill("Abs\nNoSuchOp\nConv or Relu");
  assert.match(
    await page.locator(".card .warning").textContent(),
    /no kernel for it: NoSuchOp.*read it: Conv or Relu/,
  );
});
