/** Taking a user's file, and storing it. */
import { Problem, resourcePath, submit } from "./api.js";
import { actionButton, box, button, element, fill, messageOf, paragraph } from "./dom.js";
import { elementsOf, group, textField } from "./fields.js";
import { RequestForm } from "./form.js";
import { uploadSchema } from "./schema.js";

/** @import { Json } from "./api.js" */
/** @import { ChosenFile } from "./chosen_file.js" */
/** @import { Entry } from "./entry.js" */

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

/** A URDF's leaf links. @param {File} file */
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

/** Storing is a step of its own, because a new version becomes what that name means to every client.
 * @param {string} collection @param {ChosenFile | (() => Json)} content a file, or what gives the JSON
 * @param {(stored: Json) => void} done */
export function uploadPanel(collection, content, done) {
  const chosen = typeof content === "function" ? undefined : content;
  const name = textField("name", "Store as");
  name.set(chosen?.stem);
  const fields = [name, ...(chosen?.options ?? [])];
  const panel = box("stack upload", ...elementsOf(fields));
  const form = new RequestForm(group(panel, fields), uploadSchema(collection));
  const tip = form.entries.find(({ path }) => path === "tip");
  const suggestTips = tip && suggestions(tip);
  if (chosen && /xml$/.test(chosen.type)) tipsOf(chosen.file).then(suggestTips);

  const upload = actionButton(chosen ? "Upload" : "Store", async () => {
    form.clearErrors();
    try {
      const { name: wanted } = form.draft().fields;
      if (!wanted) throw new Problem("Give it a name.", "name");
      const draft = typeof content === "function" ? { fields: content() } : content.draftWith({});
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
