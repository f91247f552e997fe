/** What is the user's stays, and what is the example's leaves. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { differences } from "../../server/dashboard/parts/differences.js";
import { parseNumbers } from "../../server/dashboard/parts/typed.js";
import { drop, errorBeside, follow, goBack, settled, useDashboard } from "./rig.js";

const { api, pageTest, shownRun } = useDashboard();

pageTest(
  "values and files stay through tabs, pages and Back, and nothing is computed again",
  async ({ page, open }) => {
    await open("tracking");
    await drop(page, "mine.csv", "x,y\n0,0\n0.5,0\n");
    await page.getByLabel("Gain").fill("0.8");
    const { id } = await shownRun(page);
    await follow(page, "Open this run");
    await goBack(page);
    for (const name of ["Train", "Simulate", "API", "Tracking"]) await follow(page, name);
    assert.equal(await page.getByLabel("Gain").inputValue(), "0.8");
    assert.equal((await shownRun(page)).id, id);
    assert.equal((await api("GET", "v1/runs")).runs[0].id, id);
    await page.getByRole("button", { name: "Simulate" }).click();
    assert.equal((await shownRun(page)).input, "mine.csv");

    await page.reload();
    assert.match(
      await errorBeside(page.getByRole("combobox", { name: "Trajectory" })),
      /Choose mine.csv again/,
    );
    await page.getByRole("combobox", { name: "Trajectory" }).selectOption("circle");
    assert.deepEqual((await shownRun(page)).request, {
      trajectory: "circle",
      plant: { gain: 0.8 },
    });

    await page.getByRole("button", { name: "Reset" }).click();
    await page.locator(".lent").first().waitFor();
    await page.getByText("Values in blue").waitFor();
    assert.equal((await shownRun(page)).request.trajectory, "lemniscate");
  },
);

pageTest(
  "a form takes its defaults, choices and descriptions from the reference",
  async ({ page, open }) => {
    const { schemas } = (await api("GET", "assets/vendor/openapi.json")).components;
    await open("tracking");
    assert.equal(
      await page.getByLabel("Top speed").getAttribute("placeholder"),
      `${schemas.NmpcConfig.properties.v_max.default}`,
    );
    assert.deepEqual(
      await page.getByLabel("Controller").locator("option").allTextContents(),
      schemas.NmpcController.enum,
    );
    assert.equal(
      await page.getByLabel("Gain").getAttribute("aria-description"),
      schemas.NmpcPlant.properties.gain.description,
    );
  },
);

pageTest(
  "a result is marked while the server is away, and until it is computed again",
  async ({ page, open, daemon }) => {
    await open("tracking/draw");
    await daemon.stop();
    await page.getByText("What you see may be out of date").waitFor();
    await page.getByLabel("Gain").fill("0.8");
    await settled(page);
    await daemon.start();
    await page.locator("#offline").waitFor({ state: "hidden" });
    assert.equal(await page.locator(".results.stale").count(), 1);
    assert.equal(await page.getByRole("slider", { name: "Time" }).count(), 0);
    await page.getByRole("button", { name: "Simulate" }).click();
    assert.equal((await shownRun(page)).request.plant.gain, 0.8);
    assert.equal(await page.locator(".results.stale").count(), 0);
  },
);

test("typed numbers are read as they were meant, or refused", () => {
  for (const text of [
    "1.5,2",
    "1.5, 2",
    "1.5 2",
    "1,5;2",
    "1,5; 2;",
    "1,5 2",
    "1,5\t2",
    "[1.5, 2]",
    "1.5 , 2",
    "1.5 ,2",
  ])
    assert.deepEqual(parseNumbers(text), [1.5, 2], text);
  for (const text of ["1,5, 2", "1,2 0.5", "1;;2", "1,,2", "1,2,3;4", "one"])
    assert.throws(() => parseNumbers(text), text);
});

test("a change to any one item of a long list is found", () => {
  const windows = Array.from({ length: 100 }, (_, i) => ({ label: "good", at: [i, 0.1] }));
  assert.deepEqual(differences({ windows }, structuredClone({ windows })), []);
  windows.forEach((_, i) => {
    const changed = structuredClone(windows);
    changed[i].at[1] += 1e-16;
    const found = differences({ windows }, { windows: changed });
    assert.deepEqual(
      found.map(({ path, count, total }) => [path, count, total]),
      [[`windows[${i}].at`, 1, 100]],
    );
  });
});

pageTest("a pasted decimal comma counts, and a typo loses no value", async ({ page, open }) => {
  await open("tracking");
  await page.getByLabel("Gain").fill("");
  await page.getByLabel("Gain").evaluate((input) => {
    const event = new Event("paste", { cancelable: true });
    input.dispatchEvent(Object.assign(event, { clipboardData: { getData: () => "0,9" } }));
  });
  assert.equal((await shownRun(page)).request.plant.gain, 0.9);

  const other = page.getByLabel("Other fields");
  await other.evaluate((area) => area.closest("details")?.setAttribute("open", ""));
  await other.fill('{"random_seed": 7}');
  await shownRun(page);
  await other.fill('{"random_seed": 7,');
  await errorBeside(other);
  await page.reload();
  assert.equal((await shownRun(page)).request.random_seed, 7);
});
