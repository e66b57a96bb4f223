// What produced the figures, and what this page holds of them.

function aboutView(run) {
  const { manifest, agents } = run.summary;
  const { suite, settings, judge } = manifest;
  const spent = (by) => sum(agents, (a) => tokens(a.overall.usage[by]));
  const domains = Object.entries(suite.domains);
  const byDomain = (names) => Object.keys(names ?? {}).length > 0 && Object.entries(names).map(([domain, list]) => el("div", {}, `${domain}: ${list.join(", ")}`));
  return [
    heading("Run", "What produced these figures."),
    el("div", { class: "columns" },
      card("Settings", null, definitions([
        ["Run", manifest.run],
        ["Started", (manifest.created ?? settings.now) && new Date(manifest.created ?? settings.now).toLocaleString()],
        ["Tags", tagsText(manifest)],
        ["Version", manifest.version],
        ["Suite", suite.name],
        ["Suite digest", code(suite.digest)],
        ["Domains", disclosure(plural(domains.length, "digest"), () => definitions(domains.map(([name, digest]) => [name, code(digest)])))],
        ["Judge", judge.prompts ? `${judge.name}, with the ${judge.prompts} prompts` : judgeName(judge)],
        ["Retriever", manifest.retriever ?? "none"],
        ["Empty retrievers", byDomain(manifest.empty_retrievers)],
        ["MCP servers", byDomain(manifest.mcp_servers)],
        ["Epochs", String(settings.epochs)],
        ["Seed", String(settings.seed)],
        ["Concurrency", String(settings.concurrency)],
        ["SQL’s now", settings.now],
        ["Money", run.spend],
        ["Judge’s tokens", spent("judge") > 0 && count(spent("judge"))],
        ["Tokens lost to faults", spent("faults") > 0 && count(spent("faults"))],
      ])),
      card("Keys", null, definitions([
        [key("1–9"), "Go to a tab"], [key("/"), "Search"], [key("Esc"), "Leave the search box"], [[key("j"), " ", key("k")], "The next or previous row, or episode"], [key("u"), "Up to the list"]]))),
    card("Agents", null, definitions(settings.agents.map(({ name, ...own }) => [agentName(run, name), settingsText(own)]))),
  ];
}

const judgeName = ({ name, version }) => (version ? `${name} (version ${version})` : name);

const key = (name) => el("kbd", {}, name);

const settingsText = (settings) => Object.entries(settings).map(([name, value]) => `${name}=${typeof value === "object" ? JSON.stringify(value) : value}`).join(", ");

function footerOf(run) {
  const version = `vakra ${run.summary.manifest.version}`;
  if (HOST !== "file") return `${version} · Results as of ${new Date(run.written).toLocaleString()}`;
  return [version, " · The figures and the list cover the whole run. This file leaves out ",
    run.left_out > 0 && `the steps of ${count(run.left_out)} of ${plural(run.episodes, "episode")}, `,
    run.tools_left_out > 0 && `${plural(run.tools_left_out, "definition")} of tools, `,
    "the ends of long texts, and the models’ messages. ", code("vakra view"), " shows everything."];
}
