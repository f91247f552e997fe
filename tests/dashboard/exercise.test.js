import assert from "node:assert/strict";
import {
  chartOf,
  drop,
  errorBeside,
  exampleFile,
  figureOf,
  follow,
  settled,
  useDashboard,
} from "./rig.js";

const { api, pageTest, shownRun } = useDashboard();
const exampleTable = (name) => exampleFile(`datasets/${name}.csv`);
const SIGNALS = "Signals and labelled windows";

pageTest("a recording is drawn with its windows, however it was saved", async ({ page, open }) => {
  await open("exercise");
  const { result } = await shownRun(page);
  assert.equal(await figureOf(page, "Repetitions"), String(result.summary.repetitions));
  const clean = await chartOf(page, SIGNALS);
  const text = exampleTable("synthetic_curls");
  assert.deepEqual(
    clean.series.map(({ points }) => points.length),
    Array(3).fill(text.trim().split("\n").length - 1),
  );

  const bandColors = await page.getByRole("img", { name: SIGNALS }).evaluate((canvas, windows) => {
    const { scales, chartArea, ctx } = Chart.getChart(canvas);
    return windows.map(({ start, end }) =>
      ctx
        .getImageData(scales.x.getPixelForValue((start + end) / 2), chartArea.top + 3, 1, 1)
        .data.join(),
    );
  }, result.windows);
  const labelCount = new Set(result.windows.map(({ label }) => label)).size;
  assert.equal(new Set(bandColors).size, labelCount);
  assert.equal(
    new Set(result.windows.map(({ label }, i) => label + bandColors[i])).size,
    labelCount,
  );

  const european = text
    .replaceAll(",", ";")
    .replaceAll(".", ",")
    .replaceAll("\n", "\r\n")
    .replace("time", "Time");
  await drop(page, "export.csv", `\uFEFFExported recording\r\n${european}`);
  assert.notEqual((await shownRun(page)).result.run_id, result.run_id);
  assert.deepEqual((await chartOf(page, SIGNALS)).series, clean.series);

  await page.getByRole("button", { name: "Upload" }).click();
  await page.getByText("Stored as export@1.").waitFor();
  assert.equal((await shownRun(page)).request.dataset, "export");
  assert.deepEqual((await chartOf(page, SIGNALS)).series, clean.series);
});

pageTest(
  "signals lie under their windows whatever the clock, or are not drawn",
  async ({ page, open }) => {
    const [header, ...lines] = exampleTable("synthetic_curls").trim().split("\n");
    const timed = (name, clock) =>
      [
        header.replace("time", name),
        ...lines.map((line) => line.replace(/^[^,]*/, (time) => clock(Math.round(1000 * time)))),
      ].join("\n");
    await open("exercise");
    const timesShown = async () =>
      (await chartOf(page, SIGNALS)).series[0]?.points.map(({ x }) => x.toFixed(3));
    const clean = await timesShown();
    await drop(
      page,
      "epoch.csv",
      timed("timestamp", (ms) => 1700000000000 + ms),
    );
    await shownRun(page);
    assert.deepEqual(await timesShown(), clean);
    await drop(
      page,
      "wrapping.csv",
      timed("time_ms", (ms) => (60000 + ms) % 65536),
    );
    await shownRun(page);
    assert.equal(await timesShown(), undefined);
    await page.getByText("No signals are drawn").waitFor();
  },
);

pageTest(
  "a recording without the model's channels is refused beside its field",
  async ({ page, open }) => {
    await open("exercise");
    await drop(page, "other.csv", "time,pulse\n0,60\n1,61\n");
    assert.match(
      await errorBeside(page.getByRole("combobox", { name: "Recording" })),
      /gyros_belt_x/,
    );
  },
);

pageTest(
  "a dropped calibration is used at once, and replaces nothing that is stored",
  async ({ page, open }) => {
    await api("PUT", "v1/datasets/wearer", "a,b\n1,2\n", { "Content-Type": "text/csv" });
    await open("exercise");
    await drop(page, "wearer.csv", exampleTable("synthetic_curls"), "correct repetitions");
    await page.getByText("Stored as wearer-2@1.").waitFor();
    assert.ok((await shownRun(page)).resources.includes("datasets/wearer-2@1"));
  },
);

pageTest(
  "training shows the confusion matrix and convergence, with labels as text",
  async ({ page, open }) => {
    const label = "<img src=x onerror=alert(1)>";
    const text = exampleTable("synthetic_wrist")
      .replaceAll("twisting", label)
      .replace("time", "t (s)");
    await open("exercise/train");
    await drop(page, "wrist.csv", text);
    await page.getByText("Columns", { exact: true }).click();
    await page.getByLabel("Column of the time").selectOption("t (s)");
    await page.getByRole("button", { name: "Train" }).click();
    const { id, result, query } = await shownRun(page);
    assert.deepEqual(query, { name: "wrist", time_column: "t (s)" });
    assert.deepEqual(
      (await page.locator(".confusion td").allTextContents()).map(Number),
      result.validation.confusion.flat(),
    );
    assert.deepEqual(
      (await chartOf(page, "Convergence")).series[0].points.map(({ y }) => y),
      result.convergence,
    );
    await open(`runs/${id}`);
    await page.getByRole("rowheader", { name: label }).waitFor();

    await follow(page, "Use this model");
    await drop(page, "wrist.csv", text);
    await settled(page);
    await page.getByRole("combobox", { name: "Subject", exact: true }).selectOption("synthetic_2");
    assert.equal(
      (await chartOf(page, SIGNALS)).series[0].points.length,
      text.match(/^synthetic_2,/gm).length,
    );
    const { windows, repetitions } = (await shownRun(page)).result;
    const own = (list) => list.filter(({ subject }) => subject === "synthetic_2");
    assert.equal(await figureOf(page, "Repetitions"), String(own(repetitions).length));
    assert.equal(
      await page.getByRole("row", { name: label }).first().getByRole("cell").last().textContent(),
      String(own(windows).filter((window) => window.label === label).length),
    );
    assert.equal(await page.locator("main img").count(), 0);
  },
);
