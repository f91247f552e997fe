import assert from "node:assert/strict";
import { chartOf, errorBeside, figureOf, drop, follow, settled, useDashboard } from "./rig.js";

const { api, pageTest, shownRun } = useDashboard();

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
    const voltage = page.getByRole("spinbutton", { name: "Voltage V", exact: true });
    await voltage.fill("90");
    assert.match(await errorBeside(voltage), /^Voltage /);
  },
);

pageTest("dragging a slider logs one run", async ({ page, open }) => {
  await open("weld");
  const { id } = await shownRun(page);
  const { x, y, width, height } = await page
    .getByRole("slider", { name: "Wire feed" })
    .boundingBox();
  await page.mouse.move(x + 10, y + height / 2);
  await page.mouse.down();
  for (let across = 20; across < width; across += 20)
    await page.mouse.move(x + across, y + height / 2);
  await page.getByText("Out of date:").waitFor();
  await page.mouse.up();
  const { runs } = await api("GET", `v1/runs?before=${BigInt((await shownRun(page)).id) + 1n}`);
  // Between the two lies the grid of the first one's maps.
  assert.equal(runs[2].id, id);
});

const beads = (scale) =>
  [
    '<b>amps</b>,speed.set,haz_width_mm,"Width, mm",Höhe (mm)',
    ...Array.from({ length: 16 }, (_, i) => {
      const size = scale * (5 + 0.3 * (i % 4) - 0.2 * (i >> 2) + 0.01 * (i % 3));
      return [100 + 10 * (i % 4), 4 + (i >> 2), 3 * size, size, size / 4];
    }),
  ].join("\n");

pageTest(
  "a model is trained on a user's own file, and every tab then answers from it",
  async ({ page, open }) => {
    await open("weld/train");
    assert.ok(
      (await chartOf(page, "Width (mm): predicted against measured")).series[0].points.length > 20,
    );
    await drop(page, "beads.csv", Buffer.from(beads(1), "latin1"));
    assert.match(
      await errorBeside(page.getByRole("combobox", { name: "Measured beads" })),
      /choose its Encoding/,
    );
    await page.getByLabel("Encoding").selectOption("windows-1252");
    const tick = (list, name) =>
      page.getByRole("group", { name: list }).getByLabel(name, { exact: true }).check();
    for (const name of ["<b>amps</b>", "speed.set"]) await tick("Columns of settings", name);
    for (const name of ["haz_width_mm", "Width, mm", "Höhe (mm)"])
      await tick("Columns of measurements", name);
    await page.getByRole("button", { name: "Train" }).click();
    const { model, held_out: heldOut } = (await shownRun(page)).result;
    assert.equal(model, "beads@1");
    const { series } = await chartOf(page, "Width (mm): predicted against measured");
    assert.deepEqual(
      series[0].points.map(({ y }) => y),
      heldOut["Width, mm"].predicted,
    );

    await follow(page, "Use this model");
    await page.getByRole("slider", { name: "<b>amps</b>" }).fill("120");
    assert.deepEqual((await shownRun(page)).request.inputs, [
      { "<b>amps</b>": 120, "speed.set": 5.5 },
    ]);
    assert.match(await figureOf(page, "Width"), /^5\.3\d? mm$/);
    assert.equal(await page.locator("main b").count(), 0);
    assert.equal(await page.locator(".bead").count(), 0);
    await page.getByLabel("Height from").selectOption("Höhe (mm)");
    assert.equal(
      await page.locator(".bead text").first().textContent(),
      await figureOf(page, "Width"),
    );

    await follow(page, "Recommend");
    const recommended = await shownRun(page);
    assert.equal(recommended.model, "beads@1");
    assert.deepEqual(Object.keys(recommended.request), ["model", "target"]);
  },
);

pageTest(
  "a retrained model replaces what is shown, unless a version was chosen",
  async ({ page, open }) => {
    const query = `name=again&inputs=["<b>amps</b>","speed.set"]&outputs=["Width, mm"]`;
    const train = (scale) =>
      api("POST", `v1/weld/train?${query}`, beads(scale), { "Content-Type": "text/csv" });
    await train(1);
    await open("weld/predict?model=again");
    const first = await figureOf(page, "Width");
    await train(2);
    await page.locator(`dd:text-is("${first}")`).waitFor({ state: "detached" });
    assert.equal((await shownRun(page)).model, "again@2");
    await page.getByLabel("Version").selectOption("1");
    await settled(page);
    assert.equal(await figureOf(page, "Width"), first);
  },
);

pageTest(
  "a category is chosen by its text, and recommended in the machine's steps",
  async ({ page, open }) => {
    const rows = Array.from({ length: 24 }, (_, i) => [
      ["Ar", "CO2"][i % 2],
      100 + 5 * (i >> 1),
      5 + 0.1 * (i >> 1) + 2 * (i % 2),
    ]);
    const query = `name=gases&inputs=["gas","amps"]&outputs=["width_mm"]`;
    await api("POST", `v1/weld/train?${query}`, ["gas,amps,width_mm", ...rows].join("\n"), {
      "Content-Type": "text/csv",
    });
    await open("weld/predict?model=gases");
    assert.equal((await shownRun(page)).request.inputs[0].gas, "Ar");
    await page.getByRole("combobox", { name: "Gas", exact: true }).selectOption("CO2");
    assert.ok((await shownRun(page)).result.predictions[0].width_mm > 7);

    await follow(page, "Recommend");
    await page.getByLabel("Wanted width, as a number").fill("7.5");
    await page.getByText("The machine's steps").click();
    await page.getByLabel("Amps step").fill("25");
    await shownRun(page);
    assert.deepEqual((await page.locator("tbody td").allTextContents()).slice(0, 2), [
      "CO2",
      "125",
    ]);

    await follow(page, "Plan a weld");
    assert.equal(
      await errorBeside(page.getByLabel("Travel speed")),
      "Choose which setting is the travel speed, and its unit.",
    );
  },
);
