/** Taking a user's file, and storing it. */
import { Problem, resourcePath, submit } from "./api.js";
import { actionButton, box, button, element, fill, messageOf, paragraph } from "./dom.js";
import { frame } from "./entry.js";
import { elementsOf, folded, group, textField } from "./fields.js";
import { RequestForm } from "./form.js";
import { quantity } from "./format.js";
import { uploadSchema } from "./schema.js";

/** @import { Draft, Json } from "./api.js" */
/** @import { Entry, Field } from "./entry.js" */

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

/** A file, with the choice of its encoding or its sheet if it is a table. */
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
  }

  /** The field that says how to read it. */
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
    return `file ${this.#serial} ${this.type} ${this.#sheet.value}`;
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
    return { fields: { ...fields, ...(sheet && { sheet }) }, file: this.file, type: this.type };
  }
}

/** @param {string} prompt @param {(file: File) => void} receive */
export function dropZone(prompt, receive) {
  const input = element("input", { type: "file", className: "unseen" });
  const zone = element("label", { className: "drop" }, input, prompt);
  input.oninput = (event) => event.stopPropagation();
  input.onchange = () => {
    if (input.files?.[0]) receive(input.files[0]);
    input.value = "";
  };
  zone.ondragover = (event) => {
    event.preventDefault();
    zone.classList.add("over");
  };
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    if (event.dataTransfer?.files[0]) receive(event.dataTransfer.files[0]);
  };
  return zone;
}

/** Buttons that fill a field. @param {Entry} entry */
function suggestions(entry) {
  const row = box("row suggestions");
  entry.error.before(row);
  return (/** @type {string[]} */ names) =>
    fill(row, ...names.map((name) => button(name, () => entry.set(name))));
}

/** The links that no joint hangs from. @param {File} file */
async function tipsOf(file) {
  const urdf = new DOMParser().parseFromString(await file.text(), "application/xml");
  /** @param {string} end */
  const links = (end) =>
    [...urdf.querySelectorAll(`robot > joint > ${end}`)].map(
      (link) => link.getAttribute("link") ?? "",
    );
  const parents = new Set(links("parent"));
  return links("child").filter((name) => !parents.has(name));
}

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
  return rare.length ? [...open, folded("Options that apply on Upload", ...rare)] : open;
}

/** Storing is a step of its own, because a new version becomes what that name means to every client.
 * @param {string} collection @param {ChosenFile | (() => Json)} content a file, or what gives the JSON
 * @param {(stored: Json) => void} done */
export function uploadPanel(collection, content, done) {
  const chosen = typeof content === "function" ? undefined : content;
  const schema = uploadSchema(collection);
  const name = textField("name", "Store as");
  name.set(chosen?.stem);
  const fields = [name, ...(chosen && !/json/.test(chosen.type) ? optionFields(schema) : [])];
  const panel = box("stack upload", ...elementsOf(fields));
  const form = new RequestForm(group(panel, fields), schema);
  const tip = form.entries.find(({ path }) => path === "tip");
  const suggestTips = tip && suggestions(tip);
  if (chosen && /xml$/.test(chosen.type)) tipsOf(chosen.file).then(suggestTips);

  const upload = actionButton(chosen ? "Upload" : "Store", async () => {
    form.clearErrors();
    try {
      const { name: wanted, ...query } = form.draft().fields;
      if (!wanted) throw new Problem("Give it a name.", "name");
      const draft =
        typeof content === "function" ? { fields: content() } : content.draftWith(query);
      done(await submit("PUT", resourcePath(collection, wanted), draft));
    } catch (error) {
      const blamed = form.blame(error);
      if (!blamed) name.showError(form.reworded(messageOf(error)));
      // Only the server can look into an archive, and it quotes the tips that it found there.
      else if (blamed === tip && !tip.kept())
        suggestTips?.(
          [...messageOf(error).matchAll(/(?<!\w)'([^']+)'/g)].map(([, link = ""]) => link),
        );
    }
  });
  panel.append(upload);
  panel.oninput = (event) => event.stopPropagation();
  panel.onkeydown = (event) => {
    if (event.key !== "Enter" || !(event.target instanceof HTMLInputElement)) return;
    event.preventDefault();
    upload.click();
  };
  return panel;
}

/** @param {Json} stored the reply to an upload */
export const storedNotes = ({ name, version, warnings = [] }) => [
  element("p", { className: "hint", role: "status" }, `Stored as ${name}@${version}.`),
  .../** @type {string[]} */ (warnings).map((text) => paragraph("notice", text)),
];
