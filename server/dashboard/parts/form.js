/** A request as a form. The user's values stay, over a reload too. A value that is "lent", by an
 * example or a model, is withdrawn when that changes. */
import { Problem } from "./api.js";
import { messageOf } from "./dom.js";
import { schemaAt } from "./schema.js";
import { inFormWords } from "./wording.js";

/** @import { Draft, Json } from "./api.js" */
/** @import { Entry, Field } from "./entry.js" */

/** Removes the value, and the objects that this leaves empty.
 * @param {Json} parent @param {string[]} keys @returns {any} */
function takeAt(parent, [key = "", ...rest]) {
  if (typeof parent !== "object" || !parent || !Object.hasOwn(parent, key)) return undefined;
  const value = rest.length ? takeAt(parent[key], rest) : parent[key];
  if (!rest.length || !Object.keys(parent[key]).length) delete parent[key];
  return value;
}

/** @param {Entry[]} entries */
function draftOf(entries) {
  /** @type {Draft} */
  const draft = { fields: {} };
  for (const entry of entries) entry.write(draft);
  return draft;
}

/** Some entries' part of a request. @param {Entry[]} entries */
export const valuesOf = (entries) => draftOf(entries).fields;

export class RequestForm {
  #field;
  #schema;
  /** @type {WeakSet<Entry>} */
  #explained = new WeakSet();
  /** The user's values by path, also of fields that have gone and may come back. @type {Json} */
  #own = {};
  #storageKey = "";

  /** @param {Field} field @param {Json} schema of the request */
  constructor(field, schema) {
    this.#field = field;
    this.#schema = schema;
    this.adoptNewEntries();
  }

  get entries() {
    return this.#field.entries();
  }

  adoptNewEntries() {
    for (const entry of this.entries.filter((other) => !this.#explained.has(other))) {
      this.#explained.add(entry);
      entry.explain(schemaAt(this.#schema, entry.keys));
      this.#restore(entry);
    }
  }

  /** @param {Entry} entry */
  #restore(entry) {
    if (Object.hasOwn(this.#own, entry.path)) entry.set(this.#own[entry.path] ?? undefined);
  }

  /** @param {Json} example @param {Entry} remainder takes what has no field of its own */
  lendExample(example, remainder) {
    const rest = JSON.parse(JSON.stringify(example));
    // `scene.objects` must have its part before `scene` takes what is left.
    for (const entry of this.entries.toSorted((a, b) => b.keys.length - a.keys.length)) {
      const value = takeAt(rest, entry.keys);
      if (value !== undefined) entry.lend(value, "example");
    }
    if (Object.keys(rest).length) remainder.lend(rest, "example");
  }

  /** Shows what was saved under this name, and saves there from now on. @param {string} name */
  remember(name) {
    this.#storageKey = `robosolve.form.${name}`;
    this.#own = JSON.parse(sessionStorage.getItem(this.#storageKey) ?? "{}");
    for (const entry of this.entries) this.#restore(entry);
  }

  /** Saves the user's values. A field that cannot be parsed keeps its last valid value. */
  save() {
    for (const entry of this.entries) {
      const reading = entry.source === "user" && entry.reading();
      if (reading) this.#own[entry.path] = reading.value ?? null;
    }
    try {
      sessionStorage.setItem(this.#storageKey, JSON.stringify(this.#own));
    } catch {
      // Too large for the browser. An older copy must not come back in its place.
      sessionStorage.removeItem(this.#storageKey);
    }
  }

  forget() {
    for (const entry of this.entries) entry.forget();
    sessionStorage.removeItem(this.#storageKey);
  }

  /** Throws a Problem if a field is unreadable. */
  draft() {
    return draftOf(this.entries);
  }

  /** @param {string} message */
  reworded = (message) => inFormWords(message, this.entries);

  clearErrors() {
    for (const entry of this.entries) entry.clearError();
  }

  /** Shows a refusal beside the field at fault, if there is one. @param {unknown} error */
  blame(error) {
    const aboutInput =
      error instanceof Problem && (error.field || [400, 413, 422].includes(error.status));
    const answering = aboutInput
      ? this.entries.filter((entry) => entry.answersFor(error.field))
      : [];
    const blamed =
      answering.find((entry) => entry.kept() !== undefined && !entry.isCatchAll) ?? answering[0];
    blamed?.showError(inFormWords(messageOf(error), [blamed, ...this.entries]));
    return blamed;
  }
}

/** Something for a form to do before it is read, whenever what it depends on has changed.
 * @template Key @param {() => Key} keyOf @param {(key: Key) => unknown} act */
export function whenChanged(keyOf, act) {
  /** @type {{key: Key} | undefined} */
  let last;
  return async () => {
    const key = keyOf();
    if (last && last.key === key) return;
    await act(key);
    last = { key };
  };
}
