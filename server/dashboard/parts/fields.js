/** The kinds of field. Each is bound to a path in the request, and explained by the reference. */
import { box, disclosure, element, fill } from "./dom.js";
import { Entry } from "./entry.js";
import { decimalsFor, prettyJson, rounded } from "./format.js";
import { choicesOf, defaultOf } from "./schema.js";
import { parseNumbers } from "./typed.js";

/** @import { Json } from "./api.js" */
/** @import { Control, Field, Wording } from "./entry.js" */

/** @param {Partial<HTMLInputElement>} properties */
function numberInput(properties) {
  const input = element("input", { type: "number", step: "any", ...properties });
  // A browser set to English drops a comma, typed or pasted, which would make 15 of 1,5.
  input.onkeydown = (event) => {
    if (event.key !== ",") return;
    event.preventDefault();
    document.execCommand("insertText", false, ".");
  };
  input.onpaste = (event) => {
    event.preventDefault();
    const text = event.clipboardData?.getData("text") ?? "";
    document.execCommand("insertText", false, text.trim().replaceAll(",", "."));
  };
  return input;
}

/** @param {HTMLInputElement} input */
function numberIn(input) {
  if (input.validity.badInput) throw new Error("This is not a number.");
  return input.value ? input.valueAsNumber : undefined;
}

/** An input that shows the default while it is empty.
 * @param {HTMLInputElement} input @param {Wording} wording @param {Control["get"]} get @returns {Control} */
const inputControl = (input, { placeholder = "" }, get) => ({
  content: input,
  get,
  set: (value) => (input.value = [value ?? []].flat().join(", ")),
  explain: (schema) =>
    (input.placeholder = placeholder || [defaultOf(schema) ?? []].flat().join(", ")),
});

/** @param {string | string[]} path @param {string} label @param {Wording} [wording] */
export function numberField(path, label, wording = {}) {
  const input = numberInput({});
  return new Entry(
    path,
    label,
    inputControl(input, wording, () => numberIn(input)),
    wording,
  );
}

const textInput = () => element("input", { spellcheck: false, autocapitalize: "off" });

/** @param {string} path @param {string} label @param {Wording} [wording] */
export function textField(path, label, wording = {}) {
  const input = textInput();
  const get = () => input.value.trim() || undefined;
  return new Entry(path, label, inputControl(input, wording, get), wording);
}

/** Any count of numbers. @param {string} path @param {string} label @param {Wording} [wording] */
export function numbersField(path, label, wording = {}) {
  const input = textInput();
  function get() {
    const text = input.value.trim();
    if (/^-?\d+,\d+$/.test(text))
      throw new Error(`"${text}" can be read in two ways. Use a decimal point, or a semicolon.`);
    return text ? parseNumbers(text) : undefined;
  }
  return new Entry(path, label, inputControl(input, wording, get), wording);
}

/** The box beside the slider takes values outside its range too.
 * @param {string[]} path @param {string} label @param {{min: number, max: number}} range @param {Wording} wording */
export function sliderField(path, label, { min, max }, wording) {
  const decimals = decimalsFor({ min, max });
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
  const set = (value = min < max ? rounded((min + max) / 2, decimals) : min) =>
    (input.value = slider.value = `${value}`);
  set();
  const content = box("slider", slider, input);
  return new Entry(path, label, { content, get: () => numberIn(input), set }, wording);
}

/** All of the numbers or none.
 * @param {string | string[]} path @param {string} label @param {string[]} parts
 * @param {Wording & {missing?: string}} [wording] with `missing`, the complaint about none */
export function vectorField(path, label, parts, { missing, ...wording } = {}) {
  const inputs = parts.map((part) =>
    numberInput({ placeholder: part, title: part, ariaLabel: `${label} ${part}` }),
  );
  /** @type {Control} */
  const control = {
    content: box("across", ...inputs),
    parts,
    get() {
      const values = inputs.map(numberIn);
      const isEmpty = values.every((value) => value === undefined);
      if (isEmpty && missing) throw new Error(missing);
      if (isEmpty) return undefined;
      if (values.includes(undefined)) throw new Error(`Give all of ${parts.join(", ")}, or none.`);
      return values;
    },
    set: (values = []) => inputs.forEach((input, i) => (input.value = values[i] ?? "")),
  };
  return new Entry(path, label, control, wording);
}

/** One of the reference's choices, or of those that are offered later. The default is not sent.
 * @param {string | string[]} path @param {string} label @param {Wording & {needed?: boolean}} [wording] */
