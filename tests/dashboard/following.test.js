import assert from "node:assert/strict";
import { chartOf, drop, errorBeside, useDashboard } from "./rig.js";

const { pageTest, shownRun } = useDashboard();
const SCENE = "Tracks, predictions and their radii";

pageTest("tracks are drawn with their predictions and radii", async ({ page, open }) => {
  await open("following");
  const {
    request,
    result: {
      results: [{ predictions }],
    },
  } = await shownRun(page);
  const { series } = await chartOf(page, SCENE);
  assert.deepEqual(
    series[0].points.map(({ x }) => x),
    request.tracks[0].x,
  );
  assert.deepEqual(series[1].points, predictions);
  const [inside, outside] = await page
    .getByRole("img", { name: SCENE })
    .evaluate((canvas, { x, y, radius }) => {
      const { scales, ctx } = Chart.getChart(canvas);
      // The least opacity in a patch, since a line of the grid may cross it.
      const opacity = (share) => {
        const patch = ctx.getImageData(
          scales.x.getPixelForValue(x + share * radius) - 2,
          scales.y.getPixelForValue(y) - 2,
          4,
          4,
        );
        return Math.min(...patch.data.filter((_, i) => i % 4 === 3));
      };
      return [opacity(0.88), opacity(1.12)];
    }, predictions.at(-1));
  assert.ok(inside > 0 && outside === 0);
});

pageTest(
  "tracks come from a CSV, and its run is drawn again from its link",
  async ({ page, open }) => {
    await open("following");
    const rows = [0, 1, 2, 3, 4].flatMap((i) => [
      `"<i>b, c</i>",${0.3 * i},${0.3 * i},1`,
      `a,${0.3 * i},2,${-0.3 * i}`,
    ]);
    await drop(page, "people.csv", ["id,t,x,y", ...rows].join("\n"));
    const { id, query } = await shownRun(page);
    assert.equal(query?.robot, undefined);
    const { series } = await chartOf(page, SCENE);
    assert.ok(
      series.find(({ label }) => label.includes("<i>b, c</i>")).points.every(({ y }) => y === 1),
    );
    await open(`runs/${id}`);
    assert.deepEqual((await chartOf(page, SCENE)).series, series);
  },
);

pageTest("1,2 as horizons is refused, since it may be one or two", async ({ page, open }) => {
  await open("following");
  const horizons = page.getByLabel("Horizons");
  await horizons.fill("1,2");
  assert.match(await errorBeside(horizons), /two ways/);
  await horizons.fill("1;2");
  assert.deepEqual((await shownRun(page)).request.horizons, [1, 2]);
});

pageTest("a table of tracks takes a unit of time", async ({ page, open }) => {
  await open("following");
  await drop(page, "fast clock.csv", "t,x,y\n0,0,0\n500,0.5,0\n1000,1,0\n");
  await page.getByLabel("Unit of time").selectOption("ms");
  assert.ok(Math.abs((await shownRun(page)).result.results[0].speed - 1) < 0.05);
});

pageTest("of many tracks, those that are present are drawn", async ({ page, open }) => {
  await open("following");
  const rows = Array.from({ length: 45 }, (_, track) =>
    [0, 0.3].map((t) => [track, (track < 42 ? 0 : 9) + t, t, track]),
  );
  await drop(page, "crowd.csv", ["track,t,x,y", ...rows.flat()].join("\n"));
  await page.getByLabel("Now").fill("9.3");
  await page
    .getByText("3 of the 3 tracks that are present, and 37 of the 42 that are lost")
    .waitFor();
  const { series } = await chartOf(page, SCENE);
  assert.equal(series.find(({ label }) => label.endsWith("Person 44")).points[0].y, 44);
});

pageTest("training shows the membership functions before and after", async ({ page, open }) => {
  await open("following/train");
  assert.equal(await page.getByRole("img", { name: "Membership functions of" }).count(), 5);
  await page.getByRole("button", { name: "Train" }).click();
  const [
    {
      input,
      range: [low, high],
      before,
      after,
    },
  ] = (await shownRun(page)).result.membership_functions;
  const { series } = await chartOf(page, `Membership functions of ${input}`);
  for (const [knots, { points }] of [
    [after, series[0]],
    [before, series[3]],
  ])
    knots.forEach((knot, i) =>
      assert.ok(Math.abs((2 * (points[i + 1].x - low)) / (high - low) - 1 - knot) < 1e-9),
    );
});
