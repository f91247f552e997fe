/** What is stored: each collection, and the versions of one name. */
import { download, getJson, resourcePath, send, submit } from "../parts/api.js";
import { describe, forgetDescriptions, listResources } from "../parts/catalogue.js";
import { box, card, codeBlock, fill, paragraph, reportingButton, table } from "../parts/dom.js";
import { ChosenFile } from "../parts/chosen_file.js";
import { dropZone, storedNotes, uploadPanel } from "../parts/files.js";
import { byteSize, moment, prettyJson, quantity } from "../parts/format.js";
import { storedLink, useLink } from "../parts/links.js";
import { heading, revisit, tabBar } from "../parts/page.js";
import { collectionNames } from "../parts/schema.js";
import { mayChange, mayCompute } from "../parts/session.js";

/** @import { Json } from "../parts/api.js" */
/** @import { Resource } from "../parts/catalogue.js" */

const MOST_VERSIONS = 50,
  LONGEST_FACT = 2000;

/** @param {string} collection @param {Resource} resource
 * @param {string} reference the bare name stands for all its versions
 * @param {HTMLElement} notices @param {() => unknown} changed */
function resourceRow(collection, resource, reference, notices, changed) {
  const { name, version, kind, owner, shared } = resource;
  const path = resourcePath(collection, reference);
  /** @param {string} label @param {() => Promise<unknown>} act */
  const action = (label, act) => reportingButton(notices, label, act);
  const use = mayCompute() && useLink(kind ?? collection, reference, "Use");
  if (use) use.className = "button";
  const buttons = box(
    "row",
    use,
    action("Download", () => download(`${path}/source`, `${name}-${version}`, "*/*")),
    mayChange(resource) &&
      action(shared ? "Make private" : "Share", () =>
        submit("PATCH", path, { fields: { shared: !shared } }).then(changed),
      ),
    mayChange(resource) &&
      action("Delete", async () => {
        const which = reference === name ? `every version of ${name}` : reference;
        if (!confirm(`Delete ${which} for good? Runs that used it can then not be replayed.`))
          return;
        await send(path, { method: "DELETE" });
        forgetDescriptions();
        await changed();
      }),
  );
  return [
    storedLink(collection, reference),
    kind ?? "",
    `${version}`,
    owner ?? "built in",
    shared ? "everyone" : "its owner",
    moment(resource.created_at),
    byteSize(resource.size),
    buttons,
  ];
}

/** @param {string} collection @param {ReturnType<typeof resourceRow>[]} rows */
const resourceTable = (collection, rows) =>
  table(
    [
      "Name",
      collection === "models" ? "Job" : "",
      "Version",
      "Owner",
      "Seen by",
      "Stored",
      "Size",
      "",
    ],
    rows,
    Infinity,
  );

/** @param {string} collection @param {() => unknown} stored */
function uploadCard(collection, stored) {
  const place = box("stack");
  const zone = dropZone("Drop a file here, or choose one", (file) => {
    const chosen = new ChosenFile(file, collection);
    const panel = uploadPanel(collection, chosen, (reply) => {
      fill(place, ...storedNotes(reply));
      stored();
    });
    fill(place, chosen.readingField(), panel);
  });
  return card(
    `Add to the ${collection}`,
    paragraph("hint", "A name that is in use gets a new version."),
    box("stack", zone, place),
  );
}

/** @param {string} collection @param {HTMLElement} notices @param {AbortSignal} signal */
async function collectionView(collection, notices, signal) {
  const list = box("card results");
  let shown = "";
  async function refresh() {
    const listed = await listResources(collection);
    if (JSON.stringify(listed) === shown) return;
    shown = JSON.stringify(listed);
    const rows = listed
      .toSorted((a, b) => Number(a.builtin) - Number(b.builtin))
      .map((resource) => resourceRow(collection, resource, resource.name, notices, refresh));
    fill(
      list,
      rows.length
        ? resourceTable(collection, rows)
        : paragraph("empty", `There are no ${collection} yet.`),
    );
  }
  await refresh();
  addEventListener("heartbeat", () => refresh().catch(() => {}), { signal });
  return [list, mayCompute() && uploadCard(collection, refresh)];
}

/** A description without the weights and outlines, which nobody reads. @param {Json} description */
const factsOf = ({ model, ...own }) =>
  Object.fromEntries(
    Object.entries({ ...own, ...model }).filter(
      ([, value]) => JSON.stringify(value).length <= LONGEST_FACT,
    ),
  );

/** @param {string} collection @param {string} name @param {HTMLElement} notices */
async function versionsView(collection, name, notices) {
  const latest = await describe(collection, name);
  const references = /** @type {number[]} */ (latest.versions)
    .toReversed()
    .map((version) => `${name}@${version}`);
  /** @type {Resource[]} */
  const versions = await Promise.all(
    references
      .slice(0, MOST_VERSIONS)
      .map((reference) => getJson(resourcePath(collection, reference))),
  );
  const changed = async () =>
    (await listResources(collection)).some((other) => other.name === name)
      ? revisit()
      : location.replace(`#/stored/${collection}`);
  return [
    card(
      `Versions of ${name}`,
      references.length > MOST_VERSIONS &&
        paragraph("hint", `The newest ${MOST_VERSIONS} of ${references.length}`),
      resourceTable(
        collection,
        versions.map((resource) =>
          resourceRow(collection, resource, `${name}@${resource.version}`, notices, changed),
        ),
      ),
    ),
    card(
      `About version ${latest.version}`,
      paragraph("hint", "Long members are left out."),
      codeBlock(prettyJson(factsOf(latest))),
    ),
  ];
}

/** @type {import("../parts/page.js").Page} */
export async function storedPage({ path: [wanted, name], signal }) {
  const collections = collectionNames();
  const collection = collections.find((other) => other === wanted) ?? "models";
  const notices = box("stack");
  const content = await (name
    ? versionsView(collection, decodeURIComponent(name), notices)
    : collectionView(collection, notices, signal));
  return [
    heading(
      "Stored",
      "What the server keeps by name. A name means its latest version.",
      tabBar(
        "Stored",
        "stored",
        collections.map((other) => [other, quantity(other).label]),
        collection,
      ),
    ),
    box("stack", notices, ...content),
  ];
}
