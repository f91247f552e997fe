import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { chartOf, useDashboard } from "./rig.js";

const { api, pageTest } = useDashboard();
const LONG_TRAINING = { name: "slow", runs: 1000, epochs: 500 };
const startLongRun = async () =>
  (await api("POST", "v1/nmpc/train", LONG_TRAINING, { Prefer: "respond-async" })).run_id;
const simulate = (controller) =>
  api("POST", "v1/nmpc/simulate", { trajectory: "circle", controller });
const rowOf = (page, id) => page.getByRole("row").filter({ hasText: id });

async function downloaded(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
  return readFileSync(await download.path(), "utf8");
}

pageTest("the list is live: a run appears, progresses and is cancelled", async ({ page, open }) => {
  await open("runs");
  await page.getByText("There are no such runs.").waitFor();
  const id = await startLongRun();
  const cancel = rowOf(page, id).getByRole("button", { name: "Cancel" });
  await cancel.focus();
  await simulate("rk4");
  await page.getByRole("cell", { name: "nmpc/simulate" }).waitFor();
  await page.waitForFunction(() => document.querySelector("progress").value > 0);
  await page.keyboard.press("Enter");
  await rowOf(page, id).getByText("cancelled").waitFor();
  assert.equal((await api("GET", `v1/runs/${id}`)).status, "cancelled");
});

pageTest("a run's page follows it to its end", async ({ page, open }) => {
  const id = await startLongRun();
  await open(`runs/${id}`);
  await page.waitForFunction(() => document.querySelector("progress").value > 0);
  await api("POST", `v1/runs/${id}/cancel`);
  await page.getByRole("button", { name: "Replay" }).waitFor();
  assert.equal(await page.locator(".badge").textContent(), "cancelled");
});

pageTest(
  "the list is filtered and paged, and its address keeps the place",
  async ({ page, open }) => {
    const ids = [];
    for (let i = 0; i < 52; i++)
      ids.push(
        (await api("POST", "v1/nmpc/step", { trajectory: "circle", t: i, state: [0, 0, 0] }))
          .run_id,
      );
    const other = await simulate("rk4");
    await open("runs");
    await page.getByLabel("Operation").selectOption("nmpc/step");
    await rowOf(page, other.run_id).waitFor({ state: "detached" });
    await page.getByRole("button", { name: "Older" }).click();
    await page.reload();
    await rowOf(page, ids[0]).waitFor();
    assert.deepEqual(await page.locator("tbody a").allTextContents(), [ids[1], ids[0]]);
  },
);

pageTest("a run is downloaded and replayed", async ({ page, open }) => {
  const { run_id: id, mean_error: meanError, steps } = await simulate("adaptive");
  await open("runs");
  const csv = await downloaded(page, rowOf(page, id).getByRole("button", { name: "CSV" }));
  assert.equal(csv.trim().split("\n").length, steps + 1);
  const json = await downloaded(page, rowOf(page, id).getByRole("button", { name: "JSON" }));
  assert.equal(JSON.parse(json).mean_error, meanError);
  assert.ok(
    (await downloaded(page, page.getByRole("button", { name: "List as CSV" }))).includes(id),
  );

  await page.getByRole("link", { name: id }).click();
  await page.getByRole("heading", { name: "nmpc/simulate" }).waitFor();
  const original = await chartOf(page, "Path");
  await page.getByRole("button", { name: "Replay" }).click();
  await page.getByText(`Run ${id}`).waitFor({ state: "detached" });
  assert.deepEqual((await chartOf(page, "Path")).series, original.series);
});

pageTest("two runs are laid over each other", async ({ page, open }) => {
  const runs = [await simulate("rk4"), await simulate("adaptive")];
  await open("runs");
  for (const run of runs) await page.getByLabel(`Compare run ${run.run_id}`).check();
  await page.getByRole("button", { name: "Compare two" }).click();
  const { series } = await chartOf(page, "Path");
  ["A", "B"].forEach((name, i) =>
    assert.deepEqual(
      series.find(({ label }) => label === name).points.map(({ y }) => y),
      runs[i].trace.y,
    ),
  );
  await page.getByRole("row", { name: "controller rk4 adaptive" }).waitFor();
});

pageTest(
  "a run is drawn with the robot that it used, not a later version",
  async ({ page, open }) => {
    const upload = (name, a) =>
      api("PUT", "v1/robots/lever", { dh: [{ name, a, alpha: 0, d: 0 }] });
    await upload("first", 1);
    const { run_id: id } = await api("POST", "v1/ik/solve", {
      robot: "lever",
      targets: [{ position: [0, 1, 0] }],
    });
    await upload("second", 2);
    await open(`runs/${id}`);
    assert.equal(await page.getByRole("columnheader").last().textContent(), "first");
  },
);

pageTest(
  "a result too large to come with its run is drawn all the same",
  async ({ page, open }) => {
    const { run_id: id } = await api("POST", "v1/nmpc/simulate", {
      trajectory: "circle",
      duration: 3000,
    });
    assert.equal((await api("GET", `v1/runs/${id}`)).result, null);
    await open(`runs/${id}`);
    assert.ok((await chartOf(page, "Error")).x[1] > 2999);
    await open("runs/12");
    assert.match(await page.getByRole("alert").textContent(), /no run '12'/);
  },
);

pageTest("every example's run can be shown and compared", async ({ page, open }) => {
  const examples = new URL("../../examples/", import.meta.url);
  const read = (name) => readFileSync(new URL(name, examples), "utf8");
  for (const [collection, type] of [
    ["datasets", "text/csv"],
    ["robots", "application/xml"],
  ])
    for (const name of readdirSync(new URL(collection, examples)))
      await api("PUT", `v1/${collection}/${name.split(".")[0]}`, read(`${collection}/${name}`), {
        "Content-Type": type,
      });
  await open("runs");
  for (const name of readdirSync(examples).filter((file) => file.endsWith(".json"))) {
    const { run_id: id } = await api(
      "POST",
      `v1/${name.split(".")[0].replace("-", "/")}`,
      read(name),
    );
    for (const [address, sign] of [
      [id, `Run ${id}`],
      [`${id}/${id}`, `B: ${id}`],
    ]) {
      await page.evaluate((hash) => (location.hash = hash), `#/runs/${address}`);
      await page.getByText(sign).waitFor();
      assert.deepEqual(await page.locator(".notice.bad").allTextContents(), [], name);
    }
  }
});
