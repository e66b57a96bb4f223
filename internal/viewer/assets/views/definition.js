// A tool's description and parameters, as agents were given them.

function definitionCard(run, all, name, domain) {
  const [tool, ...others] = all.filter((t) => t.name === name && (!domain || t.domains.includes(domain)));
  if (!tool) {
    return all.length > 0 && notice("plain", run.tools_left_out > 0 ? ["This file has no definition of it. If there is one, ", code("vakra view"), " shows it."]
      : "None of the tasks in which it was called has a tool of this name.");
  }
  const { properties, required, $defs: shared } = schemaOf(tool);
  const resolved = (own) => ({ ...lookUp(shared ?? {}, String(own?.$ref).split("/").at(-1)), ...own });
  const parameters = Object.entries(properties ?? {}).map(([parameter, own]) => [parameter, resolved(own)]).map(([parameter, own]) => el("tr", {},
    rowHead(code(parameter), !(Array.isArray(required) && required.includes(parameter)) && el("small", {}, "optional")),
    el("td", {}, typeText(own)),
    el("td", {}, String(own?.description ?? ""), Array.isArray(own?.enum) && el("small", {}, `One of ${own.enum.map((v) => JSON.stringify(v)).join(", ")}`))));
  return card("What agents are told", others.length > 0 && `As in ${tool.domains.join(", ")}. The name has ${plural(others.length, "other definition")} in this run.`,
    el("div", {}, longText(tool.description || "(no description)", "prose")),
    parameters.length > 0 && table("parameters", ["Parameter", "Type", "Meaning"], parameters),
    disclosure("Its schema", () => longText(tool.schema, "response")));
}

/** An outside server's schema may be anything. */
function schemaOf(tool) {
  try {
    return JSON.parse(tool.schema) ?? {};
  } catch {
    return {};
  }
}

function typeText(schema) {
  if (Array.isArray(schema?.anyOf)) return schema.anyOf.map(typeText).join(" or ");
  return [schema?.type ?? (schema?.enum || schema?.$ref ? "choice" : "any")].flat().join(" or ") + (schema?.items?.type ? ` of ${typeText(schema.items)}` : "");
}
