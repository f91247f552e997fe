/** Trajectory tracking: simulate, draw a path, compare controllers, train. */
import { example } from "../parts/api.js";
import { legend, plotBox } from "../parts/charts.js";
import { box, button, card, element, paragraph } from "../parts/dom.js";
import {
  across,
  bound,
  checklistField,
  choiceField,
  folded,
  frame,
  listField,
  numberField,
  parseNumber,
  textField,
  vectorField,
} from "../parts/fields.js";
import { rounded, span } from "../parts/format.js";
import { tabbedPage } from "../parts/page.js";
import { announceChange, modelField, resourceField } from "../parts/resources.js";
import { emptyState, workbench } from "../parts/workbench.js";
import {
  pathSeries,
  planePoints,
  simulationFigures,
  simulationPicture,
  studyPicture,
  timeCards,
  trackingTrainingPicture,
} from "../pictures/tracking.js";

/** @import { Plot, Series } from "../parts/charts.js" */
/** @import { Visit } from "../parts/page.js" */

const CONTROLLERS = [
  "adaptive",
  "rk4",
  "hermite_simpson",
  "nn_warm_start",
  "method_selector",
  "neural_policy",
];
const EXPERIMENTS = [
  "circle",
  "circle_gain_0.9",
  "circle_gain_1.1",
  "circle_noise_0.005",
  "circle_noise_0.01",
  "circle_noise_0.02",
  "figure_eight",
  "lemniscate",
  "s_curve",
  "waypoints",
];

const limitFields = () => [
  across(
    numberField("config.v_max", "Top speed", { unit: "m/s", placeholder: "0.22" }),
    numberField("config.omega_max", "Top turn", { unit: "rad/s", placeholder: "1.5" }),
  ),
  across(
    numberField("config.horizon", "Horizon", { unit: "steps", placeholder: "20" }),
    numberField("config.dt", "Step", { unit: "s", placeholder: "0.1" }),
  ),
];

const startField = () =>
  vectorField("state", "Start", ["x", "y", "θ"], {
    unit: "m, rad",
    hint: "On the path, if left empty.",
  });

const robotFields = async () => [
  choiceField("controller", "Controller", CONTROLLERS),
  across(
    numberField("plant.gain", "Gain", { placeholder: "1" }),
    numberField("plant.noise", "Noise", { unit: "m", placeholder: "0" }),
    numberField("plant.delay", "Delay", { unit: "s", placeholder: "0" }),
  ),
  folded(
    "Limits and model",
    ...limitFields(),
    across(
      numberField("config.accel_max", "Accelerate", { unit: "m/s²" }),
      numberField("config.alpha_max", "Spin up", { unit: "rad/s²" }),
    ),
    await modelField("nmpc"),
  ),
];

/** @param {Visit} visit */
const simulate = async ({ signal }) =>
  workbench({
    operation: "nmpc/simulate",
    action: "Simulate",
    runs: "live",
    signal,
    request: await example("nmpc-simulate"),
    fields: [
      await resourceField("trajectory", "Trajectory", "trajectories", {
        upload: "Drop a CSV of points, or choose one",
      }),
      startField(),
      ...(await robotFields()),
    ],
    picture: simulationPicture,
  });

