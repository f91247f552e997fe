/** What the forms that read a table or train a model have in common. */
import { choiceField, textField } from "./fields.js";
import { whenChanged } from "./form.js";

/** @import { Entry } from "./entry.js" */
/** @import { ResourceEntry } from "./resources.js" */

export const nameField = () => textField("name", "Name of the model");

/** Once the example has left, the model is named after what it is trained on.
 * @param {Entry} name @param {ResourceEntry} source */
export const suggestName = (name, source) =>
  whenChanged(
    () => source.name,
    (stem) => name.source !== "example" && name.lend(stem, "source"),
  );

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
