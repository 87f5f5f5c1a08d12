// The planning grid's cells, and its clicks, typing and pasting as actions.
// The server sorts, filters and formats: see components/table/grid.py.
(() => {
  const lagwise = ((window.dash_clientside ??= {}).lagwise ??= {});
  const element = (...parts) => React.createElement(...parts);
  const send = (name, ...args) => lagwise.send(name, args, "grid-editor");

  (window.dashAgGridComponentFunctions ??= {}).RowName = ({ data }) =>
    element(
      "span",
      { className: "row-name", style: { "--depth": data.depth ?? 0 } },
      typeof data.isOpen === "boolean" &&
        data.depth > 0 &&
        element("i", { className: `twisty bi bi-chevron-${data.isOpen ? "down" : "right"}` }),
      element("span", { className: "name", title: data.name }, data.name),
      data.isOverridden && element("i", { className: "bi bi-pencil-fill", title: "Overridden" }),
      data.ownModel && element("i", { className: "bi bi-person-fill", title: data.ownModel }),
      data.flag && element("span", { className: `tag ${data.tone}`, title: data.why }, data.flag),
    );

  let [entered, refusal] = [null, null]; // the last entry, which stays in view if it is refused

  // A real input, as the grid's own editor opens too late for a quick typist's first key.
  function Entry({ data, colDef, value }) {
    const field = React.useRef();
    React.useEffect(() => {
      const isRefused = refusal && entered?.id === `${data.key} ${data.id} ${colDef.field}`;
      field.current.ariaInvalid = isRefused || null;
      if (!field.current.dataset.typed) field.current.value = isRefused ? entered.text : (value ?? "");
    });
    function enter(text) {
      delete field.current.dataset.typed;
      [entered, refusal] = [{ id: `${data.key} ${data.id} ${colDef.field}`, text }, null];
      send("type_cells", data.key, data.driver, colDef.context.period, text);
    }
    return element("input", {
      ref: field,
      "aria-label": `${data.name}, ${colDef.headerName}`,
      autoComplete: "off",
      onFocus: ({ target }) => target.select(),
      onInput: ({ target }) => (target.dataset.typed = "yes"),
      onBlur: ({ target }) => target.dataset.typed && enter(target.value),
      onKeyDown({ key, target }) {
        if (key === "Enter" && target.dataset.typed) enter(target.value);
        if (key === "Escape") [target.value, target.dataset.typed] = [value ?? "", ""];
      },
      onPaste(event) {
        event.preventDefault();
        enter(event.clipboardData.getData("text"));
      },
    });
  }

  const usualColumn = {
    sortable: false,
    cellDataType: false,
    comparator: () => 0,
    cellRendererSelector: ({ data, colDef }) => (data.kind === "entry" && colDef.context ? { component: Entry } : undefined),
    suppressKeyboardEvent: ({ event }) => event.target.matches("input"),
  };

  function choose({ data, event }) {
    if (event.key && !["Enter", " "].includes(event.key)) return;
    const isTwisty = event.target.matches(".twisty") || event.key === " ";
    if (data.kind === "entry") event.target.querySelector("input")?.focus();
    else if (data.more) send("look", "most_rows", data.more);
    else if (isTwisty) send("toggle_branch", data.key);
    else if (["series", "total"].includes(data.kind)) send("look", "row", data.key);
  }

  function sort({ api, source }) {
    if (source !== "uiColumnSorted") return;
    const sorted = api.getColumnState().find((column) => column.sort);
    send("sort_rows", sorted?.colId ?? "", sorted?.sort !== "asc");
  }

  lagwise.search = (text) => {
    if (text !== grid?.search) send("look", "search", text ?? "");
    return dash_clientside.no_update;
  };

  let grid = null; // its api, and the columns and the search that it shows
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
    api.addEventListener("sortChanged", sort);
    api.addEventListener("firstDataRendered", () => {
      document.querySelector("#planning-grid .ag-body-viewport").scrollTop = scrolled.top;
      document.querySelector("#planning-grid .ag-center-cols-viewport").scrollLeft = scrolled.left;
      api.addEventListener("bodyScroll", ({ top, left }) => (scrolled = { top, left }));
    });
    return { api };
  }

  lagwise.fillGrid = async (feed) => {
    const api = feed && (await dash_ag_grid.getApiAsync("planning-grid"));
    if (!api || api.isDestroyed()) return dash_clientside.no_update;
    if (api !== grid?.api) grid = connect(api);
    const { columns, rows, lines, search } = structuredClone(feed);
    [grid.search, refusal] = [search, feed.refusal];
    if (document.activeElement.id !== "planning-search") dash_clientside.set_props("planning-search", { value: search });
    if (innerWidth < 600) {
      columns[0].width = 130; // on a phone, the periods come right after the total
      for (const column of columns.slice(2)) column.hide = !column.minWidth;
    }
    if (grid.columns !== (grid.columns = JSON.stringify(columns))) api.updateGridOptions({ columnDefs: columns });
    api.updateGridOptions({ rowData: rows, pinnedBottomRowData: lines });
    api.refreshCells({ force: true });
    const { style } = document.getElementById("planning-grid").parentElement;
    style.setProperty("--rows", rows.length);
    style.setProperty("--lines", lines.length);
    return dash_clientside.no_update;
  };
})();
