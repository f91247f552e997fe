import assert from "node:assert/strict";
import { useDashboard } from "./rig.js";

const { api, pageTest } = useDashboard();

pageTest(
  "every route of the reference is listed, and unfolds to its last field",
  async ({ page, open }) => {
    const { paths } = await api("GET", "assets/vendor/openapi.json");
    const routeCount = Object.values(paths)
      .flatMap(Object.values)
      .filter((item) => item.responses).length;
    await open("api");
    assert.ok(routeCount > 30);
    assert.equal(await page.locator(".route").count(), routeCount);
    await page.evaluate(async () => {
      for (let folded; (folded = [...document.querySelectorAll("details:not([open])")]).length;)
        await Promise.all(
          folded.map(
            (details) =>
              new Promise((resolve) => Object.assign(details, { ontoggle: resolve, open: true })),
          ),
        );
    });
    assert.doesNotMatch(await page.locator("main").textContent(), /undefined|\[object /);
    await open("api");
  },
);

pageTest(
  "a route is found, with its fields' units, defaults and limits",
  async ({ page, open }) => {
    await open("api");
    await page.getByLabel("Find a route").fill("follow/step");
    const route = page.locator(".route:visible");
    await route.locator("summary").press("Enter");
    const distance = route.locator(".member", {
      has: page.locator(":scope > code:text-is('distance')"),
    });
    assert.match(await distance.textContent(), /default 1\.2.*0\.1 to 50.*Metres/);
  },
);

pageTest(
  "a field is found by name, with its own meaning and that of its type",
  async ({ page, open }) => {
    await open("api");
    assert.match(await page.locator("main").textContent(), /Authorization: Bearer/);
    await page.getByLabel("Find a route or a field").fill("previous_control");
    assert.match(await page.locator(".route:visible").textContent(), /nmpc\/solve/);
    assert.match(
      await page.locator(".member:visible").textContent(),
      /now in force.*m\/s and rad\/s/,
    );
  },
);
