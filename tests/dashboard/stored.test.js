import assert from "node:assert/strict";
import { downloaded, drop, follow, useDashboard } from "./rig.js";

const { api, pageTest, shownRun } = useDashboard();
const rowOf = (page, name) =>
  page.getByRole("row").filter({ has: page.getByRole("link", { name, exact: true }) });

pageTest("versions are uploaded, used, downloaded, shared and deleted", async ({ page, open }) => {
  await open("stored/trajectories");
  assert.equal(await rowOf(page, "circle").getByRole("button", { name: "Delete" }).count(), 0);
  for (const version of [1, 2, 3]) {
    await drop(page, "aisle.csv", `x,y\n0,0\n${version},0\n`);
    await page.getByRole("button", { name: "Upload" }).click();
    await page.getByText(`Stored as aisle@${version}.`).waitFor();
  }
  await rowOf(page, "aisle").getByRole("button", { name: "Share" }).click();
  await rowOf(page, "aisle").getByText("everyone").waitFor();
  await follow(page, "aisle");
  assert.deepEqual(
    await downloaded(rowOf(page, "aisle@1").getByRole("button", { name: "Download" })),
    {
      name: "aisle-1.csv",
      text: "x,y\n0,0\n1,0\n",
    },
  );
  await rowOf(page, "aisle@3").getByRole("button", { name: "Delete" }).click();
  await rowOf(page, "aisle@3").waitFor({ state: "detached" });
  assert.deepEqual((await api("GET", "v1/trajectories/aisle")).versions, [1, 2]);

  await rowOf(page, "aisle@1").getByRole("link", { name: "Use" }).click();
  await page.getByLabel("Gain").waitFor();
  assert.equal((await shownRun(page)).input, "aisle@1");

  await follow(page, "Stored");
  await follow(page, "Trajectories");
  await rowOf(page, "aisle").getByRole("button", { name: "Delete" }).click();
  await rowOf(page, "aisle").waitFor({ state: "detached" });
  assert.equal((await api("GET", "v1/trajectories/aisle")).status, 404);
});

pageTest("every built-in has a page", async ({ page, open }) => {
  await open("stored");
  for (const collection of await page.locator(".tabs a").allTextContents())
    for (const { name } of (await api("GET", `v1/${collection.toLowerCase()}`))[
      collection.toLowerCase()
    ]) {
      await page.evaluate(
        (hash) => (location.hash = hash),
        `#/stored/${collection.toLowerCase()}/${name}`,
      );
      await page.getByRole("heading", { name: `Versions of ${name}`, exact: true }).waitFor();
    }
});
