// Dash reuses a redrawn region's elements where it can. This covers the rest: focus and fold-outs.
(() => {
  const FOCUSABLE = "button, input, select, textarea, summary, a, [role=slider]";
  const opened = new Set();
  let focus = null;

  document.addEventListener("toggle", ({ target }) => opened[target.open ? "add" : "delete"](target.dataset.fold), true);
  document.addEventListener("focusin", ({ target }) => {
    const region = target.closest("[data-region]");
    focus = region && { target, region, at: [...region.querySelectorAll(FOCUSABLE)].indexOf(target) };
  });
  document.addEventListener("pointerdown", () => (focus = null), true);

  // Calls `update` for each element that is new, or now stands for something else.
  function forNew(selector, identity, update) {
    for (const element of document.querySelectorAll(selector)) {
      if (element.seenAs !== identity(element)) update(element);
      element.seenAs = identity(element);
    }
  }

  function restore(changes) {
    if (changes.every(({ target }) => target.closest?.(".chart"))) return;
    forNew("details", (fold) => fold.dataset.fold, (fold) => (fold.open = opened.has(fold.dataset.fold)));
    forNew(".refusal", (message) => message.textContent, (message) => message.scrollIntoView({ block: "nearest" }));
    forNew(".slider [role=slider]", () => true, (thumb) => {
      thumb.ariaLabel = `${thumb.closest(".slider").ariaLabel}, ${thumb.ariaLabel}`;
    });
    if (focus && !focus.target.isConnected && document.activeElement === document.body) {
      const members = focus.region.querySelectorAll(FOCUSABLE);
      // A region that has emptied hands over to what opened it, or to the tab that took its place.
      const heir = focus.region.matches(".popover-list") ? ".tools [aria-expanded]" : "[role=tab][aria-selected=true]";
      (members[Math.min(focus.at, members.length - 1)] ?? document.querySelector(heir))?.focus({ preventScroll: true });
    }
  }

  new MutationObserver(restore).observe(document.body, { childList: true, subtree: true, attributeFilter: ["data-fold"] });
})();