export function choiceField(path, label, { placeholder = "none", needed, ...wording } = {}) {
  const select = element("select", { oninput: () => (chosen = select.value) });
  let [chosen, usual] = ["", ""];
  /** @type {string[]} */
  let choices = [];
  function show() {
    const values = new Set([...(needed ? [] : [usual]), ...choices, ...(chosen ? [chosen] : [])]);
    fill(select, ...[...values].map((value) => new Option(value || placeholder, value)));
    select.selectedIndex = Math.max(0, [...values].indexOf(chosen));
  }
  /** @param {string[]} offered */
  function offer(offered) {
    choices = offered;
    show();
  }
  /** @type {Control} */
  const control = {
    content: select,
    get: () => (select.value === usual ? undefined : select.value),
    set(value = "") {
      chosen = value;
      show();
    },
    explain(schema) {
      usual = schema.enum ? (schema.default ?? "") : "";
      if (schema.default && !usual) placeholder = `${placeholder} (${schema.default})`;
      offer(schema.enum ?? choices);
    },
  };
  return Object.assign(new Entry(path, label, control, wording), { offer });
}

/** The default is not sent. @param {string} path @param {string} label */
export function switchField(path, label) {
  const check = element("input", { type: "checkbox" });
  let usual = false;
  const entry = new Entry(path, label, {
    content: check,
    get: () => (check.checked === usual ? undefined : check.checked),
    set: (value = usual) => (check.checked = value),
    explain: (schema) => (check.checked = usual = Boolean(schema.default)),
  });
  entry.element.classList.add("switch");
  return entry;
}

/** Several of the reference's choices, or of those that are offered later.
 * @param {string} path @param {string} label @param {Wording & {needed?: boolean}} [wording] */
export function checklistField(path, label, { needed, ...wording } = {}) {
  const list = box("checklist");
  /** @type {string[]} */
  let choices = [];
  /** @type {string[]} */
  let usual = [];
  const ticked = () =>
    [...list.querySelectorAll("input")].flatMap((check) => (check.checked ? check.value : []));
  /** @param {string[]} [values] */
  function set(values = usual.filter((value) => choices.includes(value))) {
    const checks = [...new Set([...choices, ...values])].map((value) =>
      element("input", { type: "checkbox", value, checked: values.includes(value) }),
    );
    fill(
      list,
      ...checks.map((check) => element("label", { className: "choice" }, check, check.value)),
    );
  }
  /** @type {Control} */
  const control = {
    content: list,
    get() {
      if (needed && !ticked().length) throw new Error("Tick at least one.");
      return ticked().length ? ticked() : undefined;
    },
    set,
    explain(schema) {
      usual = schema.default ?? [];
      if (!choices.length) choices = choicesOf(schema);
      set();
    },
  };
  const entry = new Entry(path, label, control, wording);
  /** Ticks that are not on offer any more go. @param {string[]} offered */
  function offer(offered) {
    if (JSON.stringify(offered) === JSON.stringify(choices)) return;
    const staying = ticked().filter((value) => offered.includes(value));
    choices = offered;
    set(entry.source && staying.length ? staying : undefined);
  }
  return Object.assign(entry, { offer });
}

/** @param {string} path @param {string} label @param {Wording & {rows?: number}} [wording] */
export function jsonField(path, label, { rows = 8, placeholder = "", ...wording } = {}) {
  const area = element("textarea", { rows, placeholder, wrap: "off", spellcheck: false });
  /** @type {Control} */
  const control = {
    content: area,
    get: () => (area.value.trim() ? JSON.parse(area.value) : undefined),
    set: (value) => (area.value = value === undefined ? "" : prettyJson(value)),
  };
  return new Entry(path, label, control, wording);
}

/** @param {unknown} value @returns {value is Json} */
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

/** Whatever the other fields leave of a request, so that every option of the API is in reach. */
export function remainderField() {
  const entry = jsonField("(other)", "Other fields", {
    rows: 3,
    unit: "JSON",
    hint: "The API page lists them.",
    placeholder: '{"random_seed": 7}',
  });
  entry.isCatchAll = true;
  entry.put = (draft, extra) => {
    if (!isObject(extra)) throw new Error("This must be a JSON object.");
    draft.fields = merged(draft.fields, extra);
  };
  entry.answersFor = (field) => field === entry.path || Boolean(field && entry.kept());
  return entry;
}

/** @param {HTMLElement} container that holds the fields' elements @param {Field[]} fields @returns {Field} */
export const group = (container, fields) => ({
  element: container,
  entries: () => fields.flatMap((field) => field.entries()),
});

/** @param {Field[]} fields */
export const elementsOf = (fields) => fields.map((field) => field.element);

/** Side by side, with their errors below, where there is room. @param {...Entry} entries */
export const across = (...entries) =>
  group(
    box("field", box("across", ...elementsOf(entries)), ...entries.map(({ error }) => error)),
    entries,
  );

/** @param {string} summary @param {...Field} fields */
export const folded = (summary, ...fields) =>
  group(disclosure(summary, ...elementsOf(fields)), fields);

/** Fields that depend on another's value, and are replaced when that changes. */
export function changingGroup() {
  const container = box("stack");
  /** @type {Field[]} */
  const fields = [];
  /** @param {Field[]} next */
  function replace(next) {
    fields.splice(0, fields.length, ...next);
    fill(container, ...elementsOf(next));
  }
  return { ...group(container, fields), replace };
}
