// Opens a page from file:// in headless Chromium or Firefox. A script error, or any request beyond the file
// itself, fails the test.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

export const isFirefox = process.env.BROWSER_KIND === "firefox";

/** Runs `test` with a function that opens a file, or an address, in the one tab. */
export async function withBrowser(test) {
  const browser = await puppeteer.launch({
    browser: isFirefox ? "firefox" : "chrome",
    executablePath: isFirefox ? process.env.FIREFOX : process.env.CHROMIUM,
    args: isFirefox ? [] : ["--no-sandbox"], // CI runs as root, where Chromium has no sandbox.
    defaultViewport: { width: 1440, height: 860 },
  });
  try {
    const page = await browser.newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack || error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => /^(file|about):/.test(request.url()) || faults.push(request.url()));
    const open = async (path) => {
      if (page.url() !== "about:blank") await page.goto("about:blank");
      await page.goto(path.startsWith("file:") ? path : pathToFileURL(path).href);
      await page.waitForSelector("main > *").catch((error) => assert.fail(faults.join("\n") || error));
      return page;
    };
    await test(open).finally(() => assert.deepEqual(faults, []));
  } finally {
    await browser.close();
  }
}

export function withPage(path, test) {
  return withBrowser(async (open) => test(await open(path), open));
}

/** A command's answer. */
export function sizeprof(...words) {
  const options = { stdio: "pipe", maxBuffer: 1 << 28 };
  return JSON.parse(execFileSync("sizeprof", [...words, "--format", "json"], options));
}

export function texts(page, selector) {
  return page.$$eval(selector, (all) => all.map((each) => each.textContent));
}

export async function text(page, selector) {
  return (await texts(page, selector))[0];
}

/** The element with just this text. */
export async function find(page, selector, wanted) {
  const all = await texts(page, selector);
  assert.ok(all.includes(wanted), `no ${selector} says '${wanted}': ${all.slice(0, 20)}`);
  const pick = (selector, index) => document.querySelectorAll(selector)[index];
  return page.evaluateHandle(pick, selector, all.indexOf(wanted));
}

export async function click(page, selector, wanted, options) {
  await (await find(page, selector, wanted)).click(options);
}

/** Replaces the text of a box, as pasting does. */
export function paste(page, selector, value) {
  const fill = (box, value) => Object.assign(box, { value }).dispatchEvent(new Event("input"));
  return page.$eval(selector, fill, value);
}

export const openTab = (page, name) => click(page, "[role=tab]", name);
export const choose = (page, caption) => click(page, ".switcher label", caption);
export const openRow = (page, name) => click(page, "tbody .label", name);
export const search = (page, wanted) => paste(page, "[type=search]", wanted);
export const crumbs = (page) => texts(page, ".crumbs button");
export const names = (page) => texts(page, "tbody .name");

/** The rows in view by their whole names, with the exact sizes of their tooltips. */
export async function shownSizes(page) {
  await page.$eval(".more", (button) => {
    while (!button.hidden) button.click();
  });
  const titles = await page.$$eval("tbody .name button", (all) => all.map((each) => each.title));
  const pairs = titles.map((title) => /^\w+: (.*)\n([\d,]+) bytes/.exec(title).slice(1));
  return Object.fromEntries(pairs.map(([name, bytes]) => [name, Number(bytes.replaceAll(",", ""))]));
}

export function shipped(rows) {
  return Object.fromEntries(rows.filter((row) => row.ship_bytes).map((row) => [row.name, row.ship_bytes]));
}

export function sum(sizes) {
  return Object.values(sizes).reduce((total, bytes) => total + bytes, 0);
}

/** What the open panel says, once its walks are done. */
export async function details(page) {
  await page.waitForSelector(".details .places");
  await page.waitForFunction(() => !document.querySelector(".details [aria-busy]"));
  return page.$eval(".details", (panel) => ({
    name: panel.querySelector(".whole").textContent,
    ship: Number(panel.querySelector(".sizes data").value),
    retained: Number(panel.querySelector(".retained data")?.value),
    chain: [...panel.querySelectorAll(".chain .link")].map((link) => link.title || link.textContent),
    goes: [...panel.querySelectorAll(".goes .link")].map((link) => link.title || link.textContent),
  }));
}

/** What a button puts on the clipboard. */
export async function copied(page, button) {
  await page.evaluate(() =>
    addEventListener("copy", (event) => (window.copiedText = event.clipboardData.getData("text/plain"))),
  );
  await button.click();
  return page.evaluate(() => window.copiedText);
}
