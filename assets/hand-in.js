// Takes results out of the page: a chart as a picture for a slide, a table or text to the clipboard.
(() => {
  const SLIDE = { width: 1280, height: 720 }; // 16:9; a PNG has 1920 by 1080 pixels
  const [INK, QUIET] = ["#1b2333", "#566072"];
  const escaped = (text) => text.replace(/[&<>]/g, (char) => `&#${char.charCodeAt(0)};`);
  const wrapped = (text, width) => text.match(new RegExp(`\\S.{0,${width}}(?=\\s|$)|\\S+`, "g")) ?? [];

  function asSlide(card) {
    const plot = card.querySelector(".js-plotly-plot");
    const { data, layout } = structuredClone({ data: plot.data, layout: plot.layout });
    const [title, reading] = [["h2", 75], [".reading", 135]].map(([part, width]) =>
      wrapped(card.querySelector(part).textContent, width).map(escaped),
    );
    for (const [name, axis] of Object.entries(layout).filter(([key]) => /^[xy]axis/.test(key))) {
      const text = axis.title?.text || (name === "yaxis" ? escaped(plot.closest(".chart").dataset.units) : "");
      Object.assign(axis, { automargin: true, title: { text, standoff: 14 } });
    }
    for (const shape of layout.shapes ?? []) if (shape.label) shape.label.font = { size: 15 };
    for (const trace of data) {
      if (trace.line?.width) trace.line.width *= 1.4;
      if (trace.marker?.size) trace.marker.size *= 1.4;
    }
    const heading = {
      text: title.join("<br>"),
      font: { size: 26, color: INK, weight: 600 },
      subtitle: { text: reading.join("<br>"), font: { size: 16, color: QUIET } },
      ...{ x: 0.03, xanchor: "left", y: 0.93, yanchor: "top" },
    };
    Object.assign(layout, SLIDE, {
      title: heading,
      font: { ...layout.font, size: 16 },
      margin: { l: 120, r: 50, t: 86 + 34 * title.length + 21 * reading.length, b: 70 },
      legend: { ...layout.legend, yref: "container", y: 0.02, yanchor: "bottom" },
      paper_bgcolor: "#fff",
    });
    return { data, layout };
  }

  function download(card, format) {
    const filename = card.querySelector("h2").textContent.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "");
    Plotly.downloadImage(asSlide(card), { ...SLIDE, format, filename, scale: format === "png" ? 1.5 : 1 });
  }

  // A spreadsheet must not take a name for a formula, or a standard error in brackets for a loss.
  function asClipboard(table) {
    const textOf = (cell) => (cell.querySelector("input")?.value ?? cell.innerText).replace(/\s+/g, " ").trim();
    const isNumber = (text) => /^[-+]?[\d,.]+(e[-+]?\d+)?%?$/.test(text);
    const inert = (text) => (isNumber(text) ? text : text.replace(/(?<=^|\s)-(?=\d)/g, "−").replace(/^[-+=@"]/, "'$&"));
    const rows = [...table.rows].map((row) => [...row.cells].map((cell) => inert(textOf(cell).replace(/^−(?=\d)/, "-"))));
    const cell = (text, tag) => `<${tag}${isNumber(text) ? ' align="right"' : ` style='mso-number-format:"\\@"'`}>${escaped(text)}</${tag}>`;
    const lines = rows.map((row, at) => `<tr>${row.map((text) => cell(text, at ? "td" : "th")).join("")}</tr>`);
    return { "text/plain": rows.map((row) => row.join("\t")).join("\n"), "text/html": `<table>${lines.join("")}</table>` };
  }

  // navigator.clipboard is missing where a team reaches the app without HTTPS.
  function copy(button, contents) {
    const fill = (event) => {
      for (const [type, text] of Object.entries(contents)) event.clipboardData.setData(type, text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    button.dataset.outcome = document.execCommand("copy") ? "Copied" : "Not copied";
    document.removeEventListener("copy", fill);
    setTimeout(() => delete button.dataset.outcome, 1500);
  }

  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-picture], [data-copy]");
    if (!button) return;
    const { picture, copy: text } = button.dataset;
    if (picture) download(button.closest(".card"), picture);
    else copy(button, text ? { "text/plain": text } : asClipboard(button.closest(".copyable").querySelector("table")));
  });
})();
