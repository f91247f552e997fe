/** Fields for the columns of a bead model, which are its user's own. */
import {
  across,
  changingGroup,
  choiceField,
  numberField,
  sliderField,
  vectorField,
} from "../parts/fields.js";
import { whenChanged } from "../parts/form.js";
import { number, quantity } from "../parts/format.js";
import { modelField } from "../parts/resources.js";
import { usualModel } from "../parts/schema.js";

/** @import { Field } from "../parts/entry.js" */
/** @import { BeadModel, Range } from "../pictures/weld.js" */

/** The choice of a model, and fields that are made anew for each one.
 * @param {(bead: BeadModel) => Field[]} fieldsOf */
export async function modelFields(fieldsOf) {
  const model = await modelField("weld");
  model.control.explain?.({ default: usualModel("weld/predict") });
  const columns = changingGroup();
  /** @type {BeadModel} */
  let bead;
  const rebuild = whenChanged(
    () => model.identity(),
    async () => columns.replace(fieldsOf((bead = (await model.description()).model))),
  );
  await rebuild();
  return { model, columns, rebuild, bead: () => bead };
}

/** @param {string[]} path @param {Range} input */
export function settingField(path, input) {
  const { label, unit } = quantity(input.name);
  if (!input.categories) return sliderField(path, label, input, { unit });
  const field = choiceField(path, label, { needed: true });
  field.offer(input.categories);
  return field;
}

/** @param {string} member of the request @param {Range} output */
export function wantedField(member, output) {
  const { label, unit } = quantity(output.name);
  return sliderField(
    [member, output.name],
    `Wanted ${label.charAt(0).toLowerCase()}${label.slice(1)}`,
    output,
    { unit },
  );
}

/** @param {Range} input */
export function fixedField({ name, min, max, categories }) {
  const { label, unit } = quantity(name);
  if (!categories)
    return numberField(["fixed", name], label, {
      unit,
      placeholder: `${number(min)} to ${number(max)}`,
    });
  const field = choiceField(["fixed", name], label, { placeholder: "any" });
  field.offer(categories);
  return field;
}

/** One value holds an input, and two bound it. @param {Range} input */
export function constraintField(input) {
  const fixed = fixedField(input);
  if (input.categories) return fixed;
  const bounds = vectorField(["bounds", input.name], "or between", ["low", "high"]);
  bounds.label = `The range of ${fixed.label}`;
  const field = across(fixed, bounds);
  Object.assign(field.element, { role: "group", ariaLabel: fixed.label });
  return field;
}

/** @param {Range} input */
export function stepField({ name }) {
  const { label, unit } = quantity(name);
  return numberField(["steps", name], `${label} step`, { unit, placeholder: "any" });
}

/** Which setting is the travel speed, unless one has the built-in model's name for it. @param {Range[]} inputs */
export function speedFields(inputs) {
  if (inputs.some(({ name }) => name === "travel_speed_cm_min")) return [];
  const name = choiceField("speed_input.name", "Travel speed", { placeholder: "choose" });
  name.offer(inputs.filter(({ categories }) => !categories).map((input) => input.name));
  return [across(name, choiceField("speed_input.unit", "Its unit", { placeholder: "choose" }))];
}
