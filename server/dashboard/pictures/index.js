/** The picture of each operation that has one. */
import { classificationPicture } from "./classification.js";
import { exerciseTrainingPicture } from "./exercise.js";
import { followingTrainingPicture, forecastPicture } from "./following.js";
import { armPicture, checkPicture, kinematicsTrainingPicture } from "./kinematics.js";
import { planPicture } from "./motion.js";
import { studyPicture } from "./study.js";
import {
  routePicture,
  simulationPicture,
  solvePicture,
  trackingTrainingPicture,
} from "./tracking.js";
import { predictionPicture, recommendationPicture, weldTrainingPicture } from "./weld.js";

/** @type {Record<string, import("../parts/results.js").Picture>} */
export const pictures = {
  "nmpc/solve": solvePicture,
  "nmpc/simulate": simulationPicture,
  "nmpc/plan": routePicture,
  "nmpc/study": studyPicture,
  "nmpc/train": trackingTrainingPicture,
  "ik/solve": armPicture,
  "ik/train": kinematicsTrainingPicture,
  "motion/check": checkPicture,
  "motion/plan": planPicture,
  "weld/plan": planPicture,
  "weld/predict": predictionPicture,
  "weld/recommend": recommendationPicture,
  "weld/train": weldTrainingPicture,
  "exercise/classify": classificationPicture,
  "exercise/train": exerciseTrainingPicture,
  "follow/predict": forecastPicture,
  "follow/train": followingTrainingPicture,
};
