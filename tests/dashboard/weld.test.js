import assert from "node:assert/strict";
import { chartOf, errorBeside, figureOf, fileOf, settled, useDashboard } from "./rig.js";

const { pageTest, shownRun } = useDashboard();

const sizeOf = (page, selector) =>
  page.locator(selector).evaluate((path) => [path.getBBox().width, path.getBBox().height]);

pageTest(
  "a slider changes the bead, which is drawn to scale with its interval",
  async ({ page, open }) => {
    await open("weld");
    const [narrow] = await sizeOf(page, ".bead .section");
    await page.getByRole("slider", { name: "Wire feed" }).fill("5.5");
    const {
      request,
      result: {
        predictions: [bead],
      },
    } = await shownRun(page);
    assert.equal(request.inputs[0].wire_feed_m_min, 5.5);
    const [width, height] = await sizeOf(page, ".bead .section");
    const [outer] = await sizeOf(page, ".bead .interval");
    assert.ok(width > narrow);
    assert.ok(Math.abs(width / height - bead.width_mm / bead.height_mm) < 1e-3);
    assert.ok(Math.abs(outer / width - bead.intervals.width_mm[1] / bead.width_mm) < 1e-3);
  },
);

pageTest(
  "the map is lighter where the bead is wider, and a click takes that setting",
  async ({ page, open }) => {
    await open("weld");
    const map = page.getByRole("img", { name: "Map of width_mm" });
    const { area } = await chartOf(page, "Map of width_mm");
    const probe = async (share) => {
      const position = { x: area.left + share * area.width, y: area.top + share * area.height };
      const green = await map.evaluate(
        (canvas, { x, y }) => canvas.getContext("2d").getImageData(x, y, 1, 1).data[1],
        position,
      );
      await map.click({ position });
      return { green, width: (await shownRun(page)).result.predictions[0].width_mm };
    };
    const [first, second] = [await probe(0.25), await probe(0.75)];
    assert.ok(second.width > first.width + 1 && second.green > first.green);
  },
);

pageTest(
  "settings are recommended, and an impossible bead is called so",
  async ({ page, open }) => {
    await open("weld/recommend");
    const { candidates } = (await shownRun(page)).result;
    assert.equal(await page.locator("tbody tr").count(), candidates.length);
    assert.ok(
      Math.abs(
        (await page.locator("tbody td").first().textContent()) -
          candidates[0].inputs.wire_feed_m_min,
      ) < 1e-3,
    );
    await page.getByLabel("Wanted width, as a number").fill("30");
    await page.getByText("No setting in the measured region gives this bead.").waitFor();
    const voltage = page.getByRole("spinbutton", { name: "Voltage" });
    await voltage.fill("90");
    assert.match(await errorBeside(voltage), /voltage_v/);
  },
);

pageTest(
  "a model is trained on a user's own columns, and then has their sliders",
  async ({ page, open }) => {
    await open("weld/train");
    assert.ok(
      (await chartOf(page, "Width (mm): predicted against measured")).series[0].points.length > 20,
    );
    const rows = Array.from({ length: 16 }, (_, i) => [
      100 + 10 * (i % 4),
      4 + (i >> 2),
      5 + 0.3 * (i % 4) - 0.2 * (i >> 2) + 0.01 * (i % 3),
    ]);
    await page
      .locator("input[type=file]")
      .setInputFiles(fileOf("beads.csv", ["<b>amps</b>,speed.set,depth_mm", ...rows].join("\n")));
    const train = page.getByRole("button", { name: "Train" });
    await train.click();
    await settled(page);
    assert.match(await page.locator(".field > .error:visible").textContent(), /wire_feed_m_min/);

    await page.getByLabel("Columns of settings").fill("<b>amps</b>, speed.set");
    await page.getByLabel("Columns of measurements").fill("depth_mm");
    await train.click();
    const { name, held_out: heldOut } = (await shownRun(page)).result;
    const { series } = await chartOf(page, "Depth (mm): predicted against measured");
    assert.deepEqual(
      series[0].points.map(({ y }) => y),
      heldOut.depth_mm.predicted,
    );

    await open("weld");
    await page.getByLabel("Model").selectOption(name);
    await page.getByRole("slider", { name: "<b>amps</b>" }).fill("120");
    assert.deepEqual((await shownRun(page)).request.inputs, [
      { "<b>amps</b>": 120, "speed.set": 5.5 },
    ]);
    assert.match(await figureOf(page, "Depth"), /^5\.3\d? mm$/);
    assert.equal(await page.locator("main b").count(), 0);
  },
);
