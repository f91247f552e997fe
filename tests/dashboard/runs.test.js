import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { chartOf, downloaded, exampleFile, runInShell, useDashboard } from "./rig.js";

const { api, pageTest } = useDashboard();
const LONG_TRAINING = { name: "slow", runs: 1000, epochs: 500 };
const startLongRun = async () =>
  (await api("POST", "v1/nmpc/train", LONG_TRAINING, { Prefer: "respond-async" })).run_id;
const simulate = (controller) =>
  api("POST", "v1/nmpc/simulate", { trajectory: "circle", controller });
const rowOf = (page, id) => page.getByRole("row").filter({ hasText: id });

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

pageTest(
  "a run's page follows it to its end, through a restart of the server",
  async ({ page, open, daemon }) => {
    const id = await startLongRun();
    await open(`runs/${id}`);
    await page.waitForFunction(() => document.querySelector("progress").value > 0);
    await daemon.stop();
    await page.getByText("What you see may be out of date").waitFor();
    await page.waitForFunction(
      () => getComputedStyle(document.querySelector(".results")).opacity < 0.5,
    );
    await daemon.start();
    await api("POST", `v1/runs/${id}/cancel`);
    await page.getByRole("button", { name: "Replay" }).waitFor();
    assert.equal(await page.locator(".badge").textContent(), "cancelled");
    assert.ok(await page.locator("#offline").isHidden());
    assert.equal(await page.getByRole("button", { name: "CSV" }).count(), 0);
  },
);

pageTest("runs are found by date, saved to the last, and deleted", async ({ page, open }) => {
  const ids = [];
  for (let i = 0; i < 1003; i++)
    ids.unshift((await api("POST", "v1/weld/predict", exampleFile("weld-predict.json"))).run_id);
  await open("runs?operation=weld/predict");
  await rowOf(page, ids[0]).getByText("weld_xiong2014@").waitFor();
  const csv = await downloaded(page.getByRole("button", { name: "List as CSV" }));
  assert.equal(csv.name, "runs.csv");
  assert.deepEqual(
    csv.text
      .trim()
      .split("\n")
      .map((line) => line.split(",")[0]),
    ["id", ...ids],
  );
  const json = await downloaded(page.getByRole("button", { name: "List as JSON" }));
  assert.deepEqual(
    JSON.parse(json.text).runs.map(({ id }) => id),
    ids,
  );

  await page.getByLabel("To time").fill("00:00");
  await page.getByText("There are no such runs.").waitFor();
  await page.getByLabel("To time").fill("");
  await page.getByLabel("To day").fill("2001-02-03");
  await page.getByText("There are no such runs.").waitFor();
  await page.getByLabel("From day").fill("2001-02-03");
  await page.getByLabel("To day").fill(new Date().toLocaleDateString("sv"));
  await rowOf(page, ids[0]).getByRole("button", { name: "Delete" }).click();
  await rowOf(page, ids[0]).waitFor({ state: "detached" });
  const other = await simulate("rk4");
  await page.getByRole("button", { name: "Delete all these" }).click();
  await page.getByText("There are no such runs.").waitFor();
  assert.equal((await api("GET", `v1/runs/${other.run_id}`)).status, "succeeded");
});

pageTest(
  "the list is filtered and paged, and its address keeps the place",
  async ({ page, open }) => {
    const ids = [];
    for (let i = 0; i < 52; i++)
      ids.push((await api("POST", "v1/ik/forward", exampleFile("ik-forward.json"))).run_id);
    const other = await simulate("rk4");
    await open("runs");
    await page.getByLabel("Operation").selectOption("ik/forward");
    await rowOf(page, other.run_id).waitFor({ state: "detached" });
    await page.getByRole("button", { name: "Older" }).click();
    await page.reload();
    await rowOf(page, ids[0]).waitFor();
    assert.deepEqual(await page.locator("tbody td > a").allTextContents(), [ids[1], ids[0]]);
  },
);

pageTest("a run is downloaded and replayed", async ({ page, open }) => {
  const { run_id: id, mean_error: meanError, steps } = await simulate("adaptive");
  await open("runs");
  const { text: csv } = await downloaded(rowOf(page, id).getByRole("button", { name: "CSV" }));
  assert.equal(csv.trim().split("\n").length, steps + 1);
  const { text: json } = await downloaded(rowOf(page, id).getByRole("button", { name: "JSON" }));
  assert.equal(JSON.parse(json).mean_error, meanError);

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
  const differing = runs[0].trace.y.filter((y, i) => y !== runs[1].trace.y[i]).length;
  await page
    .getByRole("row", { name: `trace.y[] ${differing} of ${runs[0].steps} differ` })
    .waitFor();
});

pageTest("two arms are compared under their own joints' names", async ({ page, open }) => {
  const ids = [];
  for (const robot of ["ur5", "panda"])
    ids.push(
      (await api("POST", "v1/ik/solve", { robot, targets: [{ position: [0.4, 0.1, 0.4] }] }))
        .run_id,
    );
  await open(`runs/${ids.join("/")}`);
  for (const [i, robot] of ["ur5", "panda"].entries())
    assert.deepEqual(
      (await page.locator(".exact").nth(i).locator("th").allTextContents()).slice(3),
      (await api("GET", `v1/robots/${robot}`)).joints.map(({ name }) => name),
    );
});

pageTest(
  "a run is drawn, and repeated by its command, with the version that it used",
  async ({ page, open }) => {
    const upload = (name, a) =>
      api("PUT", "v1/robots/lever", { dh: [{ name, a, alpha: 0, d: 0 }] });
    await upload("first", 1);
    const { run_id: id, results } = await api("POST", "v1/ik/solve", {
      robot: "lever",
      targets: [{ position: [0, 1, 0] }],
    });
    await upload("second", 2);
    await open(`runs/${id}`);
    assert.equal(await page.getByRole("columnheader").last().textContent(), "first");
    assert.deepEqual(
      (await runInShell(await page.locator(".curl").textContent())).results,
      results,
    );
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
  for (const [collection, type] of [
    ["datasets", "text/csv"],
    ["robots", "application/xml"],
    ["scenes", "application/json"],
  ])
    for (const name of readdirSync(new URL(collection, examples)))
      await api(
        "PUT",
        `v1/${collection}/${name.split(".")[0]}`,
        exampleFile(`${collection}/${name}`),
        {
          "Content-Type": type,
        },
      );
  await open("runs");
  for (const name of readdirSync(examples).filter((file) => file.endsWith(".json"))) {
    // On a slow disk a control step is answered without its id.
    let id = null;
    while (id === null)
      id = (await api("POST", `v1/${name.split(".")[0].replace("-", "/")}`, exampleFile(name)))
        .run_id;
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
