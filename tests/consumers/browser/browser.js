// Opens reports in headless Chromium, which $CHROMIUM names or PATH finds.

import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export function launch() {
  const executablePath = process.env.CHROMIUM ??
    execFileSync("sh", ["-c", "command -v chromium || command -v chromium-browser"], { encoding: "utf8" }).trim();
  return chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update",
      "--disable-sync"],
  });
}

// The page draws on the frame after a change, and again after a resize.
export function settle(page) {
  return page.evaluate(() => new Promise((done) => {
    requestAnimationFrame(() => requestAnimationFrame(() => requestAnimationFrame(done)));
  }));
}

// `page.problems` collects errors, dialogs and requests for anything else.
// `prelude` runs in the page before its own script.
export async function open(browser, file, prelude = null) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, offline: true });
  const url = pathToFileURL(file).href;
  page.problems = [];
  page.on("pageerror", (error) => page.problems.push(error.stack));
  page.on("console", (message) => message.type() === "error" && page.problems.push(message.text()));
  page.on("dialog", (dialog) => page.problems.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on("request", (request) => request.url() === url || page.problems.push(`request: ${request.url()}`));
  if (prelude) await page.addInitScript(prelude);
  await page.goto(url);
  await settle(page);
  return page;
}
