/** The fields of a robot in its surroundings, which every operation on an arm takes. */
import { folded, jsonField, numberField, switchField, vectorField } from "../parts/fields.js";
import { resourceField } from "../parts/resources.js";

/** @import { Entry } from "../parts/entry.js" */

export const robotField = () =>
  resourceField("robot", "Robot", "robots", {
    prompt: "Drop a URDF or package, or choose one",
    files: "uploaded",
  });

/** Identifies the arm and scene. When either changes, the example's tool, targets and seams are
 * cleared.
 * @param {Entry} robot @param {Entry} scene */
export const cellIdentity = (robot, scene) => () => `${robot.identity()} ${scene.identity()}`;

/** A stored scene, or else one that is written out. */
async function sceneFields() {
  const stored = await resourceField("scene", "Scene", "scenes", {
    blank: "the objects below, if any",
    prompt: "Drop a scene, or choose one",
    files: "uploaded",
  });
  const objects = jsonField("scene.objects", "Objects", { rows: 5, unit: "JSON" });
  const floor = numberField("scene.floor", "Floor", { unit: "m", placeholder: "none in a scene" });
  for (const entry of [objects, floor]) entry.appliesWhile(() => !stored.kept());
  floor.put = ({ fields }, height) =>
    (fields.scene = { objects: [], ...fields.scene, floor: height });
  return { objects, floor, scene: stored };
}

export async function surroundingFields() {
  const { objects, floor, scene } = await sceneFields();
  return {
    scene,
    objects: folded(
      "Objects and clearance",
      objects,
      floor,
      numberField("clearance", "Clearance", { unit: "m" }),
      switchField("collisions", "Check for collisions"),
    ),
    tool: folded(
      "Tool",
      vectorField("tool.position", "Tool position", ["x", "y", "z"], { unit: "m" }),
      vectorField("tool.rpy", "Tool orientation", ["roll", "pitch", "yaw"], { unit: "rad" }),
      jsonField("attached", "Attached objects", { rows: 4, unit: "JSON" }),
    ),
  };
}