/** A plot that takes clicks, and the same points as text for the keyboard. @param {() => void} onClear */
function pathEditor(onClear) {
  const area = element("textarea", { rows: 6, spellcheck: false });
  const read = () =>
    area.value
      .split("\n")
      .filter((line) => line.trim())
      .map((line) =>
        line
          .trim()
          .split(/[\s,;]+/)
          .map(parseNumber),
      );
  /** @type {Plot} */
  const plot = {
    x: "x (m)",
    y: "y (m)",
    size: "tall",
    equal: true,
    series: [],
    onPoint: ({ x, y }) => edit(`${area.value.trim()}\n${rounded(x, 2)}, ${rounded(y, 2)}`),
  };
  const chart = plotBox("The path. Click to add a point.", plot);

  /** @param {Series[]} driven */
  function show(driven) {
    plot.series = [{ color: "series-1", style: "dots", points: planePoints(read()) }, ...driven];
    chart.redraw();
  }
  /** Clicks leave the view as it is; typed points bring it to them. */
  function frameView() {
    const points = planePoints(read());
    if (points.length < 2) return;
    const [[left, right], [bottom, top]] = [
      span(points.map(({ x }) => x)),
      span(points.map(({ y }) => y)),
    ];
    plot.xRange = [left - 0.3, right + 0.3];
    plot.yRange = [bottom - 0.3, top + 0.3];
  }
  let typed = true;
  /** @param {string} text */
  function edit(text) {
    area.value = text.trim();
    area.scrollTop = area.scrollHeight;
    announceChange(area);
    show([]);
  }
  area.oninput = (event) => (typed = event.isTrusted);

  const tools = box(
    "row",
    legend([
      { label: "Points", color: "series-1" },
      { label: "Reference", color: "muted" },
      { label: "Driven", color: "series-0" },
    ]),
    button("Undo", () => edit(area.value.trim().replace(/.*$/, ""))),
    button("Clear", () => {
      onClear();
      edit("");
    }),
  );
  const get = () => {
    if (!area.value.trim()) throw new Error("Click on the plot, or type a point.");
    if (typed) frameView();
    return read();
  };
  return {
    field: bound(
      "trajectory.points",
      frame("Points", area, { unit: "m", hint: "x, y and, if it matters, θ on each line." }),
      get,
      (/** @type {number[][]} */ points) =>
        (area.value = points.map((point) => point.join(", ")).join("\n")),
    ),
    stage: card("Path", tools, chart, paragraph("hint", "Click to add a point.")),
    show,
  };
}

/** @param {Visit} visit */
async function draw({ signal }) {
  const start = startField();
  const editor = pathEditor(() => start.set([]));
  return workbench({
    operation: "nmpc/simulate",
    action: "Simulate",
    runs: "live",
    signal,
    request: await example("nmpc-simulate.path"),
    fields: [
      editor.field,
      across(
        numberField("trajectory.speed", "Speed", { unit: "m/s" }),
        numberField("trajectory.tolerance", "Tolerance", { unit: "m", placeholder: "0.01" }),
      ),
      start,
      ...(await robotFields()),
    ],
    stage: editor.stage,
    picture(outcomes) {
      editor.show(pathSeries(outcomes));
      return [...simulationFigures(outcomes), box("columns narrow", ...timeCards(outcomes))];
    },
  });
}

/** @param {Visit} visit */
const study = async ({ signal }) =>
  workbench({
    operation: "nmpc/study",
    action: "Run the study",
    runs: "once",
    signal,
    request: await example("nmpc-study"),
    fields: [
      checklistField("experiments", "Experiments", EXPERIMENTS),
      checklistField("controllers", "Controllers", CONTROLLERS),
      across(
        numberField("seeds", "Seeds", { placeholder: "10" }),
        choiceField("solver", "Solver", ["riccati", "ipopt"]),
      ),
      await modelField("nmpc"),
    ],
    picture: studyPicture,
  });

/** @param {Visit} visit */
const train = async ({ signal }) =>
  workbench({
    operation: "nmpc/train",
    action: "Train",
    runs: "asked",
    signal,
    request: await example("nmpc-train"),
    fields: [
      textField("name", "Name of the model"),
      listField("trajectories", "Trajectories", String, {
        hint: "Stored ones, with commas between.",
      }),
      across(numberField("runs", "Runs"), numberField("epochs", "Epochs")),
      ...limitFields(),
    ],
    opening: [
      emptyState(
        "Train the three neural controllers for your robot's limits. Their losses will appear here.",
      ),
    ],
    picture: trackingTrainingPicture,
  });

export const trackingPage = tabbedPage(
  "tracking",
  "Trajectory tracking",
  "Predictive control of a differential-drive robot, against a simulated one.",
  [
    ["simulate", "Simulate", simulate],
    ["draw", "Draw a path", draw],
    ["study", "Study", study],
    ["train", "Train", train],
  ],
);
