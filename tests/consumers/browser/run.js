// Usage: node run.js SCENARIO FILE

import assert from "node:assert/strict";
import { launch, open } from "./browser.js";
import { Reader } from "./reader.js";
import * as scenarios from "./scenarios.js";

const [scenario, file] = process.argv.slice(2);
const browser = await launch();
try {
  const page = await open(browser, file);
  page.setDefaultTimeout(30000);
  await scenarios[scenario](new Reader(page), page).finally(() => assert.deepEqual(page.problems, []));
} finally {
  await browser.close();
}
