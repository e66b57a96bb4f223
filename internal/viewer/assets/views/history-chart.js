// The history's chart: scores with their intervals, against time or a tag.

const TREND = { left: 42, right: 14, top: 14, bottom: 24, inset: 12 };

/** Round numbers from one value to another, at most about that many. */
function roundTicks(from, to, most) {
  const rough = (to - from) / most;
  const step = [1, 2, 5, 10].map((digit) => digit * 10 ** Math.floor(Math.log10(rough))).find((size) => size >= rough);
  const first = Math.ceil(from / step - 1e-9);
  const length = Math.floor(to / step + 1e-9) - first + 1;
  return length > 0 && length <= most + 1 ? Array.from({ length }, (_, i) => Number(((first + i) * step).toPrecision(15))) : [from];
}

/** Each is [value, text]. */
function numberTicks(from, to, most) {
  const ticks = roundTicks(from, to, most);
  const short = ticks.map((n) => (n !== 0 && Math.abs(n) < 1e-3 ? n.toExponential() : n.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 4 })));
  return ticks.map((n, i) => [n, new Set(short).size === ticks.length ? short[i] : String(n)]);
}

/** Each is [time, text], at round times of the reader's clock. */
function timeTicks(from, to, most) {
  const [minute, hour, day] = [60e3, 3600e3, 86400e3];
  const rough = (to - from) / most;
  const step = [1e3, 5e3, 15e3, minute, 5 * minute, 15 * minute, hour, 3 * hour, 6 * hour, 12 * hour].find((size) => size >= rough);
  const ticks = [];
  const at = new Date(from);
  at.setHours(0, 0, 0, 0);
  for (; at <= to; step ? at.setTime(+at + step) : at.setDate(at.getDate() + Math.ceil(rough / day))) if (at >= from) ticks.push(+at);
  const date = { month: "short", day: "numeric", year: to - from > 300 * day ? "numeric" : undefined };
  const clock = { hour: "numeric", minute: "2-digit", second: step < minute ? "2-digit" : undefined };
  const format = (time) => (step && new Date(time).setHours(0, 0, 0, 0) !== time ? clock : date);
  return (ticks.length > 0 ? ticks : [from]).map((time) => [time, new Date(time).toLocaleString([], format(time))]);
}

/** The rates that a chart spans, in twentieths. Bounds can be very wide, so only a part of each must show. */
function rateRange(marks) {
  if (marks.every(({ bounds }) => bounds)) return [0, 1];
  const low = Math.min(...marks.map(({ estimate, bounds }) => bounds?.upper ?? estimate.low));
  const high = Math.max(...marks.map(({ estimate, bounds }) => bounds?.lower ?? estimate.high));
  const floor = Math.min(18, Math.max(0, Math.ceil(20 * low) - 1));
  return [floor / 20, Math.min(20, Math.max(floor + 2, Math.floor(20 * high) + 1)) / 20];
}

/** The marks of some dots. figuresOf picks an agent's overall figures, or those of a capability. */
function marksOf(dots, metric, figuresOf) {
  return dots.map((dot) => ({ dot, estimate: figuresOf(dot.agent)?.[metric], bounds: figuresOf(dot.agent)?.[`${metric}_bounds`] }))
    .filter(({ dot, estimate, bounds }) => dot.x !== null && (estimate || bounds));
}

