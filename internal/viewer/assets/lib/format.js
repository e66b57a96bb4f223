// Numbers as the page words them.

/** A rate out of 100. Only a true 0 or 1 prints as "0" or "100", so one failure in thousands still shows. */
function points(rate) {
  if (rate <= 0) return "0";
  if (rate >= 1) return "100";
  return Math.min(99.9, Math.max(0.1, 100 * rate)).toFixed(1);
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

const abbreviate = (n) => n.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });

const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

const tokens = (usage) => usage.input_tokens + usage.output_tokens;

const dollars = (n) => `$${n > 0 && n < 0.1 ? n.toLocaleString("en", { maximumSignificantDigits: 2 }) : n.toFixed(2)}`;

const costText = ({ cost_usd: cost, model_calls: calls }) => (cost === null ? "no price" : calls > 0 ? dollars(cost) : "–");

const words = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

const share = (n, of) => (of > 0 ? percent(n / of) : "–");

const signed = (difference) => `${difference < 0 ? "−" : difference > 0 ? "+" : ""}${points(Math.abs(difference))}`;

const sum = (list, of = (n) => n) => list.reduce((total, item) => total + of(item), 0);

function duration(seconds) {
  if (seconds < 1) return `${Math.ceil(1000 * seconds)} ms`;
  if (seconds < 90) return `${seconds < 10 ? seconds.toFixed(1) : Math.round(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** Orders "2" before "10". */
const naturally = new Intl.Collator("en", { numeric: true }).compare;
