/** Fields that name a stored resource, upload one, or send a table as the request's body. */
import { getJson, Problem, resourcePath, send, submit } from "./api.js";
import { box, button, element, fill, messageOf, paragraph } from "./dom.js";
import { bound, clearErrors, elementsOf, frame, group, showError, textField } from "./fields.js";

/** @import { Draft, Json } from "./api.js" */
/** @import { Field } from "./fields.js" */

/** @param {string} prompt @param {(file: File) => void} receive */
function dropZone(prompt, receive) {
  const input = element("input", { type: "file", className: "unseen" });
  const zone = element("label", { className: "drop" }, input, prompt);
  input.oninput = (event) => event.stopPropagation();
  input.onchange = (event) => {
    event.stopPropagation();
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

/** @param {HTMLElement} control changed by the page, not by the user */
export function announceChange(control) {
  for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true }));
}

/** Storing is a step of its own, because a new version becomes what that name means to every client.
 * @param {string} collection @param {File} file @param {Field[]} options
 * @param {(stored: Json) => void} done */
function uploadPanel(collection, file, options, done) {
  const name = textField("name", "Store as");
  name.set(file.name.replace(/\.[^.]*$/, "").replace(/[^\w-]+/g, "_"));
  const panel = box("stack upload", ...elementsOf([name, ...options]));
  const fields = group(panel, [name, ...options]);
  const store = async () => {
    clearErrors(panel);
    const native = collection === "robots" ? "application/xml" : "text/csv";
    /** @type {Draft} */
    const draft = {
      fields: {},
      file,
      type: /\.json$/i.test(file.name) ? "application/json" : native,
    };
    try {
      fields.write(draft);
      const { name: chosen, ...query } = draft.fields;
      if (!chosen) throw new Problem("Give it a name.", "name");
      done(await submit("PUT", resourcePath(collection, chosen), { ...draft, fields: query }));
    } catch (error) {
      const blamed = error instanceof Problem && error.field && fields.blame(error.field);
      showError(blamed || name.element, messageOf(error));
    }
  };
  panel.append(button("Upload", store));
  panel.oninput = panel.onchange = (event) => event.stopPropagation();
  panel.onkeydown = (event) => {
    if (event.key !== "Enter" || !(event.target instanceof HTMLInputElement)) return;
    event.preventDefault();
    store();
  };
  return panel;
}

/** @param {string} collection @param {string} label @param {string} [kind] */
async function resourceSelect(collection, label, kind) {
  /** @type {Record<string, {name: string}[]>} */
  const listing = await getJson(`v1/${collection}${kind ? `?kind=${kind}` : ""}`);
  return element(
    "select",
    { ariaLabel: label },
    ...(listing[collection] ?? []).map(({ name }) => new Option(name, name)),
  );
}

/** @param {HTMLSelectElement} select @param {string} value */
function choose(select, value) {
  if (![...select.options].some((option) => option.value === value))
    select.add(new Option(value, value));
  select.value = value;
}

/** @param {HTMLSelectElement} select @param {HTMLElement} place of the upload's panel */
const adoptUpload = (select, place) => (/** @type {Json} */ stored) => {
  fill(
    place,
    element(
      "p",
      { className: "hint", role: "status" },
      `Stored as ${stored.name}@${stored.version}.`,
    ),
    ...(stored.warnings ?? []).map((/** @type {string} */ text) => paragraph("notice", text)),
  );
  choose(select, stored.name);
  select.focus();
  announceChange(select);
};

/**
 * @param {string} path
 * @param {string} label
 * @param {string} collection
 * @param {{kind?: string, blank?: string, upload?: string, uploadFields?: () => Field[]}} [options]
 *   `blank` labels the choice of none, and `upload` the drop zone
 */
export async function resourceField(
  path,
  label,
  collection,
  { kind, blank, upload, uploadFields } = {},
) {
  const select = await resourceSelect(collection, label, kind);
  if (blank) select.add(new Option(blank, "", true, true), 0);
  const place = box("stack");
  const content = upload
    ? box(
        "field",
        select,
        dropZone(upload, (file) =>
          fill(
            place,
            uploadPanel(collection, file, uploadFields?.() ?? [], adoptUpload(select, place)),
          ),
        ),
        place,
      )
    : select;
  return {
    ...bound(
      path,
      frame(label, content),
      () => select.value || undefined,
      (name) => choose(select, name),
    ),
    select,
  };
}

/** @param {string} kind */
export const modelField = (kind) =>
  resourceField("model", "Model", "models", { kind, blank: "the built-in one" });

const FILE = "(file)";

/** @param {string} name of a table in examples/datasets */
async function exampleTable(name) {
  const path = `examples/datasets/${name}.csv`;
  return new File([await (await send(`assets/${path}`)).blob()], path);
}

/**
 * The operation's table: a stored dataset, or a file that is sent as the body and may be stored.
 * @param {string} label
 * @param {{dataset?: string, inline?: string}} source the example's dataset, or else the member
 *   of the request that holds the data while there is no file
 * @returns {Promise<Field>}
 */
export async function tableField(label, { dataset, inline }) {
  const select = inline
    ? element("select", { ariaLabel: label }, new Option(`the ${inline} below`, ""))
    : await resourceSelect("datasets", label);
  const fileOption = new Option("", FILE);
  const place = box("stack");
  /** @type {File | undefined} */
  let file;
  /** @param {File} chosen @param {string} title */
  const hold = (chosen, title) => {
    file = chosen;
    fileOption.text = title;
    select.prepend(fileOption);
    select.value = FILE;
  };
  if (dataset && ![...select.options].some(({ value }) => value === dataset))
    hold(await exampleTable(dataset), `${dataset}.csv (example)`);
  else if (dataset) select.value = dataset;

  const zone = dropZone("Drop a CSV here, or choose one", (chosen) => {
    hold(chosen, chosen.name);
    if (!inline) fill(place, uploadPanel("datasets", chosen, [], adoptUpload(select, place)));
    announceChange(select);
  });
  const framed = frame(label, box("field", select, zone, place));
  return {
    element: framed,
    take: (request) => delete request.dataset,
    write(draft) {
      if (select.value === FILE) Object.assign(draft, { file, type: "text/csv" });
      else if (select.value) draft.fields.dataset = select.value;
    },
    // A fault in a file names its line or column, and no field.
    blame: (path) => (path === "dataset" || (!path && select.value) ? framed : undefined),
  };
}
