/** The OpenAPI reference, which the build embeds as JSON. Forms and lists are made from it. */
import { getJson } from "./api.js";

/** @import { Json } from "./api.js" */

/** Empty until loadReference has returned. @type {Json} */
export const reference = {};

export async function loadReference() {
  if (reference.paths) return;
  const loaded = await getJson("assets/vendor/openapi.json").catch((error) => {
    throw error.status === 404
      ? new Error("For the dashboard, install the package python3-yaml and build robosolve again.")
      : error;
  });
  Object.assign(reference, loaded);
}

/** Follows `$ref` and joins `allOf`. A field's own description comes before that of its type.
 * @param {Json} node @returns {Json} */
export function resolved({ $ref, allOf = [], ...own }) {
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
  if (target && own.description && parts[0]?.description)
    joined.description = `${own.description} ${parts[0].description}`;
  return joined;
}

/** A schema and each of its alternatives. @param {Json} node @returns {Json[]} resolved */
export function formsOf(node) {
  const schema = resolved(node);
  return [schema, ...(schema.oneOf ?? schema.anyOf ?? []).flatMap(formsOf)];
}

/** @param {Json} node @param {string[]} keys @returns {Json} resolved; empty if there is none */
export function schemaAt(node, [key, ...rest]) {
  if (key === undefined) return resolved(node);
  const member = formsOf(node)
    .map((form) => form.properties?.[key] ?? (/^\d+$/.test(key) && form.items))
    .find(Boolean);
  return member ? schemaAt(member, rest) : {};
}

/** @param {string} operation @returns {Json} */
const routeOf = (operation) => reference.paths[`/v1/${operation}`]?.post ?? {};

/** @param {string} operation @returns {Json} */
export const requestSchema = (operation) =>
  routeOf(operation).requestBody.content["application/json"].schema;

/** @param {string} operation @returns {Json} */
export const replySchema = (operation) =>
  routeOf(operation).responses[200].content["application/json"].schema;

/** @param {string} operation @returns {string} */
export const usualModel = (operation) => schemaAt(requestSchema(operation), ["model"]).default;

/** @param {string} operation */
export const repliesWithTable = (operation) =>
  Boolean(routeOf(operation).responses?.[200].content["text/csv"]);

/** @returns {string[]} */
export const operationNames = () =>
  Object.keys(reference.paths)
    .map((path) => path.replace("/v1/", ""))
    .filter((name) => !name.includes("{") && routeOf(name).responses?.[202]);

/** @returns {string[]} */
export const collectionNames = () =>
  Object.keys(reference.paths).flatMap((path) => /^\/v1\/(\w+)\/{name}$/.exec(path)?.[1] ?? []);

/** The query of an upload, as the schema of an object. @param {string} collection @returns {Json} */
export function uploadSchema(collection) {
  /** @type {Json[]} */
  const parameters = reference.paths[`/v1/${collection}/{name}`].put.parameters.map(resolved);
  return {
    properties: Object.fromEntries(
      parameters
        .filter((parameter) => parameter.in === "query")
        .map(({ name, schema, description }) => [name, { ...schema, description }]),
    ),
  };
}

/** The values that a field or its items take, or are known by. @param {Json} node @returns {string[]} */
export const choicesOf = (node) =>
  formsOf(node).flatMap((form) =>
    form.items ? choicesOf(form.items) : (form.enum ?? form.examples ?? []),
  );

/** @param {Json} node @returns {unknown} */
export const defaultOf = (node) => formsOf(node).find((form) => "default" in form)?.default;
