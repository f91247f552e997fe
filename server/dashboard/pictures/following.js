/** Pictures of the follow operations. */
import { barCard, legend, plotBox, pointsOf, thinned } from "../parts/charts.js";
import { columnHolding, columnNamed, isNamed, numberOf, readColumns } from "../parts/columns.js";
import { badge, box, card, paragraph, table } from "../parts/dom.js";
import { number, percent, span } from "../parts/format.js";
import { seriesColor } from "../parts/theme.js";
import { planePainter } from "./plane.js";

/** @import { Chart } from "chart.js" */
/** @import { Point, Series } from "../parts/charts.js" */
/** @import { Outcome, Outcomes, Picture } from "../parts/results.js" */

/** @typedef {Point & {horizon: number, radius: number, bearing?: number}} Forecast */
/** @typedef {{track?: string, status: string, speed?: number, predictions: Forecast[]}} Person */
/** @typedef {Person & {label: string, color: string, seen: Point[]}} DrawnPerson */
/** @typedef {{input: string, unit: string, range: [number, number], before: number[], after: number[]}} Membership */
/** @typedef {{horizon: number} & Record<"persistence_rmse" | "kalman_rmse" | "model_rmse" | "coverage", number | null>} Score */

const MOST_PEOPLE = 40;

/** @param {Person} person */
const isLost = ({ status }) => status === "lost";

/** @param {Outcome<{results: Person[]}>} outcome
 * @returns {Promise<(person: Person, index: number) => Point[]>} */
async function sightingsOf({ request, result, file, type }) {
  if (!file) return (_, i) => pointsOf(request.tracks[i].x, request.tracks[i].y);
  const columns = await readColumns(file, isNamed("x"), type);
  const titled = columnNamed(columns, "track");
  const known = new Set(result.results.map(({ track = "" }) => track));
  const names = titled.length ? titled : (columnHolding(columns, known) ?? []);
  const tracks = new Map();
  pointsOf(
    columnNamed(columns, "x").map(numberOf),
    columnNamed(columns, "y").map(numberOf),
  ).forEach((point, row) => {
    if (!tracks.has(names[row])) tracks.set(names[row], []);
    tracks.get(names[row]).push(point);
  });
  // With several people and no column that tells them apart, no sightings are drawn.
  return ({ track }) => tracks.get(names.length || known.size > 1 ? track : undefined) ?? [];
}

/** Those who are present come first.
 * @param {Outcome<{results: Person[]}>} outcome @param {number} run @returns {Promise<DrawnPerson[]>} */
async function peopleOf(outcome, run) {
  const sightings = await sightingsOf(outcome);
  return outcome.result.results
    .map((person, index) => ({ person, index }))
    .sort((a, b) => Number(isLost(a.person)) - Number(isLost(b.person)))
    .slice(0, MOST_PEOPLE)
    .map(({ person, index }, i) => ({
      ...person,
      label: `${outcome.label} Person ${person.track ?? index + 1}`,
      color: isLost(person) ? "edge" : seriesColor(outcome.label ? run : i),
      seen: thinned(sightings(person, index).filter(({ x, y }) => Number.isFinite(x + y))),
    }));
}

/** @param {Outcome<{results: Person[]}>} outcome */
function omissionNotice({ label, result: { results } }) {
  const present = results.filter((person) => !isLost(person)).length;
  const shown = Math.min(present, MOST_PEOPLE);
  return (
    results.length > MOST_PEOPLE &&
    paragraph(
      "notice",
      `${label} Shown are ${shown} of the ${present} tracks that are present, and ${MOST_PEOPLE - shown} of the ${results.length - present} that are lost. The run's download has all.`,
    )
  );
}

/** @param {DrawnPerson[]} people @returns {(chart: Chart) => void} */
const radiusPainter = (people) => (chart) => {
  const painter = planePainter(chart);
  for (const { predictions, color } of people)
    for (const disc of predictions) painter.disc(disc, color);
};

/** An arrowhead, 0.4 m long. @param {[number, number, number]} pose @returns {Series} */
const robotSeries = ([x, y, heading]) => ({
  label: "Robot",
  color: "text",
  points: [0, 2.5, -2.5, 0].map((turn) => ({
    x: x + 0.22 * Math.cos(heading + turn),
    y: y + 0.22 * Math.sin(heading + turn),
  })),
});

