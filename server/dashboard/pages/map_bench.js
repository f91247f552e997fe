/** Driving to a goal that is clicked on a map. */
import { example } from "../parts/api.js";
import { box, element } from "../parts/dom.js";
import { folded, jsonField, numberField, vectorField } from "../parts/fields.js";
import { whenChanged } from "../parts/form.js";
import { rounded } from "../parts/format.js";
import { resourceField } from "../parts/resources.js";
import { workbench } from "../parts/workbench.js";
import { floorView } from "../pictures/drive.js";
import { planePoints } from "../pictures/plane.js";
import { simulatedFloor, simulationDetails } from "../pictures/tracking.js";
import { withRobot } from "./drive_fields.js";

/** @import { Entry } from "../parts/entry.js" */
/** @import { Floor } from "../pictures/drive.js" */
/** @import { MapDescription } from "../pictures/plane.js" */

/** The robot's radius on a map other than the example's, in metres. */
const USUAL_RADIUS = 0.2;

/** @param {Entry} start @param {Entry} goal */
function mapStage(start, goal) {
  const clicks = element("select", {}, new Option("the goal"), new Option("the start"));
  const floor = floorView("Map", {
    description: "The map. Click to set the goal or the start.",
    tools: box("row", element("label", { className: "choice hint" }, "A click sets", clicks)),
    onPoint({ x, y }) {
      const setsStart = clicks.selectedIndex === 1 || !start.kept();
      const [entry, rest] = setsStart ? [start, [start.kept()?.[2] ?? 0]] : [goal, []];
      entry.set([rounded(x, 2), rounded(y, 2), ...rest]);
      entry.announce();
      show();
    },
  });
  /** @type {MapDescription | undefined} */
  let map;
  /** @param {Entry} entry */
  const pointOf = (entry) => planePoints(entry.kept() ? [entry.kept()] : []);
  /** @param {Floor} [driven] */
  function show(driven = { series: [] }) {
    floor.show({
      ...driven,
      map,
      series: [
        { label: "Start", color: "series-2", style: "marks", points: pointOf(start) },
        { label: "Goal", color: "series-1", style: "marks", points: pointOf(goal) },
        ...driven.series.filter(({ label }) => label === "Driven"),
      ],
    });
  }
  /** @param {MapDescription | undefined} next */
  function showMap(next) {
    map = next;
    show();
  }
  return { stage: { element: floor.element, outdate: () => show() }, show, showMap };
}

export const mapBench = workbench(async () => {
  const map = await resourceField("map", "Map", "maps", {
    prompt: "Drop a zip of its YAML and image, or an image alone",
    files: "uploaded",
  });
  const start = vectorField("state", "Start", ["x", "y", "θ"], {
    unit: "m, rad",
    missing: "Click on the map to set the start.",
  });
  const goal = vectorField("trajectory.points[0]", "Goal", ["x", "y"], {
    unit: "m",
    missing: "Click on the map to set the goal.",
  });
  const radius = numberField("config.radius", "Radius", { unit: "m" });
  const footprint = jsonField("config.footprint", "Footprint", {
    unit: "JSON, m",
    rows: 2,
    hint: "Its corners, in place of a radius.",
  });
  const obstacles = jsonField("obstacles", "Obstacles", { unit: "JSON", rows: 4 });
  const { stage, show, showMap } = mapStage(start, goal);
  const bench = await withRobot([
    map,
    start,
    goal,
    folded("Outline and obstacles", radius, footprint, obstacles),
  ]);
  const keepOneOutline = async () => {
    if (radius.source === "user" && radius.kept()) footprint.withdraw("example");
    if (footprint.kept()) radius.withdraw("map");
    else if (!radius.source) radius.lend(USUAL_RADIUS, "map");
  };
  return {
    ...bench,
    example: await example("nmpc-simulate.map"),
    subject: () => map.identity(),
    dependents: [
      whenChanged(
        () => map.identity(),
        async () => showMap(map.file ? undefined : await map.description()),
      ),
      keepOneOutline,
      ...bench.dependents,
    ],
    stage,
    async picture(outcomes) {
      show(await simulatedFloor(outcomes));
      return simulationDetails(outcomes);
    },
  };
});
