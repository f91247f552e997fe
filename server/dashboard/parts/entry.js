/** One value of a request, with its controls and the knowledge of whose value it is. */
import { Problem } from "./api.js";
import { element, messageOf } from "./dom.js";

/** @import { Draft, Json } from "./api.js" */

/** A part of a form. @typedef {{element: HTMLElement, entries: () => Entry[]}} Field */
/** @typedef {{unit?: string, hint?: string, placeholder?: string}} Wording */
/**
 * @typedef {object} Control
 * @property {HTMLElement} content
 * @property {() => any} get undefined leaves it out of the request; throws if it is unreadable
 * @property {(value: any) => void} set undefined empties it
 * @property {(schema: Json) => void} [explain] takes defaults and choices from the reference
 * @property {string[]} [parts] what the items of a list are called
 */

/** @param {string} path such as `targets[0].position` */
const keysOf = (path) => path.split(/[.[\]]+/).filter(Boolean);

/** @param {Json} parent @param {string[]} keys @param {unknown} value */
function putAt(parent, [key = "", ...rest], value) {
  if (!rest.length) parent[key] = value;
  else {
    if (!Object.hasOwn(parent, key)) parent[key] = rest[0] === "0" ? [] : {};
    putAt(parent[key], rest, value);
  }
}

const CONTROLS = "input, select, textarea";
let lastId = 0;

/** A label and its controls. Several inputs make a group.
 * @param {string} label @param {HTMLElement} content @param {Wording} [wording] */
export function frame(label, content, { unit, hint } = {}) {
  const single = content.matches(CONTROLS);
  const title = [label, unit && " ", unit && element("span", { className: "unit" }, unit)];
  if (single) content.id = `field-${++lastId}`;
  return element(
    single ? "div" : "fieldset",
    { className: "field" },
    single ? element("label", { htmlFor: content.id }, ...title) : element("legend", {}, ...title),
    content,
    hint && element("p", { className: "hint" }, hint),
  );
}

export class Entry {
  /** "user" once they have changed it. Otherwise what lent the value, such as "example", or "". */
  source = "";
  /** It shows an error only if no other entry matches the error's field. */
  isCatchAll = false;
  #applies = () => true;
  error = element("p", { className: "error", id: `error-${++lastId}`, role: "alert" });

  /** @param {string | string[]} path as keys, where those are users' names and may hold dots
   * @param {string} label @param {Control} control @param {Wording} [wording] */
  constructor(path, label, control, wording) {
    this.keys = typeof path === "string" ? keysOf(path) : path;
    this.path = this.keys.join(".");
    this.label = label;
    this.control = control;
    this.element = frame(label, control.content, wording);
    this.element.append(this.error);
    this.element.addEventListener("input", () => this.#credit("user"));
    this.clearError();
  }

  /** @returns {Entry[]} */
  entries() {
    return [this];
  }

  /** @param {string} source */
  #credit(source) {
    this.source = source;
    this.element.classList.toggle("lent", !["", "user"].includes(source));
  }

  /** @param {unknown} value @param {string} [source] */
  set(value, source = "user") {
    this.control.set(value);
    this.#credit(source);
  }

  /** Fills it, unless the user has. @param {unknown} value @param {string} source */
  lend(value, source) {
    if (this.source !== "user" || this.kept() === undefined)
      this.set(value, value === undefined ? "" : source);
  }

  /** Takes back what was lent. @param {string} source */
  withdraw(source) {
    if (this.source === source) this.set(undefined, "");
  }

  /** Undefined while it is unreadable, which an empty field is not. */
  reading() {
    try {
      return { value: this.control.get() };
    } catch {
      return undefined;
    }
  }

  /** The value as JSON that `set` takes, or undefined while it is unreadable. @returns {any} */
  kept() {
    return this.reading()?.value;
  }

  /** @param {Json} schema resolved */
  explain(schema) {
    this.control.explain?.(schema);
    if (!schema.description) return;
    const text = schema.description.replaceAll("`", "");
    this.element.dataset.about = text;
    for (const control of this.#controls()) control.setAttribute("aria-description", text);
  }

  /** At other times it is hidden, and left out of the request. @param {() => boolean} condition */
  appliesWhile(condition) {
    this.#applies = condition;
  }

  /** @param {Draft} draft */
  write(draft) {
    this.element.hidden = !this.#applies();
    if (this.element.hidden) return;
    try {
      const value = this.control.get();
      if (value !== undefined) this.put(draft, value);
    } catch (error) {
      throw new Problem(messageOf(error), this.path);
    }
  }

  /** @param {Draft} draft @param {any} value */
  put({ fields }, value) {
    putAt(fields, this.keys, value);
  }

  /** Whether a problem with that field of the request is shown here. @param {string} field */
  answersFor(field) {
    const [own = "", other = ""] = [this.path, field].map((path) => `${keysOf(path).join(".")}.`);
    return Boolean(field) && this.#applies() && (other.startsWith(own) || own.startsWith(other));
  }

  /** The current version behind the value, where that can change while the value does not. */
  identity() {
    return "";
  }

  /** Catches up with the server. */
  async refresh() {}

  /** Drops whatever it has saved outside its form. */
  forget() {}

  #controls() {
    return [...this.element.querySelectorAll(CONTROLS)].filter(
      (control) => !control.closest(".upload") || this.element.closest(".upload"),
    );
  }

  /** @param {string} message */
  showError(message) {
    this.error.textContent = message;
    for (const control of this.#controls()) control.ariaInvalid = "true";
    const folded = this.element.closest("details");
    if (folded) folded.open = true;
  }

  clearError() {
    this.error.textContent = "";
    for (const control of this.#controls()) {
      control.ariaInvalid = null;
      control.setAttribute("aria-describedby", this.error.id);
    }
  }

  focus() {
    /** @type {HTMLElement | undefined} */ (this.#controls()[0])?.focus();
  }

  /** Tells the form of a change that the user made by other means than its controls. */
  announce() {
    this.element.dispatchEvent(new Event("input", { bubbles: true }));
  }
}
