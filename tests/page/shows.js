// Usage: shows.js PAGE SELECTOR [PAGE SELECTOR]...
// Prints the text of what each selector finds.
import { texts, withBrowser } from "./browser.js";

const words = process.argv.slice(2);
await withBrowser(async (open) => {
  for (let at = 0; at < words.length; at += 2) {
    const page = await open(words[at]);
    await page.waitForSelector(words[at + 1]);
    for (const text of await texts(page, words[at + 1])) console.log(text);
  }
});
