// Sends actions to the server one request at a time, so that rapid clicks apply in order.
// <body data-state> is busy during a request, pending while parts are still being computed,
// idle after that, and offline if the server does not answer. See components/dispatch.py.
(() => {
  const lagwise = ((window.dash_clientside ??= {}).lagwise ??= {});
  const RETRY_MS = 2000;
  const page = { path: null, visit: 0, shown: {}, stale: false };
  let queue = [];
  let sent = null;
  let count = 0;
  let timer;

  function setState(state) {
    if (document.body.dataset.state !== "offline") document.body.dataset.state = state;
  }

  function request(polling) {
    clearTimeout(timer);
    if (sent || !page.path) return;
    sent = { number: ++count, visit: page.visit };
    if (!polling) setState("busy");
    const data = { number: count, path: page.path, shown: { ...page.shown }, actions: queue, polling };
    [queue, page.stale] = [[], false];
    dash_clientside.set_props("request", { data });
  }

  lagwise.setState = setState;
  lagwise.send = (name, args, region) => {
    queue.push({ name, args, region });
    setState("busy");
    request(false);
  };

  lagwise.opened = (path) => {
    const kept = Object.entries(page.shown).filter(([name]) => name.startsWith("shell-"));
    if (page.path) document.querySelector("h1")?.focus({ preventScroll: true });
    Object.assign(page, { path, visit: page.visit + 1, shown: Object.fromEntries(kept), stale: true });
    setState("busy");
    lagwise.ownKey().then(() => request(false));
    return dash_clientside.no_update;
  };

  // New content would wipe what is being typed, so such a region waits for a later reply.
  let typingIn = null;
  document.addEventListener("input", ({ target }) => {
    if (target.matches("input, textarea")) typingIn = target.closest("[data-region]")?.dataset.region;
  });
  for (const kind of ["change", "submit", "focusout"]) {
    document.addEventListener(kind, () => (typingIn = null), true);
  }

  lagwise.replied = (reply, regions) => {
    const unchanged = dash_clientside.no_update;
    if (reply.number !== sent?.number) return regions.map(() => unchanged);
    const isCurrent = sent.visit === page.visit;
    let { pending } = reply;
    const contents = regions.map(({ region }) => {
      if (!isCurrent || !reply.changed[region]) return unchanged;
      if (region === typingIn || queue.some((action) => action.region === region)) {
        pending = true;
        return unchanged;
      }
      const [digest, content] = reply.changed[region];
      page.shown[region] = digest;
      return JSON.parse(content);
    });
    for (const region of document.querySelectorAll("[data-region]")) {
      region.classList.toggle("dimmed", reply.dimmed.includes(region.dataset.region));
    }
    // After the new content is on the page.
    setTimeout(() => {
      sent = null;
      if (queue.length || page.stale) return request(false);
      setState(pending ? "pending" : "idle");
      if (pending) timer = setTimeout(() => request(true), typingIn ? 400 : 60);
    });
    return contents;
  };

  // Dash tells no one when a request fails. The server has the analysis, so a reload restores all.
  const plainFetch = window.fetch;
  const reloadOnceBack = () =>
    setTimeout(
      () => plainFetch(location.href, { cache: "no-store" }).then(() => location.reload(), reloadOnceBack),
      RETRY_MS,
    );
  window.fetch = async (...call) => {
    const answer = plainFetch(...call);
    if (!(await answer.catch(() => null))?.ok && document.body.dataset.state !== "offline") {
      setState("offline");
      reloadOnceBack();
    }
    return answer;
  };

  // A duplicated tab inherits the key in sessionStorage. A lock on it shows that it is taken.
  let claimed;
  const claim = (key) =>
    new Promise((resolve) => {
      navigator.locks
        .request(key, { signal: AbortSignal.timeout(400) }, () => (resolve(true), new Promise(() => {})))
        .catch(() => resolve(false));
    });
  lagwise.ownKey = () =>
    (claimed ??= (async () => {
      const inherited = JSON.parse(sessionStorage.getItem("tab-key"));
      if (!inherited || (await claim(inherited))) return;
      const key = crypto.randomUUID().replaceAll("-", "");
      dash_clientside.set_props("tab-key", { data: key });
      queue.unshift({ name: "copy_from_tab", args: [inherited], region: "shell-notices" });
      await claim(key);
    })());
})();
