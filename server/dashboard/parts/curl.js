/** The curl command that does what a form does. */
import { addressOf } from "./api.js";
import { button, card, codeBlock } from "./dom.js";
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

/** @param {string} [command] */
export function curlCard(command = "") {
  const text = codeBlock(command);
  text.className = "curl";
  const copy = button("Copy", async () => {
    getSelection()?.selectAllChildren(text);
    // A lab's server on plain HTTP is no secure context, and so has no navigator.clipboard.
    copy.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
    setTimeout(() => (copy.textContent = "Copy"), 2000);
  });
  return { element: card("The same with curl", copy, text), text };
}
