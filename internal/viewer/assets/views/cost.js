// Cost against score: which agents no cheaper one beats.

const PLOT = { width: 520, height: 260, left: 40, right: 16, top: 14, bottom: 40 };

function costCard(run) {
  // An agent with holes has no score to place, and one with no price has no cost.
  const scored = run.agents.filter((a) => a.overall.score && !a.overall.score_bounds);
  const priced = scored.filter((a) => a.overall.usage.agent.cost_usd > 0);
  const counted = scored.filter((a) => tokens(a.overall.usage.agent) > 0);
  const inDollars = priced.length > 1 || priced.length === counted.length;
  const dots = (inDollars ? priced : counted).map(({ agent, overall }) => {
    const used = overall.usage.agent;
    return { agent, overall, cost: (inDollars ? used.cost_usd : tokens(used)) / overall.coverage.total };
  });
  if (dots.length < 2) return null;
  const absent = run.agents.filter((a) => !dots.some((dot) => dot.agent === a.agent)).map((a) => a.agent);
  return card(`${inDollars ? "Cost" : "Tokens"} against score`, "Up and to the left is better. The line joins the agents that no cheaper one beats.",
    scatter(run, dots, inDollars ? (n) => `$${n.toLocaleString("en", { maximumSignificantDigits: 2 })}` : abbreviate, inDollars ? "Cost" : "Tokens"),
    absent.length > 0 && el("p", { class: "caption" }, `Not shown, since incomplete or with no ${inDollars ? "cost" : "tokens"}: ${absent.join(", ")}.`));
}

function scatter(run, dots, format, unit) {
  const { height, left, right, top, bottom } = PLOT;
  const width = Math.min(PLOT.width, innerWidth - 60); // scaled down instead, its text would be too small
  dots.sort((a, b) => a.cost - b.cost);
  const [from, to] = [Math.log10(dots[0].cost) - 0.2, Math.log10(dots.at(-1).cost) + 0.2];
  const x = (cost) => left + ((Math.log10(cost) - from) / (to - from)) * (width - left - right);
  // The scale covers the intervals, in whole tenths.
  const floor = Math.min(8, Math.floor(10 * Math.min(...dots.map((dot) => dot.overall.score.low))));
  const ceiling = Math.max(floor + 2, Math.ceil(10 * Math.max(...dots.map((dot) => dot.overall.score.high))));
  const y = (rate) => top + ((ceiling - 10 * rate) / (ceiling - floor)) * (height - top - bottom);
  const tenths = Array.from({ length: ceiling - floor + 1 }, (_, i) => floor + i).filter((n) => ceiling - floor < 7 || n % 2 === 0);
  const ticks = [];
  for (let power = Math.floor(from); power <= to; power++) {
    for (const digit of to - from > 2.2 ? [1] : to - from > 0.8 ? [1, 2, 5] : [1, 1.5, 2, 3, 5, 7]) ticks.push(digit * 10 ** power);
  }
  let best = -1;
  const frontier = dots.filter((dot) => dot.overall.score.value > best && ((best = dot.overall.score.value), true));
  const place = labeller(dots.map((dot) => [x(dot.cost), y(dot.overall.score.value)]), left, width);
  return svg("svg", { class: "scatter", viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": `${unit} against score` },
    tenths.map((n) => [
      svg("line", { class: "grid", x1: left, x2: width - right, y1: y(n / 10), y2: y(n / 10) }),
      svg("text", { x: left - 6, y: y(n / 10) + 4, "text-anchor": "end" }, `${10 * n}%`)]),
    svg("line", { class: "grid", x1: left, x2: width - right, y1: height - bottom, y2: height - bottom }),
    ticks.filter((n) => n >= 10 ** from && n <= 10 ** to).map((n) => svg("text", { x: x(n), y: height - bottom + 16, "text-anchor": "middle" }, format(n))),
    svg("text", { x: (left + width - right) / 2, y: height - 4, "text-anchor": "middle" }, `${unit} per episode, on a log scale`),
    svg("polyline", { class: "frontier", points: frontier.map((dot) => `${x(dot.cost)},${y(dot.overall.score.value)}`).join(" ") }),
    dots.map(({ agent, overall, cost }) => {
      const [cx, cy] = [x(cost), y(overall.score.value)];
      const text = agent.length > 24 ? `…${agent.slice(-23)}` : agent;
      const at = place(cx, cy, text);
      return svg("a", { href: address("episodes", { agent }), "data-count": linesOf(overall), vars: { colour: run.colour(agent) } },
        svg("title", {}, `${agent}: ${percent(overall.score.value)} at ${format(cost)} per episode`),
        svg("line", { x1: cx, x2: cx, y1: y(overall.score.low), y2: y(overall.score.high) }),
        svg("circle", { cx, cy, r: 6 }),
        svg("text", { class: at ? "name" : "name crowded", ...(at ?? { x: cx, y: cy - 12, "text-anchor": "middle" }) }, text));
    }));
}

/** Returns a function that finds a label a free place beside its dot, or none. The first two are clear of a rising line. */
function labeller(dots, left, right) {
  const taken = dots.map(([x, y]) => [x - 7, x + 7, y]);
  return (x, y, text) => {
    const length = 6.4 * text.length;
    for (const [side, dy] of [[1, 6], [-1, -6], [1, -6], [-1, 6], [1, 16], [-1, -16]]) {
      const [from, to] = side > 0 ? [x + 10, x + 10 + length] : [x - 10 - length, x - 10];
      if (from < left || to > right || taken.some(([a, b, at]) => a < to && from < b && Math.abs(at - y - dy) < 13)) continue;
      taken.push([from, to, y + dy]);
      return { x: x + 10 * side, y: y + dy + 4, "text-anchor": side > 0 ? "start" : "end" };
    }
    return null;
  };
}