/** The view has the axis, the span of x, and each dot's colour and link. A small chart is left out of the keyboard's way. */
function trendChart(label, marks, view, { width, height, small, range = rateRange(marks) }) {
  const { left, right, top, bottom, inset } = TREND;
  const [from, to] = view.span;
  const [floor, ceiling] = range;
  const x = (value) => left + inset + (to > from ? (value - from) / (to - from) : 0.5) * (width - left - right - 2 * inset);
  const y = (rate) => top + ((ceiling - Math.min(ceiling, Math.max(floor, rate))) / (ceiling - floor)) * (height - top - bottom);
  const radius = Math.max(2, Math.min(small ? 3.5 : 5, width / (2.5 * new Set(marks.map(({ dot }) => dot.x)).size)));
  // Marks of one place stand side by side, or one interval would hide another.
  const beside = Map.groupBy(marks, ({ dot }) => dot.x);
  const placeOf = (mark) => {
    const all = beside.get(mark.dot.x);
    return x(mark.dot.x) + (all.indexOf(mark) - (all.length - 1) / 2) * Math.min(radius, (2 * inset) / all.length);
  };
  const lines = [...Map.groupBy(marks.filter(({ dot }) => dot.line), ({ dot }) => dot.line).values()];
  const ticks = (view.axis.key ? numberTicks : timeTicks)(from, to, Math.max(2, Math.floor(width / 100)));
  return svg("svg", { class: "trend", viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": label },
    roundTicks(100 * floor, 100 * ceiling, small ? 5 : 8).map((n) => [
      svg("line", { class: "grid", x1: left, x2: width - right, y1: y(n / 100), y2: y(n / 100) }),
      svg("text", { x: left - 6, y: y(n / 100) + 4, "text-anchor": "end" }, `${n}%`)]),
    ticks.map(([value, text]) => svg("text", { x: x(value), y: height - 6, "text-anchor": "middle" }, text)),
    lines.map((line) => line.length > 1 && svg("polyline", {
      vars: { colour: view.colour(line[0].dot) }, "data-runs": line.length, points: line.map((mark) => `${placeOf(mark)},${y(mark.estimate.value)}`).join(" "),
    })),
    marks.map((mark) => svg("a", { ...view.link(mark.dot), tabindex: small && "-1", class: kindOf(mark), vars: { colour: view.colour(mark.dot) } },
      svg("title", {}, describeMark(mark, view)), drawMark(mark, placeOf(mark), y, radius))));
}

const kindOf = ({ dot: { agent }, bounds }) => (bounds ? "open" : agent.apart ? "apart" : agent.part ? "part" : "whole");

function drawMark({ dot, estimate, bounds }, x, y, r) {
  const [low, high] = bounds ? [bounds.lower, bounds.upper] : [estimate.low, estimate.high];
  const reach = svg("rect", { class: "reach", x: x - r - 1, y: y(high) - r, width: 2 * r + 2, height: y(low) - y(high) + 2 * r });
  const whisker = svg("line", { x1: x, x2: x, y1: y(low) + (bounds ? 2 : 0), y2: y(high) - (bounds ? 2 : 0) });
  if (bounds) return [reach, whisker];
  const at = y(estimate.value);
  if (dot.agent.apart) return [reach, whisker, svg("path", { d: `M${x - r} ${at - r}l${2 * r} ${2 * r}m0 ${-2 * r}l${-2 * r} ${2 * r}` })];
  if (dot.run.group === 0) return [reach, whisker, svg("circle", { class: "dot", cx: x, cy: at, r })];
  return [reach, whisker, svg("rect", { class: "dot", x: x - r, y: at - r, width: 2 * r, height: 2 * r }),
    !dot.previous && svg("text", { class: "name", x, y: y(high) - 5, "text-anchor": "middle" }, groupName(dot.run.group))];
}

function describeMark({ dot, estimate, bounds }, view) {
  const { run, agent } = dot;
  return [
    `${run.name}: ${agent.name}${agent.revision ? ` at ${agent.revision}` : ""}`,
    bounds ? words(between(bounds)) : `${percent(estimate.value)} (${interval(estimate)})`,
    agent.apart, agent.part, !agent.apart && run.group > 0 && `Group ${groupName(run.group)}, which cannot be compared with A`,
    tagsText(run), view.link(dot)["aria-description"],
  ].filter(Boolean).join("\n");
}

/** Explains the kinds of mark that a chart has. */
function marksKey(marks) {
  const sample = { dot: { run: { group: 0 }, agent: {} }, estimate: { value: 0.5, low: 0, high: 1 } };
  const like = (dot) => ({ ...sample, dot: { ...sample.dot, previous: true, ...dot } });
  const has = (kind) => marks.some((mark) => kindOf(mark) === kind);
  return el("ul", { class: "marks" }, [
    has("whole") && [sample, "All tasks, with the 95% interval"],
    has("part") && [like({ agent: { part: true } }), "Estimated from some of the tasks"],
    marks.some(({ dot }) => dot.line && dot.run.group > 0) && [like({ run: { group: 1 } }), "Another group, on a line of its own"],
    has("apart") && [like({ agent: { apart: true } }), "On no line"],
    has("open") && [{ ...sample, bounds: { lower: 0.1, upper: 0.9 } }, "Incomplete: the scores still possible"],
  ].filter(Boolean).map(([mark, text]) => el("li", {},
    svg("svg", { class: "trend", viewBox: "0 0 14 18", "aria-hidden": "true" }, svg("g", { class: kindOf(mark) }, drawMark(mark, 7, (rate) => 18 - 18 * rate, 4))), text)));
}
