// How agents do when a task is tried several times: pass@k and pass^k.

function repeatsCard(run) {
  const agents = run.agents.filter((a) => a.overall.pass_k?.length > 1);
  if (agents.length === 0) return null;
  const k = agents[0].overall.pass_k.length;
  return card("Over repeats", `The chance that any of ${k} tries at a task passes, and that all do. A steady agent has the two close together.`,
    table("heatmap", ["Agent", `All pass (pass^${k})`, "One try (pass@1)", `Any passes (pass@${k})`], agents.map(({ agent, overall }) => {
      const [first, last] = [overall.pass_k[0], overall.pass_k.at(-1)];
      return el("tr", {}, rowHead(agentName(run, agent)), [[last, "pass_hat_k"], [first, "pass_at_k"], [last, "pass_at_k"]].map(([entry, name]) => {
        const [estimate, bounds] = [entry[name], entry[`${name}_bounds`]];
        const whole = estimate && !bounds;
        return heatCell(whole ? estimate.value : null, rateText(estimate, bounds), { agent }, linesOf(overall),
          whole ? interval(estimate) : "incomplete");
      }));
    })));
}
