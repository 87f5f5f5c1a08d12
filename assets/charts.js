// Draws each element that has a data-figure, those in view first, and reuses its plot when the
// figure changes. dcc.Graph draws a new plot twice on every redraw, which doubled a click's time.
(() => {
  const lagwise = ((window.dash_clientside ??= {}).lagwise ??= {});
  const plots = new Map();
  let scheduled = false;

  const isInView = (element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  };

  const resizing = new ResizeObserver((entries) => {
    for (const { target, contentRect } of entries) {
      const { width } = contentRect;
      if (width && Math.abs(width - target.layout.width) > 1) Plotly.relayout(target, { width });
    }
  });

  function listen(plot) {
    plot.on("plotly_click", ({ points }) => lagwise.act(plot, "point", points[0].x));
    plot.on("plotly_relayout", (change) => {
      const ends = [change["xaxis.range[0]"], change["xaxis.range[1]"]];
      if (ends[0] !== undefined) lagwise.act(plot, "zoom", ends);
      else if (change["xaxis.autorange"]) lagwise.act(plot, "zoom", null);
    });
    resizing.observe(plot);
  }

  function draw(holder) {
    const { chart, figure } = holder.dataset;
    const known = plots.get(chart) ?? { plot: document.createElement("div") };
    holder.replaceChildren(known.plot);
    holder.drawn = figure;
    if (known.figure === figure) return;
    const { data, layout, config } = JSON.parse(figure);
    if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false; // a swipe must scroll
    Plotly.react(known.plot, data, { ...layout, width: holder.clientWidth }, config);
    if (!known.figure) listen(known.plot);
    plots.set(chart, { plot: known.plot, figure });
  }

  lagwise.undrawn = () =>
    [...document.querySelectorAll("[data-figure]")].filter((one) => one.drawn !== one.dataset.figure);

  // One chart that is out of view is drawn in each turn, so that clicks get in between.
  function drawLater() {
    if (scheduled || !lagwise.undrawn().length) return;
    scheduled = true;
    setTimeout(() => {
      scheduled = false;
      const waiting = lagwise.undrawn();
      const next = waiting.find(isInView) ?? waiting[0];
      if (next) draw(next);
      drawLater();
    }, 30);
  }

  new MutationObserver((changes) => {
    if (changes.every(({ target, type }) => type === "childList" && target.closest(".chart"))) return;
    lagwise.undrawn().filter(isInView).forEach(draw);
    drawLater();
  }).observe(document.body, { childList: true, subtree: true, attributeFilter: ["data-figure"] });
})();
