// Puts the user's actions into the page's dcc.Store, one batch at a time, so that they apply in
// order and none is lost. components/server/callbacks.py has the callbacks that this feeds.
// <body data-state> is busy during a batch, pending while regions are still being computed,
// idle after that, and offline if the server does not answer.
(() => {
  const lagwise = ((window.dash_clientside ??= {}).lagwise ??= {});
  const RETRY_MS = 2000;
  const random = () => [...crypto.getRandomValues(new Uint8Array(32))].map((n) => (n % 16).toString(16)).join("");
  const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
  const isLarge = (actions) => JSON.stringify(actions).length > 1e5;
  let [queue, sent, path, isNew, analysis] = [[], null, null, false, null];

  // A reload finds the tab's key released. A duplicated tab finds it taken, and makes its own.
  const inherited = sessionStorage.getItem("lagwise-tab");
  const duplicateOf = sessionStorage.getItem("lagwise-tab-taken") && inherited;
  const tab = (!duplicateOf && inherited) || random();
  const take = () => sessionStorage.setItem("lagwise-tab-taken", "yes");
  sessionStorage.setItem("lagwise-tab", tab);
  take();
  addEventListener("pageshow", take);
  addEventListener("pagehide", () => sessionStorage.removeItem("lagwise-tab-taken"));

  // Unlike a cookie, local storage is not shared with other ports. See components/server/access.py.
  const { base, key, browser } = document.body.dataset;
  if (key) localStorage.setItem(`lagwise-key${base}`, key);
  localStorage[`lagwise-browser${base}`] = browser || localStorage[`lagwise-browser${base}`] || random();
  const sender = { tab, key: localStorage[`lagwise-key${base}`], browser: localStorage[`lagwise-browser${base}`] };

  // Actions without an answer outlast a reload or a sign-in, and the server skips any that it had.
  const UNSENT = `lagwise-unsent-${tab}`;
  ({ queue = [], analysis = null } = JSON.parse(sessionStorage.getItem(UNSENT) ?? "{}"));
  sessionStorage.removeItem(UNSENT);
  addEventListener("pagehide", () => {
    const unsent = [...(sent ?? []), ...queue].map((action) => (isLarge(action) ? { ...action, name: "tell_unsent", args: [] } : action));
    if (unsent.length) sessionStorage.setItem(UNSENT, JSON.stringify({ queue: unsent, analysis }));
  });

  lagwise.setState = (state) => {
    if (document.body.dataset.state !== "offline") document.body.dataset.state = state;
  };

  function flush() {
    lagwise.setState("busy");
    if (sent || !path) return;
    const data = { ...sender, path, isNew, analysis, actions: queue, duplicateOf: !analysis && duplicateOf };
    [sent, queue, isNew] = [queue, [], false];
    dash_clientside.set_props("sender", { data: { ...sender, path } });
    dash_clientside.set_props({ queue: path }, { data: { ...data, nonce: random() } });
  }

  // Dash would wait for ever if a proxy answered one of its requests with a sign-in page.
  const plainFetch = fetch.bind(window);
  window.fetch = async (url, options) => {
    const answer = await plainFetch(url, { redirect: "error", ...options });
    if (options?.method === "POST" && answer.status === 200 && !answer.headers.get("content-type")?.includes("json")) throw Error("Signed out");
    return answer;
  };

  // The server has the analysis, so a reload restores all. A proxy answers 5xx while it is down,
  // and a redirect or 401 once its sign-in has lapsed, which the reload then leads to.
  async function recover(wasUpload) {
    const status = () => fetch(location.href, { cache: "no-store", redirect: "manual" }).then((x) => x.status, () => 503);
    if (wasUpload && (await status()) === 200) {
      [queue, sent] = [[{ ...sent.at(-1), name: "refuse_request", args: [] }, ...queue], null];
      return flush();
    }
    lagwise.setState("offline");
    do await pause(RETRY_MS);
    while ((await status()) >= 500);
    location.reload();
  }

  // Dash calls this when any callback has ended, well or badly.
  lagwise.resolved = async ({ inputs, clientside_function }, { data, error }) => {
    const [isBatch, status] = [inputs.some(({ id }) => id.queue), data?.status?.data];
    if (error && !clientside_function) return recover(isBatch && isLarge(sent));
    if (!status) return;
    await pause(0); // until the new content is on the page
    if (status.busy) await pause(500);
    if (isBatch) [queue, sent, isNew] = status.busy ? [[...sent, ...queue], null, true] : [queue, null, isNew];
    if (isBatch) analysis = status.analysis ?? analysis;
    for (const slot of document.querySelectorAll("[data-region]")) {
      slot.ariaBusy = status.dimmed.includes(slot.dataset.region);
    }
    lagwise.reveal(status.changed, !status.pending);
    if (queue.length || isNew) flush();
    else if (!sent) lagwise.setState(status.pending ? "pending" : "idle");
  };

  lagwise.send = (name, args, region) => {
    queue.push({ id: random(), name, args, region });
    flush();
  };
  lagwise.opened = (opened) => {
    if (path) document.querySelector("h1")?.focus({ preventScroll: true });
    [path, isNew] = [opened, true];
    flush();
    return dash_clientside.no_update;
  };
})();
