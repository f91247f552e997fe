/** The OpenAPI reference, which the build embeds as JSON. */
import { download, getJson } from "../parts/api.js";
import { badge, box, card, codeBlock, disclosure, element, fill, paragraph } from "../parts/dom.js";
import { frame } from "../parts/fields.js";
import { prettyJson } from "../parts/format.js";
import { heading } from "../parts/page.js";
import { actionButton } from "../parts/run_controls.js";

/** @import { Json } from "../parts/api.js" */
/** @import { Child } from "../parts/dom.js" */

const METHODS = ["get", "put", "post", "patch", "delete"];
const KEYWORDS = {
  default: "default",
  const: "always",
  exclusiveMinimum: "above",
  pattern: "pattern",
};

/** @type {Json} */
let reference = {};

/** Follows `$ref` and joins `allOf`. @param {Json} node @returns {Json} */
function resolved({ $ref, allOf = [], ...own }) {
  const target = $ref
    ?.split("/")
    .slice(1)
    .reduce((/** @type {Json} */ parent, /** @type {string} */ key) => parent[key], reference);
  /** @type {Json[]} */
  const parts = [...(target ? [target] : []), ...allOf].map(resolved).concat(own);
  const joined = Object.assign({}, ...parts);
  if (joined.properties)
    joined.properties = Object.assign({}, ...parts.map((part) => part.properties));
  if (Array.isArray(joined.required))
    joined.required = parts.flatMap((part) => part.required ?? []);
  return joined;
}

/** Text in which backticks set off code. @param {string} [text] */
const prose = (text) =>
  text &&
  paragraph(
    "prose",
    ...text
      .trim()
      .replace(/(?<!\n)\n(?![\n|-])/g, " ")
      .split("`")
      .map((piece, i) => (i % 2 ? element("code", {}, piece) : piece)),
  );

/** @param {Json} schema resolved @returns {string} */
function typeOf(schema) {
  /** @type {Json[] | undefined} */
  const forms = schema.oneOf ?? schema.anyOf;
  if (schema.enum) return schema.enum.map(String).join(" | ");
  if (forms && !schema.type)
    return [...new Set(forms.map((form) => typeOf(resolved(form))))].join(" or ");
  return schema.items
    ? `list of ${typeOf(resolved(schema.items))}`
    : [schema.type ?? "any"].flat().join(" or ");
}

/** @param {number | undefined} low @param {number | undefined} high @param {string} [unit] */
function rangeOf(low, high, unit = "") {
  const [from, to] = [low, high].map((end) =>
    end?.toLocaleString("en", { maximumFractionDigits: 20 }),
  );
  if (!from) return to ? [`at most ${to}${unit}`] : [];
  if (!to) return [`at least ${from}${unit}`];
  return [from === to ? `${from}${unit}` : `${from} to ${to}${unit}`];
}

/** @param {Json} schema resolved @returns {string[]} */
const limitsOf = (schema) => [
  ...Object.entries(KEYWORDS).flatMap(([keyword, label]) =>
    keyword in schema ? `${label} ${JSON.stringify(schema[keyword])}` : [],
  ),
  ...rangeOf(schema.minimum, schema.maximum),
  ...rangeOf(schema.minItems, schema.maxItems, " items"),
  ...rangeOf(schema.minLength, schema.maxLength, " characters"),
  ...(schema.items
    ? limitsOf(resolved(schema.items)).map((limit) => `each ${limit.replace(/^each /, "")}`)
    : []),
];

/** What lies within a schema: its members, those of its items, or its other forms.
 * @param {Json} schema resolved @returns {[name: string, schema: Json, required?: boolean][]} */
function partsOf(schema) {
  if (schema.items) return partsOf(resolved(schema.items));
  /** @type {ReturnType<typeof partsOf>} */
  const parts = Object.entries(schema.properties ?? {}).map(([name, member]) => [
    name,
    member,
    schema.required?.includes(name),
  ]);
  if (typeof schema.additionalProperties === "object")
    parts.push(["(any name)", schema.additionalProperties]);
  if (!parts.length)
    for (const form of schema.oneOf ?? schema.anyOf ?? []) parts.push(["(one form)", form]);
  return parts;
}

/** Builds its content when it is first opened: the whole reference unfolded is huge.
 * @param {HTMLDetailsElement} details @param {() => Child[]} content */
