// The coordinator's page: its runs and nodes, and one run's progress. ?run=NAME chooses the run.

const POLL_MS = 2000;
/** A stopped process takes a request and never answers. The page says so after the first time, and asks again after the second. */
const [SILENT_MS, ABANDON_MS] = [4000, 30_000];

const live = {
  run: CHOSEN_RUN,
  /** The last reply: {runs, nodes}, or that of api/run with nodes. */
  state: null,
  /** When it came. */
  heard: null,
  /** Why there is no later one. */
  trouble: null,
  /** By the server's clock, the time of the count that the reader followed from Progress. Older results lack some of its episodes. */
  wanted: null,
};

/** The server has no such run. */
class Gone extends Error {}

/** The views that are only figures, and can be replaced under the reader. */
const REFRESHED = ["leaderboard", "accuracy", "failures", "suspects"];

async function pollLive() {
  const get = async (name) => (await request(name, { run: live.run, as_of: live.wanted }, AbortSignal.timeout(ABANDON_MS))).json();
  try {
    // Runs go on for a while without etcd, and the page should too.
    const [state, nodes] = await Promise.all([get(live.run ? "run" : "runs"), get("nodes").catch((error) => error)]);
    Object.assign(live, { state: { ...state, nodes }, heard: new Date(), trouble: null });
  } catch (error) {
    live.trouble = error.status === 404 ? new Gone(error.message) : error;
    if (live.trouble instanceof Denied || live.trouble instanceof Gone) [live.state, app.run] = [null, null];
    throw live.trouble;
  }
}

async function keepPolling() {
  for (;;) {
    await new Promise((wake) => setTimeout(wake, POLL_MS));
    if (document.hidden || shell.main.querySelector("form")) continue;
    const silence = setTimeout(() => {
      live.trouble ??= new Error("The coordinator does not answer.");
      renewLive();
    }, SILENT_MS);
    await pollLive().catch(() => {}); // it is in live.trouble
    clearTimeout(silence);
    renewLive();
  }
}

/** It does not wait for a view, whose requests may never be answered. */
function renewLive() {
  const loading = shell.main.ariaBusy === "true";
  // The banner offers newer results to a reader whom they would disturb.
  const busy = document.activeElement.matches("select, input") || !getSelection().isCollapsed;
  const refresh = hasNewerResults() && REFRESHED.includes(shell.view) && !busy && !loading && !live.trouble;
  if (refresh) app.run = null;
  if (refresh || !loading && (!live.state || ["runs", "history", "progress", "waiting", "error"].includes(shell.view))) show();
  if (live.state) frameLive();
}

const hasNewerResults = () => Boolean(app.run && live.state?.results.version) && live.state.results.version !== app.run.version;

/** Returns what presents one of the live page's own views, or null for a view of the results. */
async function prepareLive(name) {
  if (!live.state) await pollLive();
  const own = (view, content) => () => {
    frameLive();
    if (live.run) setTabs(tabsOf(app.run), name || "progress");
    else setTabs([["runs", "Runs"], ["history", "History"]], view === "runs" ? view : "history");
    replace(shell.footer);
    present(view, content, true);
  };
  if (!live.run && ["history", "pair"].includes(name)) return own(...await manyRunsView(name, currentRoute().params));
  if (!live.run) return own("runs", runsView(live.state));
  const { results } = live.state;
  if (name !== "episodes" || results.current || results.error || results.as_of >= live.wanted) live.wanted = null;
  if (name === "" || name === "progress") return own("progress", progressView(live.state));
  if (name !== shell.view && hasNewerResults()) app.run = null;
  if (results.version && !live.wanted) return null;
  const older = () => {
    live.wanted = null;
    show();
  };
  return own("waiting", empty("Reading the results so far", results.error ?? "The view appears by itself. A large run takes a while. ",
    results.version && el("button", { class: "link", click: older }, "Show older ones meanwhile")));
}

/** A count on Progress is newer than the results, so the list that it leads to waits for its episodes. */
function followCount({ target }) {
  const { results } = live.state ?? {};
  if (shell.view === "progress" && target.closest('main a[href^="#episodes?"]')) live.wanted = results.now;
}

function frameLive() {
  const { status, suite, results } = live.state;
  patch(shell.title, live.run && [el("strong", {}, live.run), live.trouble ? badge("Out of date", "warn") : stateBadge(status), app.run && experimentBadges(app.run), muted(suite)]);
  if (!shell.account.firstChild) replace(shell.account, operatorToken() && el("button", { id: "sign-out", class: "button", click: signOut }, "Sign out"));
  const update = () => {
    app.run = null;
    show();
  };
  const viewing = live.run && !["", "progress"].includes(currentRoute().name) && !live.wanted && app.run;
  const content = [
    live.trouble ? notice("warn", el("strong", {}, `Out of date since ${moment(live.heard)}. `), live.trouble.message, " The page keeps trying.")
      : status?.stalled_since && notice("warn", el("strong", {}, `${noProgress(status)}. `), "No episode has ended in that time."),
    viewing && !live.trouble && (results.error ? notice("warn", el("strong", {}, "The results could not be refreshed. "), results.error)
      : (hasNewerResults() || !results.current) && notice("plain", `These are the results as of ${moment(app.run.written)}. `,
        hasNewerResults() ? el("button", { class: "link", click: update }, "Show newer ones")
          : results.next_in_s > 10 ? `Newer ones are read in about ${duration(results.next_in_s)}.` : "Newer ones are on their way.")),
  ];
  if (el("div", {}, content).textContent !== shell.banner.textContent) replace(shell.banner, content);
}

const noProgress = ({ stalled_since: since }) => `No progress since ${moment(since)}`;

function goneView(error) {
  for (const part of [shell.title, shell.tabs, shell.banner, shell.footer]) replace(part);
  return empty(live.heard ? `The run “${live.run}” was deleted` : "No such run", !live.heard && `${words(error.message)}. `, el("a", { href: "./" }, "See the cluster’s runs"), ".");
}

function stateBadge(status) {
  const name = (status?.state ?? "unreadable").replace("RUN_STATE_", "").toLowerCase();
  const holes = name === "finished" && status.agents.some((a) => a.holes > 0);
  if (status?.stalled_since) return badge("No progress", "warn");
  return badge(holes ? "Finished with holes" : words(name), holes ? "warn" : { running: "special", finished: "good", paused: "warn", unreadable: "bad" }[name]);
}

let tokenInMemory = null;

/** The token is kept for this tab alone, and goes only into the header of a request. */
const operatorToken = () => (HOST === "live" ? tokenInMemory ?? stored("sessionStorage", "vakra-token") : null);

/** Loading the page again drops all that it was shown, and its requests under way. */
function signOut() {
  stored("sessionStorage", "vakra-token", null);
  location.reload();
}

function signInView(error) {
  const refused = operatorToken() !== null;
  tokenInMemory = stored("sessionStorage", "vakra-token", null);
  for (const part of [shell.title, shell.account, shell.tabs, shell.banner, shell.footer]) replace(part);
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
    el("small", { class: "muted" }, "This tab keeps it until it is closed, or you sign out."));
}
