// The coordinator's page: its runs and nodes, and one run's progress. ?run=NAME chooses the run.

const POLL_MS = 2000;

const live = {
  run: HOST === "live" ? new URLSearchParams(location.search).get("run") : null,
  /** The last reply: {runs, nodes}, or that of api/run with nodes. */
  state: null,
  /** Why the last poll failed. */
  trouble: null,
  /** Some [time, episodes done], for a pace. */
  pace: [],
};

/** The views that are only figures, and can be replaced under the reader. */
const REFRESHED = ["leaderboard", "accuracy", "failures", "suspects"];

async function pollLive() {
  const get = async (name) => (await request(name, { run: live.run })).json();
  // Runs go on for a while without etcd, and the page should too.
  const [state, nodes] = await Promise.all([get(live.run ? "run" : "runs"), get("nodes").catch((error) => error)]);
  live.state = { ...state, nodes };
  if (live.run) live.pace = [...live.pace.slice(-60), [Date.now(), sum(state.status.agents, doneOf)]];
}

async function keepPolling() {
  for (;;) {
    await new Promise((wake) => setTimeout(wake, POLL_MS));
    if (document.hidden || shell.main.querySelector("form")) continue;
    const before = JSON.stringify(live.state);
    live.trouble = await pollLive().then(() => null, (error) => error);
    if (live.trouble instanceof Denied || live.trouble?.status === 404) [live.state, app.run] = [null, null];
    const busy = document.activeElement.matches("select, input") || !getSelection().isCollapsed;
    const refresh = hasNewerResults() && REFRESHED.includes(shell.view) && !busy;
    if (refresh) app.run = null;
    const own = ["runs", "progress", "waiting"].includes(shell.view) && !busy && JSON.stringify(live.state) !== before;
    if (refresh || own || !live.state || shell.view === "error") await show();
    else frameLive();
  }
}

const hasNewerResults = () => Boolean(app.run && live.state?.results.version) && live.state.results.version !== app.run.version;

/** Returns what presents one of the live page's own views, or null for a view of the results. */
async function prepareLive(name) {
  if (!live.state) await pollLive();
  const own = (view, content) => () => {
    frameLive();
    setTabs(live.run ? tabsOf(app.run) : [], name || "progress");
    present(view, content);
  };
  if (!live.run) return own("runs", runsView(live.state));
  if (name === "" || name === "progress") return own("progress", progressView(live.state));
  if (live.state.results.version) return null;
  return own("waiting", empty("Reading the results so far", live.state.results.error ?? "The view appears by itself. A large run takes a while."));
}

function frameLive() {
  const { status, suite, results } = live.state;
  replace(shell.title, live.run && [el("strong", {}, live.run), stateBadge(status), app.run && experimentBadges(app.run), muted(suite)]);
  const update = () => {
    app.run = null;
    show();
  };
  const viewing = live.run && !["", "progress"].includes(currentRoute().name) && app.run;
  const content = live.trouble ? notice("warn", el("strong", {}, "Out of date. "), live.trouble.message, " The page keeps trying.")
    : viewing && results.error ? notice("warn", el("strong", {}, "The results could not be refreshed. "), results.error)
    : viewing && (hasNewerResults() || !results.current) && notice("plain", `These are the results as of ${new Date(app.run.written).toLocaleTimeString()}. `,
      hasNewerResults() ? el("button", { class: "link", click: update }, "Show newer ones")
        : results.next_in_s > 10 ? `Newer ones are read in about ${duration(results.next_in_s)}.` : "Newer ones are on their way.");
  if ((content?.textContent ?? "") !== shell.banner.textContent) replace(shell.banner, content);
}

function stateBadge(status) {
  const name = (status?.state ?? "unreadable").replace("RUN_STATE_", "").toLowerCase();
  const holes = name === "finished" && status.agents.some((a) => a.holes > 0);
  return badge(holes ? "Finished with holes" : words(name), holes ? "warn" : { running: "special", finished: "good", paused: "warn", unreadable: "bad" }[name]);
}

let tokenInMemory = null;

/** The token is kept for this tab alone, and goes only into the header of a request. */
const operatorToken = () => (HOST === "live" ? tokenInMemory ?? stored("sessionStorage", "vakra-token") : null);

function signInView(error) {
  const refused = operatorToken() !== null;
  tokenInMemory = stored("sessionStorage", "vakra-token", null);
  for (const part of [shell.title, shell.tabs, shell.banner, shell.footer]) replace(part);
  const input = el("input", { id: "token", type: "password", required: true, pattern: "\\s*[!-~]+\\s*", autocomplete: "current-password" });
  const submit = (event) => {
    event.preventDefault();
    tokenInMemory = input.value.trim();
    stored("sessionStorage", "vakra-token", tokenInMemory);
    live.trouble = null;
    show();
  };
  shell.wantsSearch = true;
  return el("form", { class: "card sign-in", submit },
    el("h1", { tabindex: "-1" }, "Sign in"),
    el("p", { class: "lead" }, "This cluster shows its runs to operators. Paste a token, such as the one in ", code("operator.token"), "."),
    refused && el("div", { role: "alert" }, notice("bad", error.status === 403 ? `${words(error.message)}.` : "That token is not known here, or was revoked.")),
    el("label", { class: "picker" }, el("span", {}, "Operator’s token"), input),
    el("button", { class: "button primary" }, "Sign in"),
    el("small", { class: "muted" }, "This tab keeps it until it is closed."));
}