function lazily(details, content) {
  details.addEventListener(
    "toggle",
    () => fill(/** @type {Element} */ (details.lastElementChild), box("", ...content())),
    { once: true },
  );
  return details;
}

/** @param {string} name @param {Json} node @param {boolean} [required] @returns {HTMLElement} */
function member(name, node, required) {
  const schema = resolved(node);
  const facts = [typeOf(schema), ...limitsOf(schema)].join(" · ");
  return box(
    "member",
    element("code", {}, name),
    required && badge("required"),
    element("span", { className: "hint" }, facts),
    prose(schema.description),
    partsOf(schema).length > 0 && lazily(disclosure("Its fields"), () => members(schema)),
  );
}

/** @param {Json} schema resolved */
const members = (schema) => partsOf(schema).map((part) => member(...part));

/** @param {Json} [content] by media type */
const bodies = (content = {}) =>
  Object.entries(content).flatMap(([type, media]) => {
    const schema = resolved(media.schema ?? {});
    const examples = [
      media.example,
      ...Object.values(media.examples ?? {}).map((entry) => resolved(entry).value),
    ].filter(Boolean);
    return [
      paragraph("hint", element("code", {}, type)),
      !schema.properties && prose(schema.description),
      box("", ...members(schema)),
      ...examples.map((value) =>
        disclosure("Example", codeBlock(typeof value === "string" ? value : prettyJson(value))),
      ),
    ];
  });

/** @param {Json} route @param {Json[]} shared the parameters of its path */
function routeContent(route, shared) {
  const parameters = [...shared, ...(route.parameters ?? [])].map(resolved);
  const body = route.requestBody && resolved(route.requestBody);
  return box(
    "stack",
    prose(route.description),
    parameters.length > 0 && element("h3", {}, "Parameters"),
    box(
      "",
      ...parameters.map(({ name, in: place, schema, content, description, required }) =>
        member(
          `${name} (${place})`,
          {
            ...(schema ?? content?.["application/json"]?.schema),
            ...(description && { description }),
          },
          required,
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

function routesByTag() {
  /** @type {Map<string, HTMLDetailsElement[]>} */
  const tagged = new Map((reference.tags ?? []).map((/** @type {Json} */ { name }) => [name, []]));
  for (const [path, item] of Object.entries(
    /** @type {Record<string, Json>} */ (reference.paths),
  )) {
    for (const method of METHODS.filter((name) => item[name])) {
      const route = item[method];
      const summary = element(
        "summary",
        {},
        badge(method.toUpperCase()),
        element("code", {}, path),
        element("span", {}, route.summary),
      );
      const details = lazily(
        element("details", { className: "route" }, summary, box("stack")),
        () => [routeContent(route, item.parameters ?? [])],
      );
      const tag = route.tags?.[0] ?? "Routes";
      tagged.set(tag, [...(tagged.get(tag) ?? []), details]);
    }
  }
  return [...tagged].filter(([, routes]) => routes.length);
}

/** @type {import("../parts/page.js").Page} */
export async function referencePage() {
  reference = await getJson("assets/vendor/openapi.json").catch((error) => {
    throw error.status === 404
      ? new Error("For this page, install the package python3-yaml and build robosolve again.")
      : error;
  });
  const sections = routesByTag().map(([tag, routes]) => {
    const about = reference.tags?.find((/** @type {Json} */ { name }) => name === tag)?.description;
    return { routes, section: card(tag, about && box("hint", prose(about)), ...routes) };
  });
  const search = element("input", { type: "search", placeholder: "a path or a word" });
  search.oninput = () => {
    for (const { routes, section } of sections) {
      for (const route of routes)
        route.hidden = !route.firstChild?.textContent
          ?.toLowerCase()
          .includes(search.value.trim().toLowerCase());
      section.hidden = routes.every((route) => route.hidden);
    }
  };
  const notices = box("stack");
  return [
    heading(
      "API",
      `The reference of version ${reference.info.version}.`,
      actionButton(notices, "Download openapi.yaml", () =>
        download("openapi.yaml", "openapi", "*/*"),
      ),
    ),
    box(
      "stack",
      notices,
      box(
        "card stack",
        disclosure("Rules for every route", prose(reference.info.description)),
        frame("Find a route", search),
      ),
      ...sections.map(({ section }) => section),
    ),
  ];
}
