import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { settled, useDashboard } from "./rig.js";

const token = randomUUID();
const { pageTest } = useDashboard({ ROBOSOLVE_TOKEN: token });

pageTest("a token is asked for, kept out of sight, and forgotten", async ({ page, url }) => {
  const dialog = page.getByRole("dialog");
  const give = async (text) => {
    await dialog.getByRole("textbox").fill(text);
    await page.keyboard.press("Enter");
  };
  await page.goto(`${url}#/tracking/study`);
  await give("wrong");
  assert.match(await dialog.getByRole("alert").textContent(), /token/);
  await give(` ${token} `);
  await settled(page);
  await page.getByRole("img", { name: "Mean tracking error" }).waitFor();
  assert.match(await page.locator(".curl").textContent(), /Bearer \$ROBOSOLVE_TOKEN/);
  assert.ok(!(await page.content()).includes(token));
  assert.equal(await page.evaluate(() => localStorage.length), 0);

  await page.getByRole("link", { name: "Open this run" }).click();
  await page.reload();
  await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "CSV" }).click(),
  ]);

  await page.getByRole("button", { name: "Forget token" }).click();
  await dialog.waitFor();
});

pageTest("without a token the page says what is missing", async ({ page, url }) => {
  await page.goto(url);
  await page.getByRole("dialog").press("Escape");
  assert.match(await page.locator("main .notice").textContent(), /token/);
});
