/** Arms with their bodies: collisions, motions and weld programs. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { linkFrames } from "../../server/dashboard/pictures/frames.js";
import { copied, drop, exampleFile, figureOf, settled, useDashboard } from "./rig.js";

const { api, pageTest, shownRun } = useDashboard();

/** How many pixels of the solids have each look, and where the arm's are on average. */
const solidsOf = (page) =>
  page.locator(".arm canvas").evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const seen = { arm: 0, scene: 0, red: 0, armAcross: 0 };
    for (let byte = 0; byte < data.length; byte += 4) {
      const [red, , blue, opacity] = data.subarray(byte, byte + 4);
      const look = red > 2 * blue ? "red" : blue > 2 * red ? "arm" : "scene";
      if (opacity) seen[look]++;
      if (look === "arm") seen.armAcross += (byte / 4) % canvas.width;
    }
    return { ...seen, armAcross: seen.armAcross / seen.arm };
  });

test("the page's kinematics are the server's", async () => {
  await api("PUT", "v1/robots/rail", exampleFile("robots/rail_welder.urdf"), {
    "Content-Type": "application/xml",
  });
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2 ** 30 - 1;
  for (const { name } of (await api("GET", "v1/robots")).robots) {
    const robot = await api("GET", `v1/robots/${name}`);
    const joints = Array.from({ length: 20 }, () => robot.joints.map(random));
    const { poses } = await api("POST", "v1/ik/forward", { robot: name, joints });
    poses.forEach(({ position }, i) => {
      const tip = linkFrames(robot, joints[i]).at(-1).position;
      assert.ok(Math.hypot(...tip.map((value, axis) => value - position[axis])) < 1e-12, name);
    });
  }
});

pageTest(
  "an arm is drawn in its scene, and what collides is red and named",
  async ({ page, open }) => {
    await open("kinematics");
    const free = await solidsOf(page);
    assert.ok(free.arm > 10000 && free.scene > 10000 && free.red === 0);
    await page.getByLabel("Target position y").fill("0.2");
    const [{ status, collides }] = (await shownRun(page)).result.results;
    assert.equal(status, "collision");
    await page.getByText(`${collides[0]} touches ${collides[1]}`).waitFor();
    assert.ok((await solidsOf(page)).red > 1000);
  },
);

pageTest("an uploaded scene takes the place of the example's", async ({ page, open }) => {
  await open("kinematics");
  await drop(page, "empty cell.json", '{"objects": [], "floor": -0.1}', "scene");
  await page.getByRole("button", { name: "Upload" }).click();
  await page.getByText("Stored as empty_cell@1.").waitFor();
  const { scene, tool, attached } = (await shownRun(page)).request;
  assert.deepEqual([scene, tool, attached], ["empty_cell", undefined, undefined]);
  assert.equal((await solidsOf(page)).scene, 0);
});

pageTest(
  "a motion is played with a slider, and a failed one shows its fault",
  async ({ page, open }) => {
    await open("kinematics/motion");
    const { id, result } = await shownRun(page);
    const { positions } = result.trajectory;
    const [slider, copy] = [
      page.getByRole("slider", { name: "Time" }),
      page.getByRole("button", { name: /^Cop/ }).first(),
    ];
    const before = await solidsOf(page);
    await slider.press("End");
    assert.deepEqual(JSON.parse(await copied(copy)), positions.at(-1));
    assert.ok(Math.abs((await solidsOf(page)).armAcross - before.armAcross) > 20);
    await page.getByRole("button", { name: "One step back" }).click();
    assert.deepEqual(JSON.parse(await copied(copy)), positions.at(-2));
    await slider.press("Home");
    await page.getByRole("button", { name: "Play" }).click();
    await page.waitForFunction((input) => input.value === input.max, await slider.elementHandle());
    assert.equal((await api("GET", "v1/runs")).runs[0].id, id);

    await page.getByLabel("Moves").fill('[{"to": {"position": [0.5, -0.3, 0.3]}, "path": "line"}]');
    const { reason } = (await shownRun(page)).result;
    await page.getByText(reason).waitFor();
    assert.ok((await solidsOf(page)).red > 1000);
    assert.equal(await slider.count(), 0);

    await open("kinematics/motion");
    await page.getByRole("button", { name: "Reset" }).click();
    await page.locator(".travel").waitFor();
    await page.getByRole("combobox", { name: "Robot" }).selectOption("panda");
    await settled(page);
    assert.equal(await figureOf(page, "Status"), "planned");
  },
);

pageTest("a weld program shows its seams, and when the arc is on", async ({ page, open }) => {
  await open("weld/plan");
  const { trajectory, welds } = (await shownRun(page)).result;
  assert.equal(await page.locator(".arm .seam").count(), welds.length);
  const first = trajectory.arc.indexOf(true);
  await page.getByRole("slider", { name: "Time" }).fill(`${first}`);
  assert.match(await page.locator("output").textContent(), /arc on/);
  await page.getByRole("button", { name: "One step back" }).click();
  assert.match(await page.locator("output").textContent(), /arc off/);
});
