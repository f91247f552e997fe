/** The frame: navigation by the address's fragment, as in `#/runs/ID?status=failed`. */
import { exercisePage } from "./pages/exercise.js";
import { followingPage } from "./pages/following.js";
import { kinematicsPage } from "./pages/kinematics.js";
import { referencePage } from "./pages/reference.js";
import { runsPage } from "./pages/runs.js";
import { storedPage } from "./pages/stored.js";
import { trackingPage } from "./pages/tracking.js";
import { weldPage } from "./pages/weld.js";
import { element, failure, required } from "./parts/dom.js";
import { revisit, rolesPage } from "./parts/page.js";
import { loadReference } from "./parts/schema.js";
import { identify, me, startHeartbeat } from "./parts/session.js";
import { startTheme } from "./parts/theme.js";
import { forgetToken } from "./parts/token.js";

/** @type {Map<string, [string, import("./parts/page.js").Page]>} */
const pages = new Map([
  ["tracking", ["Tracking", trackingPage]],
  ["kinematics", ["Kinematics", kinematicsPage]],
  ["weld", ["Weld", weldPage]],
  ["exercise", ["Exercise", exercisePage]],
  ["following", ["Following", followingPage]],
  ["runs", ["Runs", runsPage]],
  ["stored", ["Stored", storedPage]],
  ["api", ["API", referencePage]],
  ["roles", ["Roles", rolesPage]],
]);

const main = required("main");
let visit = new AbortController();

/** @param {AbortSignal} signal */
async function contentOfAddress(signal) {
  if (!me.role) await identify();
  await loadReference();
  const [address = "", query] = location.hash.replace(/^#\/?/, "").split("?");
  const [first, ...path] = address.split("/");
  const name = first || (me.role === "viewer" ? "runs" : "tracking");
  const [title, page] = pages.get(name) ?? ["Not found", undefined];
  document.title = `${title} · robosolve`;
  for (const link of required("#pages").children)
    link.ariaCurrent = link.getAttribute("href") === `#/${name}` ? "page" : null;
  if (!page) throw new Error(`There is no page "${name}".`);
  return page({ path, query: new URLSearchParams(query), signal });
}

async function navigate() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  main.ariaBusy = "true";
  const content = await contentOfAddress(signal).catch((error) => [failure(error)]);
  if (signal.aborted) return;
  const hadFocus = main.contains(document.activeElement);
  main.replaceChildren(...content);
  main.ariaBusy = null;
  scrollTo(0, 0);
  if (hadFocus) main.focus({ preventScroll: true });
}

startTheme(required("#theme"));
required("#pages").append(
  ...[...pages]
    .filter(([name]) => name !== "roles")
    .map(([name, [title]]) => element("a", { href: `#/${name}` }, title)),
);
required("#skip").onclick = () => main.focus();
required("#forget").onclick = () => {
  forgetToken();
  // The next user of this tab must not find the forms filled in.
  sessionStorage.clear();
  location.reload();
};
// A file that misses its drop zone would replace the page, and with it every chosen file.
document.ondragover = document.ondrop = (event) => !event.dataTransfer?.types.includes("Files");
addEventListener("hashchange", navigate);
addEventListener("rolechange", revisit);
startHeartbeat();
navigate();
