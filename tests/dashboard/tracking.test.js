import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  chartOf,
  errorBeside,
  runInShell,
  drop,
  figureOf,
  follow,
  settled,
  useDashboard,
} from "./rig.js";

const { api, pageTest, shownRun } = useDashboard();

function assertEqualScale({ area, x, y }) {
  const ratio = area.width / (x[1] - x[0]) / (area.height / (y[1] - y[0]));
  assert.ok(Math.abs(ratio - 1) < 0.005, `A metre across is ${ratio} of a metre up.`);
}

pageTest(
  "tracking draws the run's paths to equal scale, and its error and commands",
  async ({ page, open }) => {
    await open("tracking");
    const { trace } = (await shownRun(page)).result;
    const path = await chartOf(page, "Path");
    const drawn = (label) => path.series.find((series) => series.label === label).points;
    assert.deepEqual(
      drawn("Driven").map(({ x }) => x),
      trace.x,
    );
    assert.deepEqual(
      drawn("Reference").map(({ y }) => y),
      trace.reference_y,
    );
    assertEqualScale(path);
    assert.equal((await chartOf(page, "Error")).series[0].points[9].y, 1000 * trace.error[9]);
    assert.equal((await chartOf(page, "Speed command")).series[0].points[9].y, trace.v[9]);
    assert.equal((await chartOf(page, "Turn command")).series[0].points[9].y, trace.omega[9]);

    await page.setViewportSize({ width: 900, height: 900 });
    await page.waitForFunction(() => Chart.getChart(document.querySelector("canvas")).width < 600);
    assertEqualScale(await chartOf(page, "Path"));
  },
);

pageTest("a path is clicked out", async ({ page, open }) => {
  await open("tracking/draw");
  await page.getByRole("button", { name: "Clear" }).click();
  const description = "The path. Click to add a point.";
  const wanted = [
    [0, 0],
    [1, 0.2],
    [1.5, 0.9],
    [0.5, 1],
  ];
  for (const [x, y] of wanted) {
    const {
      area,
      x: [left, right],
      y: [bottom, top],
    } = await chartOf(page, description);
    const position = {
      x: area.left + (area.width * (x - left)) / (right - left),
      y: area.top + (area.height * (top - y)) / (top - bottom),
    };
    await page.getByRole("img", { name: description }).click({ position });
  }
  await page.getByRole("button", { name: "Undo" }).click();
  const { request, result } = await shownRun(page);
  assert.equal(request.trajectory.points.length, 3);
  request.trajectory.points.forEach(([x, y], i) =>
    assert.ok(Math.hypot(x - wanted[i][0], y - wanted[i][1]) < 0.02),
  );
  assert.equal(result.status, "arrived");
});

pageTest("a typed path may have decimal commas, and is stored", async ({ page, open }) => {
  await open("tracking/draw");
  await page.getByLabel("Points").fill("0;0\n1,5;2");
  const { request } = await shownRun(page);
  assert.deepEqual(request, {
    trajectory: {
      points: [
        [0, 0],
        [1.5, 2],
      ],
    },
  });
  await page.getByLabel("Speed", { exact: false }).first().pressSequentially("0,15");
  await page.getByText("Store this path").click();
  await page.getByLabel("Store as").fill("slant");
  await page.getByRole("button", { name: "Store" }).dblclick();
  await follow(page, "Simulate it by name");
  assert.equal((await shownRun(page)).request.trajectory, "slant");
  const stored = await api("GET", "v1/trajectories/slant");
  assert.deepEqual([stored.versions, stored.length, stored.speed], [[1], 2.5, 0.15]);
});

pageTest(
  "a dropped trajectory is driven at once, without the example's start",
  async ({ page, open }) => {
    await open("tracking");
    await page.getByLabel("Gain").fill("0.95");
    await drop(page, "bad.csv", "x,y\n0,0\n1,far\n");
    assert.match(await errorBeside(page.getByRole("combobox", { name: "Trajectory" })), /line 3/);

    await drop(page, "hall way.csv", "x,y\n2,0\n3,0\n3,1\n");
    const sent = await shownRun(page);
    assert.deepEqual([sent.input, sent.query], ["hall way.csv", { plant: '{"gain":0.95}' }]);
    assert.ok(Math.abs(sent.result.trace.x[0] - 2) < 0.05);

    await page.getByRole("button", { name: "Upload" }).dblclick();
    await page.getByText("Stored as hall_way@1.").waitFor();
    assert.deepEqual((await shownRun(page)).request, {
      trajectory: "hall_way",
      plant: { gain: 0.95 },
    });
    assert.deepEqual((await api("GET", "v1/trajectories/hall_way")).versions, [1]);

    await drop(page, "goal.json", '{"points": [[0, 0], [0.5, 0]]}');
    assert.deepEqual((await shownRun(page)).request.trajectory.points[1], [0.5, 0]);
    assert.equal(await figureOf(page, "Status"), "arrived");
  },
);

