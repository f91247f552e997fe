/** Maps, and drives read back from the log. */
import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { chartOf, drop, errorBeside, figureOf, follow, settled, useDashboard } from "./rig.js";

const { api, pageTest, shownRun } = useDashboard();
const MAP = "The map. Click to set the goal or the start.";

/** The colour that the chart has at a place in metres. */
const colorAt = (page, name, x, y) =>
  page.getByRole("img", { name, exact: true }).evaluate(
    (canvas, place) => {
      const { scales, ctx } = Chart.getChart(canvas);
      return [
        ...ctx.getImageData(
          scales.x.getPixelForValue(place.x),
          scales.y.getPixelForValue(place.y),
          1,
          1,
        ).data,
      ];
    },
    { x, y },
  );
const isLaser = ([red, green]) => red > 200 && green < 100;

/** Oldest first. On a slow disk a step is answered before it is logged, and without its id. */
async function loggedSteps(operation, count) {
  for (let tries = 0; tries < 600; tries++) {
    const { runs } = await api("GET", `v1/runs?operation=${operation}&steps=true&limit=1000`);
    if (runs.length === count) return runs.reverse();
    await setTimeout(100);
  }
  assert.fail("The steps were not logged.");
}

async function clickAt(page, x, y) {
  const map = page.getByRole("img", { name: MAP });
  const position = await map.evaluate(
    (canvas, place) => {
      const { scales } = Chart.getChart(canvas);
      return { x: scales.x.getPixelForValue(place.x), y: scales.y.getPixelForValue(place.y) };
    },
    { x, y },
  );
  await map.click({ position });
}

pageTest(
  "a goal is clicked on the map, and the drive shows what the laser saw",
  async ({ page, open }) => {
    await open("tracking/map");
    await clickAt(page, 3, 2);
    const { request, result } = await shownRun(page);
    const [[x, y]] = request.trajectory.points;
    assert.ok(Math.hypot(x - 3, y - 2) < 0.05);
    assert.equal(await figureOf(page, "Status"), "arrived");
    assert.deepEqual(
      (await chartOf(page, MAP)).series
        .find(({ label }) => label === "Driven")
        .points.map((point) => point.x),
      result.trace.x,
    );
    await page.getByRole("button", { name: /^tracking from/ }).click();
    assert.ok(isLaser(await colorAt(page, MAP, ...result.scans[0].points.slice(0, 2))));
    const [, , , underFootprint] = await colorAt(page, MAP, 0.83, 1.13);
    assert.ok(underFootprint > 50);
  },
);

pageTest("an uploaded map is drawn where it lies, and asks for a start", async ({ page, open }) => {
  await open("tracking/map");
  // A quarter turn takes the one block, 3 m along the grid and 1 m up it, to (9, 3).
  const data = Array.from({ length: 40 * 20 }, (_, i) =>
    Math.abs((i % 40) - 29.5) < 2 && Math.abs(Math.floor(i / 40) - 9.5) < 2 ? 100 : 0,
  );
  await drop(
    page,
    "turned.json",
    JSON.stringify({ resolution: 0.1, origin: [10, 0, Math.PI / 2], width: 40, height: 20, data }),
  );
  await page.getByRole("button", { name: "Upload" }).click();
  assert.match(await errorBeside(page.getByLabel("Start x")), /Click on the map/);
  assert.equal((await colorAt(page, MAP, 9.1, 3.1))[3], 255);
  assert.ok((await colorAt(page, MAP, 9.1, 1.1))[3] < 255);
  await clickAt(page, 9, 0.6);
  await clickAt(page, 9, 1.8);
  const { request, result } = await shownRun(page);
  assert.deepEqual(
    [request.map, request.config, request.obstacles, result.status],
    ["turned", { radius: 0.2 }, undefined, "arrived"],
  );
});

pageTest(
  "a logged drive is found among another's steps, and tells why it stopped",
  async ({ page, open }) => {
    const scan = (t) => ({
      angle_min: -0.5,
      angle_increment: 0.1,
      range_max: 8,
      ranges: Array(11).fill(2 + t / 1000),
    });
    const robots = [0, 5].map((y) => ({ y, x: 0, replies: [] }));
    for (let i = 0; i < 70; i++)
      for (const robot of robots) {
        const { x, y, replies } = robot;
        const request = {
          trajectory: {
            points: [
              [0, y],
              [3, y],
            ],
          },
          t: i / 10,
          state: [x, y, 0],
          config: { radius: 0.2 },
          scan: scan(i),
          memory: replies.at(-1)?.memory,
        };
        if (i === 10) await api("POST", "v1/nmpc/step", { ...request, delay: -1 });
        replies.push(await api("POST", "v1/nmpc/step", request));
        // Its wheels jam after two seconds.
        if (i < 20) robot.x += replies.at(-1).v / 10;
      }
    const [{ replies, x }] = robots;
    const own = (await loggedSteps("nmpc/step", 142)).filter(
      ({ step }) => step.status && step.state[1] === 0,
    );
    const stopAt = replies.findIndex(({ status }) => status === "blocked");

    await open(`runs/${own[15].id}`);
    await follow(page, "Drive");
    await page.getByText(/^71 steps of nmpc\/step/).waitFor();
    await page.getByRole("link", { name: own[15].id }).waitFor();
    assert.ok((await chartOf(page, "Drive")).series[0].points.every(({ y }) => y === 0));

    await page.getByRole("button", { name: /^blocked from/ }).click();
    await page.getByRole("link", { name: own[stopAt].id }).waitFor();
    assert.equal(await figureOf(page, "status"), "blocked");
    await settled(page);
    assert.ok(isLaser(await colorAt(page, "Drive", x + 2 + stopAt / 1000, 0)));
    await page.getByRole("button", { name: /^failed from/ }).click();
    await page.getByText(/^delay must/).waitFor();
    await settled(page);
    const sentAt = own[10].step.state[0];
    assert.ok(isLaser(await colorAt(page, "Drive", sentAt + 2.01, 0)));
  },
);

pageTest("a follower's drive shows its person", async ({ page, open }) => {
  let reply;
  for (let i = 0; i < 5; i++)
    reply = await api("POST", "v1/follow/step", {
      t: i / 10,
      state: [1, 1, Math.PI / 2],
      person: [0.8, 0.01 * i],
      person_frame: "robot",
      memory: reply?.memory,
    });
  await open(`runs/${(await loggedSteps("follow/step", 5))[2].id}/drive`);
  await page.getByText("People").waitFor();
  const [red, green] = await colorAt(page, "Drive", 0.9, 1.85);
  assert.ok(red > green + 50);
});
