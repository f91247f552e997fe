/** The ways from a stored resource to its own page, and to a form that uses it. */
import { element, paragraph } from "./dom.js";

/** @import { Json } from "./api.js" */

/** By a model's kind, or else by collection. @type {Record<string, string>} */
const FORMS = {
  nmpc: "tracking/simulate?model",
  ik: "kinematics/solve?model",
  weld: "weld/predict?model",
  exercise: "exercise/classify?model",
  follow: "following/predict?model",
  trajectories: "tracking/simulate?trajectory",
  maps: "tracking/map?map",
  robots: "kinematics/solve?robot",
  scenes: "kinematics/solve?scene",
};

/** @param {string} kind or collection @param {string} reference @param {string} text */
export const useLink = (kind, reference, text) =>
  FORMS[kind] && element("a", { href: `#/${FORMS[kind]}=${encodeURIComponent(reference)}` }, text);

/** @param {string} collection @param {string} reference */
export const storedLink = (collection, reference) =>
  element("a", { href: `#/stored/${collection}/${reference.split("@")[0]}` }, reference);

/** Nothing, unless the result is a training's. @param {string} operation @param {Json} result
 * @param {string} reference to use: the bare name goes on to later trainings, and a version does not */
export const trainedNotice = (operation, { model, version }, reference) =>
  version &&
  paragraph(
    "notice good",
    "The model is stored as ",
    storedLink("models", model),
    ". ",
    useLink(operation.replace(/\/.*/, ""), reference, "Use this model"),
  );
