import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { chartOf, errorBeside, figureOf, fileOf, settled, useDashboard } from "./rig.js";

const { pageTest, shownRun } = useDashboard();
const exampleTable = (name) =>
  readFileSync(new URL(`../../examples/datasets/${name}.csv`, import.meta.url), "utf8");
const SIGNALS = "Signals and labelled windows";

async function drop(page, name, text) {
  const dataTransfer = await page.evaluateHandle(
    ([fileName, content]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([content], fileName));
      return transfer;
    },
    [name, text],
  );
  await page.locator(".drop").first().dispatchEvent("drop", { dataTransfer });
}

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
  "training shows the confusion matrix and convergence, with labels as text",
  async ({ page, open }) => {
    const label = "<img src=x onerror=alert(1)>";
    const text = exampleTable("synthetic_wrist").replaceAll("twisting", label);
    await open("exercise/train");
    await page.locator("input[type=file]").setInputFiles(fileOf("wrist.csv", text));
    await page.getByRole("button", { name: "Train" }).click();
    const { id, result } = await shownRun(page);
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

    await open("exercise");
    await page.getByLabel("Model").selectOption(result.name);
    await drop(page, "wrist.csv", text);
    await settled(page);
    await page.getByRole("combobox", { name: "Subject" }).selectOption("synthetic_2");
    assert.equal(
      (await chartOf(page, SIGNALS)).series[0].points.length,
      text.match(/^synthetic_2,/gm).length,
    );
    await page.getByRole("cell", { name: label }).waitFor();
    assert.equal(await page.locator("main img").count(), 0);
  },
);
