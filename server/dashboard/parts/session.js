/** Who the user is and what they may do, and whether the server still answers. */
import { getJson, Problem } from "./api.js";
import { element, fill, required, table } from "./dom.js";
import { storedToken } from "./token.js";

/** @type {Record<string, string>} */
const ROLES = {
  viewer: "Read every run and all that is stored, but compute, change and delete nothing",
  user: "Compute and train; read what is theirs or shared; change and delete what is theirs",
  admin: "Everything, with every user's runs and resources",
  worker: "Carry out runs for the server, and nothing in the dashboard",
};

const HEARTBEAT_MS = 3000;

export const me = { user: "", role: "" };

export const mayCompute = () => me.role === "user" || me.role === "admin";

/** @param {{owner: string | null}} thing a run or a resource */
export const mayChange = ({ owner }) =>
  owner !== null && (me.role === "admin" || (me.role === "user" && owner === me.user));

export const roleTable = () => table(["Role", "May"], Object.entries(ROLES));

export async function identify() {
  const { user, role } = await getJson("v1/me");
  if (user === me.user && role === me.role && required("#forget").hidden === !storedToken()) return;
  const roleHasChanged = Boolean(me.role) && role !== me.role;
  Object.assign(me, { user, role });
  const link = element("a", { href: "#/roles", title: ROLES[role] }, `${user} · ${role}`);
  fill(required("#identity"), storedToken() && link);
  required("#forget").hidden = !storedToken();
  if (roleHasChanged) dispatchEvent(new Event("rolechange"));
}

/** Sends the event `heartbeat` for as long as the server answers, so that pages can catch up. */
export function startHeartbeat() {
  /** A token that was refused is not tried again, or its dialog would keep coming back. */
  let refused = "";
  async function beat() {
    const token = storedToken() ?? "none";
    try {
      if (!document.hidden && me.role && token !== refused) {
        await identify();
        dispatchEvent(new Event("heartbeat"));
      }
    } catch (error) {
      if (error instanceof Problem && error.status === 401) {
        refused = token;
        me.user = "";
        fill(required("#identity"), "No valid token");
      }
    }
    setTimeout(beat, HEARTBEAT_MS);
  }
  setTimeout(beat, HEARTBEAT_MS);
  addEventListener("tokenchange", () => identify().catch(() => {}));
}
