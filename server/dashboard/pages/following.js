/** Person following: predict, train. */
import { example } from "../parts/api.js";
import { describe } from "../parts/catalogue.js";
import {
  across,
  choiceField,
  jsonField,
  numberField,
  numbersField,
  vectorField,
} from "../parts/fields.js";
import { tabbedPage } from "../parts/page.js";
import { modelField, resourceField, tableField } from "../parts/resources.js";
import { usualModel } from "../parts/schema.js";
import { builtInHint, dateOrderField, timeUnitField, trainingOn } from "../parts/training.js";
import { workbench } from "../parts/workbench.js";
import {
  followingTrainingPicture,
  forecastPicture,
  membershipCard,
} from "../pictures/following.js";

const clockFields = () => across(timeUnitField(), dateOrderField());

const predict = workbench(async () => {
  const table = await resourceField("dataset", "Sightings", "datasets", {
    blank: "the tracks below",
    prompt: "Drop a table here, or choose one",
    files: "sent",
    unlisted: true,
  });
  const tracks = jsonField("tracks", "Tracks", { unit: "s, m" });
  tracks.appliesWhile(() => !table.kept());
  const clock = clockFields();
  for (const entry of clock.entries()) entry.appliesWhile(() => Boolean(table.kept()));
  return {
    operation: "follow/predict",
    action: "Predict",
    runs: "live",
    example: await example("follow-predict"),
    subject: () => table.identity() || tracks.source,
    fields: [
      table,
      tracks,
      clock,
      numbersField("horizons", "Horizons", { unit: "s" }),
      vectorField("robot", "Robot", ["x", "y", "θ"], { unit: "m, rad" }),
      across(
        numberField("now", "Now", { unit: "s", placeholder: "last sighting" }),
        numberField("noise", "Noise", { unit: "m", placeholder: "the model's" }),
      ),
      await modelField("follow"),
    ],
    picture: forecastPicture,
  };
});

const train = workbench(async () => {
  const [request, { model }] = await Promise.all([
    example("follow-train"),
    describe("models", usualModel("follow/predict")),
  ]);
  const table = await tableField("Recorded tracks", request.dataset);
  return {
    ...trainingOn("follow/train", request, table, [
      clockFields(),
      across(numberField("noise", "Added noise", { unit: "m" }), choiceField("form", "Form")),
    ]),
    opening: [builtInHint(), membershipCard(model.membership_functions)],
    picture: followingTrainingPicture,
  };
});

export const followingPage = tabbedPage(
  "following",
  "Person following",
  "Where people will be, so that a robot can keep up with them.",
  [
    ["predict", "Predict", predict],
    ["train", "Train", train],
  ],
);
