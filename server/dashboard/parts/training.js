/** What the forms that read a table or train a model have in common. */
import { paragraph } from "./dom.js";
import { choiceField, textField } from "./fields.js";
import { whenChanged } from "./form.js";

/** @import { Json } from "./api.js" */
/** @import { Entry, Field } from "./entry.js" */
/** @import { ResourceEntry } from "./resources.js" */

export const nameField = () => textField("name", "Name of the model");

/** Suggests the table's name as the model's, once the example's name is gone.
 * @param {Entry} name @param {ResourceEntry} source */
export const suggestName = (name, source) =>
  whenChanged(
    () => source.name,
    (stem) => name.source !== "example" && name.lend(stem, "source"),
  );

/** The common part of a bench that trains a model on a table.
 * @param {string} operation @param {Json} example @param {ResourceEntry} table
 * @param {Field[]} fields that follow the name and the table
 * @param {(() => Promise<void>)[]} [dependents] */
export function trainingOn(operation, example, table, fields, dependents = []) {
  const name = nameField();
  return {
    operation,
    action: "Train",
    runs: /** @type {const} */ ("asked"),
    example,
    subject: () => table.identity(),
    fields: [name, table, ...fields],
    dependents: [suggestName(name, table), ...dependents],
  };
}

export const builtInHint = () =>
  paragraph("hint", "Until you train, this shows the built-in model.");

export const timeUnitField = () =>
  choiceField("time_unit", "Unit of time", { placeholder: "as it says" });

export const dateOrderField = () =>
  choiceField("date_order", "Order of dates", { placeholder: "as they show" });

/** @param {string} role such as "time" */
export const columnField = (role) =>
  choiceField(`${role}_column`, `Column of the ${role}`, { placeholder: "the usual one" });

/** @typedef {{offer: (names: string[]) => void}} Offering */

/** Offers the table's columns, as the server reads them.
 * @param {ResourceEntry} table @param {{any?: Offering[], numeric?: Offering[]}} fields */
export const offerColumns = (table, { any = [], numeric = [] }) =>
  whenChanged(
    () => table.identity(),
    async () => {
      /** @type {Record<string, string[]>} */
      const { columns = [], numeric_columns: numbers = [] } = (await table.description()) ?? {};
      for (const field of any) field.offer(columns.filter(Boolean));
      for (const field of numeric) field.offer(numbers.filter(Boolean));
    },
  );
