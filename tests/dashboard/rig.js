/** A real daemon and a headless Chromium, for one file of tests. */
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";

const PATIENCE_MS = 60000;

export async function startDaemon(environment = {}) {
  const data = mkdtempSync(join(tmpdir(), "robosolve-dashboard-"));
  const daemon = spawn(
    process.env.ROBOSOLVE_DAEMON ?? "build/robosolve",
    ["serve", "--listen", "127.0.0.1:0", "--data", data],
    { env: environment, stdio: ["ignore", "ignore", "pipe"] },
  );
  let log = "";
  const port = await new Promise((resolve, reject) => {
    daemon.on("error", reject).on("exit", () => reject(new Error(`The daemon ended: ${log}`)));
    daemon.stderr.on("data", (text) => {
      const found = /listening on \S+:(\d+)\D/.exec((log += text));
      if (found) resolve(found[1]);
    });
  });
  const stop = async () => {
    if (daemon.kill("SIGKILL")) await once(daemon, "exit");
    rmSync(data, { recursive: true });
  };
  return { url: `http://127.0.0.1:${port}/`, stop };
}

export const startBrowser = () =>
  chromium.launch({
    executablePath:
      process.env.CHROMIUM ??
      execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-gpu", "--disable-quic"],
  });

/** Waits until the page is there and its result is drawn. */
export async function settled(page) {
  await page.locator("main > *:not(noscript)").first().waitFor();
  await page.locator("[aria-busy=true]").waitFor({ state: "detached" });
}

/** The data of the chart with this description, and where its scales put things. */
export const chartOf = (page, description) =>
  page
    .getByRole("img", { name: description, exact: true })
    .first()
    .evaluate((canvas) => {
      const { data, scales, chartArea } = Chart.getChart(canvas);
      return {
        series: data.datasets.map(({ label, data: points }) => ({ label, points })),
        area: chartArea,
        x: [scales.x.min, scales.x.max],
        y: [scales.y.min, scales.y.max],
      };
    });

export const figureOf = (page, name) =>
  page.locator(`dt:text-is("${name}") + dd`).first().textContent();

/** The error that a screen reader would give with this control. */
export async function errorBeside(control) {
  const error = control.page().locator(`#${await control.getAttribute("aria-describedby")}`);
  await error.waitFor();
  return error.textContent();
}

export const fileOf = (name, text) => ({
  name,
  mimeType: "application/octet-stream",
  buffer: Buffer.from(text),
});

export function useDashboard(environment) {
  let daemon, browser;
  before(async () => {
    daemon = await startDaemon(environment);
    browser = await startBrowser();
  });
  after(() => Promise.all([browser?.close(), daemon?.stop()]));

  async function api(method, path, body, headers) {
    const response = await fetch(daemon.url + path, {
      method,
      headers,
      body: typeof body === "object" ? JSON.stringify(body) : body,
    });
    return response.json();
  }

  /** A test on a fresh page. It fails on any script error, breach of the content security policy
   * or request to another host. With SCREENSHOTS set to a folder, it leaves its last view there. */
  const pageTest = (name, body, options = {}) =>
    test(name, async () => {
      const context = await browser.newContext({
        viewport: { width: 1360, height: 900 },
        ...options,
      });
      context.setDefaultTimeout(PATIENCE_MS);
      await context.addInitScript(() => {
        let seed = 12345;
        Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
      });
      const page = await context.newPage();
      const faults = [];
      page.on("pageerror", (error) => faults.push(error.stack));
      page.on("console", (message) => {
        if (message.type() === "error" && !message.text().startsWith("Failed to load resource"))
          faults.push(message.text());
      });
      page.on("request", (request) => {
        if (!request.url().replace("blob:", "").startsWith(daemon.url))
          faults.push(`It asked for ${request.url()}`);
      });
      const open = async (address) => {
        await page.goto("about:blank");
        await page.goto(`${daemon.url}#/${address}`);
        await settled(page);
      };
      try {
        await body({ page, open, url: daemon.url });
      } finally {
        if (process.env.SCREENSHOTS)
          await page.screenshot({
            path: join(process.env.SCREENSHOTS, `${name.replace(/\W+/g, "-")}.png`),
            fullPage: true,
          });
        await context.close();
        assert.deepEqual(faults, []);
      }
    });

  /** The run behind the result on the page. */
  async function shownRun(page) {
    await settled(page);
    assert.deepEqual(await page.locator(".error:visible").allTextContents(), []);
    const link = await page.getByRole("link", { name: "Open this run" }).getAttribute("href");
    return api("GET", link.replace("#", "v1"));
  }

  return { api, pageTest, shownRun };
}
