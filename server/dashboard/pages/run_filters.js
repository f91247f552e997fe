/** The controls that filter the list of runs. */
import { box, element } from "../parts/dom.js";
import { frame } from "../parts/entry.js";
import { choicesOf, operationNames } from "../parts/schema.js";

/** @param {URLSearchParams} query @param {(name: string, value: string) => void} change */
export function filters(query, change) {
  /** @param {string[]} choices */
  const choice = (choices) =>
    element("select", {}, new Option("all", ""), ...choices.map((name) => new Option(name, name)));
  const controls = {
    Operation: choice(operationNames()),
    Status: choice(choicesOf({ $ref: "#/components/schemas/RunStatus" })),
    Owner: element("input", { placeholder: "anyone" }),
  };
  return [
    ...Object.entries(controls).map(([label, control]) => {
      control.value = query.get(label.toLowerCase()) ?? "";
      control.oninput = () => change(label.toLowerCase(), control.value.trim());
      return frame(label, control);
    }),
    momentFilter("From", query.get("since"), 0, (instant) => change("since", instant)),
    momentFilter("To", query.get("until"), 1, (instant) => change("until", instant)),
  ];
}

/** A day and, if the user likes, a time of day, in the browser's zone.
 * @param {string} label @param {string | null} instant to show
 * @param {number} days after its start that a day without a time stands for
 * @param {(instant: string) => void} change */
function momentFilter(label, instant, days, change) {
  const day = element("input", { type: "date", ariaLabel: `${label} day`, max: "9999-12-31" });
  const time = element("input", { type: "time", ariaLabel: `${label} time` });
  const given = new Date(instant ?? NaN);
  const local = new Date(given.getTime() - 60000 * given.getTimezoneOffset()).toJSON() ?? "";
  [day.value, time.value] = [local.slice(0, 10), local.slice(11, 16)];
  day.oninput = time.oninput = ({ target }) => {
    if (target === time && time.value) day.value ||= new Date().toLocaleDateString("sv");
    const chosen = new Date(`${day.value}T${time.value || "00:00"}`);
    if (!time.value) chosen.setDate(chosen.getDate() + days);
    change(chosen.toJSON() ?? "");
  };
  return frame(label, box("across", day, time));
}
