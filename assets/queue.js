// The action queue's browser end; components/server/dispatch.py describes it and is the server's.
// <body data-state> is busy during a request, pending while parts are still being computed,
// idle after that, and offline if the server does not answer.
(() => {
  const lagwise = ((window.dash_clientside ??= {}).lagwise ??= {});
  const RETRY_MS = 2000;
  const page = { path: null, shown: {}, visit: 0, stale: false };
  const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
  let [queue, sending, analysis, timer, poll] = [[], false, null, null, null];

  // A reload finds the tab's key released. A duplicated tab finds it taken, and makes its own.
  const inherited = sessionStorage.getItem("lagwise-tab");
  const duplicateOf = sessionStorage.getItem("lagwise-tab-taken") && inherited;
  const random = [...crypto.getRandomValues(new Uint8Array(32))].map((n) => (n % 16).toString(16));
  const tab = (!duplicateOf && inherited) || random.join("");
  const take = () => sessionStorage.setItem("lagwise-tab-taken", "yes");
  sessionStorage.setItem("lagwise-tab", tab);
  take();
  addEventListener("pageshow", take);
  addEventListener("pagehide", () => sessionStorage.removeItem("lagwise-tab-taken"));

  // New content would wipe what is being typed, so such a region waits for a later reply.
  let typingIn = null;
  document.addEventListener("input", ({ target }) => {
    if (target.matches("input, textarea")) typingIn = target.closest("[data-region]")?.dataset.region;
  });
  for (const kind of ["change", "submit", "focusout"]) {
    document.addEventListener(kind, () => (typingIn = null), true);
  }

  // A button that is replaced between press and release loses its click, as Cancel would.
  let pressedIn = null;
  document.addEventListener("pointerdown", ({ target }) => {
    pressedIn = target.closest("button, tr")?.closest("[data-region]")?.dataset.region;
  });
  for (const kind of ["pointerup", "pointercancel"]) addEventListener(kind, () => (pressedIn = null));

  function setState(state) {
    if (document.body.dataset.state !== "offline") document.body.dataset.state = state;
  }

  async function post(request) {
    const answer = await fetch(`${document.body.dataset.base}actions`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(request),
      signal: poll?.signal,
    });
    if (answer.status === 429) return pause(500).then(() => post(request));
    if (answer.status === 413) {
      const name = "refuse_request";
      return post({ ...request, actions: [{ ...request.actions.at(-1), name, args: [] }] });
    }
    if (!answer.ok) throw Error(answer.statusText);
    return answer.json();
  }

  // The server has the analysis, so a reload restores all. A proxy answers 5xx while it is down.
  async function reloadOnceBack() {
    setState("offline");
    const ask = () => fetch(location.href, { cache: "no-store", redirect: "manual" });
    do await pause(RETRY_MS);
    while (!(await ask().then(({ status }) => status < 500, () => false)));
    location.reload();
  }

  // Returns whether some region has had to wait.
  function show({ changed, dimmed }) {
    let postponed = false;
    for (const slot of document.querySelectorAll("[data-region]")) {
      const { region } = slot.dataset;
      slot.classList.toggle("dimmed", dimmed.includes(region));
      if (!changed[region]) continue;
      const isInUse = region === typingIn || region === pressedIn;
      if (isInUse || queue.some((action) => action.region === region)) {
        postponed = true;
      } else {
        page.shown[region] = changed[region][0];
        dash_clientside.set_props({ region }, { children: JSON.parse(changed[region][1]) });
      }
    }
    return postponed;
  }

  async function flush(polling = false) {
    clearTimeout(timer);
    if (!polling) setState("busy");
    poll?.abort(); // a click never waits for a poll
    if (sending || !page.path) return;
    const { path, shown, visit } = page;
    const actions = queue;
    [queue, sending, page.stale] = [[], true, false];
    const request = { tab, path, analysis, shown, actions, polling };
    if (!analysis) request.duplicateOf = duplicateOf;
    poll = polling ? new AbortController() : null;
    const reply = await post(request).catch(() => null);
    const wasDropped = poll?.signal.aborted;
    poll = null;
    if (wasDropped) {
      sending = false;
      return flush();
    }
    if (!reply) return reloadOnceBack();
    analysis = reply.analysis;
    const pending = (visit === page.visit && show(reply)) || reply.pending;
    if (reply.goTo) dash_clientside.set_props("go-to", { href: reply.goTo });
    for (const data of reply.downloads) {
      dash_clientside.set_props("download", { data });
      await pause(50);
    }
    await pause(0); // until the new content is on the page
    if (visit === page.visit) lagwise.reveal(Object.keys(reply.changed), !pending);
    sending = false;
    if (queue.length || page.stale) return flush();
    setState(pending ? "pending" : "idle");
    if (pending) timer = setTimeout(() => flush(true), typingIn ? 400 : 60);
  }

  lagwise.setState = setState;
  lagwise.send = (name, args, region) => {
    queue.push({ name, args, region });
    flush();
  };
  lagwise.opened = (path) => {
    const kept = Object.entries(page.shown).filter(([name]) => name.startsWith("shell-"));
    if (page.path) document.querySelector("h1")?.focus({ preventScroll: true });
    Object.assign(page, { path, visit: page.visit + 1, shown: Object.fromEntries(kept), stale: true });
    flush();
    return dash_clientside.no_update;
  };
})();
