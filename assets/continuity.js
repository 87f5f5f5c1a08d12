// A redrawn region has new elements. This carries the focus and open fold-outs over to them.
(() => {
  const FOCUSABLE = "button, input, select, textarea, summary, a, [role=slider]";
  const opened = new Set();
  let focus = null;

  document.addEventListener(
    "toggle",
    ({ target }) => opened[target.open ? "add" : "delete"](target.dataset.fold),
    true,
  );

  document.addEventListener("focusin", ({ target }) => {
    const region = target.closest("[data-region]");
    focus = region && { target, region, at: [...region.querySelectorAll(FOCUSABLE)].indexOf(target) };
  });
  document.addEventListener("pointerdown", () => (focus = null), true);

  function restore(changes) {
    if (changes.every(({ target }) => target.closest(".chart"))) return;
    for (const fold of document.querySelectorAll("details:not([data-seen])")) {
      fold.dataset.seen = "";
      if (opened.has(fold.dataset.fold)) fold.open = true;
    }
    if (focus && !focus.target.isConnected && document.activeElement === document.body) {
      const members = focus.region.querySelectorAll(FOCUSABLE);
      members[Math.min(focus.at, members.length - 1)]?.focus({ preventScroll: true });
    }
    for (const message of document.querySelectorAll(".refusal:not([data-seen])")) {
      message.dataset.seen = "";
      message.scrollIntoView({ block: "nearest" });
    }
    for (const thumb of document.querySelectorAll(".slider [role=slider]:not([data-seen])")) {
      thumb.dataset.seen = "";
      thumb.ariaLabel = `${thumb.closest(".slider").ariaLabel}, ${thumb.ariaLabel}`;
    }
  }

  new MutationObserver(restore).observe(document.body, { childList: true, subtree: true });
})();
