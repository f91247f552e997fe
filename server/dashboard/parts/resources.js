/** Fields that name a stored resource, or take a file in its place. */
import { Problem, resourcePath, send, submit } from "./api.js";
import { describe, listResources } from "./catalogue.js";
import { ChosenFile } from "./chosen_file.js";
import { box, element, fill, messageOf } from "./dom.js";
import { Entry } from "./entry.js";
import { elementsOf } from "./fields.js";
import { dropZone, storedNotes, uploadPanel } from "./files.js";

/** @import { Draft, Json } from "./api.js" */
/** @import { Resource } from "./catalogue.js" */

/**
 * @typedef {object} Options
 * @property {string} [kind] of model
 * @property {string} [blank] labels the choice of none
 * @property {string} [prompt] of the drop zone; without one, it takes no file
 * @property {"sent" | "stored" | "uploaded"} [files] A file is sent with the request; or stored at
 *   once under a free name, since a request has room for only one; or waits for Upload.
 * @property {File} [example] stands in for the dataset of its name, unless that is stored
 * @property {boolean} [unlisted] The operation takes no stored one.
 */

const FILE = "(file)";

export class ResourceEntry extends Entry {
  #collection;
  #options;
  #names;
  #versions;
  #place = box("stack");
  /** @type {Resource[]} */
  #listed = [];
  /** What the server takes when none is named. */
  #usual = "";
  /** @type {ChosenFile | undefined} */
  #chosen;
  /** The content of a chosen JSON file, which goes into the request. */
  #inline = "";
  /** The name of the file that was chosen before a reload, which must be chosen again. */
  #lost = "";

