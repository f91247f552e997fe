/** The frame: navigation by the address's fragment, as in `#/runs/ID?status=failed`. */
import { exercisePage } from "./pages/exercise.js";
import { followingPage } from "./pages/following.js";
import { kinematicsPage } from "./pages/kinematics.js";
import { referencePage } from "./pages/reference.js";
import { runsPage } from "./pages/runs.js";
import { trackingPage } from "./pages/tracking.js";
import { weldPage } from "./pages/weld.js";
import { getJson } from "./parts/api.js";
import { element, failure, required } from "./parts/dom.js";
import { startTheme } from "./parts/theme.js";
import { forgetToken, storedToken } from "./parts/token.js";

/** @type {Map<string, [string, import("./parts/page.js").Page]>} */
const pages = new Map([
  ["tracking", ["Tracking", trackingPage]],
  ["kinematics", ["Kinematics", kinematicsPage]],
  ["weld", ["Weld", weldPage]],
  ["exercise", ["Exercise", exercisePage]],
  ["following", ["Following", followingPage]],
  ["runs", ["Runs", runsPage]],
  ["api", ["API", referencePage]],
]);

const main = required("main");
let visit = new AbortController();

async function showIdentity() {
  const me = await getJson("v1/me");
  required("#identity").textContent = storedToken() ? `${me.user} · ${me.role}` : "";
  required("#forget").hidden = !storedToken();
}

async function navigate() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const [address = "", query] = location.hash.replace(/^#\/?/, "").split("?");
  const [first, ...path] = address.split("/");
  const name = first || "tracking";
  const [title, page] = pages.get(name) ?? ["Not found", undefined];
  document.title = `${title} · robosolve`;
  for (const link of required("#pages").children)
    link.ariaCurrent = link.getAttribute("href") === `#/${name}` ? "page" : null;
  let content;
  try {
    if (!page) throw new Error(`There is no page "${name}".`);
    await showIdentity();
    content = await page({ path, query: new URLSearchParams(query), signal });
  } catch (error) {
    content = [failure(error)];
  }
  if (signal.aborted) return;
  const hadFocus = main.contains(document.activeElement);
  main.replaceChildren(...content);
  if (hadFocus) main.focus();
}

startTheme(required("#theme"));
required("#pages").append(
  ...[...pages].map(([name, [title]]) => element("a", { href: `#/${name}` }, title)),
);
required("#skip").onclick = () => main.focus();
required("#forget").onclick = () => {
  forgetToken();
  location.reload();
};
addEventListener("hashchange", navigate);
navigate();
