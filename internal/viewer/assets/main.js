// Chooses the source and the view. Nothing in the other files runs before this.

/** Each is [the function that renders it, its tab]. */
const VIEWS = {
  leaderboard: [leaderboardView],
  accuracy: [accuracyView],
  failures: [failuresView],
  episodes: [episodesView],
  episode: [episodeView, "episodes"],
  compare: [compareView],
  task: [taskView, "compare"],
  tools: [toolsView],
  tool: [toolView, "tools"],
  suspects: [suspectsView],
  about: [aboutView],
};

const app = { run: null };

function tabsOf(run) {
  const scored = !isRepair(run);
  return [
    HOST === "live" && ["progress", "Progress"],
    ["leaderboard", scored ? "Leaderboard" : "Repair"], scored && ["accuracy", "Accuracy"], ["failures", "Failures"], ["episodes", "Episodes", run?.episodes],
    scored && run?.agents.length !== 1 && ["compare", "Compare"], ["tools", "Tools"],
    scored && ["suspects", "Suspect gold", suspectsOf(run).length], ["about", "Run"],
  ].filter(Boolean);
}

/** Returns a function that puts the view on the page. */
async function prepare() {
  const { name: asked, params } = currentRoute();
  if (HOST === "live") {
    const own = await prepareLive(asked);
    if (own) return own;
  }
  if (HOST === "shelf" && !CHOSEN_RUN) {
    const [view, content] = await manyRunsView(asked, params);
    return () => present(view, content);
  }
  const run = app.run ?? await loadRun(HOST === "file" ? fileSource() : serverSource(CHOSEN_RUN));
  const name = asked || "leaderboard";
  const [render, tab = name] = lookUp(VIEWS, name) ?? [() => empty("No such view", "The address may be from another version of vakra.")];
  app.run = run;
  const content = await render(run, params);
  return () => {
    if (HOST === "live") frameLive();
    else replace(shell.title, HOST === "shelf" && el("a", { href: "./" }, "← History"), el("strong", {}, CHOSEN_RUN ?? run.summary.manifest.run), experimentBadges(run), muted(run.summary.manifest.suite.name));
    setTabs(tabsOf(run), tab);
    replace(shell.footer, footerOf(run));
    makeRoomForNames(run);
    present(name === "episode" ? location.hash : name, [run.cautions.map(({ title, text }) => notice("warn caution", el("strong", {}, title), " ", text)), content]);
  };
}

async function show() {
  const turn = ++shell.turn;
  shell.main.ariaBusy = "true";
  const again = async (error) => {
    if (!(error instanceof Stale)) throw error;
    app.run = null;
    if (HOST === "live") await pollLive();
    return prepare();
  };
  const failed = (error) => () => present("error", error instanceof Denied ? signInView(error) : error instanceof Gone ? goneView(error) : [
    empty("This view cannot be shown", error.message), el("p", { class: "centre" }, el("button", { class: "button", click: show }, "Try again"))]);
  const finish = await prepare().catch(again).catch(failed);
  if (turn === shell.turn) finish();
}

mountShell();
addEventListener("hashchange", show);
if (HOST === "live") addEventListener("click", followCount);
await show();
if (HOST === "live") keepPolling();
