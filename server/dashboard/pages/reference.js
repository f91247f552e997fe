/** The reference, route by route. */
import { download } from "../parts/api.js";
import {
  badge,
  box,
  card,
  codeBlock,
  disclosure,
  element,
  fill,
  paragraph,
  reportingButton,
} from "../parts/dom.js";
import { frame } from "../parts/entry.js";
import { heading } from "../parts/page.js";
import { formsOf, reference, resolved } from "../parts/schema.js";
import { roleTable } from "../parts/session.js";
import { bodies, lazily, member, prose } from "./schema_view.js";

/** @import { Json } from "../parts/api.js" */
/** @import { Child } from "../parts/dom.js" */

const METHODS = ["get", "put", "post", "patch", "delete"];

/** @param {Json} parameter resolved @returns {Json} */
const schemaOfParameter = ({ schema, content, description }) => ({
  ...(schema ?? content?.["application/json"]?.schema),
  ...(description && { description }),
});

/** @typedef {{path: string, node: Json, required?: boolean}} FoundField */

/** Every field within a schema, however deep. @param {Json} node @param {string} path @returns {FoundField[]} */
const fieldsOf = (node, path) =>
  formsOf(node).flatMap((form) => [
    ...(form.items ? fieldsOf(form.items, `${path}[]`) : []),
    ...(typeof form.additionalProperties === "object"
      ? fieldsOf(form.additionalProperties, `${path}.*`)
      : []),
    ...Object.entries(form.properties ?? {}).flatMap(([name, inner]) => [
      { path: `${path}.${name}`, node: inner, required: form.required?.includes(name) },
      ...fieldsOf(inner, `${path}.${name}`),
    ]),
  ]);

/** @param {Json} route @param {Json[]} parameters resolved @returns {FoundField[]} */
function fieldsOfRoute({ requestBody = {}, responses }, parameters) {
  /** @param {Json} body */
  const jsonOf = (body) => resolved(body).content?.["application/json"]?.schema ?? {};
  return [
    ...parameters.map((parameter) => ({
      path: `${parameter.in}.${parameter.name}`,
      node: schemaOfParameter(parameter),
    })),
    ...fieldsOf(jsonOf(requestBody), "request"),
    ...fieldsOf(jsonOf(responses[201] ?? responses[200] ?? {}), "reply"),
  ];
}

/** @param {Json} route @param {Json[]} parameters resolved */
function routeContent(route, parameters) {
  const body = route.requestBody && resolved(route.requestBody);
  return box(
    "stack",
    prose(route.description),
    parameters.length > 0 && element("h3", {}, "Parameters"),
    box(
      "",
      ...parameters.map((parameter) =>
        member(
          `${parameter.name} (${parameter.in})`,
          schemaOfParameter(parameter),
          parameter.required,
        ),
      ),
    ),
    ...(body
      ? [element("h3", {}, "Request"), prose(body.description), ...bodies(body.content)]
      : []),
    element("h3", {}, "Replies"),
    ...Object.entries(route.responses ?? {}).map(([status, node]) => {
      const { description, content, headers = {} } = resolved(node);
      const reply = disclosure(
        `${status}: ${description.replaceAll("`", "")}`,
        ...Object.entries(headers).map(([name, node]) =>
          member(`${name} (header)`, {
            ...resolved(node).schema,
            description: resolved(node).description,
          }),
        ),
        ...bodies(content),
      );
      reply.open = status === "200";
      return reply;
    }),
  );
}

const MOST_FOUND = 8;

/** @param {string} path @param {string} method */
function routeView(path, method) {
  const item = reference.paths[path];
  const route = item[method];
  const parameters = [...(item.parameters ?? []), ...(route.parameters ?? [])].map(resolved);
  const summary = element(
    "summary",
    {},
    badge(method.toUpperCase()),
    element("code", {}, path),
    element("span", {}, route.summary),
  );
  const details = lazily(element("details", { className: "route" }, summary, box("stack")), () => [
    routeContent(route, parameters),
  ]);
  const found = box("found");
  const made = box("", details, found);
  /** @type {FoundField[] | undefined} */
  let fields;
  /** Hides the route unless its title has the word, or a field does. @param {string} word in lower case */
  function search(word) {
    fields ??= fieldsOfRoute(route, parameters);
    const named =
      word.length < 2
        ? []
        : fields.filter((field) =>
            field.path.toLowerCase().slice(field.path.indexOf(".")).includes(word),
          );
    named.sort((a, b) => Number(b.path.endsWith(`.${word}`)) - Number(a.path.endsWith(`.${word}`)));
    fill(
      found,
      ...named.slice(0, MOST_FOUND).map((field) => member(field.path, field.node, field.required)),
      named.length > MOST_FOUND && paragraph("hint", `And ${named.length - MOST_FOUND} more.`),
    );
    made.hidden = !named.length && !summary.textContent.toLowerCase().includes(word);
  }
  return { element: made, tag: route.tags[0], search };
}

function tokenCard() {
  const address = new URL("v1/me", location.href).href;
  return card(
    "Sending a token",
    null,
    box(
      "columns",
      box(
        "stack",
        prose(
          `${reference.components.securitySchemes.token.description} The server's administrator makes one with \`robosolve token create\`. Send it in a header of every request:`,
        ),
        codeBlock(`curl ${address} \\\n  -H "Authorization: Bearer $ROBOSOLVE_TOKEN"`),
      ),
      roleTable(),
    ),
  );
}

/** @type {import("../parts/page.js").Page} */
export async function referencePage() {
  const routes = Object.keys(reference.paths).flatMap((path) =>
    METHODS.filter((method) => reference.paths[path][method]).map((method) =>
      routeView(path, method),
    ),
  );
  const sections = /** @type {Json[]} */ (reference.tags).map(({ name, description }) => {
    const own = routes.filter(({ tag }) => tag === name).map((route) => route.element);
    return { own, section: card(name, box("hint", prose(description)), ...own) };
  });
  const rules = box(
    "stack",
    tokenCard(),
    box("card", disclosure("Rules for every route", prose(reference.info.description))),
  );
  const nothing = paragraph("card empty", "No route or field has that in its name.");
  nothing.hidden = true;
  const search = element("input", {
    type: "search",
    placeholder: "a path, a word or a field's name",
  });
  search.oninput = () => {
    for (const route of routes) route.search(search.value.trim().toLowerCase());
    for (const { own, section } of sections) section.hidden = own.every((route) => route.hidden);
    rules.hidden = Boolean(search.value.trim());
    nothing.hidden = sections.some(({ section }) => !section.hidden);
  };
  const notices = box("stack");
  return [
    heading(
      "API",
      `The reference of version ${reference.info.version}.`,
      reportingButton(notices, "Download openapi.yaml", () =>
        download("openapi.yaml", "openapi", "*/*"),
      ),
    ),
    box(
      "stack",
      notices,
      box("card", frame("Find a route or a field", search)),
      rules,
      nothing,
      ...sections.map(({ section }) => section),
    ),
  ];
}
