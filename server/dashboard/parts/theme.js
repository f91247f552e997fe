/** Light and dark: the system's choice, until the user makes one. */

const KEY = "robosolve.theme";
const root = document.documentElement;

/** @param {HTMLElement} toggle */
export function startTheme(toggle) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const other = () => (root.dataset.theme === "dark" ? "light" : "dark");
  const apply = () => {
    root.dataset.theme = localStorage.getItem(KEY) ?? (system.matches ? "dark" : "light");
    toggle.textContent = other() === "dark" ? "Dark" : "Light";
    toggle.ariaLabel = `Use the ${other()} theme`;
    dispatchEvent(new Event("themechange"));
  };
  toggle.onclick = () => {
    localStorage.setItem(KEY, other());
    apply();
  };
  system.onchange = apply;
  apply();
}

/** A colour of the style sheet as `#rrggbb`, for a canvas. @param {string} name */
export const color = (name) => getComputedStyle(root).getPropertyValue(`--${name}`).trim();

/** The name of the colour for the nth thing in a picture. @param {number} index */
export const seriesColor = (index) => `series-${index % 8}`;
