// Numbers as the page words them. It sums up whatever the reader filters, so it cannot leave that to Go.
// A test holds these to package console's.

/** Like toFixed, but an exact tie goes to the even digit, as in Go. */
function fixed(n, digits) {
  const [, kept, last, rest] = new RegExp(`^(.*(\\d))\\.?(\\d{${100 - digits}})$`).exec(n.toFixed(100)) ?? [];
  return /^50*$/.test(rest) && last % 2 === 0 ? kept : n.toFixed(digits);
}

/** A rate out of 100. Only a true 0 or 1 prints as "0" or "100", so one failure in thousands still shows. */
function points(rate) {
  if (rate <= 0) return "0";
  if (rate >= 1) return "100";
  return fixed(Math.min(99.9, Math.max(0.1, 100 * rate)), 1);
}

const percent = (rate) => `${points(rate)}%`;

const interval = ({ low, high }) => `${points(low)}–${points(high)}`;

const between = (bounds) => `between ${percent(bounds.lower)} and ${percent(bounds.upper)}`.replaceAll(".0%", "%");

/** A rate, or its bounds if it has holes: the rate of a part must not pass for the whole. */
function rateText(estimate, bounds) {
  if (bounds) return `${points(bounds.lower)}–${percent(bounds.upper)}`;
  return estimate ? percent(estimate.value) : "–";
}

const COUNT = new Intl.NumberFormat("en");
const count = (n) => COUNT.format(n);

/** A count in at most five characters. */
function abbreviate(n) {
  const units = ["", "k", "M", "B", "T"];
  for (; n >= 999.5 && units.length > 1; units.shift()) n /= 1000;
  return Number(fixed(n, n < 10 ? 2 : n < 100 ? 1 : 0)) + units[0];
}

const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

const tokens = (usage) => usage.input_tokens + usage.output_tokens;

/** Cents, or two digits of an amount below ten cents. */
const dollars = (n) => `$${n > 0 && n < 0.1 ? fixed(n, 1 - Math.floor(Math.log10(n))).replace(/0$/, "") : fixed(n, 2)}`;

function costText({ cost_usd: cost, model_calls: calls, estimated_calls: estimated }) {
  if (cost === null) return "no price";
  return calls > 0 || cost > 0 ? `${estimated > 0 ? "~" : ""}${dollars(cost)}` : "–";
}

const words = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

const share = (n, of) => (of > 0 ? percent(n / of) : "–");

const signed = (difference) => `${difference < 0 ? "−" : "+"}${fixed(Math.abs(100 * difference), 1)}`;

const sum = (list, of = (n) => n) => list.reduce((total, item) => total + of(item), 0);

function duration(seconds) {
  if (seconds < 1) return `${Math.ceil(1000 * seconds)} ms`;
  if (seconds < 90) return `${seconds < 10 ? seconds.toFixed(1) : Math.round(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** A time of day, with its date unless that is today's. */
function moment(time) {
  const at = new Date(time);
  return at.toDateString() === new Date().toDateString() ? at.toLocaleTimeString() : at.toLocaleString();
}

/** Lower case as Go's, a letter at a time, so that a file and a server find the same. */
const lower = (text) => text.replaceAll("İ", "i").replaceAll("Σ", "σ").toLowerCase();

/** Orders "2" before "10". */
const naturally = new Intl.Collator("en", { numeric: true }).compare;
