/** A file that the user has chosen, with the options that say how to read it. */
import { element } from "./dom.js";
import { frame } from "./entry.js";
import { folded, textField } from "./fields.js";
import { valuesOf } from "./form.js";
import { quantity } from "./format.js";
import { uploadSchema } from "./schema.js";

/** @import { Draft, Json } from "./api.js" */
/** @import { Field } from "./entry.js" */

/** @type {[RegExp, string][]} */
const MEDIA_TYPES = [
  [/\.json$/i, "application/json"],
  [/\.(urdf|xml|xacro)$/i, "application/xml"],
  [/\.zip$/i, "application/zip"],
  [/\.tar$/i, "application/x-tar"],
  [/\.t?gz$/i, "application/gzip"],
  [/\.xlsx$/i, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"],
  [/\.png$/i, "image/png"],
  [/\.pgm$/i, "image/x-portable-graymap"],
];

/** Names that both iconv and a browser know. */
const ENCODINGS = [
  "utf-8",
  "utf-16le",
  "windows-1252",
  "windows-1250",
  "windows-1251",
  "shift_jis",
  "gb18030",
  "euc-kr",
];

/** @type {Record<string, string>} */
const OPTION_LABELS = {
  base: "Base link",
  tip: "Tip link",
  urdf: "URDF file",
  srdf: "SRDF file",
  yaml: "YAML file",
};
const OPEN_OPTIONS = ["base", "tip", "resolution", "origin"];

/** The options of an upload, with those that few files need folded away. @param {Json} schema */
function optionFields(schema) {
  const entries = Object.keys(schema.properties)
    .filter((name) => !["shared", "dry_run", "sheet"].includes(name))
    .map((name) => textField(name, OPTION_LABELS[name] ?? quantity(name).label));
  const rare = entries.filter(({ path }) => !OPEN_OPTIONS.includes(path));
  /** @type {Field[]} */
  const open = entries.filter((entry) => !rare.includes(entry));
  return rare.length ? [...open, folded("Options", ...rare)] : open;
}

export class ChosenFile {
  static #count = 0;
  #serial = ++ChosenFile.#count;
  #mediaType;
  #sheet = element("input", { placeholder: "the first" });
  #encoding = element("select", {}, ...ENCODINGS.map((name) => new Option(name, name)));

  /** @param {File} file @param {string} [collection] that it is meant for */
  constructor(file, collection) {
    this.file = file;
    this.#mediaType =
      MEDIA_TYPES.find(([ending]) => ending.test(file.name))?.[1] ??
      (collection === "robots" ? "application/xml" : "text/csv");
    /** They go with the file, whether it is stored or sent. */
    this.options =
      collection && !/json/.test(this.#mediaType) ? optionFields(uploadSchema(collection)) : [];
  }

  get #optionValues() {
    return valuesOf(this.options.flatMap((field) => field.entries()));
  }

  /** Whether that option has been filled in. @param {string} name */
  hasOption(name) {
    return Object.hasOwn(this.#optionValues, name);
  }

  /** The choice of a table's encoding or sheet. */
  readingField() {
    if (this.#mediaType.endsWith("sheet")) return frame("Sheet", this.#sheet);
    return this.#mediaType === "text/csv" && frame("Encoding", this.#encoding);
  }

  /** Its Content-Type. */
  get type() {
    return (
      this.#mediaType +
      (this.#encoding.selectedIndex > 0 ? `; charset=${this.#encoding.value}` : "")
    );
  }

  get identity() {
    return `file ${this.#serial} ${this.type} ${this.#sheet.value} ${JSON.stringify(this.#optionValues)}`;
  }

  /** As a resource's name. */
  get stem() {
    const stem = this.file.name.replace(/^.*\/|(\.tar|\.csv)?\.[^.]*$/g, "");
    return (
      stem
        .replace(/[^\w-]+/g, "_")
        .replace(/^[_-]+/, "")
        .slice(0, 56) || "file"
    );
  }

  /** A request with this file as its body. @param {Json} fields @returns {Draft} */
  draftWith(fields) {
    const sheet = this.#sheet.value.trim();
    return {
      fields: { ...fields, ...this.#optionValues, ...(sheet && { sheet }) },
      file: this.file,
      type: this.type,
    };
  }
}
