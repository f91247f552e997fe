/** An arm in its scene, turned by dragging or with the arrow keys. */
import { box, element, paragraph, shape, tinted } from "../parts/dom.js";
import { number, span } from "../parts/format.js";
import { color } from "../parts/theme.js";
import { frameOf } from "./frames.js";
import { Layer } from "./raster.js";

/** @import { Cell } from "./cell.js" */
/** @import { Frame, Vector } from "./frames.js" */
/** @import { Solid } from "./solids.js" */

/** A ghost is drawn as a thin line. `collides` names two things to draw in red.
 * @typedef {{cell: Cell, joints: number[], color: string, ghost?: boolean, collides?: string[]}} Posture */
/** @typedef {{points: Vector[], color: string, style: "travel" | "seam"}} Trail */
/** @typedef {(point: Vector) => [number, number]} Projection */

const WIDTH = 800,
  HEIGHT = 440,
  PIXELS_PER_UNIT = 1.5;
const ZOOM_STEP = 1.4;
const AXIS_COLORS = ["series-7", "series-2", "series-6"];
const RADIANS_PER_PIXEL = 0.008,
  PIXELS_PER_KEY = 20;
/** @type {Record<string, [number, number]>} */
const KEY_MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/* Shared by all figures, so that a new result is seen from the same side. */
const camera = { azimuth: -0.6, elevation: 0.4, zoom: 1 };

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

/** @param {ReturnType<typeof enclose>} sphere @param {number} density pixels for a unit of the drawing
 * @returns {import("./raster.js").View} */
function viewOf(sphere, density) {
  const [turnCos, turnSin] = [Math.cos(camera.azimuth), Math.sin(camera.azimuth)];
  const [tiltCos, tiltSin] = [Math.cos(camera.elevation), Math.sin(camera.elevation)];
  const scale = (density * camera.zoom * 0.45 * HEIGHT) / sphere.radius;
  return {
    scale,
    project(point) {
      const [x, y, z] = [point[0] - sphere.x, point[1] - sphere.y, point[2] - sphere.z];
      const [right, away] = [x * turnCos - y * turnSin, x * turnSin + y * turnCos];
      return [
        (density * WIDTH) / 2 + scale * right,
        (density * HEIGHT) / 2 - scale * (z * tiltCos + away * tiltSin),
        scale * (away * tiltCos - z * tiltSin),
      ];
    },
  };
}

/** @param {Projection} project @param {string} style @param {Vector[]} points */
const line = (project, style, points) =>
  shape("polyline", { class: style, points: points.map(project).join(" ") });

/** @param {Projection} project @param {string} style @param {Vector} point @param {number} r */
function circle(project, style, point, r) {
  const [cx, cy] = project(point);
  return shape("circle", { class: style, cx, cy, r });
}

/** @param {Projection} project @param {number} square in metres @param {number} count each way from the base
 * @param {number} z */
function grid(project, square, count, z) {
  const edge = square * count;
  return Array.from({ length: 2 * count + 1 }, (_, i) => square * i - edge).flatMap((at) => [
    line(project, "grid", [
      [at, -edge, z],
      [at, edge, z],
    ]),
    line(project, "grid", [
      [-edge, at, z],
      [edge, at, z],
    ]),
  ]);
}

/** @param {Projection} project @param {Frame} frame @param {number} length */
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

/** An arm that lacks any of its bodies is a stick figure. @param {Projection} project @param {Posture} posture */
function stickShape(project, { cell, joints, color: name, ghost }) {
  const points = cell.skeleton(joints);
  const parts =
    ghost || cell.hasBodies
      ? [line(project, ghost ? "ghost" : "spine", points)]
      : [
          line(project, "casing", points),
          line(project, "spine link", points),
          ...points.slice(0, -2).map((joint) => circle(project, "joint", joint, 6.5)),
        ];
  return tinted(shape("g", {}, ...parts), name);
}

/** @param {Projection} project @param {Frame} target @param {number} size */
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

/** @param {Solid[]} solids @param {string} name of their colour @param {string[]} colliding */
function colored(solids, name, colliding) {
  const [usual = [], red = []] = [name, "collision"].map((each) =>
    color(each)
      .match(/\w\w/g)
      ?.map((hex) => parseInt(hex, 16)),
  );
  return solids.map((solid) => ({ ...solid, rgb: colliding.includes(solid.name) ? red : usual }));
}