/** @param {DrawnPerson[]} people @param {Series[]} robots */
function sceneCard(people, robots) {
  /** @type {Series[]} */
  const series = people.flatMap(({ label, color: name, seen, predictions }) => [
    { label, color: name, style: "track", points: seen },
    { color: name, style: "dots", points: predictions },
    { color: name, style: "dashed", points: [...seen.slice(-1), ...predictions] },
  ]);
  series.push(...robots);
  const corners = [
    ...series.flatMap(({ points }) => points),
    ...people
      .flatMap(({ predictions }) => predictions)
      .flatMap(({ x, y, radius }) => [
        { x: x - radius, y: y - radius },
        { x: x + radius, y: y + radius },
      ]),
  ];
  return card(
    "Tracks and predictions",
    legend(people.length > 8 ? robots : series),
    plotBox("Tracks, predictions and their radii", {
      x: "x (m)",
      y: "y (m)",
      size: "large",
      equal: true,
      series,
      underlay: radiusPainter(people),
      xRange: span(corners.map(({ x }) => x)),
      yRange: span(corners.map(({ y }) => y)),
    }),
    paragraph(
      "hint",
      "Each circle holds the person 90% of the time, among people like those in training.",
    ),
  );
}

/** @param {Outcomes<{results: Person[]}>} outcomes */
export async function forecastPicture(outcomes) {
  const people = (await Promise.all(outcomes.map(peopleOf))).flat();
  const rows = people.flatMap(({ label, status, speed, predictions }) => {
    const lead = [label, badge(status), number(speed)];
    return predictions.length
      ? predictions.map(({ horizon, x, y, radius, bearing }, i) => [
          ...(i ? ["", "", ""] : lead),
          number(horizon),
          ...[x, y, radius, bearing].map((value) => value?.toFixed(2) ?? "–"),
        ])
      : [lead];
  });
  return [
    ...outcomes.map(omissionNotice),
    sceneCard(
      people,
      outcomes.flatMap(({ request }) => (request.robot ? robotSeries(request.robot) : [])),
    ),
    card(
      "Predictions",
      null,
      table(
        [
          "Track",
          "Status",
          "Speed (m/s)",
          "Horizon (s)",
          "x (m)",
          "y (m)",
          "Radius (m)",
          "Bearing (rad)",
        ],
        rows,
      ),
    ),
  ];
}

/** The low, middle and high trapezoids, in the input's own unit.
 * @param {Membership} membership @param {"before" | "after"} stage @returns {Series[]} */
function trapezoids(membership, stage) {
  const [low, high] = membership.range;
  const knots = [-1, ...membership[stage], 1].map((knot) => low + ((knot + 1) / 2) * (high - low));
  return [
    [1, 1, 0, 0, 0, 0],
    [0, 0, 1, 1, 0, 0],
    [0, 0, 0, 0, 1, 1],
  ].map((degrees, i) => ({
    color: seriesColor(i),
    style: stage === "before" ? "dashed" : "line",
    points: pointsOf(knots, degrees),
  }));
}

/** @param {Membership[]} memberships @param {string} [label] */
export const membershipCard = (memberships, label = "") =>
  card(
    `${label} Membership functions`,
    box(
      "row",
      legend(["low", "middle", "high"].map((name, i) => ({ label: name, color: seriesColor(i) }))),
      paragraph("hint", "· dashed before training, solid after"),
    ),
    box(
      "columns narrow",
      ...memberships.map((membership) =>
        plotBox(`Membership functions of ${membership.input}`, {
          x: `${membership.input.replaceAll("_", " ")} (${membership.unit})`,
          y: "",
          size: "short",
          yRange: [-0.04, 1.04],
          series: [...trapezoids(membership, "after"), ...trapezoids(membership, "before")],
        }),
      ),
    ),
  );

/** @type {Picture<{validation: Score[], membership_functions: Membership[], predictor: string}>} */
export function followingTrainingPicture(outcomes) {
  const scores = outcomes[0].result.validation;
  return [
    outcomes.some(({ result }) => result.predictor === "kalman") &&
      paragraph(
        "notice",
        "The network added nothing on held-out tracks, so the filter alone was kept.",
      ),
    ...outcomes.map(({ label, result }) => membershipCard(result.membership_functions, label)),
    box(
      "columns",
      barCard(
        "Error on held-out tracks",
        "RMS error (m)",
        scores.map(({ horizon }) => `${horizon} s`),
        outcomes.flatMap(({ label, result: { validation } }, i) => [
          {
            label: `${label} Model`,
            color: seriesColor(i),
            values: validation.map((score) => score.model_rmse),
          },
          {
            label: `${label} Kalman filter`,
            color: i ? "muted" : "edge",
            values: validation.map((score) => score.kalman_rmse),
          },
        ]),
      ),
      card(
        "By horizon",
        null,
        table(
          ["Horizon", "Model (m)", "Kalman (m)", "Last seen (m)", "In radius"],
          outcomes.flatMap(({ label, result }) =>
            result.validation.map((score) => [
              `${label} ${score.horizon} s`,
              number(score.model_rmse),
              number(score.kalman_rmse),
              number(score.persistence_rmse),
              percent(score.coverage),
            ]),
          ),
        ),
      ),
    ),
  ];
}
