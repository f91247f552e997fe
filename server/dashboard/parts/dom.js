/** Builds elements. Strings only ever become text nodes, so no markup can get in. */

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[NoInfer<Tag>]>} [properties]
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  fill(made, ...children);
  return made;
}

/** @param {Element} parent @param {...Child} children */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flatMap((child) => child || []));
}

/** @param {string} className @param {...Child} children */
export const box = (className, ...children) => element("div", { className }, ...children);

/** @param {string} className @param {...Child} children */
export const paragraph = (className, ...children) => element("p", { className }, ...children);

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
export function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * Sets `--color`, through the object model: the content security policy refuses style attributes.
 * @template {ElementCSSInlineStyle} Styled
 * @param {Styled} styled
 * @param {string} name one of the theme's colours
 */
export function tinted(styled, name) {
  styled.style.setProperty("--color", `var(--${name})`);
  return styled;
}

/** @param {string} selector of a part of index.html */
export const required = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @param {string} label @param {() => unknown} onclick */
export const button = (label, onclick) => element("button", { type: "button", onclick }, label);

/** The second click of a double click. @param {MouseEvent} event */
export const isRepeat = (event) => event.detail > 1;

/** Acts once for a double click, and not again until it is done.
 * @param {string} label @param {() => Promise<unknown>} act */
export function actionButton(label, act) {
  const made = element("button", { type: "button" }, label);
  made.onclick = async (event) => {
    if (isRepeat(event) || made.ariaDisabled) return;
    made.ariaDisabled = "true";
    await act().finally(() => (made.ariaDisabled = null));
  };
  return made;
}

/** An action whose failure is shown.
 * @param {HTMLElement} notices @param {string} label @param {() => Promise<unknown>} act */
export const reportingButton = (notices, label, act) =>
  actionButton(label, () => {
    fill(notices);
    return act().catch((error) => fill(notices, failure(error)));
  });

/** @param {() => string} textOf */
export function copyButton(textOf) {
  const made = button("Copy", () => {
    const area = element("textarea", { className: "unseen", value: textOf() });
    made.after(area);
    area.select();
    // A lab's server on plain HTTP is no secure context, and so has no navigator.clipboard.
    made.textContent = document.execCommand("copy") ? "Copied" : "Not copied";
    area.remove();
    made.focus();
    setTimeout(() => (made.textContent = "Copy"), 2000);
  });
  return made;
}

/** @param {string} title @param {Child} aside shown opposite the title @param {...Child} children */
export const card = (title, aside, ...children) =>
  element(
    "section",
    { className: "card" },
    element("header", {}, element("h2", {}, title), aside),
    ...children,
  );

/** @param {string} summary @param {...Child} children */
export const disclosure = (summary, ...children) =>
  element("details", {}, element("summary", {}, summary), box("stack", ...children));

/** @param {string} status */
export const badge = (status) =>
  element("span", { className: `badge ${status.toLowerCase()}` }, status.replaceAll("_", " "));

/** @param {string} text */
export const codeBlock = (text) => element("pre", { tabIndex: 0 }, text);

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {unknown} error */
export const failure = (error) =>
  element("p", { className: "notice bad", role: "alert" }, messageOf(error));

/** @param {[string, Child][]} entries @param {string} [style] */
export const figures = (entries, style = "") =>
  element(
    "dl",
    { className: `card figures ${style}` },
    ...entries.map(([name, value]) => box("", element("dt", {}, name), element("dd", {}, value))),
  );

/** @param {Child[]} headings @param {Child[][]} rows @param {number} [most] rows to show */
export function table(headings, rows, most = 200) {
  const body = rows
    .slice(0, most)
    .map((row) => element("tr", {}, ...row.map((cell) => element("td", {}, cell))));
  return box(
    "scroll",
    element(
      "table",
      {},
      element(
        "thead",
        {},
        element("tr", {}, ...headings.map((heading) => element("th", {}, heading))),
      ),
      element("tbody", {}, ...body),
    ),
    rows.length > most &&
      paragraph("hint", `The first ${most} of ${rows.length} rows. The run's download has all.`),
  );
}
