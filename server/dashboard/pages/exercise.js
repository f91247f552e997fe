/** Exercise form: classify a recording, train. */
import { example } from "../parts/api.js";
import { across, choiceField, folded, listField, numberField, textField } from "../parts/fields.js";
import { tabbedPage } from "../parts/page.js";
import { modelField, resourceField, tableField } from "../parts/resources.js";
import { emptyState, workbench } from "../parts/workbench.js";
import { classificationPicture, exerciseTrainingPicture } from "../pictures/exercise.js";

/** @import { Visit } from "../parts/page.js" */

/** @param {string} name */
const columnField = (name) =>
  textField(`${name}_column`, `Column of the ${name}`, { placeholder: name });

/** @param {Visit} visit */
async function classify({ signal }) {
  const request = await example("exercise-classify.dataset");
  return workbench({
    operation: "exercise/classify",
    action: "Classify",
    runs: "live",
    signal,
    request,
    fields: [
      await tableField("Recording", request),
      await modelField("exercise"),
      await resourceField("calibration", "The wearer's correct repetitions", "datasets", {
        blank: "none",
        upload: "Drop a CSV of them, or choose one",
      }),
      folded("Columns", columnField("time"), columnField("subject")),
    ],
    picture: classificationPicture,
  });
}

/** @param {Visit} visit */
async function train({ signal }) {
  const request = await example("exercise-train");
  return workbench({
    operation: "exercise/train",
    action: "Train",
    runs: "asked",
    signal,
    request,
    fields: [
      textField("name", "Name of the model"),
      await tableField("Labelled recordings", request),
      across(
        choiceField("method", "Method", ["ensemble", "ibka_bpnn", "bpnn"]),
        choiceField("wearer", "Wearer", ["new", "known", "calibrated"]),
      ),
      across(
        numberField("window", "Window", { unit: "s", placeholder: "2.5" }),
        numberField("hop", "Hop", { unit: "s", placeholder: "0.5" }),
      ),
      listField("channels", "Channels", String, { placeholder: "every numeric column" }),
      listField("idle.channels", "Idle when these channels", String, { placeholder: "never" }),
      numberField("idle.below", "vary by less than"),
      folded("Columns", columnField("time"), columnField("subject"), columnField("label")),
    ],
    opening: [
      emptyState(
        "Train on labelled recordings. The confusion matrix on held-out subjects and the convergence curve will appear here.",
      ),
    ],
    picture: exerciseTrainingPicture,
  });
}

export const exercisePage = tabbedPage(
  "exercise",
  "Exercise form",
  "How each repetition was done, from worn motion sensors.",
  [
    ["classify", "Classify", classify],
    ["train", "Train", train],
  ],
);
