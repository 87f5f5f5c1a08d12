// The planning grid's cells, and its clicks, typing and pasting as actions.
// The server sorts, filters and formats: see components/planning/grid.py.
(() => {
  const lagwise = ((window.dash_clientside ??= {}).lagwise ??= {});
  const element = (...parts) => React.createElement(...parts);
  const send = (name, ...args) => lagwise.send(name, args, "table-grid-editor");

  (window.dashAgGridComponentFunctions ??= {}).RowName = ({ data }) =>
    element(
      "span",
      { className: "row-name", style: { "--depth": data.depth ?? 0 } },
      typeof data.isOpen === "boolean" &&
        data.depth > 0 &&
        element("i", { className: `twisty bi bi-chevron-${data.isOpen ? "down" : "right"}` }),
      element("span", { className: "name", title: data.name }, data.name),
      data.isOverridden && element("i", { className: "bi bi-pencil-fill", title: "Overridden" }),
      data.flag && element("span", { className: `tag ${data.tone}`, title: data.why }, data.flag),
    );

  const periodOf = (column) => column.getColDef().context?.period;
  const isEntry = (data, column) => data.kind === "entry" && periodOf(column) !== undefined;
  const enter = (data, column, text) => send("type_cells", data.key, data.driver, periodOf(column), text);
  const usualColumn = {
    sortable: false,
    cellDataType: false,
    comparator: () => 0,
    editable: ({ data, column }) => isEntry(data, column),
    cellClassRules: { open: ({ data, column }) => isEntry(data, column) },
  };

  function choose({ data, event }) {
    if (event.key && !["Enter", " "].includes(event.key)) return;
    const isTwisty = event.target.matches(".twisty") || event.key === " ";
    if (data.more) send("look", "shown", data.more);
    else if (isTwisty) send("toggle_branch", data.key);
    else if (["series", "total"].includes(data.kind)) send("look", "row", data.key);
  }

  function sort({ api, source }) {
    if (source !== "uiColumnSorted") return;
    const sorted = api.getColumnState().find((column) => column.sort);
    send("sort_rows", sorted?.colId ?? "", sorted?.sort !== "asc");
  }

  let grid = null; // its api, and the feed that it shows
  let scrolled = { top: 0, left: 0 }; // which outlasts a visit to another page

  function connect(api) {
    api.updateGridOptions({
      defaultColDef: usualColumn,
      getRowClass: ({ data }) => data.kind,
      rowClassRules: { chosen: ({ data }) => data.isChosen, more: ({ data }) => data.more },
    });
    api.addEventListener("cellClicked", choose);
    api.addEventListener("cellKeyDown", choose);
    api.addEventListener("cellDoubleClicked", ({ data }) => data.kind === "series" && send("open_series", data.key));
    api.addEventListener("cellEditRequest", ({ data, column, newValue }) => enter(data, column, newValue ?? ""));
    api.addEventListener("cellEditingStopped", update);
    api.addEventListener("sortChanged", sort);
    api.addEventListener("firstDataRendered", () => {
      document.querySelector("#planning-grid .ag-body-viewport").scrollTop = scrolled.top;
      document.querySelector("#planning-grid .ag-center-cols-viewport").scrollLeft = scrolled.left;
      api.addEventListener("bodyScroll", ({ top, left }) => (scrolled = { top, left }));
    });
    return { api };
  }

  async function update() {
    if (!document.querySelector("[data-feed]")) return;
    const api = await dash_ag_grid.getApiAsync("planning-grid");
    const feed = document.querySelector("[data-feed]")?.dataset.feed;
    if (!feed || api.isDestroyed() || api.getEditingCells().length) return;
    if (api !== grid?.api) grid = connect(api);
    if (feed === grid.feed) return;
    const { columns, rows, lines } = JSON.parse((grid.feed = feed));
    if (innerWidth < 600) columns[0].width = Math.min(columns[0].width, 150);
    if (grid.columns !== (grid.columns = JSON.stringify(columns))) api.updateGridOptions({ columnDefs: columns });
    api.updateGridOptions({ rowData: rows, pinnedBottomRowData: lines });
    const { style } = document.getElementById("planning-grid").parentElement;
    style.setProperty("--rows", rows.length);
    style.setProperty("--lines", lines.length);
  }

  // AG Grid's own clipboard is not among its free features.
  document.addEventListener("paste", (event) => {
    const cell = event.target.closest?.("#planning-grid") && grid.api.getFocusedCell();
    const text = event.clipboardData.getData("text");
    if (!cell || (event.target.matches("input") && !/[\t\n]/.test(text))) return;
    const { api } = grid;
    const { data } = cell.rowPinned ? api.getPinnedBottomRow(cell.rowIndex) : api.getDisplayedRowAtIndex(cell.rowIndex);
    if (!isEntry(data, cell.column)) return;
    event.preventDefault();
    api.stopEditing(true);
    enter(data, cell.column, text);
  });

  new MutationObserver((changes) => {
    if (changes.some(({ target }) => target.closest("[data-region=table-grid-rows]"))) update();
  }).observe(document.body, { childList: true, subtree: true, attributeFilter: ["data-feed"] });
})();
