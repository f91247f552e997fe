/** The picture of each operation that has one. */
import { classificationPicture, exerciseTrainingPicture } from "./exercise.js";
import { followingTrainingPicture, forecastPicture } from "./following.js";
import { armPicture, kinematicsTrainingPicture } from "./kinematics.js";
import {
  simulationPicture,
  solvePicture,
  studyPicture,
  trackingTrainingPicture,
} from "./tracking.js";
import { predictionPicture, recommendationPicture, weldTrainingPicture } from "./weld.js";

/** @type {Record<string, import("../parts/workbench.js").Picture | null>} */
export const pictures = {
  "nmpc/solve": solvePicture,
  "nmpc/step": null,
  "nmpc/simulate": simulationPicture,
  "nmpc/study": studyPicture,
  "nmpc/train": trackingTrainingPicture,
  "ik/forward": null,
  "ik/solve": armPicture,
  "ik/train": kinematicsTrainingPicture,
  "weld/predict": predictionPicture,
  "weld/recommend": recommendationPicture,
  "weld/train": weldTrainingPicture,
  "exercise/classify": classificationPicture,
  "exercise/train": exerciseTrainingPicture,
  "follow/predict": forecastPicture,
  "follow/step": null,
  "follow/train": followingTrainingPicture,
};
