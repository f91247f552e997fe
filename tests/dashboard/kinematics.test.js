import assert from "node:assert/strict";
import { test } from "node:test";
import { anglesOf, anglesOfAxes, axesOf } from "../../server/dashboard/pictures/rotation.js";
import { chartOf, copied, errorBeside, figureOf, drop, settled, useDashboard } from "./rig.js";

const { api, pageTest, shownRun } = useDashboard();

const armPoints = (page) => page.locator(".arm .spine").getAttribute("points");

async function assertTipAtTarget(page) {
  const [x, y] = (await armPoints(page)).split(" ").at(-1).split(",");
  const target = page.locator(".arm .target");
  assert.ok(
    Math.hypot(x - (await target.getAttribute("cx")), y - (await target.getAttribute("cy"))) < 0.01,
  );
}

pageTest(
  "each solution is drawn and reaches the target, however the arm is turned",
  async ({ page, open }) => {
    await open("kinematics");
    const [{ solutions }] = (await shownRun(page)).result.results;
    assert.ok(solutions.length > 1);
    assert.equal(await page.locator(".arm .ghost").count(), solutions.length - 1);
    const views = [await armPoints(page)];
    for (const change of [
      () => page.locator("tbody button[aria-pressed]").last().click(),
      () => page.locator(".arm").press("ArrowLeft"),
      () =>
        page.locator(".arm").dragTo(page.locator(".arm"), { targetPosition: { x: 300, y: 200 } }),
    ]) {
      await change();
      await assertTipAtTarget(page);
      views.push(await armPoints(page));
    }
    assert.equal(new Set(views).size, 4);
  },
);

pageTest("another robot comes with a target that it can reach", async ({ page, open }) => {
  await open("kinematics");
  for (const [robot, lastJoint] of [
    ["panda", /7/],
    ["ur5", /wrist_3/],
  ]) {
    await page.getByRole("combobox", { name: "Robot" }).selectOption(robot);
    await page.getByRole("columnheader", { name: lastJoint }).waitFor();
    assert.equal((await shownRun(page)).result.results[0].status, "solved");
    await assertTipAtTarget(page);
  }
});

pageTest(
  "a typed target stays with another robot, and its joints are exact",
  async ({ page, open }) => {
    await open("kinematics");
    for (const [axis, value] of Object.entries({ x: "0.4", y: "0.1", z: "0.5" }))
      await page.getByLabel(`Target position ${axis}`).fill(value);
    const { targets } = (await shownRun(page)).request;
    await page.getByRole("combobox", { name: "Robot" }).selectOption("panda");
    const { request, result } = await shownRun(page);
    assert.deepEqual([request.robot, request.targets], ["panda", targets]);
    const [joints] = result.results[0].solutions;
    const row = page.locator("tbody tr").first();
    assert.deepEqual((await row.locator("td").allTextContents()).slice(3).map(Number), joints);
    assert.deepEqual(JSON.parse(await copied(row.getByRole("button", { name: "Copy" }))), joints);
    assert.deepEqual((await api("GET", "v1/runs?operation=ik/forward")).runs, []);
  },
);

pageTest("a target out of reach shows the closest attempt as such", async ({ page, open }) => {
  await open("kinematics");
  await page.getByLabel("Target position x").fill("1.5");
  await settled(page);
  assert.equal(await figureOf(page, "Status"), "not found");
  await page.getByText("Closest attempt").waitFor();
});

const joint = (name, parent, child, xyz, axis) =>
  `<joint name="${name}" type="revolute"><parent link="${parent}"/><child link="${child}"/><origin xyz="${xyz}"/>
   <axis xyz="${axis}"/><limit lower="-2" upper="2" effort="1" velocity="1"/></joint>`;
const FORKED_ARM = `<robot name="fork">${["base", "post", "arm", "left", "right"].map((name) => `<link name="${name}"/>`).join("")}
  ${joint("&lt;img src=x&gt;", "base", "post", "0 0 0.2", "0 0 1")}${joint("lift", "post", "arm", "0 0 0.3", "0 1 0")}
  ${joint("a", "arm", "left", "0.4 0.1 0", "0 1 0")}${joint("b", "arm", "right", "0.4 -0.1 0", "0 1 0")}</robot>`;

pageTest("a URDF is uploaded and solved for, with its names as text", async ({ page, open }) => {
  await open("kinematics");
  await drop(page, "fork.urdf", FORKED_ARM);
  assert.match(await errorBeside(page.getByRole("combobox", { name: "Robot" })), /Press Upload/);
  await page.getByLabel("Tip link").fill("middle");
  await page.getByRole("button", { name: "Upload" }).click();
  assert.match(await errorBeside(page.getByLabel("Tip link")), /middle/);

  assert.deepEqual(await page.locator(".suggestions button").allTextContents(), ["left", "right"]);
  await page.getByRole("button", { name: "left" }).click();
  await page.getByRole("button", { name: "Upload" }).click();
  await page.getByRole("columnheader", { name: "<img src=x>" }).waitFor();
  assert.equal((await shownRun(page)).result.results[0].status, "solved");
  await assertTipAtTarget(page);
  assert.equal(await page.locator("main img").count(), 0);
});

pageTest("a kinematic network is trained", async ({ page, open }) => {
  await open("kinematics/train");
  await page.getByLabel("Generations").fill("30");
  await page.getByRole("button", { name: "Train" }).click();
  const { result } = await shownRun(page);
  assert.deepEqual((await chartOf(page, "Error of each joint")).series[0].points, result.joint_mse);
  assert.equal((await chartOf(page, "Convergence")).series[0].points.length, 30);
});

test("a quaternion and its angles are one rotation, at a pitch of 90 degrees too", () => {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2 ** 30 - 1;
  const drawn = Array.from({ length: 200 }, () => Array.from({ length: 4 }, random));
  for (const quaternion of [[0, 1, 0, 1], [1, -1, 1, 1], [1, 1, -1, 1], [1, 0, 0, 0], ...drawn]) {
    const [x, y, z, w] = quaternion.map((part) => part / Math.hypot(...quaternion));
    const expected = [
      1 - 2 * (y * y + z * z),
      2 * (x * y + z * w),
      2 * (x * z - y * w),
      2 * (x * y - z * w),
      1 - 2 * (x * x + z * z),
      2 * (y * z + x * w),
    ];
    const axes = axesOf(anglesOfAxes(axesOf(anglesOf({ quaternion_xyzw: quaternion })))).flat();
    expected.forEach((value, i) => assert.ok(Math.abs(axes[i] - value) < 1e-12, `${quaternion}`));
  }
});
