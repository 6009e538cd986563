import assert from "node:assert/strict";
import { test } from "node:test";
import { assertFitsAcross, assertInSight, LAPTOP, PHONE, printed, visit } from "./browser.js";

const FILE = "out/index.html";

/** @param {import("playwright-core").Page} page */
const names = (page) => page.locator("tbody th a:visible").allInnerTexts();

for (const viewport of [PHONE, LAPTOP]) {
  test(`headings and names stay in sight at ${viewport.width} px`, () =>
    visit(FILE, { viewport }, async (page) => {
      await assertFitsAcross(page);
      await page.evaluate(() => scrollTo(0, 1e6));
      for (const across of viewport === LAPTOP ? [0, 1e6] : [1e6]) {
        await page.locator(".scroller").evaluate((it, x) => it.scrollTo(x, 1e6), across);
        for (const row of [page.locator("thead tr"), page.locator("tbody tr").last()]) {
          await assertInSight(row.locator("th").first());
          await assertInSight(row.locator(".cause"));
        }
      }
    }));

  test(`a panel keeps the focus and its lines, and closes at ${viewport.width} px`, () =>
    visit(FILE, { viewport }, async (page) => {
      const [name, panel] = [page.locator("#student-0"), page.locator("#feedback-0")];
      const close = panel.getByText("Close");
      const ways = [
        () => close.click(),
        () => page.keyboard.press("Escape"),
        () => page.mouse.click(2, 2),
      ];
      for (const leave of ways) {
        await name.click();
        for (const key of ["Tab", "Shift+Tab"].flatMap((it) => Array(4).fill(it))) {
          await page.keyboard.press(key);
          assert.equal(await panel.locator(":focus").count(), 1);
        }
        const wrapped = await panel.locator(".feedback").evaluate((pre) => {
          const range = document.createRange();
          range.selectNodeContents(pre);
          const lines = new Set([...range.getClientRects()].map((it) => it.top));
          return lines.size > pre.textContent.split("\n").length - 1;
        });
        assert.ok(!wrapped);
        await panel
          .locator("i")
          .last()
          .evaluate((it) => it.scrollIntoView());
        await assertInSight(close);
        await leave();
        assert.ok(await panel.isHidden());
        assert.ok(await name.evaluate((it) => it === document.activeElement));
      }
    }));
}

test("students are counted, sorted and picked out", () =>
  visit(FILE, { viewport: LAPTOP }, async (page) => {
    const figures = await page.locator(".figures").textContent();
    assert.match(figures, /students122\s+graded120\s+no upload2\s/);
    const byName = await names(page);
    assert.deepEqual(byName.slice(0, 3), ["Álvarez, Ana 1", "Baker, Bo 2", "Student 3 3"]);
    const held = await page.locator("tbody tr", { hasText: "Baker" }).innerText();
    assert.match(held, /held.*sum: \d+ from the tests; \+2 from the staff/s);

    await page.getByLabel("by final score").check();
    const byScore = await names(page);
    assert.deepEqual([byScore[0], byScore.at(-1)], ["Baker, Bo 2", "Álvarez, Ana 1"]);
    await page.getByLabel("by name").check();
    assert.deepEqual(await names(page), byName);
    await page.getByTitle("full marks").click();
    assert.deepEqual(await names(page), byName.slice(0, 1));
  }));

test("no script but ours can run", () =>
  visit(FILE, {}, async (page) => {
    const hasRun = await page.evaluate(() => {
      const script = document.createElement("script");
      script.textContent = "document.title = 'ran'";
      document.body.append(script);
      return document.title === "ran";
    });
    assert.ok(!hasRun);
  }));

test("each printed page of the table has its headings, and counts that stand apart", () =>
  visit(FILE, {}, async (page) => {
    const sides = (await printed(page)).filter((side) => /Student \d+.*✓/.test(side));
    assert.ok(sides.length > 1);
    for (const side of sides) {
      assert.match(side, /Root cause/);
      assert.ok(side.match(/\b119\b/g).length >= 40, side);
      assert.doesNotMatch(side, /119119/);
    }
  }));

for (const javaScriptEnabled of [true, false]) {
  test(`an open panel prints once and whole, ${javaScriptEnabled ? "with" : "without"} the script`, () =>
    visit(FILE, { viewport: LAPTOP, javaScriptEnabled }, async (page) => {
      await page.locator("#student-0").click();
      const text = (await printed(page)).join("");
      assert.equal(text.match(/Feedback for 1 \(Álvarez, Ana\)/g).length, 1);
      assert.equal(text.match(/\/\/ remark/g).length, 150);
      assert.doesNotMatch(text, /Baker/);
      await page.locator("#feedback-0 .close").click();
      assert.ok(await page.locator("#feedback-0").isHidden());
    }));
}
