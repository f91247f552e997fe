/** Keeps the user's token, and asks for one. */
import { box, element, paragraph } from "./dom.js";

const KEY = "robosolve.token";

export const storedToken = () => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);

export function forgetToken() {
  sessionStorage.removeItem(KEY);
  localStorage.removeItem(KEY);
}

/** @type {Promise<boolean> | undefined} */
let asking;

/** Requests that are refused together share one dialog.
 * @param {string} complaint about the last token
 * @returns {Promise<boolean>} whether one was given */
export function askForToken(complaint) {
  asking ??= showDialog(complaint).finally(() => (asking = undefined));
  return asking;
}

/** @param {string} complaint @returns {Promise<boolean>} */
function showDialog(complaint) {
  const token = element("input", {
    id: "token",
    type: "password",
    required: true,
    pattern: "\\s*[!-~]+\\s*",
    autocomplete: "off",
  });
  const remember = element("input", { type: "checkbox" });
  const form = element(
    "form",
    { className: "stack" },
    element("h2", {}, "This server needs a token"),
    paragraph(
      "muted",
      "Its administrator makes one with ",
      element("code", {}, "robosolve token create"),
      ".",
    ),
    box(
      "field",
      element("label", { htmlFor: token.id }, "Token"),
      token,
      element("p", { className: "error", role: "alert" }, complaint),
    ),
    element("label", { className: "choice" }, remember, "Remember it on this device"),
    element("button", { className: "primary" }, "Continue"),
  );
  const dialog = element("dialog", { className: "card", ariaLabel: "Token" }, form);
  form.onsubmit = (event) => {
    event.preventDefault();
    forgetToken();
    (remember.checked ? localStorage : sessionStorage).setItem(KEY, token.value.trim());
    dialog.close("given");
    dispatchEvent(new Event("tokenchange"));
  };
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "given");
    };
  });
}
