/** A stick figure of an arm, turned by dragging or with the arrow keys. */
import { shape, tinted } from "../parts/dom.js";
import { number, span } from "../parts/format.js";

/** @typedef {[number, number, number]} Vector */
/** `joints` runs from the base to the tool. A ghost is a solution that is not the chosen one.
 * @typedef {{joints: Vector[], color: string, ghost: boolean}} Stick */
/** @typedef {{position: Vector, axes: Vector[]}} Target */
/** @typedef {(point: Vector) => [number, number]} Projection */

const WIDTH = 640,
  HEIGHT = 440;
const AXIS_COLORS = ["series-7", "series-2", "series-6"];
const RADIANS_PER_PIXEL = 0.008,
  PIXELS_PER_KEY = 20;
/** @type {Record<string, [number, number]>} */
const KEY_MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/* Shared by all figures, so that a new result is seen from the same side. */
const camera = { azimuth: -0.6, elevation: 0.4 };

/** A sphere round the points, which fits the view however it is turned. @param {Vector[]} points */
function enclose(points) {
  const [x = 0, y = 0, z = 0] = [0, 1, 2].map((axis) => {
    const [low, high] = span(points.map((point) => point[axis] ?? 0));
    return (low + high) / 2;
  });
  const radius =
    span(points.map((point) => Math.hypot(point[0] - x, point[1] - y, point[2] - z)))[1] || 1;
  return { x, y, z, radius };
}

/** @param {ReturnType<typeof enclose>} sphere @returns {Projection} */
const projection = (sphere) => (point) => {
  const [x, y, z] = [point[0] - sphere.x, point[1] - sphere.y, point[2] - sphere.z];
  const { azimuth, elevation } = camera;
  const right = x * Math.cos(azimuth) - y * Math.sin(azimuth);
  const away = x * Math.sin(azimuth) + y * Math.cos(azimuth);
  const up = z * Math.cos(elevation) + away * Math.sin(elevation);
  const scale = (0.43 * HEIGHT) / sphere.radius;
  return [WIDTH / 2 + scale * right, HEIGHT / 2 - scale * up];
};

/** @param {Projection} project @param {string} style @param {Vector[]} points */
const line = (project, style, points) =>
  shape("polyline", { class: style, points: points.map(project).join(" ") });

/** @param {Projection} project @param {string} style @param {Vector} point @param {number} r */
function circle(project, style, point, r) {
  const [cx, cy] = project(point);
  return shape("circle", { class: style, cx, cy, r });
}

/** @param {Projection} project @param {number} cell in metres @param {number} count each way from the base */
function floor(project, cell, count) {
  const edge = cell * count;
  return Array.from({ length: 2 * count + 1 }, (_, i) => cell * i - edge).flatMap((at) => [
    line(project, "grid", [
      [at, -edge, 0],
      [at, edge, 0],
    ]),
    line(project, "grid", [
      [-edge, at, 0],
      [edge, at, 0],
    ]),
  ]);
}

/** @param {Projection} project @param {Target} frame @param {number} length */
const triad = (project, { position: [x, y, z], axes }, length) =>
  axes.flatMap(([dx, dy, dz], i) => {
    const [labelX, labelY] = project([
      x + 1.25 * length * dx,
      y + 1.25 * length * dy,
      z + 1.25 * length * dz,
    ]);
    return [
      tinted(
        line(project, "axis", [
          [x, y, z],
          [x + length * dx, y + length * dy, z + length * dz],
        ]),
        AXIS_COLORS[i] ?? "",
      ),
      shape("text", { x: labelX, y: labelY + 4 }, "xyz".charAt(i)),
    ];
  });

/** @param {Projection} project @param {Stick} stick */
function stickShape(project, { joints, color, ghost }) {
  const parts = ghost
    ? [line(project, "ghost", joints)]
    : [
        line(
          project,
          "shadow",
          joints.map(([x, y]) => [x, y, 0]),
        ),
        line(project, "link casing", joints),
        line(project, "link", joints),
        ...joints.slice(0, -1).map((joint) => circle(project, "joint", joint, 6.5)),
      ];
  return tinted(shape("g", {}, ...parts), color);
}

/** @param {Projection} project @param {Target} target @param {number} size */
function targetShapes(project, target, size) {
  const [x, y] = target.position;
  return [
    line(project, "plumb", [target.position, [x, y, 0]]),
    circle(project, "target", target.position, 13),
    ...triad(project, target, size),
  ];
}

/** @param {SVGSVGElement} drawing @param {() => void} draw */
function makeTurnable(drawing, draw) {
  /** @param {number} dx @param {number} dy in pixels */
  const turn = (dx, dy) => {
    camera.azimuth += dx * RADIANS_PER_PIXEL;
    camera.elevation = Math.min(
      Math.PI / 2,
      Math.max(-0.5, camera.elevation + dy * RADIANS_PER_PIXEL),
    );
    draw();
  };
  let last = { clientX: 0, clientY: 0 };
  drawing.onpointerdown = (event) => {
    drawing.setPointerCapture(event.pointerId);
    last = event;
  };
  drawing.onpointermove = (event) => {
    if (!drawing.hasPointerCapture(event.pointerId)) return;
    turn(event.clientX - last.clientX, event.clientY - last.clientY);
    last = event;
  };
  drawing.onkeydown = (event) => {
    const move = KEY_MOVES[event.key];
    if (!move) return;
    event.preventDefault();
    turn(PIXELS_PER_KEY * move[0], PIXELS_PER_KEY * move[1]);
  };
}

/** `draw` shows changes to the sticks. @param {Stick[]} sticks @param {Target[]} targets */
export function armFigure(sticks, targets) {
  const sphere = enclose([
    ...sticks.flatMap(({ joints }) => joints),
    ...targets.map(({ position }) => position),
  ]);
  const decade = 10 ** Math.floor(Math.log10(sphere.radius / 2));
  const cell =
    sphere.radius / decade > 10 ? 5 * decade : sphere.radius / decade > 6 ? 2 * decade : decade;
  const drawing = shape("svg", {
    class: "drawing arm",
    viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
    tabindex: 0,
    role: "img",
    "aria-label": "The arm and its target. The arrow keys turn it.",
  });
  const project = projection(sphere);
  const draw = () =>
    drawing.replaceChildren(
      ...floor(project, cell, Math.ceil((1.6 * sphere.radius) / cell)),
      ...triad(
        project,
        {
          position: [0, 0, 0],
          axes: [
            [1, 0, 0],
            [0, 1, 0],
          ],
        },
        0.3 * sphere.radius,
      ),
      ...sticks
        .toSorted((a, b) => Number(b.ghost) - Number(a.ghost))
        .map((stick) => stickShape(project, stick)),
      ...targets.flatMap((target) => targetShapes(project, target, 0.22 * sphere.radius)),
    );
  makeTurnable(drawing, draw);
  draw();
  return {
    drawing,
    draw,
    caption: `Drag or use the arrow keys to turn it. A square is ${number(cell)} m.`,
  };
}
