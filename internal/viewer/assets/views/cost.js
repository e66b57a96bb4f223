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
  const [chart, key] = scatter(run, dots, inDollars ? (n) => `$${n.toLocaleString("en", { maximumSignificantDigits: 2 })}` : abbreviate, inDollars ? "Cost" : "Tokens");
  return wide(Boolean(key), card(`${inDollars ? "Cost" : "Tokens"} against score`, "Up and to the left is better. The line joins the agents that no cheaper one beats.",
    key ? el("div", { class: "keyed" }, chart, key) : chart,
    absent.length > 0 && el("p", { class: "caption" }, `Not shown, since incomplete or with no ${inDollars ? "cost" : "tokens"}: ${absent.join(", ")}.`)));
}

/** Returns the chart and, unless every name fits beside its dot, a key to the numbers that stand for them. */
function scatter(run, dots, format, unit) {
  const { left, right, top, bottom } = PLOT;
  const height = PLOT.height + 8 * Math.max(0, dots.length - 8);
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
  const centres = dots.map((dot) => [x(dot.cost), y(dot.overall.score.value)]);
  const frame = { left, right: width, top: 0, bottom: height - bottom };
  const names = placeLabels(centres, dots.map((dot) => dot.agent), frame, 1);
  const labels = names ?? placeLabels(centres, dots.map((_, i) => String(i + 1)), frame, 20);
  const chart = svg("svg", { class: "scatter", viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": `${unit} against score` },
    tenths.map((n) => [
      svg("line", { class: "grid", x1: left, x2: width - right, y1: y(n / 10), y2: y(n / 10) }),
      svg("text", { x: left - 6, y: y(n / 10) + 4, "text-anchor": "end" }, `${10 * n}%`)]),
    svg("line", { class: "grid", x1: left, x2: width - right, y1: height - bottom, y2: height - bottom }),
    ticks.filter((n) => n >= 10 ** from && n <= 10 ** to).map((n) => svg("text", { x: x(n), y: height - bottom + 16, "text-anchor": "middle" }, format(n))),
    svg("text", { x: (left + width - right) / 2, y: height - 4, "text-anchor": "middle" }, `${unit} per episode, on a log scale`),
    svg("polyline", { class: "frontier", points: frontier.map((dot) => `${x(dot.cost)},${y(dot.overall.score.value)}`).join(" ") }),
    dots.map(({ agent, overall, cost }, i) => {
      const [[cx, cy], label] = [centres[i], labels?.[i]];
      return svg("a", { href: address("episodes", { agent }), "data-count": linesOf(overall), vars: { colour: run.colour(agent) } },
        svg("title", {}, `${agent}: ${percent(overall.score.value)} at ${format(cost)} per episode`),
        svg("line", { x1: cx, x2: cx, y1: y(overall.score.low), y2: y(overall.score.high) }),
        label?.far && svg("line", { class: "leader", x1: cx, y1: cy, x2: label.x, y2: label.y }),
        svg("circle", { cx, cy, r: 5 }),
        label && svg("text", { class: "name", x: label.x, y: label.y + 4, "text-anchor": label.anchor }, label.text));
    }));
  return [chart, !names && el("ol", { class: "key" }, dots.map(({ agent, overall }, i) =>
    el("li", {}, el("strong", { class: "number" }, String(i + 1)), episodesLink({ agent }, linesOf(overall), {}, agentName(run, agent)))))];
}

/**
 * Finds each text a free place near its dot, on the first of some rings around it that has one, or returns null.
 * The first two places on a ring are clear of a rising line.
 */
function placeLabels(centres, texts, frame, rings) {
  const taken = centres.map(([x, y]) => [x - 6, x + 6, y]);
  const place = ([cx, cy], text) => {
    const length = 7 * text.length;
    for (let ring = 0; ring < rings; ring++) {
      for (const [side, rise] of [[1, 0.6], [-1, -0.6], [1, -0.6], [-1, 0.6], [1, 0], [-1, 0], [1, 1.5], [-1, -1.5]]) {
        const [x, y] = [cx + side * (8 + 9 * ring), cy + rise * (9 + 9 * ring)];
        const [from, to] = side > 0 ? [x, x + length] : [x - length, x];
        if (from < frame.left || to > frame.right || y < frame.top + 6 || y > frame.bottom - 6) continue;
        if (taken.some(([a, b, at]) => a < to + 1 && from < b + 1 && Math.abs(at - y) < 14)) continue;
        taken.push([from - 2, to + 2, y]);
        return { text, x, y, anchor: side > 0 ? "start" : "end", far: ring > 0 };
      }
    }
    return null;
  };
  const labels = centres.map((centre, i) => place(centre, texts[i]));
  return labels.includes(null) ? null : labels;
}
