// Opens the pages that tests/cli/pages.rs has written to the folder $PAGES.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, before } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

export const PHONE = { width: 360, height: 640 };
export const LAPTOP = { width: 1280, height: 720 };

/** @type {import("playwright-core").Browser} */
let browser;
before(async () => {
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
});
after(() => browser.close());

/**
 * Hands `use` the page with its clock stopped. The page may neither throw nor fetch.
 * @param {string} file
 * @param {import("playwright-core").BrowserContextOptions} options
 * @param {(page: Page) => Promise<void>} use
 */
export async function visit(file, options, use) {
  const url = pathToFileURL(`${process.env.PAGES}/${file}`).href;
  const page = await browser.newPage(options);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => {
    if (request.url() !== url) faults.push(`fetched ${request.url()}`);
  });
  try {
    await page.clock.install({ time: 0 });
    await page.goto(url);
    await page.clock.pauseAt(3_600_000);
    await use(page);
    assert.deepEqual(faults, []);
  } finally {
    await page.close();
  }
}

/**
 * Runs in the page: whether the middle and the corners of an element are in view and uncovered.
 * @param {Element} element
 */
export function isInSight(element) {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  const points = [
    [left + 3, top + 3],
    [(left + right) / 2, (top + bottom) / 2],
    [right - 3, bottom - 3],
  ];
  return points.every(([x, y]) => element.contains(document.elementFromPoint(x, y)));
}

/** @param {import("playwright-core").Locator} locator */
export async function assertInSight(locator) {
  assert.ok(await locator.evaluate(isInSight), `${locator} is out of sight`);
}

/** @param {Page} page */
export async function assertFitsAcross(page) {
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  assert.equal(width, page.viewportSize().width);
}

/**
 * The text of each printed side.
 * @param {Page} page
 */
export async function printed(page) {
  const input = await page.pdf({ format: "A4" });
  const text = execFileSync("pdftotext", ["-layout", "-", "-"], { input, encoding: "utf8" });
  return text.split("\f").slice(0, -1);
}
