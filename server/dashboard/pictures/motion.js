/** Pictures of motion/plan and weld/plan: the arm, played in time. */
import { legend, plotCard, pointsOf } from "../parts/charts.js";
import { box, card, copyButton, element, figures, paragraph } from "../parts/dom.js";
import { columnTitle, number } from "../parts/format.js";
import { player } from "../parts/player.js";
import { seriesColor } from "../parts/theme.js";
import { armFigure } from "./arm.js";
import { cellOf, checkedNote, collisionText } from "./cell.js";

/** @import { Outcome, Outcomes } from "../parts/results.js" */
/** @import { Trail } from "./arm.js" */
/** @import { Cell } from "./cell.js" */

/** @typedef {{t: number[], positions: number[][], velocities?: number[][], arc?: boolean[]}} Trajectory */
/** @typedef {{status: string, checked: string[], duration?: number, trajectory?: Trajectory, waypoints?: number[][],
 *   reason?: string, collides?: string[], closest_joints?: number[], settings?: Record<string, number | string>,
 *   predicted?: Record<string, number>}} Plan */

const MOST_TRAIL_POINTS = 4000,
  POSTURES_IN_SIGHT = 60,
  STEPS_PER_WAYPOINT = 25;

/** A plan that is not timed takes a second from each waypoint to the next.
 * @param {number[][]} waypoints @returns {Trajectory} */
function paced(waypoints) {
  const t = Array.from(
    { length: (waypoints.length - 1) * STEPS_PER_WAYPOINT + 1 },
    (_, i) => i / STEPS_PER_WAYPOINT,
  );
  const positions = t.map((time) => {
    const [from = [], to = from] = waypoints.slice(Math.floor(time));
    return from.map((value, joint) => value + (time % 1) * ((to[joint] ?? value) - value));
  });
  return { t, positions };
}

/** The tool's way, in stretches with the arc on and off. @param {Cell} cell @param {Trajectory} trajectory */
function trailsOf(cell, { positions, arc = [] }) {
  const stride = Math.ceil(positions.length / MOST_TRAIL_POINTS);
  /** @type {Trail[]} */
  const trails = [];
  positions.forEach((joints, i) => {
    const [starts, ends] = [arc[i] !== arc[i - 1], arc[i] !== arc[i + 1]];
    if (i % stride && !starts && !ends) return;
    if (starts || !i)
      trails.push({
        points: [],
        ...(arc[i] ? { color: "series-1", style: "seam" } : { color: "text", style: "travel" }),
      });
    trails.at(-1)?.points.push(...cell.skeleton(joints).slice(-1));
  });
  return trails;
}

/** @param {string} title @param {Cell} cell @param {Plan} plan @param {Trajectory} trajectory */
function playedCard(title, cell, plan, trajectory) {
  const { t, positions, arc } = trajectory;
  /** @param {number[]} [joints] */
  const postureOf = (joints = []) => ({ cell, joints, color: "series-0" });
  const stride = Math.ceil(positions.length / POSTURES_IN_SIGHT);
  const figure = armFigure(cell, positions.filter((_, i) => i % stride === 0).map(postureOf), {
    trails: trailsOf(cell, trajectory),
  });
  const joints = element("code", { className: "joints" });
  const { element: slider, seek } = player(t, (i) => {
    figure.show([postureOf(positions[i])]);
    joints.textContent = `[${positions[i]?.join(", ")}]`;
    const when = plan.trajectory
      ? `${t[i]?.toFixed(2)} s`
      : `Waypoint ${((t[i] ?? 0) + 1).toFixed(2)}, not timed`;
    return arc ? `${when} · arc ${arc[i] ? "on" : "off"}` : when;
  });
  seek(0);
  return card(
    title,
    legend([
      { label: "Tool's way", color: "text" },
      { label: arc && "Arc on", color: "series-1" },
    ]),
    slider,
    figure.element,
    box(
      "row view",
      copyButton(() => joints.textContent ?? ""),
      joints,
    ),
    checkedNote(plan),
  );
}

/** @param {string} title @param {Cell} cell @param {Plan} plan */
function faultCard(title, cell, { closest_joints: joints, collides }) {
  if (!joints) return null;
  const posture = { cell, joints, collides, color: collides ? "series-0" : "series-5" };
  const figure = armFigure(cell, [posture], {});
  figure.show([posture]);
  return card(
    title,
    legend([{ label: collisionText(collides), color: "collision" }]),
    figure.element,
  );
}

/** @param {string} title @param {string} unit @param {Cell} cell @param {number[]} times @param {number[][]} rows */
const jointCard = (title, unit, cell, times, rows) =>
  plotCard(title, {
    x: "Time (s)",
    y: unit,
    series: cell.jointNames.map((label, joint) => ({
      label,
      color: seriesColor(joint),
      style: "thin",
      points: pointsOf(
        times,
        rows.map((row) => row[joint] ?? NaN),
      ),
    })),
  });

/** @param {Outcome<Plan>} outcome */
async function planCards({ label, request, result: plan }) {
  const cell = await cellOf(request);
  const { status, duration, trajectory: timed, waypoints, settings, predicted } = plan;
  const trajectory = timed ?? (waypoints?.length ? paced(waypoints) : undefined);
  /** @type {[string, string][]} */
  const facts = Object.entries({ ...settings, ...predicted })
    .filter(([, value]) => typeof value !== "object")
    .map(([name, value]) => [
      columnTitle(name),
      typeof value === "number" ? number(value, 4) : String(value),
    ]);
  return [
    figures(
      [
        [label ? `${label}: status` : "Status", status.replaceAll("_", " ")],
        ["Duration", duration === undefined ? "–" : `${number(duration)} s`],
        ...facts,
      ],
      facts.length ? "plain" : "",
    ),
    plan.reason && paragraph("notice bad", plan.reason),
    trajectory
      ? playedCard(`${label} Motion`, cell, plan, trajectory)
      : faultCard(`${label} The posture at fault`, cell, plan),
    timed?.velocities &&
      box(
        "columns",
        jointCard("Joint positions", "rad or m", cell, timed.t, timed.positions),
        jointCard("Joint speeds", "rad/s or m/s", cell, timed.t, timed.velocities),
      ),
  ];
}

/** @param {Outcomes<Plan>} outcomes */
export const planPicture = async (outcomes) => (await Promise.all(outcomes.map(planCards))).flat();
