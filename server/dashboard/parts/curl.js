/** The curl command that does what a form does. */
import { addressOf } from "./api.js";
import { card, codeBlock, copyButton } from "./dom.js";
import { prettyJson } from "./format.js";
import { storedToken } from "./token.js";

/** One word for a POSIX shell. @param {string} text */
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** The token is named, never shown. @param {string} operation @param {import("./api.js").Draft} draft */
export function curlCommand(operation, draft) {
  const words = [
    `curl ${quoted(new URL(addressOf(`v1/${operation}`, draft), location.href).href)}`,
  ];
  if (storedToken()) words.push('-H "Authorization: Bearer $ROBOSOLVE_TOKEN"');
  if (draft.file)
    words.push(
      `-H ${quoted(`Content-Type: ${draft.type}`)}`,
      `--data-binary ${quoted(`@${draft.file.name}`)}`,
    );
  else words.push(`-d ${quoted(prettyJson(draft.fields, "  "))}`);
  return words.join(" \\\n  ");
}

export function curlCard() {
  const text = codeBlock("");
  text.className = "curl";
  return {
    element: card(
      "The same with curl",
      copyButton(() => text.textContent ?? ""),
      text,
    ),
    show: (/** @type {string} */ command) => (text.textContent = command),
  };
}