  /** @param {string} path @param {string} label @param {string} collection @param {Options} options */
  constructor(path, label, collection, options) {
    const names = element("select", { ariaLabel: label });
    const versions = element("select", {
      ariaLabel: "Version",
      className: "version",
      hidden: true,
    });
    const content = box("field", box("versioned", names, versions));
    super(path, label, {
      content,
      get: () => this.#get(),
      set: (value) => this.#set(value),
      explain: (schema) => (this.#usual = schema.default ?? ""),
    });
    this.#collection = collection;
    this.#options = options;
    this.#names = names;
    this.#versions = versions;
    if (options.prompt)
      content.append(
        dropZone(options.prompt, (file) => this.#receive(file)),
        this.#place,
      );
    names.oninput = () => {
      fill(versions);
      this.#showVersions();
    };
  }

  /** The file that is in use, if it is not a stored resource. */
  get file() {
    return this.#names.value === FILE ? this.#chosen : undefined;
  }

  /** Without a version; of a file, what it would be stored as. */
  get name() {
    return this.#names.value === FILE
      ? (this.#chosen?.stem ?? "")
      : this.#names.value || this.#usual;
  }

  /** `name@version`, or what tells one file from another. @override */
  identity() {
    if (this.#names.value === FILE) return this.#chosen?.identity ?? FILE;
    const version = this.#versions.value || this.#latest();
    return version ? `${this.name}@${version}` : this.name;
  }

  #latest() {
    return this.#listed.find(({ name }) => name === this.name)?.version;
  }

  /** What the server says of it. @returns {Promise<any>} undefined if there is none */
  async description() {
    const { file } = this;
    try {
      if (file) {
        const draft = file.draftWith({ dry_run: true });
        return await submit("PUT", resourcePath(this.#collection, file.stem), draft);
      }
      return this.name ? await describe(this.#collection, this.identity()) : undefined;
    } catch (error) {
      throw error instanceof Problem && error.status
        ? new Problem(error.message, this.path)
        : error;
    }
  }

  #get() {
    const name = this.#names.value;
    if (name !== FILE)
      return name && this.#versions.value ? `${name}@${this.#versions.value}` : name || undefined;
    return { file: this.#chosen?.file.name ?? this.#lost };
  }

  /** @param {string | {file: string} | undefined} value */
  #set(value = "") {
    const { example } = this.#options;
    fill(this.#versions);
    if (typeof value === "object") {
      if (value.file !== this.#chosen?.file.name)
        [this.#chosen, this.#lost] = [undefined, value.file];
      return this.#showNames(FILE);
    }
    const [name = "", version] = value.split("@");
    if (
      example?.name.endsWith(`/${name}.csv`) &&
      !this.#listed.some((other) => other.name === name)
    ) {
      this.#chosen = new ChosenFile(example);
      return this.#showNames(FILE);
    }
    this.#showNames(name);
    if (version) this.#versions.add(new Option(`version ${version}`, version, true, true));
    this.#showVersions();
  }

  /** @param {string} value to choose */
  #showNames(value) {
    const { blank, example } = this.#options;
    const file = this.#chosen?.file;
    const fileName =
      file && file === example ? `${this.#chosen?.stem}.csv (example)` : (file?.name ?? this.#lost);
    const titles = new Map(this.#listed.map(({ name }) => [name, name]));
    if (value && value !== FILE && !titles.has(value)) titles.set(value, `${value} (not stored)`);
    fill(
      this.#names,
      blank && new Option(blank, ""),
      fileName && new Option(fileName, FILE),
      ...[...titles].map(([name, title]) => new Option(title, name)),
    );
    this.#names.value = value;
  }

  async #showVersions() {
    const [name, latest = 0] = [this.#names.value, this.#latest()];
    this.#place.hidden = name !== FILE && Boolean(this.#place.querySelector(".upload"));
    this.#versions.hidden = !name || name === FILE || (latest < 2 && !this.#versions.value);
    if (this.#versions.hidden) return;
    /** @type {{versions: number[]}} */
    const { versions } = await describe(this.#collection, `${name}@${latest}`).catch(() => ({
      versions: [],
    }));
    if (name !== this.#names.value) return;
    const chosen = this.#versions.value;
    const offered = new Set([...versions.toReversed().map(String), ...(chosen ? [chosen] : [])]);
    fill(
      this.#versions,
      new Option(`latest (${latest})`, ""),
      ...[...offered].map((version) => new Option(`version ${version}`, version)),
    );
    this.#versions.value = chosen;
  }

  /** @override */
  async refresh() {
    if (this.#options.unlisted) return this.#showNames(this.#names.value);
    const listed = await listResources(this.#collection, this.#options.kind);
    if (JSON.stringify(listed) === JSON.stringify(this.#listed) && this.#names.length) return;
    this.#listed = listed;
    this.#showNames(this.#names.value);
    await this.#showVersions();
  }

  /** @param {File} file */
  async #receive(file) {
    const { files, unlisted } = this.#options;
    const chosen = new ChosenFile(file, this.#collection);
    this.#inline = files === "sent" && /json/.test(chosen.type) ? await file.text() : "";
    this.#chosen = chosen;
    this.#showNames(FILE);
    this.#showVersions();
    this.#place.hidden = false;
    const panel =
      !unlisted && uploadPanel(this.#collection, chosen, (stored) => this.#adopt(stored));
    // The options of a file that is sent change the request, so they move out of the upload panel.
    const options = files === "sent" ? elementsOf(chosen.options) : [];
    fill(this.#place, chosen.readingField(), ...options, panel);
    this.announce();
  }

  /** Stores a file that cannot be sent. It never adds a version to a name that is in use. */
  async storeFile() {
    const { file } = this;
    if (!file || this.#options.files !== "stored") return;
    for (let count = 1; ; count++) {
      const path = resourcePath(this.#collection, count > 1 ? `${file.stem}-${count}` : file.stem);
      try {
        return await this.#choose(
          await submit("PUT", path, file.draftWith({}), { "If-None-Match": "*" }),
        );
      } catch (error) {
        const isTaken = error instanceof Problem && [409, 412].includes(error.status);
        if (!isTaken) throw new Problem(messageOf(error), this.path);
      }
    }
  }

  /** @param {Json} stored */
  async #choose(stored) {
    await this.refresh();
    this.#chosen = undefined;
    fill(this.#place, ...storedNotes(stored));
    this.set(stored.name);
  }

  /** @param {Json} stored */
  async #adopt(stored) {
    await this.#choose(stored);
    this.focus();
    this.announce();
  }

  /** @override @param {Draft} draft @param {string | {file: string}} value */
  put(draft, value) {
    const { file } = this;
    if (typeof value === "string") super.put(draft, value);
    else if (!file) throw new Error(`Choose ${value.file} again: a reload keeps no files.`);
    else if (this.#options.files !== "sent") throw new Error(`Press Upload to use ${value.file}.`);
    else if (this.#inline) super.put(draft, JSON.parse(this.#inline));
    else Object.assign(draft, file.draftWith(draft.fields));
  }

  /** A fault in a file names its line or column, and no field. @override @param {string} field */
  answersFor(field) {
    return field
      ? super.answersFor(field) || Boolean(this.file?.hasOption(field))
      : this.#options.files === "sent" && Boolean(this.#names.value);
  }
}

/** @param {string} path @param {string} label @param {string} collection @param {Options} [options] */
export async function resourceField(path, label, collection, options = {}) {
  const entry = new ResourceEntry(path, label, collection, options);
  await entry.refresh();
  return entry;
}

/** All tabs of a job share one choice of model. @param {string} kind */
export async function modelField(kind) {
  const key = `robosolve.model.${kind}`;
  const entry = await resourceField("model", "Model", "models", {
    kind,
    blank: "the built-in one",
  });
  const relist = entry.refresh.bind(entry);
  entry.element.addEventListener("input", () => sessionStorage.setItem(key, entry.kept() ?? ""));
  entry.forget = () => sessionStorage.removeItem(key);
  entry.refresh = async () => {
    await relist();
    const shared = sessionStorage.getItem(key) || undefined;
    if (shared !== entry.kept()) entry.set(shared);
  };
  return entry;
}

/** The operation's table: a stored dataset, or a file that is sent as the body and may be stored.
 * @param {string} label @param {string} [exampleName] of a table in examples/datasets */
export async function tableField(label, exampleName) {
  const path = `examples/datasets/${exampleName}.csv`;
  const example = exampleName
    ? new File([await (await send(`assets/${path}`)).blob()], path)
    : undefined;
  const prompt = "Drop a table here, or choose one";
  return resourceField("dataset", label, "datasets", { prompt, files: "sent", example });
}
