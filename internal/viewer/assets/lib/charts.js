// The marks that views share. Each is a link to its episodes, and has its figure as text too.

/** The sheet has twenty colours. Later ones step round the hues by the golden angle, and so never repeat. */
const seriesColour = (i) => (i < 20 ? `var(--series-${i})` : `oklch(${[0.55, 0.68, 0.8][i % 3]} 0.13 ${(i * 137.508) % 360})`);

/** An agent with holes is marked wherever its figures stand beside others'. */
function agentName(run, name) {
  const unfinished = run.agents.some((a) => a.agent === name && !a.overall.complete);
  return el("span", { class: unfinished ? "agent unfinished" : "agent", vars: { colour: run.colour(name) } }, name);
}

/** Long names get wider columns, and charts with a row for each agent the page's whole width. */
function makeRoomForNames({ agents }) {
  const longest = Math.max(0, ...agents.map((a) => a.agent.length));
  fill(shell.main, { vars: { name: `${longest + 4}ch` } }, []).classList.toggle("many", longest > 28);
}

/** Rows of {label, note, n, filter}. A bar's length is its share of the longest. */
function barList(bars, of) {
  const most = Math.max(...bars.map((bar) => bar.n));
  return el("ul", { class: "bars" }, bars.map(({ label, note, n, filter }) => el("li", {},
    episodesLink(filter, n, {},
      el("span", { class: "name" }, label, note && el("small", {}, note)),
      el("span", { class: "meter", vars: { to: n / most } }),
      el("span", { class: "number" }, count(n)),
      of > 0 && el("span", { class: "number muted" }, share(n, of))))));
}

function legend(entries) {
  return el("ul", { class: "legend" }, entries.map(([label, colour]) => el("li", { vars: { colour } }, label)));
}

/** A bar for each agent, split by a facet. Parts are [value, label, colour]. */
function stackedBars(run, table, rows, scope, facet, parts) {
  const groups = byAgent(run, table, table.where({ [facet]: ANY }, rows));
  const seen = table.tally(facet, rows);
  return groups.length > 0 && [
    legend(parts.filter(([value]) => seen.has(value)).map(([, label, colour]) => [label, colour])),
    el("div", { class: "stacks" }, groups.map(([agent, own]) => {
      const counts = table.tally(facet, own);
      return [agentName(run, agent), el("div", { class: "stack" }, parts.filter(([value]) => counts.has(value)).map(([value, label, colour]) => {
        const n = counts.get(value);
        const title = `${agent}, ${label}: ${count(n)} of ${count(own.length)}`;
        return episodesLink({ ...scope, agent, [facet]: value }, n, { title, "aria-label": title, vars: { n: (1000 * n) / own.length, colour } },
          el("span", {}, share(n, own.length)));
      })), el("span", { class: "number muted" }, count(own.length))];
    })),
  ];
}

/** A cell whose shade is a rate. A rate of few episodes is marked, so that it does not pass for a finding. */
function heatCell(rate, text, filter, n, note = `of ${count(n)}`) {
  if (n === 0) return el("td", { class: "heat" }, muted("–"));
  return el("td", { class: "heat" }, episodesLink(filter, n, { class: rate === null ? "open" : n < 10 && "few", vars: { rate: rate ?? 0 } },
    el("strong", {}, text), el("small", {}, note)));
}

/** The summary's figures for a group, which has bounds in place of a rate if it has holes. */
function figuresCell(figures, metric, filter) {
  const [estimate, bounds] = [figures[metric], figures[`${metric}_bounds`]];
  const { total, pending, scored } = figures.coverage;
  return heatCell(bounds || !estimate ? null : estimate.value, rateText(estimate, bounds), filter, total - pending,
    bounds ? `${count(scored)} of ${count(total)} scored` : `of ${count(total)}`);
}

/** A bar with whiskers or, with holes, a hatched band over every score still possible. */
function scoreTrack(estimate, bounds, colour) {
  const mark = (kind, from, to) => el("span", { class: kind, vars: { from, to } });
  return el("span", { class: "track", vars: { colour } },
    bounds
      ? [mark("band", bounds.lower, bounds.upper)]
      : estimate && [mark("bar", 0, estimate.value), mark("whiskers", estimate.low, estimate.high)]);
}

/** Links to the other pages of a list, and the items of the current one. */
function paged(items, params, size) {
  const last = Math.max(1, Math.ceil(items.length / size));
  const page = Math.min(last, Math.max(1, Math.trunc(Number(params.get("page"))) || 1));
  const step = (id, label, to) => (to >= 1 && to <= last
    ? el("a", { id, class: "button", href: changed({ page: to > 1 ? to : "" }) }, label)
    : el("span", { class: "button off" }, label));
  return {
    shown: Array.from(items.slice((page - 1) * size, page * size)),
    pager: last > 1 && el("nav", { class: "pager", "aria-label": "Pages" },
      step("previous-page", "← Previous", page - 1), muted(`Page ${count(page)} of ${count(last)}`), step("next-page", "Next →", page + 1)),
  };
}
