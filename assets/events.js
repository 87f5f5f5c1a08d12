// Turns what the user does into actions. An element says which in a data-<event> attribute:
// a JSON list of the action's name and first arguments. See components/frame/controls.py.
(() => {
  const lagwise = ((window.dash_clientside ??= {}).lagwise ??= {});

  function act(from, event, ...values) {
    const element = from?.closest(`[data-${event}]`);
    if (!element) return;
    const [name, ...args] = JSON.parse(element.dataset[event]);
    lagwise.acting(element);
    lagwise.send(name, [...args, ...values], element.closest("[data-region]").dataset.region);
  }

  const valueOf = (input) => (input.tagName === "SELECT" ? JSON.parse(input.value) : input.value);

  function upload(zone, file) {
    zone ??= document.querySelector(".page-plot [data-upload]") ?? document.querySelector("[data-upload][hidden]");
    if (!file || !zone) return;
    const limit = /\.json$/i.test(file.name) ? zone.dataset.savedLimit : zone.dataset.limit;
    const region = zone.dataset.refusals ?? zone.closest("[data-region]").dataset.region;
    const [name, ...args] = JSON.parse(zone.dataset.upload);
    lagwise.acting(zone);
    const send = (content) => lagwise.send(name, [...args, file.name, content], region);
    if (file.size > Number(limit)) return send(null);
    lagwise.setState("busy");
    const reader = new FileReader();
    reader.onloadend = () => send(reader.result?.split(";base64,")[1] ?? "");
    reader.readAsDataURL(file);
  }

  const picker = document.getElementById("picker");
  let pickingFor = null;
  picker.addEventListener("change", () => {
    upload(pickingFor, picker.files[0]);
    [picker.value, pickingFor] = ["", null]; // or the same file could not be picked again
  });

  // The second half of a double click would land on whatever the first half has brought up.
  // It counts only on a tool that is still the same one, such as Undo.
  let lastTool;
  addEventListener(
    "click",
    (event) => {
      const control = event.target.closest("a, button, summary, [data-click]");
      const tool = control?.matches(".tool") && control.title;
      if (event.detail < 2) lastTool = tool;
      else if (control && !(tool && tool === lastTool)) {
        event.preventDefault();
        event.stopPropagation();
      }
    },
    true,
  );

  document.addEventListener("click", ({ target }) => {
    const zone = target.closest("[data-upload]");
    if (!zone) return act(target, "click");
    pickingFor = zone;
    picker.click();
  });

  document.addEventListener("change", ({ target }) => {
    if (target.closest("[data-change]")) act(target, "change", valueOf(target));
  });

  document.addEventListener("submit", (event) => {
    event.preventDefault();
    const inputs = [...event.target.elements].filter((input) => input.name);
    act(event.target, "submit", Object.fromEntries(inputs.map((i) => [i.name, valueOf(i)])));
  });

  // A one-line input would join the rows of a pasted block.
  document.addEventListener("paste", (event) => {
    const text = event.clipboardData.getData("text");
    if (!event.target.closest?.(".cell") || !/[\n\t]/.test(text)) return;
    event.preventDefault();
    act(event.target, "change", text);
  });

  // A file may be dropped anywhere; the browser would otherwise leave the app to show it.
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    upload(event.target.closest("[data-upload]"), event.dataTransfer.files[0]);
  });

  document.addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.target.closest("input, textarea")) return;
    const steps = { z: event.shiftKey ? 1 : -1, y: 1 }[event.key.toLowerCase()];
    if (!steps) return;
    event.preventDefault();
    lagwise.send("move_in_history", [steps], "shell-notices");
  });

  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") return document.querySelector(".backdrop")?.click();
    const tabs = [...(event.target.closest("[role=tablist]")?.querySelectorAll("[role=tab]") ?? [])];
    const at = tabs.indexOf(event.target);
    const next = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[event.key];
    if (at < 0 || next === undefined) return;
    event.preventDefault();
    tabs.at(next).focus();
    tabs.at(next).click();
  });

  // Plotly would take a swipe for a zoom, and miss a tap. Left alone, a tap arrives as a click.
  addEventListener("touchstart", (event) => event.target.closest(".chart") && event.stopPropagation(), true);

  // The clientside callbacks of Dash's own components.
  const reporting = (event, read) => (value, id) => {
    const found = value ? read(value) : undefined;
    if (found !== undefined) act(document.getElementById(JSON.stringify(id)), event, found);
    return dash_clientside.no_update;
  };
  lagwise.slid = reporting("slide", (ends) => ends);
  lagwise.pointed = reporting("point", ({ points: [at] }) => ("z" in at ? JSON.parse(at.text) : at.x));
  lagwise.zoomed = reporting("zoom", (change) => {
    if ("xaxis.range[0]" in change) return [change["xaxis.range[0]"], change["xaxis.range[1]"]];
    return change["xaxis.autorange"] ? null : undefined;
  });
})();
