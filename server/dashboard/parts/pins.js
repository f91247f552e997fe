/** A logged request, made to name the versions that it used. */
import { choicesOf, requestSchema, schemaAt } from "./schema.js";

/** @import { Json } from "./api.js" */

/** The collection that each member of a request names. @type {Record<string, string>} */
const COLLECTIONS = {
  robot: "robots",
  scene: "scenes",
  map: "maps",
  model: "models",
  dataset: "datasets",
  test_dataset: "datasets",
  targets: "datasets",
  calibration: "datasets",
  trajectory: "trajectories",
  trajectories: "trajectories",
  experiments: "trajectories",
};

/** @param {Json} request @param {{operation: string, resources: string[]}} run @returns {Json} */
export function pinned(request, { operation, resources }) {
  const experiments = choicesOf(schemaAt(requestSchema(operation), ["experiments"]));
  /** @param {string} prefix */
  const used = (prefix) => resources.find((pin) => pin.startsWith(prefix))?.split("/")[1];
  /** @param {any} value @param {string} member @returns {unknown} */
  function pin(value, member) {
    if (Array.isArray(value)) return value.map((item) => pin(item, member));
    if (member === "experiments" && typeof value === "object") return pinMembers(value);
    if (typeof value !== "string" || (member === "experiments" && experiments.includes(value)))
      return value;
    return used(`${COLLECTIONS[member]}/${value}@`) ?? value;
  }
  /** @param {Json} object */
  const pinMembers = (object) =>
    Object.fromEntries(
      Object.entries(object).map(([name, value]) => [
        name,
        Object.hasOwn(COLLECTIONS, name) ? pin(value, name) : value,
      ]),
    );
  const model = !request.model && used("models/");
  return { ...pinMembers(request), ...(model && { model }) };
}
