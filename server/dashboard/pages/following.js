/** Person following: predict, train. */
import { example, getJson } from "../parts/api.js";
import { paragraph } from "../parts/dom.js";
import {
  across,
  choiceField,
  jsonField,
  listField,
  numberField,
  parseNumber,
  textField,
  vectorField,
} from "../parts/fields.js";
import { tabbedPage } from "../parts/page.js";
import { modelField, tableField } from "../parts/resources.js";
import { workbench } from "../parts/workbench.js";
import {
  followingTrainingPicture,
  forecastPicture,
  membershipCard,
} from "../pictures/following.js";

/** @import { Visit } from "../parts/page.js" */

/** @param {Visit} visit */
async function predict({ signal }) {
  const tracks = jsonField("tracks", "Tracks", { unit: "s, m" });
  return workbench({
    operation: "follow/predict",
    action: "Predict",
    runs: "live",
    signal,
    request: await example("follow-predict"),
    fields: [
      await tableField("Sightings", { inline: "tracks" }),
      tracks,
      listField("horizons", "Horizons", parseNumber, { unit: "s", placeholder: "0.4, 1.2" }),
      vectorField("robot", "Robot", ["x", "y", "θ"], { unit: "m, rad" }),
      across(
        numberField("now", "Now", { unit: "s", placeholder: "last sighting" }),
        numberField("noise", "Noise", { unit: "m", placeholder: "the model's" }),
      ),
      await modelField("follow"),
    ],
    adjust({ fields, file }) {
      tracks.element.hidden = Boolean(file);
      if (file) delete fields.tracks;
    },
    picture: forecastPicture,
  });
}

/** @param {Visit} visit */
async function train({ signal }) {
  const [request, { model }] = await Promise.all([
    example("follow-train"),
    getJson("v1/models/follow_pedestrians"),
  ]);
  return workbench({
    operation: "follow/train",
    action: "Train",
    runs: "asked",
    signal,
    request,
    fields: [
      textField("name", "Name of the model"),
      await tableField("Recorded tracks", request),
      across(
        numberField("noise", "Added noise", { unit: "m", placeholder: "0" }),
        choiceField("form", "Form", ["world", "robot"]),
      ),
    ],
    opening: [
      paragraph("hint", "Until you train, this shows the built-in model."),
      membershipCard(model.membership_functions),
    ],
    picture: followingTrainingPicture,
  });
}

export const followingPage = tabbedPage(
  "following",
  "Person following",
  "Where people will be, so that a robot can keep up with them.",
  [
    ["predict", "Predict", predict],
    ["train", "Train", train],
  ],
);
