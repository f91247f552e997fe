import assert from "node:assert/strict";
import { chartOf, errorBeside, fileOf, settled, useDashboard } from "./rig.js";

const { pageTest, shownRun } = useDashboard();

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

pageTest("a trajectory is uploaded, and a bad one is explained", async ({ page, open }) => {
  await open("tracking");
  const chooser = page.locator("input[type=file]");
  await chooser.setInputFiles(fileOf("bad.csv", "x,y\n0,0\n1,far\n"));
  await page.getByRole("button", { name: "Upload" }).click();
  assert.match(await errorBeside(page.getByLabel("Store as")), /line 3/);

  await chooser.setInputFiles(fileOf("hall way.csv", "x,y\n0,0\n1,0\n1,1\n"));
  await page.getByLabel("Store as").press("Enter");
  await page.getByText("Stored as hall_way@1.").waitFor();
  assert.equal((await shownRun(page)).request.trajectory, "hall_way");
});

pageTest("the study is a table and bars", async ({ page, open }) => {
  await open("tracking/study");
  await page.getByLabel("s_curve").check();
  await page.getByLabel("Seeds").fill("2");
  await page.getByRole("button", { name: "Run the study" }).click();
  const { rows } = (await shownRun(page)).result;
  assert.ok(rows.some(({ experiment }) => experiment === "s_curve"));
  assert.equal(await page.locator("tbody tr").count(), rows.length);
  const { series } = await chartOf(page, "Mean tracking error");
  assert.deepEqual(
    series.find(({ label }) => label === "rk4").points,
    rows.filter(({ controller }) => controller === "rk4").map((row) => 1000 * row.mean_error),
  );
});

pageTest(
  "a tracking model is trained, and a long training is cancelled",
  async ({ page, open }) => {
    await open("tracking/train");
    const train = page.getByRole("button", { name: "Train" });
    await page.getByLabel("Epochs").fill("500");
    await train.click();
    await page.getByRole("progressbar").waitFor();
    await page.getByRole("button", { name: "Cancel" }).click();
    await settled(page);
    assert.match(await page.locator(".error:visible").textContent(), /cancel/);

    await page.getByLabel("Epochs").fill("1");
    await page.getByLabel("Runs").fill("50");
    await train.click();
    const { losses } = (await shownRun(page)).result;
    assert.equal(await page.locator("tbody tr").count(), Object.keys(losses).length);
  },
);