pageTest("a dropped trajectory's options apply at once, and on Upload", async ({ page, open }) => {
  await open("tracking");
  await drop(page, "slow.csv", "x,y\n0,0\n1,0\n");
  await page.getByText("Options", { exact: true }).click();
  const speed = page.getByRole("textbox", { name: "Speed", exact: true });
  await speed.fill("-1");
  assert.match(await errorBeside(page.getByRole("combobox", { name: "Trajectory" })), /speed/i);
  await speed.fill("0.1");
  await speed.press("Enter");
  const { query, result } = await shownRun(page);
  assert.equal(query.speed, "0.1");
  assert.ok(Math.abs(result.trace.v[result.steps >> 1] - 0.1) < 0.01);
  assert.equal((await api("GET", "v1/trajectories/slow")).status, 404);

  await page.getByRole("button", { name: "Upload" }).click();
  await page.getByText("Stored as slow@1.").waitFor();
  assert.equal((await api("GET", "v1/trajectories/slow")).speed, 0.1);
});

pageTest("a file is also chosen with the browser's dialog", async ({ page, open }) => {
  const folder = mkdtempSync(join(tmpdir(), "robosolve-file-"));
  writeFileSync(join(folder, "short.csv"), "x,y\n0,0\n0.5,0\n");
  await open("tracking");
  await page.locator("input[type=file]").setInputFiles(join(folder, "short.csv"));
  await page.getByLabel("Store as").waitFor();
  const { id, result } = await shownRun(page);
  await open(`runs/${id}`);
  assert.equal(
    (await runInShell(await page.locator(".curl").textContent(), folder)).mean_error,
    result.mean_error,
  );
  rmSync(folder, { recursive: true });
});

pageTest(
  "the study names its winner, and says whether the lead is significant",
  async ({ page, open }) => {
    await open("tracking/study");
    const { rows, ranking } = (await shownRun(page)).result;
    assert.match(
      await page.locator(".verdict").textContent(),
      RegExp(`^${ranking[0].controller} won.* is significant`),
    );
    const { series } = await chartOf(page, "Mean tracking error");
    assert.deepEqual(
      series.find(({ label }) => label === "rk4").points,
      rows.filter(({ controller }) => controller === "rk4").map((row) => 1000 * row.mean_error),
    );

    await page.getByLabel("s_curve").check();
    await page.getByLabel("Seeds").fill("2");
    await page.getByText("Out of date:").waitFor();
    await page.getByRole("button", { name: "Run the study" }).click();
    assert.ok(
      (await shownRun(page)).result.rows.some(({ experiment }) => experiment === "s_curve"),
    );
    assert.match(await page.locator(".verdict").textContent(), /not significant/);
    assert.equal(await page.locator(".stale").count(), 0);

    await page.getByLabel("Seeds").fill("100");
    await page.getByLabel("Solver").selectOption("ipopt");
    await page.getByRole("button", { name: "Run the study" }).click();
    await page.getByRole("progressbar").waitFor();
    assert.equal(await page.locator(".results.stale").count(), 1);
    await page.getByRole("button", { name: "Cancel" }).click();
    await settled(page);
    assert.equal(await page.locator(".results.stale").count(), 1);
  },
);

pageTest(
  "a long training is cancelled once, and a trained model brings its limits",
  async ({ page, open }) => {
    await open("tracking/train");
    const train = page.getByRole("button", { name: "Train" });
    await page.getByLabel("Epochs").fill("500");
    await train.click();
    await page.getByRole("progressbar").waitFor();
    await page.getByRole("button", { name: "Cancel" }).dblclick({ delay: 150 });
    await settled(page);
    assert.match(await page.locator(".error:visible").textContent(), /cancel/);
    assert.equal((await api("GET", "v1/runs?operation=nmpc/train")).runs.length, 1);

    await page.getByLabel("Epochs").fill("1");
    await page.getByLabel("Runs").fill("50");
    await train.click();
    const { losses } = (await shownRun(page)).result;
    assert.equal(await page.locator("tbody tr").count(), Object.keys(losses).length);

    await follow(page, "Use this model");
    const { request, resources } = await shownRun(page);
    assert.ok(resources.includes("models/my_tracker@1"));
    assert.deepEqual([request.config.horizon, request.config.v_max], [10, 0.26]);
    await page.getByRole("combobox", { name: "Model" }).selectOption("");
    assert.equal((await shownRun(page)).request.config, undefined);
  },
);
