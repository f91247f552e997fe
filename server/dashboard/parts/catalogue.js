/** What the server has stored. */
import { getJson, resourcePath } from "./api.js";

/** @typedef {{name: string, version: number, owner: string | null, builtin: boolean, shared: boolean,
 *   created_at: string, size: number, kind?: string}} Resource */

/** The latest version of each name. @param {string} collection @param {string} [kind]
 * @returns {Promise<Resource[]>} */
export const listResources = async (collection, kind) =>
  (await getJson(`v1/${collection}${kind ? `?kind=${kind}` : ""}`))[collection];

const MOST_REMEMBERED = 16;
/** @type {Map<string, any>} */
const descriptions = new Map();

/** A version never changes, so its description is fetched once.
 * @param {string} collection @param {string} reference `name` or `name@version` @returns {Promise<any>} */
export async function describe(collection, reference) {
  const path = resourcePath(collection, reference);
  const description = descriptions.get(path) ?? (await getJson(path));
  if (descriptions.size >= MOST_REMEMBERED) descriptions.clear();
  if (reference.includes("@")) descriptions.set(path, description);
  return description;
}

/** After a deletion, which changes the lists of versions. */
export const forgetDescriptions = () => descriptions.clear();
