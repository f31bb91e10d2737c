// The OpenAPI document as a page, where the reading calls can be tried.

import { address } from "../core/address.js";
import { request } from "../core/api.js";
import { form, h, heading } from "../core/dom.js";

const MAX_SHOWN_CHARACTERS = 20_000;

export async function apiPage() {
  const { info, paths, components } = await (await request("/openapi.json")).json();
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, details]) => ({ path, method, ...details })),
  );
  const section = ([subject, members]) =>
    h(
      "section",
      { class: "panel" },
      h("h2", {}, subject),
      members.map((one) => operation(one, components.schemas)),
    );
  return h(
    "div",
    { class: "stack api" },
    heading(
      "JSON API",
      `Version ${info.version}. If the server has a token, send it as “Authorization: Bearer TOKEN”.`,
      h("a", { class: "button", href: "/openapi.json", target: "_blank" }, "openapi.json"),
    ),
    [...Map.groupBy(operations, ({ tags }) => tags[0])].map(section),
  );
}

function resolve(schema, schemas) {
  return schema.$ref ? schemas[schema.$ref.split("/").at(-1)] : schema;
}

/** A schema in the notation of TypeScript. */
function shape(given, schemas, indent = "") {
  const schema = resolve(given, schemas);
  const inner = (part) => shape(part, schemas, indent);
  if (schema.anyOf) return schema.anyOf.map(inner).join(" | ");
  if (schema.enum) return schema.enum.join(" | ");
  if (schema.prefixItems) return `[${schema.prefixItems.map(inner).join(", ")}]`;
  if (schema.items) return `${inner(schema.items)}[]`;
  if (schema.additionalProperties) return `{ [name]: ${inner(schema.additionalProperties)} }`;
  if (!schema.properties) return schema.format ?? schema.type;
  const line = ([name, part]) => {
    const remark = part.description ? `  // ${part.description}` : "";
    return `${indent}  ${name}: ${shape(part, schemas, `${indent}  `)}${remark}\n`;
  };
  return `{\n${Object.entries(schema.properties).map(line).join("")}${indent}}`;
}

function operation(
  { path, method, description, parameters = [], requestBody, responses },
  schemas,
) {
  const json = (message) => message?.content?.["application/json"]?.schema;
  const block = (title, schema) =>
    schema && [h("h3", {}, title), h("pre", {}, shape(schema, schemas))];
  const canTry = method === "get" && json(responses[200]);
  const answer = h("pre", { hidden: true });
  const send = async (values) => {
    const inPath = new Set(parameters.filter((one) => one.in === "path").map(({ name }) => name));
    const filled = path.replace(/{(\w+)}/g, (_, name) => encodeURIComponent(values[name]));
    const query = Object.entries(values).filter(([name]) => !inPath.has(name));
    const target = address(filled, Object.fromEntries(query));
    const text = JSON.stringify(await (await fetch(target)).json(), null, 2);
    answer.textContent = `GET ${target}\n\n${text.slice(0, MAX_SHOWN_CHARACTERS)}`;
    answer.hidden = false;
  };
  const parameter = ({ name, required, schema, description: meaning }) =>
    h(
      "label",
      { class: "parameter" },
      h("code", {}, name, required && "*"),
      h("span", {}, meaning, h("small", {}, shape(schema, schemas).replace(" | null", ""))),
      canTry && h("input", { name, required, placeholder: schema.default?.toString() }),
    );
  return h(
    "details",
    {},
    h(
      "summary",
      {},
      h("b", { class: method }, method),
      h("code", {}, path),
      h("span", {}, description),
    ),
    form(
      {},
      send,
      parameters.map(parameter),
      canTry && h("button", { class: "button" }, "Try it"),
      answer,
    ),
    block("Body", json(requestBody)),
    block("Answer", json(responses[200])),
  );
}
