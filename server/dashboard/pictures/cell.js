/** The robot and the scene that a request names, ready to be drawn in any posture. */
import { describe } from "../parts/catalogue.js";
import { paragraph } from "../parts/dom.js";
import { composed, frameOf, linkFrames } from "./frames.js";
import { solidOf } from "./solids.js";

/** @import { Json } from "../parts/api.js" */
/** @import { Chain, Vector } from "./frames.js" */
/** @import { Shape } from "./solids.js" */

/** @typedef {Chain & {joints: {name: string}[], bodies: (Shape & {frame: number})[], floor: number | null,
 *   has_geometry: boolean}} Robot */
/** @typedef {Awaited<ReturnType<typeof cellOf>>} Cell */

/** @param {Json} request */
export async function cellOf({ robot: name, scene: given, tool, attached = [] }) {
  /** @type {[Robot, {floor?: number | null, objects: Shape[]} | undefined]} */
  const [robot, scene] = await Promise.all([
    describe("robots", name),
    typeof given === "string" ? describe("scenes", given) : given,
  ]);
  return {
    name: /** @type {string} */ (name),
    jointNames: robot.joints.map((joint) => joint.name),
    floor: (scene ?? robot).floor ?? null,
    scenery: scene?.objects.map((object, i) => solidOf(object, `objects[${i}]`)) ?? [],
    /** From the base to the tool. @param {number[]} joints @returns {Vector[]} */
    skeleton(joints) {
      const frames = linkFrames(robot, joints);
      const toolFrame = composed(frames.at(-1) ?? frameOf(), frameOf(tool));
      return [...frames, toolFrame].map(({ position }) => position);
    },
    /** @param {number[]} joints */
    bodies(joints) {
      const frames = linkFrames(robot, joints);
      return [
        ...robot.bodies.map((body) => solidOf(body, "", frames[body.frame])),
        .../** @type {Shape[]} */ (attached).map((object, i) =>
          solidOf(object, `attached[${i}]`, frames.at(-1)),
        ),
      ];
    },
    hasBodies: robot.has_geometry,
  };
}

/** @type {Record<string, string>} */
const CHECKS = { self: "itself", floor: "the floor", scene: "the scene" };

/** @param {{checked?: string[]}} result */
export const checkedNote = ({ checked = [] }) =>
  paragraph(
    checked.length ? "hint" : "notice",
    checked.length
      ? `Checked for collisions with ${new Intl.ListFormat("en").format(checked.map((what) => CHECKS[what] ?? what))}.`
      : "Not checked for collisions.",
  );

/** @param {string[] | undefined} pair */
export const collisionText = (pair) => (pair ? `${pair[0]} touches ${pair[1]}` : "");
