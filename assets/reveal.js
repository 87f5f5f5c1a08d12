// Scrolls to the result of an action if none of it is on the screen.
(() => {
  const lagwise = ((window.dash_clientside ??= {}).lagwise ??= {});
  const MARGIN = 80; // pixels of a result that must show
  let awaited = false;

  const isInView = (element) => {
    const { top, bottom, height } = element.getBoundingClientRect();
    const below = document.querySelector(".top").getBoundingClientRect().bottom;
    return Math.min(bottom, innerHeight) - Math.max(top, below) >= Math.min(MARGIN, height);
  };

  // A fold-out lists its own results; a slider, or a field that has been tabbed to, is still in use.
  lagwise.acting = (control) => {
    const focused = document.activeElement;
    const isInUse = focused.matches("[role=slider], input") && !control.contains(focused);
    awaited = !isInUse && !control.closest(".section, .slider");
  };
  for (const kind of ["wheel", "touchmove"]) addEventListener(kind, () => (awaited = false));

  // `names` are the regions that have new content. One marked .reveal is itself the answer.
  lagwise.reveal = (names, isLast) => {
    const results = [...document.querySelectorAll(".results > .region")].filter(
      (slot) => names.includes(slot.dataset.region) && slot.offsetHeight,
    );
    if (awaited && results.length && !document.querySelector(".refusal")) {
      const answer = results.find((slot) => slot.matches(".reveal"));
      if (answer) answer.scrollIntoView({ block: "nearest" });
      else if (!results.some(isInView)) results[0].scrollIntoView({ block: "start" });
    }
    if (results.length || isLast) awaited = false;
  };
})();
