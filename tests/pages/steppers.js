import assert from "node:assert/strict";
import { test } from "node:test";
import { assertFitsAcross, assertInSight, LAPTOP, PHONE, printed, visit } from "./browser.js";

const STEPPERS = { "jit.html": 2, "jit-compile-set.html": 3, "jit-link-order.html": 1 };
const PACE_MS = 2000;
const BUTTONS = ["start", "back", "next", "play", "replay"];
const CONTROLS = [...BUTTONS, "ArrowLeft", "ArrowRight", "wait"];

/** @typedef {{ step: number, isPlaying: boolean }} State */

/**
 * Where a control should lead.
 * @param {State} state
 * @param {string} control
 * @param {number} last
 * @returns {State}
 */
function expected({ step, isPlaying }, control, last) {
  const still = (to) => ({ step: Math.max(0, Math.min(to, last)), isPlaying: false });
  const playing = (to) => ({ step: to, isPlaying: to < last });
  return {
    start: still(0),
    back: still(step - 1),
    ArrowLeft: still(step - 1),
    next: still(step + 1),
    ArrowRight: still(step + 1),
    play: isPlaying ? still(step) : playing(step === last ? 1 : step + 1),
    replay: playing(1),
    wait: isPlaying ? playing(step + 1) : still(step),
  }[control];
}

/**
 * Runs in the page: what a reader sees of a stepper.
 * @param {HTMLElement} root
 */
function look(root) {
  const all = (selector) => [...root.querySelectorAll(selector)];
  const isOnTop = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    const ends = [y + 2, y + height - 2];
    return ends.every((at) => element.contains(document.elementFromPoint(x + width / 2, at)));
  };
  return {
    counter: root.querySelector("output").textContent,
    captions: all(".captions > *")
      .filter(isOnTop)
      .map((it) => it.textContent),
    listings: all(".exhibits .listing").map((it) => it.textContent),
    lit: all(".lit .number")
      .filter((it) => getComputedStyle(it).display !== "none")
      .map((it) => Number(it.textContent)),
    play: root.querySelector("[name=play]").textContent,
    buttons: all("button")
      .filter(isOnTop)
      .map((it) => it.getBoundingClientRect().toJSON()),
  };
}

/**
 * Presses where the buttons were at first, as a thumb that stays in place would.
 * @param {import("playwright-core").Locator} stepper
 */
async function tryEveryControlInEveryState(stepper) {
  const page = stepper.page();
  await stepper.evaluate((root) => {
    root.scrollIntoView();
    scrollBy(0, -60);
  });
  const steps = await stepper.locator("li").evaluateAll((items) =>
    items.map((item) => ({
      captions: [item.querySelector(".step").textContent],
      listings: [...item.querySelectorAll(".listing")].map((it) => it.textContent),
    })),
  );
  const numbers = (await stepper.locator(".number").allTextContents()).map(Number);
  const first = await stepper.evaluate(look);
  assert.equal(first.buttons.filter((it) => it.width >= 44 && it.height >= 44).length, 5);
  assert.equal(first.captions.length, 1);

  let state = { step: 0, isPlaying: false };
  const press = async (control) => {
    const button = first.buttons[BUTTONS.indexOf(control)];
    if (button) await page.mouse.click(button.x + 20, button.y + 20);
    else if (control === "wait") await page.clock.runFor(PACE_MS);
    else await page.keyboard.press(control);
    const from = JSON.stringify(state);
    state = expected(state, control, steps.length);
    const view = {
      ...first,
      ...steps[state.step - 1],
      counter: `step ${state.step} of ${steps.length}`,
      lit: numbers.filter((number) => number <= state.step),
      play: state.isPlaying ? "Pause" : "Play",
    };
    assert.deepEqual(
      { from, control, ...(await stepper.evaluate(look)) },
      { from, control, ...view },
    );
  };

  const ways = {
    "at the start": async () => await press("start"),
    playing: async () => await press("replay"),
    paused: async () => {
      for (const control of ["replay", "wait", "play"]) await press(control);
    },
    "at the end": async () => {
      if (!state.isPlaying && state.step < steps.length) await press("play");
      await page.clock.runFor(PACE_MS * steps.length);
      state = { step: steps.length, isPlaying: false };
    },
  };
  for (const arrive of Object.values(ways)) {
    for (const control of CONTROLS) {
      await arrive();
      await press(control);
    }
  }
  await press("start");
  for (const _ of steps) await press("ArrowRight");
}

for (const viewport of [PHONE, LAPTOP]) {
  for (const [file, count] of Object.entries(STEPPERS)) {
    test(`${file} keeps its place and can be read at ${viewport.width} px`, () =>
      visit(file, { viewport }, async (page) => {
        await assertFitsAcross(page);
        assert.doesNotMatch(await page.locator("body").innerText(), /`/);
        const sizes = await page
          .locator(".whole text")
          .evaluateAll((texts) =>
            texts.map((it) => parseFloat(getComputedStyle(it).fontSize) * it.getCTM().a),
          );
        assert.ok(sizes.length > 0 && Math.min(...sizes) >= 11.5, `${sizes}`);
        const steppers = await page.locator(".stepper").all();
        assert.equal(steppers.length, count);
        for (const stepper of steppers) await tryEveryControlInEveryState(stepper);
      }));
  }

  test(`a step's IR is in view, and a link leads to its step at ${viewport.width} px`, () =>
    visit("jit.html", { viewport }, async (page) => {
      const [eager, lazy] = await page.locator(".stepper").all();
      for (const _ of [1, 2, 3]) await eager.getByRole("button", { name: "Next" }).click();
      assert.match(await eager.locator(".exhibits").innerText(), /define i64 @/);
      await assertInSight(eager.locator(".exhibits figcaption").first());

      const link = page.locator(".comparison .compiled a").nth(1);
      const step = await link.innerText();
      await link.click();
      assert.match(await lazy.locator("output").innerText(), new RegExp(`^${step} of`));
      await assertInSight(lazy.locator(".captions > .current"));

      const isOnLink = () => page.evaluate(() => document.activeElement.matches(".exhibits a"));
      for (let tabs = 0; tabs < 10 && !(await isOnLink()); tabs++) await page.keyboard.press("Tab");
      assert.ok(await isOnLink());
      await page.keyboard.press("Enter");
      assert.match(await lazy.locator(".captions > .current").innerText(), /stub/);
    }));
}

for (const javaScriptEnabled of [true, false]) {
  test(`every step and its code is printed, ${javaScriptEnabled ? "with" : "without"} the script`, () =>
    visit("jit.html", { viewport: PHONE, javaScriptEnabled }, async (page) => {
      const squeezed = (text) => text.replace(/\s/g, "");
      const texts = [(await printed(page)).join("")];
      if (!javaScriptEnabled) texts.push(await page.locator("body").innerText());
      const pieces = await page.locator("li .event, li pre").allTextContents();
      const lines = pieces.flatMap((piece) => piece.split("\n"));
      assert.ok(lines.length > 50);
      for (const text of texts.map(squeezed)) {
        const missing = lines.filter((line) => !text.includes(squeezed(line)));
        assert.deepEqual(missing, []);
        assert.doesNotMatch(text, /Replay/);
      }
    }));
}
