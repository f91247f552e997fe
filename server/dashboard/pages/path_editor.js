/** A path that is clicked out on a plot, or typed. */
import { box, button, disclosure, element, fill, paragraph } from "../parts/dom.js";
import { Entry } from "../parts/entry.js";
import { group } from "../parts/fields.js";
import { storedNotes, uploadPanel } from "../parts/files.js";
import { valuesOf } from "../parts/form.js";
import { rounded } from "../parts/format.js";
import { useLink } from "../parts/links.js";
import { parsePoints } from "../parts/typed.js";
import { floorView } from "../pictures/drive.js";
import { planePoints } from "../pictures/plane.js";

/** @import { Point } from "../parts/charts.js" */
/** @import { Floor } from "../pictures/drive.js" */

const MARGIN = 0.3;

export function pathEditor() {
  const area = element("textarea", { rows: 6, spellcheck: false });
  const get = () => {
    if (!area.value.trim()) throw new Error("Click on the plot, or type a point.");
    return parsePoints(area.value);
  };
  const set = (/** @type {number[][]} */ rows = []) =>
    (area.value = rows.map((row) => row.join(", ")).join("\n"));
  const wording = { unit: "m", hint: "x, y and, if it matters, θ on each line." };
  const points = new Entry("trajectory.points", "Points", { content: area, get, set }, wording);

  /** Clicks leave the view as it is; typed points bring it to them. */
  let isTyped = true;
  /** @type {Point[]} */
  let view = [];
  area.oninput = () => (isTyped = true);
  /** @param {Floor} [driven] */
  function show(driven = { series: [] }) {
    const corners = planePoints(points.kept() ?? []);
    if (isTyped && corners.length > 1) view = corners;
    floor.show({
      ...driven,
      view,
      margin: MARGIN,
      series: [
        { label: "Points", color: "series-1", style: "dots", points: corners },
        ...driven.series,
      ],
    });
  }
  /** @param {string} text */
  function edit(text) {
    area.value = text.trim();
    area.scrollTop = area.scrollHeight;
    isTyped = false;
    points.announce();
    show();
  }
  const floor = floorView("Path", {
    description: "The path. Click to add a point.",
    onPoint: ({ x, y }) => edit(`${area.value.trim()}\n${rounded(x, 2)}, ${rounded(y, 2)}`),
    tools: box(
      "row",
      paragraph("hint", "Click to add a point."),
      button("Undo", () => edit(area.value.trim().replace(/.*$/, ""))),
      button("Clear", () => edit("")),
    ),
  });
  return { points, stage: { element: floor.element, outdate: () => show() }, show };
}

/** @param {Entry[]} entries that make up the request's `trajectory` */
export function pathStore(entries) {
  const notes = box("stack");
  const content = () => valuesOf(entries).trajectory;
  const panel = uploadPanel("trajectories", content, (stored) =>
    fill(
      notes,
      ...storedNotes(stored),
      useLink("trajectories", stored.name, "Simulate it by name"),
    ),
  );
  return group(disclosure("Store this path", panel, notes), []);
}
