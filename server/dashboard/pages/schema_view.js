/** A schema of the reference, as a tree of members that unfold. */
import { badge, box, codeBlock, disclosure, element, fill, paragraph } from "../parts/dom.js";
import { prettyJson } from "../parts/format.js";
import { resolved } from "../parts/schema.js";

/** @import { Json } from "../parts/api.js" */
/** @import { Child } from "../parts/dom.js" */

const KEYWORDS = {
  default: "default",
  const: "always",
  exclusiveMinimum: "above",
  pattern: "pattern",
};

/** Text in which backticks set off code. @param {string} [text] */
export const prose = (text) =>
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
export function lazily(details, content) {
  details.addEventListener(
    "toggle",
    () => fill(/** @type {Element} */ (details.lastElementChild), box("", ...content())),
    { once: true },
  );
  return details;
}

/** @param {string} name @param {Json} node @param {boolean} [required] @returns {HTMLElement} */
export function member(name, node, required) {
  const schema = resolved(node);
  const facts = [typeOf(schema), ...limitsOf(schema)].join(" · ");
  return box(
    "member",
    element("code", {}, name),
    required && badge("required"),
    element("span", { className: "hint" }, facts),
    prose(schema.description),
    schema.items && !partsOf(schema).length && prose(resolved(schema.items).description),
    partsOf(schema).length > 0 && lazily(disclosure("Its fields"), () => members(schema)),
  );
}

/** @param {Json} schema resolved */
const members = (schema) => partsOf(schema).map((part) => member(...part));

/** @param {Json} [content] by media type */
export const bodies = (content = {}) =>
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
