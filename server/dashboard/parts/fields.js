/** Form fields, each bound to a path in the request such as `targets[0].position`. */
import { Problem } from "./api.js";
import { box, disclosure, element, messageOf } from "./dom.js";
import { prettyJson, rounded } from "./format.js";

/** @import { Draft, Json } from "./api.js" */

/**
 * @typedef {object} Field
 * @property {HTMLElement} element
 * @property {(request: Json) => void} take shows its part of a request, and removes that part
 * @property {(draft: Draft) => void} write adds its part; throws a Problem if it is unreadable
 * @property {(path: string) => HTMLElement | undefined} blame its frame, if the path is its own
 */
/** @typedef {{unit?: string, hint?: string, placeholder?: string}} Wording */

/** @param {string} path */
const keysOf = (path) => path.split(/[.[\]]+/).filter(Boolean);

/** Removes the value, and the objects that this leaves empty.
 * @param {Json} parent @param {string[]} keys @returns {any} */
function takeAt(parent, [key = "", ...rest]) {
  if (!Object.hasOwn(parent, key)) return undefined;
  const value = rest.length ? takeAt(parent[key], rest) : parent[key];
  if (!rest.length || !Object.keys(parent[key]).length) delete parent[key];
  return value;
}

/** @param {Json} parent @param {string[]} keys @param {unknown} value */
function putAt(parent, [key = "", ...rest], value) {
  if (!rest.length) parent[key] = value;
  else {
    if (!Object.hasOwn(parent, key)) parent[key] = rest[0] === "0" ? [] : {};
    putAt(parent[key], rest, value);
  }
}

let lastId = 0;
/** The place for each frame's error. @type {WeakMap<HTMLElement, HTMLElement>} */
const errorPlaces = new WeakMap();

/** A label, controls and a place for an error. Several inputs make a group.
 * @param {string} label @param {HTMLElement} content @param {Wording} [wording] */
export function frame(label, content, { unit, hint } = {}) {
  const id = `field-${++lastId}`;
  const single = content.matches("input, select, textarea");
  const title = [label, unit && " ", unit && element("span", { className: "unit" }, unit)];
  const error = element("p", { className: "error", id: `${id}-error`, role: "alert" });
  if (single) content.id = id;
  const made = element(
    single ? "div" : "fieldset",
    { className: "field" },
    single ? element("label", { htmlFor: id }, ...title) : element("legend", {}, ...title),
    content,
    hint && element("p", { className: "hint" }, hint),
    error,
  );
  for (const control of controlsOf(made)) control.setAttribute("aria-describedby", error.id);
  errorPlaces.set(made, error);
  return made;
}

/** @param {HTMLElement} framed */
const controlsOf = (framed) => framed.querySelectorAll("input, select, textarea");

/** @param {HTMLElement} framed @param {string} message */
export function showError(framed, message) {
  const error = /** @type {HTMLElement} */ (errorPlaces.get(framed));
  error.textContent = message;
  for (const control of controlsOf(framed))
    if (control.getAttribute("aria-describedby") === error.id) control.ariaInvalid = "true";
  const folded = framed.closest("details");
  if (folded) folded.open = true;
}

/** @param {HTMLElement} parent */
export function clearErrors(parent) {
  for (const error of parent.querySelectorAll(".error")) error.textContent = "";
  for (const control of controlsOf(parent)) control.ariaInvalid = null;
}

/** @param {string | string[]} path as keys, where those are users' names and may hold dots
 * @param {HTMLElement} framed
 * @param {() => unknown} get undefined leaves the field out of the request
 * @param {(value: any) => void} set
 * @returns {Field & {set: (value: any) => void}} */
export function bound(path, framed, get, set) {
  const keys = typeof path === "string" ? keysOf(path) : path;
  const own = `${keysOf(keys.join(".")).join(".")}.`;
  return {
    element: framed,
    set,
    take(request) {
      const value = takeAt(request, keys);
      if (value !== undefined) set(value);
    },
    write({ fields }) {
      let value;
      try {
        value = get();
      } catch (error) {
        throw new Problem(messageOf(error), keys.join("."));
      }
      if (value !== undefined) putAt(fields, keys, value);
    },
    blame(faulty) {
      const other = `${keysOf(faulty).join(".")}.`;
      return other.startsWith(own) || own.startsWith(other) ? framed : undefined;
    },
  };
}

/** @param {Partial<HTMLInputElement>} properties */
const numberInput = (properties) =>
  element("input", { type: "number", step: "any", ...properties });

/** @param {HTMLInputElement} input */
function numberIn(input) {
  if (input.validity.badInput) throw new Error("This is not a number.");
  return input.value ? input.valueAsNumber : undefined;
}

/** @param {string | string[]} path @param {string} label @param {Wording} [wording] */
export function numberField(path, label, wording = {}) {
  const input = numberInput({ placeholder: wording.placeholder ?? "" });
  return bound(
    path,
    frame(label, input, wording),
    () => numberIn(input),
    (value) => (input.value = value ?? ""),
  );
}

/** The box beside the slider takes values outside its range too.
 * @param {string[]} path @param {string} label @param {{min: number, max: number}} range @param {Wording} wording */
export function sliderField(path, label, { min, max }, wording) {
  const decimals = Math.max(0, 2 - Math.round(Math.log10(max - min || 1)));
  const slider = element("input", {
    type: "range",
    min: `${min}`,
    max: `${max}`,
    step: `${10 ** -decimals}`,
    ariaLabel: label,
  });
  const input = numberInput({ ariaLabel: `${label}, as a number` });
  slider.oninput = () => (input.value = slider.value);
  input.oninput = () => (slider.value = input.value);
  /** @param {number} value */
  const set = (value) =>
    (input.value = slider.value = `${min < max ? rounded(value, decimals) : value}`);
  set((min + max) / 2);
  return bound(
    path,
    frame(label, box("slider", slider, input), wording),
    () => numberIn(input),
    set,
  );
}

