import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { downloaded, follow, settled, useDashboard } from "./rig.js";

const token = randomUUID();
const { api, pageTest } = useDashboard({ ROBOSOLVE_TOKEN: token });

async function give(page, text) {
  await page.getByRole("dialog").getByRole("textbox").fill(text);
  await page.keyboard.press("Enter");
}

pageTest("a token is asked for, kept out of sight, and forgotten", async ({ page, url }) => {
  const dialog = page.getByRole("dialog");
  await page.goto(`${url}#/tracking/study`);
  await give(page, "wrong");
  assert.match(await dialog.getByRole("alert").textContent(), /token/);
  await give(page, ` ${token} `);
  await settled(page);
  await page.getByRole("img", { name: "Mean tracking error" }).waitFor();
  assert.match(await page.locator(".curl").textContent(), /Bearer \$ROBOSOLVE_TOKEN/);
  assert.ok(!(await page.content()).includes(token));
  assert.equal(await page.evaluate(() => localStorage.length), 0);

  await page.getByRole("link", { name: "Open this run" }).click();
  await page.reload();
  assert.match((await downloaded(page.getByRole("button", { name: "CSV" }))).text, /^experiment,/);

  await page.getByRole("button", { name: "Forget token" }).click();
  await dialog.waitFor();
});

pageTest("without a token the page says what is missing", async ({ page, url }) => {
  await page.goto(url);
  await page.getByRole("dialog").press("Escape");
  assert.match(await page.locator("main .notice").textContent(), /token/);
});

pageTest(
  "the header follows a change of token, and the form stays",
  async ({ page, url, daemon }) => {
    await page.goto(url);
    await give(page, daemon.token("create", "first"));
    await page.getByLabel("Gain").fill("0.8");
    await page.getByRole("link", { name: "first · user" }).waitFor();
    await settled(page);
    const second = daemon.token("create", "second");
    daemon.token("revoke", "first");
    await give(page, second);
    await page.getByRole("link", { name: "second · user" }).waitFor();
    assert.equal(await page.getByLabel("Gain").inputValue(), "0.8");
  },
);

pageTest(
  "a viewer lands on the runs, and is offered only what the role allows",
  async ({ page, url, daemon }) => {
    const request = { robot: "ur5", targets: [{ position: [0.4, 0.1, 0.4] }] };
    const { run_id: id } = await api("POST", "v1/ik/solve", request, {
      Authorization: `Bearer ${token}`,
    });
    await page.goto(url);
    await give(page, daemon.token("create", "wall", "--role", "viewer"));
    await follow(page, id);
    await page.locator(".arm").waitFor();
    assert.equal(await page.getByRole("button", { name: /Replay|Delete/ }).count(), 0);
    await follow(page, "Weld");
    await page.getByRole("row", { name: /^user Compute/ }).waitFor();
    assert.equal(await page.locator("main form").count(), 0);
  },
);
