// Usage: prediction.js PAGE LIBRARY ROUNDS [LIST_FILE...]
// For seeded random sets of ops, and for each file as it is pasted, the page predicts what `sizeprof reduce`
// does. What one refuses, so does the other, at the same line.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { click, copied, openTab, paste, search, sizeprof, withPage } from "./browser.js";

const [path, library, rounds, ...lists] = process.argv.slice(2);
let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const listOf = (page) => page.$eval("#op-list", (box) => box.value);
const predictionOf = (page) => page.$eval(".result data", (data) => Number(data.value));
const complaintOf = (page) => page.$eval(".card .warning", (line) => (line.hidden ? "" : line.textContent));
const planned = (folder) => JSON.parse(readFileSync(`${folder}/plan.json`, "utf8")).predicted_ship_bytes;

/** The page reads no models. It says so of just the text that the commands take for one. */
async function expectModel(page, context) {
  assert.match(sizeprof("ops", "ops.txt").models[0].format, /^(ncnn|pytorch-trace)$/, context);
  assert.equal(await predictionOf(page), 0, context);
}

async function expectAgreement(page, list) {
  list ??= await listOf(page);
  writeFileSync("ops.txt", list);
  const { status, stderr } = spawnSync("sizeprof", ["reduce", library, "--model", "ops.txt", "-o", "plan"]);
  const complaint = await complaintOf(page);
  const context = `${list}\nreduce: ${stderr}\npage: ${complaint}`;
  if (complaint.includes("describes a model")) return expectModel(page, context);
  assert.equal(complaint.includes("is refused"), status === 2, context);
  assert.equal(complaint.includes("no kernel"), status === 1, context);
  if (status === 2) assert.equal(/line \d+/.exec(complaint)?.[0], /line \d+/.exec(stderr)?.[0], context);
  assert.equal(await predictionOf(page), status === 2 ? 0 : (planned("plan") ?? 0), context);
}

async function tick(page, op) {
  await search(page, op);
  await page.click(`input[value=${op}]`);
  await search(page, "");
}

async function ticksKeepTheRestOfTheList(page) {
  await click(page, "button", "Untick all");
  await tick(page, "Conv");
  await tick(page, "Relu");
  assert.equal(await listOf(page), "Conv\nRelu\n");
  await expectAgreement(page);

  await paste(page, "#op-list", "Abs, NoSuchOp, Relu");
  await tick(page, "Relu");
  assert.equal(await listOf(page), "Abs\nNoSuchOp\n");
  assert.match(await complaintOf(page), /no kernel for NoSuchOp/);

  await paste(page, "#op-list", 'ai.onnx;14;Add{"inputs": {"0": ["float"]}}');
  await tick(page, "Relu");
  assert.equal(await listOf(page), 'ai.onnx;14;Add{"inputs":{"0":["float"]}},Relu\n');
  await expectAgreement(page);
}

async function theCopiedCommandsRun(page) {
  for (const button of await page.$$(".commands .copy")) {
    const command = await copied(page, button);
    execFileSync("sh", ["-c", command], { stdio: "pipe" });
    if (command.includes("sizeprof trim")) assert.ok(statSync("trimmed.so").size <= statSync(library).size);
  }
  assert.equal(planned("slim"), await predictionOf(page));
}

await withPage(path, async (page) => {
  await openTab(page, "Pick ops");
  const ops = (await listOf(page)).trim().split("\n");
  await expectAgreement(page);
  await ticksKeepTheRestOfTheList(page);
  await theCopiedCommandsRun(page);

  for (let round = 0; round < Number(rounds); round++) {
    const pool = round % 2 ? ops : ops.filter((op) => !op.includes(":"));
    const share = random() ** 2;
    await paste(page, "#op-list", ["Abs", ...pool.filter(() => random() < share)].join(", "));
    await expectAgreement(page);
  }

  // A file may hold several lists, between lines of "=====".
  for (const list of lists.flatMap((file) => readFileSync(file, "utf8").split("=====\n"))) {
    await paste(page, "#op-list", list);
    await expectAgreement(page, list);
  }
});