/** All of the numbers or none.
 * @param {string | string[]} path @param {string} label @param {string[]} parts @param {Wording} [wording] */
export function vectorField(path, label, parts, wording) {
  const inputs = parts.map((part) =>
    numberInput({ placeholder: part, title: part, ariaLabel: `${label} ${part}` }),
  );
  const get = () => {
    const values = inputs.map(numberIn);
    if (values.every((value) => value === undefined)) return undefined;
    if (values.includes(undefined)) throw new Error(`Give all of ${parts.join(", ")}, or none.`);
    return values;
  };
  return bound(path, frame(label, box("across", ...inputs), wording), get, (values) =>
    inputs.forEach((input, i) => (input.value = values[i] ?? "")),
  );
}

/** @param {string} path @param {string} label @param {Wording} [wording] */
export function textField(path, label, wording = {}) {
  const input = element("input", {
    placeholder: wording.placeholder ?? "",
    spellcheck: false,
    autocapitalize: "off",
  });
  return bound(
    path,
    frame(label, input, wording),
    () => input.value.trim() || undefined,
    (value) => (input.value = value),
  );
}

/** @param {string} text */
export function parseNumber(text) {
  if (!Number.isFinite(Number(text))) throw new Error(`"${text}" is not a number.`);
  return Number(text);
}

/** Items with commas between them.
 * @param {string} path @param {string} label @param {(item: string) => unknown} parse @param {Wording} [wording] */
export function listField(path, label, parse, wording = {}) {
  const input = element("input", {
    placeholder: wording.placeholder ?? "",
    spellcheck: false,
    autocapitalize: "off",
  });
  const get = () => {
    const items = input.value
      .split(",")
      .map((item) => item.trim())
      .filter(Boolean);
    return items.length ? items.map(parse) : undefined;
  };
  return bound(
    path,
    frame(label, input, wording),
    get,
    (items) => (input.value = items.join(", ")),
  );
}

/** @param {string} path @param {string} label
 * @param {string[]} choices the first is the default; "" stands for none */
export function choiceField(path, label, choices) {
  const select = element(
    "select",
    {},
    ...choices.map((choice) => new Option(choice || "none", choice)),
  );
  return bound(
    path,
    frame(label, select),
    () => select.value || undefined,
    (value) => (select.value = value),
  );
}

/** @param {string} path @param {string} label @param {string[]} choices */
export function checklistField(path, label, choices) {
  const checks = choices.map((value) => element("input", { type: "checkbox", value }));
  const list = box(
    "",
    ...checks.map((check) => element("label", { className: "choice" }, check, check.value)),
  );
  return bound(
    path,
    frame(label, list),
    () => checks.filter((check) => check.checked).map((check) => check.value),
    (values) => checks.forEach((check) => (check.checked = values.includes(check.value))),
  );
}

/** @param {string} path @param {string} label @param {Wording} [wording] */
export function jsonField(path, label, wording) {
  const area = element("textarea", { rows: 8, wrap: "off", spellcheck: false });
  return bound(
    path,
    frame(label, area, wording),
    () => (area.value.trim() ? JSON.parse(area.value) : undefined),
    (value) => (area.value = prettyJson(value)),
  );
}

/** @param {unknown} value */
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** @param {Json} base @param {Json} extra @returns {Json} */
const merged = (base, extra) => ({
  ...base,
  ...Object.fromEntries(
    Object.entries(extra).map(([key, value]) => [
      key,
      isObject(value) && isObject(base[key]) ? merged(base[key], value) : value,
    ]),
  ),
});

/** Whatever the other fields leave of a request, so that every option of the API is in reach.
 * @returns {Field} */
export function remainderField() {
  const area = element("textarea", {
    rows: 3,
    spellcheck: false,
    placeholder: '{"random_seed": 7}',
  });
  const framed = frame("Other fields", area, { unit: "JSON", hint: "The API page lists them." });
  return {
    element: disclosure("More", framed),
    take: (request) => (area.value = Object.keys(request).length ? prettyJson(request) : ""),
    write(draft) {
      try {
        const extra = JSON.parse(area.value.trim() || "{}");
        if (!isObject(extra)) throw new Error("This must be a JSON object.");
        draft.fields = merged(draft.fields, extra);
      } catch (error) {
        throw new Problem(messageOf(error), "(other fields)");
      }
    },
    blame: (path) => (path && area.value.trim() ? framed : undefined),
  };
}

/** @param {HTMLElement} container that holds the fields' elements @param {Field[]} fields @returns {Field} */
export const group = (container, fields) => ({
  element: container,
  take: (request) => fields.forEach((field) => field.take(request)),
  write: (draft) => fields.forEach((field) => field.write(draft)),
  blame: (path) => fields.map((field) => field.blame(path)).find(Boolean),
});

/** @param {Field[]} fields */
export const elementsOf = (fields) => fields.map((field) => field.element);

/** Side by side, with their errors below, where there is room. @param {...Field} fields */
export function across(...fields) {
  const frames = elementsOf(fields);
  return group(
    box("field", box("across", ...frames), ...frames.map((framed) => errorPlaces.get(framed))),
    fields,
  );
}

/** @param {string} summary @param {...Field} fields */
export const folded = (summary, ...fields) =>
  group(disclosure(summary, ...elementsOf(fields)), fields);
