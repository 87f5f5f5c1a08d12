// The grid of all series: its cells, its clicks, and its rows, which arrive in a data-rows attribute.
// See components/planning/series_grid.py.
(() => {
  const lagwise = ((window.dash_clientside ??= {}).lagwise ??= {});
  const element = (...parts) => React.createElement(...parts);
  const [WIDTH, HEIGHT] = [120, 24];

  function line(text, from, count) {
    const point = (code, at) =>
      `${((from + at) * WIDTH) / count} ${HEIGHT - 2 - ((code - 48) * (HEIGHT - 4)) / 40}`;
    const pen = (at) => (text[at - 1] > " " ? "L" : "M");
    return [...text].map((c, at) => (c > " " ? `${pen(at)}${point(c.charCodeAt(0), at)}h0` : "")).join("");
  }

  Object.assign((window.dashAgGridComponentFunctions ??= {}), {
    SeriesName: ({ data }) =>
      element("span", { className: `name ${data.isTotal ? "total" : "opens"}`, title: data.name }, data.name),
    Concern: ({ data }) => data.look && element("span", { className: `tag ${data.tone}` }, data.look),
    Pencil: ({ data }) =>
      element("i", {
        className: `bi bi-pencil${data.isOverridden ? "-fill" : ""}`,
        role: "img",
        "aria-label": `Chart and override ${data.name}`,
      }),
    Sparkline({ value: [past, ahead] }) {
      const count = past.length + ahead.length;
      return element(
        "svg",
        { className: "spark", width: WIDTH, height: HEIGHT, "aria-hidden": true },
        element("path", { d: line(past, 0, count) }),
        element("path", { d: line(past.slice(-1) + ahead, past.length - 1, count) }),
      );
    },
  });
  (window.dashAgGridFunctions ??= {}).naturalOrder = new Intl.Collator("en", { numeric: true }).compare;

  function choose({ data, column, event }) {
    if (event.detail > 1 || (event.key && event.key !== "Enter")) return;
    const stays = data.isTotal || column.getColId() === "id";
    lagwise.acting(event.target);
    lagwise.send(stays ? "select_series" : "open_series", [JSON.parse(data.id)], "table-listing");
  }

  let shown = {};
  async function update() {
    const holder = document.querySelector("[data-rows]");
    if (!holder) return;
    const api = await dash_ag_grid.getApiAsync("series-grid");
    if (api.isDestroyed()) return;
    const text = holder.dataset.rows;
    const only = Boolean(document.querySelector(".only-flagged"));
    const quickFilterText = document.querySelector(".find-series input")?.value ?? "";
    if (api !== shown.api) {
      shown = { api };
      api.addEventListener("cellClicked", choose);
      api.addEventListener("cellKeyDown", choose);
    }
    const isNarrow = innerWidth < 600; // the names then stay in view, and wrap
    if (isNarrow !== shown.isNarrow) {
      const name = isNarrow ? { pinned: "left", width: 170 } : { pinned: null, flex: 340 };
      api.applyColumnState({ state: [{ colId: "name", ...name }] });
      api.updateGridOptions({ rowHeight: isNarrow ? 46 : 34 });
    }
    if (quickFilterText !== shown.quickFilterText) api.updateGridOptions({ quickFilterText });
    if (text !== shown.text || only !== shown.only) {
      const rows = JSON.parse(text);
      const rowData = rows.filter((row) => !row.isTop && (row.look || !only));
      api.updateGridOptions({ rowData, pinnedTopRowData: rows.filter((row) => row.isTop) });
      document.querySelector(".series").style.setProperty("--rows", rows.length);
    }
    shown = { api, text, only, quickFilterText, isNarrow };
  }

  document.addEventListener("input", ({ target }) => target.closest(".find-series") && update());
  addEventListener("resize", update);
  new MutationObserver((changes) => {
    if (changes.some(({ target }) => target.closest(".series > .region"))) update();
  }).observe(document.body, { childList: true, subtree: true, attributeFilter: ["data-rows", "class"] });
})();