/** The bodies and the scene, of which the latter is shaded again only when it looks different.
 * @param {ReturnType<typeof enclose>} sphere @param {Solid[]} scenery */
function solidsCanvas(sphere, scenery) {
  const [width, height] = [WIDTH * PIXELS_PER_UNIT, HEIGHT * PIXELS_PER_UNIT];
  const canvas = element("canvas", { width, height });
  /** @type {{key: string, layer: Layer} | undefined} */
  let scene;
  /** @param {Posture[]} postures @param {string[]} colliding */
  function paint(postures, colliding) {
    const view = viewOf(sphere, PIXELS_PER_UNIT);
    const key = JSON.stringify([camera, colliding]);
    if (key !== scene?.key)
      scene = {
        key,
        layer: new Layer(width, height, view, colored(scenery, "scenery", colliding)),
      };
    const bodies = postures.flatMap(({ cell, joints, color: name, collides = [] }) =>
      colored(cell.bodies(joints), name, collides),
    );
    canvas
      .getContext("2d")
      ?.putImageData(new Layer(width, height, view, bodies).within(scene.layer), 0, 0);
  }
  return { element: shape("foreignObject", { width: WIDTH, height: HEIGHT }, canvas), paint };
}

/** @param {number} radius of the view @returns {number} a round length, of which a few fill it */
function squareFor(radius) {
  const decade = 10 ** Math.floor(Math.log10(radius / 2));
  return radius / decade > 10 ? 5 * decade : radius / decade > 6 ? 2 * decade : decade;
}

/** @param {Cell} cell whose scene is drawn @param {Posture[]} extent postures that must all be in sight
 * @param {{targets?: Frame[], trails?: Trail[]}} marks */
export function armFigure(cell, extent, { targets = [], trails = [] }) {
  const sphere = enclose([
    ...extent.flatMap((posture) => posture.cell.skeleton(posture.joints)),
    ...targets.map(({ position }) => position),
  ]);
  const square = squareFor(sphere.radius);
  const solids = solidsCanvas(sphere, cell.scenery);
  const [below, above] = [shape("g", {}), shape("g", {})];
  const label = "The arm in its scene. The arrow keys turn it.";
  const drawing = shape(
    "svg",
    {
      class: "drawing arm",
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      tabindex: 0,
      role: "img",
      "aria-label": label,
    },
    below,
    solids.element,
    above,
  );
  /** @type {Posture[]} */
  let postures = [];
  function draw() {
    const view = viewOf(sphere, 1);
    /** @type {Projection} */
    const project = (point) => /** @type {[number, number]} */ (view.project(point).slice(0, 2));
    const chosen = postures.filter(({ ghost }) => !ghost);
    const colliding = chosen.flatMap(({ collides = [] }) => collides);
    below.classList.toggle("touched", colliding.includes("floor"));
    below.replaceChildren(
      ...grid(project, square, Math.ceil((1.6 * sphere.radius) / square), cell.floor ?? 0),
      ...triad(
        project,
        { position: [0, 0, 0], axes: frameOf().axes.slice(0, 2) },
        0.4 * sphere.radius,
      ),
    );
    solids.paint(chosen, colliding);
    above.replaceChildren(
      ...trails.map(({ points, style, color: name }) => tinted(line(project, style, points), name)),
      ...[...postures.filter(({ ghost }) => ghost), ...chosen].map((posture) =>
        stickShape(project, posture),
      ),
      ...targets.flatMap((target) =>
        targetShapes(project, target, (0.22 * sphere.radius) / camera.zoom),
      ),
    );
  }
  makeTurnable(drawing, draw);
  /** @param {string} text @param {string} ariaLabel @param {number} factor */
  const zoom = (text, ariaLabel, factor) =>
    element(
      "button",
      {
        type: "button",
        ariaLabel,
        onclick() {
          camera.zoom *= factor;
          draw();
        },
      },
      text,
    );
  const caption = `Drag or use the arrow keys to turn it. A square is ${number(square)} m.`;
  return {
    element: box(
      "",
      drawing,
      box(
        "row view",
        zoom("−", "Zoom out", 1 / ZOOM_STEP),
        zoom("+", "Zoom in", ZOOM_STEP),
        paragraph("hint", caption),
      ),
    ),
    /** @param {Posture[]} next */
    show(next) {
      postures = next;
      draw();
    },
  };
}
