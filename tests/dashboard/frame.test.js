/** What every page shares: errors, curl, the keyboard, tablets and themes. */
import assert from "node:assert/strict";
import { copied, errorBeside, isFirefox, runInShell, settled, useDashboard } from "./rig.js";

const { pageTest, shownRun } = useDashboard();
const JOBS = ["tracking", "kinematics", "weld", "exercise", "following"];

pageTest("each job's curl command gives the page's answer", async ({ page, open }) => {
  for (const job of JOBS) {
    await open(job);
    const { result } = await shownRun(page);
    const answer = await runInShell(
      await copied(page.getByRole("button", { name: "Copy" }).last()),
    );
    assert.deepEqual(
      { ...answer, run_id: result.run_id, compute_us: result.compute_us },
      result,
      job,
    );
  }
});

pageTest("users' text stays text in a command and in an error", async ({ page, open }) => {
  await open("exercise");
  const name = "<b>'$(echo x)'&`";
  await page.getByText("More", { exact: true }).click();
  await page.getByLabel("Other fields").fill(JSON.stringify({ time_column: name }));
  await settled(page);
  assert.ok((await page.locator(".error:visible").textContent()).includes(name));
  assert.ok((await runInShell(await page.locator(".curl").textContent())).detail.includes(name));
});

pageTest("an error stands beside its field until it is mended", async ({ page, open }) => {
  await open("tracking");
  const delay = page.getByLabel("Delay");
  await delay.fill("99");
  assert.match(await errorBeside(delay), /^Delay must/);
  assert.equal(await delay.getAttribute("aria-invalid"), "true");
  assert.equal(await page.locator(".results.stale").count(), 1);
  await delay.fill("0.2");
  assert.equal((await shownRun(page)).request.plant.delay, 0.2);

  await page.getByLabel("Start y").fill("");
  assert.match(await errorBeside(page.getByLabel("Start y")), /Give all of/);
  await page.getByLabel("Start y").fill("0");

  await page.getByText("More", { exact: true }).click();
  const other = page.getByLabel("Other fields");
  await other.fill('{"plant": {"integrater": "euler"}}');
  await settled(page);
  assert.match(await errorBeside(other), /integrator/);
  await other.fill('{"plant": {"integrator": "euler"}}');
  const { plant } = (await shownRun(page)).request;
  assert.deepEqual([plant.integrator, plant.delay], ["euler", 0.2]);
});

pageTest("the keyboard alone reaches a page and changes a setting", async ({ page, open }) => {
  async function tabTo(control) {
    await control.waitFor();
    for (
      let presses = 0;
      !(await control.evaluate((own) => own === document.activeElement));
      presses++
    ) {
      assert.ok(presses < 30, "Tab does not reach it.");
      await page.keyboard.press("Tab");
    }
  }
  await open("runs");
  await tabTo(page.getByRole("link", { name: "Weld" }));
  await page.keyboard.press("Enter");
  await tabTo(page.getByRole("slider", { name: "Voltage" }));
  await page.keyboard.press("End");
  assert.equal((await shownRun(page)).request.inputs[0].voltage_v, 22);
  await tabTo(page.getByRole("link", { name: "Open this run" }));
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "weld/predict" }).waitFor();
});

pageTest(
  "every page fits a tablet, and every control has a name",
  async ({ page, open }) => {
    for (const address of ["runs", "stored", "weld/recommend", "exercise/train", ...JOBS]) {
      await open(address);
      assert.ok(
        await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
        address,
      );
      const nameless = await page
        .locator("input, select, textarea")
        .evaluateAll(
          (controls) =>
            controls.filter((control) => !control.ariaLabel && !control.labels.length).length,
        );
      assert.equal(nameless, 0, address);
    }
  },
  { viewport: { width: 768, height: 1024 }, hasTouch: !isFirefox },
);

pageTest(
  "the theme is the system's until one is chosen, and charts follow it",
  async ({ page, open }) => {
    const colors = () =>
      page.evaluate(() => ({
        page: Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)),
        line: Chart.getChart(document.querySelector("canvas")).data.datasets[0].borderColor,
      }));
    await open("tracking");
    const dark = await colors();
    await page.getByRole("button", { name: "Use the light theme" }).click();
    const light = await colors();
    assert.ok(dark.page < 50 && light.page > 200 && dark.line !== light.line);
    await open("tracking");
    assert.deepEqual(await colors(), light);
  },
  { colorScheme: "dark", skip: isFirefox && "Firefox cannot be told the system's theme" },
);

pageTest(
  "a build without the chart library says which package to install",
  async ({ page, open }) => {
    await page.route("**/chart.min.js", (route) =>
      route.fulfill({ status: 404, contentType: "text/javascript" }),
    );
    await open("tracking");
    assert.equal((await shownRun(page)).status, "succeeded");
    assert.match(await page.locator("chart-box").first().textContent(), /libjs-chart\.js/);
  },
);
