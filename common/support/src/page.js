// The one script of every page. It only moves about in what the page already holds.

const PACE_MS = 2000;

/**
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
const all = (parent, selector) =>
  /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);

/**
 * What a link to each id does, in place of a jump.
 * @type {Map<string, () => void>}
 */
const destinations = new Map();

/**
 * Scrolls a pane to its current item. `scrollIntoView` would move the page too.
 * @param {HTMLElement} pane
 */
function follow(pane) {
  const [item] = all(pane, ".current");
  if (!item) return;
  const [inner, outer] = [item.getBoundingClientRect(), pane.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) {
    pane.scrollTop += inner.top - outer.top - Math.max(0, outer.height - inner.height) / 3;
  }
}

class Stepper {
  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    this.steps = all(root, "li");
    this.at = 0;
    /** Zero unless it is playing. */
    this.timer = 0;

    // The captions lie on top of each other, so the tallest decides where the buttons are.
    this.part(".captions").append(...all(root, ".step > div").map((it) => it.cloneNode(true)));
    this.steps.forEach((step, index) => {
      destinations.set(step.id, () => this.choose(index + 1));
    });
    /** @type {Record<string, () => void>} */
    const actions = {
      start: () => this.choose(0),
      back: () => this.choose(this.at - 1),
      next: () => this.choose(this.at + 1),
      play: () =>
        this.timer ? this.choose(this.at) : this.play((this.at % this.steps.length) + 1),
      replay: () => this.play(1),
    };
    for (const [name, action] of Object.entries(actions)) {
      this.part(`[name=${name}]`).addEventListener("click", action);
    }
    root.addEventListener("keydown", (event) => {
      const action = { ArrowLeft: actions.back, ArrowRight: actions.next }[event.key];
      if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      action();
    });
    root.classList.add("live");
    this.show(0);
  }

  /** @param {string} selector */
  part(selector) {
    return all(this.root, selector)[0];
  }

  /** @param {number} step */
  choose(step) {
    this.pause();
    this.show(Math.max(0, Math.min(step, this.steps.length)));
    // The bar sticks to the top of the window, so sliding the rest out from under it moves no button.
    const isUnderBar = this.root.getBoundingClientRect().top < 0;
    const isBelowWindow = this.part(".captions").getBoundingClientRect().bottom > innerHeight;
    if (isUnderBar || isBelowWindow) this.root.scrollIntoView();
    // A link that was followed may be gone, and the arrow keys would go with it.
    if (!this.root.contains(document.activeElement)) this.root.focus({ preventScroll: true });
  }

  /** @param {number} first */
  play(first) {
    this.choose(first);
    if (this.at === this.steps.length) return;
    this.part("[name=play]").textContent = "Pause";
    this.timer = setInterval(() => {
      this.show(this.at + 1);
      if (this.at === this.steps.length) this.pause();
    }, PACE_MS);
  }

  pause() {
    clearInterval(this.timer);
    this.timer = 0;
    this.part("[name=play]").textContent = "Play";
  }

  /** @param {number} step */
  show(step) {
    this.at = step;
    this.part("output").textContent = `step ${step} of ${this.steps.length}`;
    for (const item of all(this.root, "[data-step]")) {
      const isCurrent = Number(item.dataset.step) === step;
      item.classList.toggle("current", isCurrent);
      item.classList.toggle("ahead", Number(item.dataset.step) > step);
      item.ariaCurrent = isCurrent ? "step" : null;
    }
    for (const pane of all(this.root, ".exhibits")) {
      const listings = all(this.root, "li.current .listing");
      pane.replaceChildren(...listings.map((it) => it.cloneNode(true)));
      pane.scrollTop = 0;
    }
    all(this.root, ".pane").forEach(follow);
  }
}

/** @param {HTMLDialogElement} panel */
function setUpPanel(panel) {
  destinations.set(panel.id, () => panel.showModal());
  all(panel, ".close")[0].addEventListener("click", (event) => {
    event.preventDefault();
    panel.close();
  });
  panel.addEventListener("keydown", (event) => {
    if (event.key !== "Tab") return;
    event.preventDefault();
    const stops = all(panel, "a, [tabindex]");
    const at = stops.indexOf(all(panel, ":focus")[0]);
    stops.at((at + (event.shiftKey ? -1 : 1)) % stops.length)?.focus();
  });
}

/** @param {HTMLElement} button Its `data-order` names the attribute that has each row's place. */
function setUpOrder(button) {
  /** @param {HTMLElement} row */
  const place = (row) => Number(row.getAttribute(`data-${button.dataset.order}`));
  button.addEventListener("change", () => {
    const [body] = all(document, "tbody");
    body.append(...all(body, "tr").sort((a, b) => place(a) - place(b)));
  });
}

document.documentElement.classList.add("live");
for (const root of all(document, ".stepper")) new Stepper(root);
document.querySelectorAll("dialog").forEach(setUpPanel);
all(document, "[data-order]").forEach(setUpOrder);
document.addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  const go = destinations.get(link?.getAttribute("href")?.slice(1) ?? "");
  if (!go) return;
  event.preventDefault();
  go();
});
