/** A real daemon and a headless browser, for one file of tests. TEST_BROWSER chooses chromium or
 * firefox, and with TEST_PREFIX the browser reaches the daemon through a proxy, under that path. */
import assert from "node:assert/strict";
import { exec, execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { promisify } from "node:util";
import { chromium, firefox } from "playwright-core";
import { startDaemon, startProxy } from "./servers.js";

const PATIENCE_MS = Number(process.env.TEST_PATIENCE_MS ?? 60000);
export const isFirefox = process.env.TEST_BROWSER === "firefox";

const pathOf = (program) =>
  execFileSync("sh", ["-c", `command -v ${program}`], { encoding: "utf8" }).trim();

const startBrowser = () =>
  isFirefox
    ? firefox.launch({
        channel: "moz-firefox",
        executablePath: process.env.FIREFOX ?? pathOf("firefox-esr"),
      })
    : chromium.launch({
        executablePath: process.env.CHROMIUM ?? pathOf("chromium"),
        args: ["--disable-gpu", "--disable-quic"],
      });

/** Firefox ESR cannot be told to emulate these. Playwright from 1.65 on tells it even so. */
const NO_MEDIA_EMULATION = {
  colorScheme: null,
  reducedMotion: null,
  forcedColors: null,
  contrast: null,
};

/** In Firefox, Playwright fills a number box by adding to what it holds, so empty it first. */
function mendFilling(page) {
  const locators = Object.getPrototypeOf(page.locator("body"));
  const fill = (locators.plainFill ??= locators.fill);
  locators.fill = async function (text) {
    if (text) await this.evaluate((control) => control.type === "number" && (control.value = ""));
    return fill.call(this, text);
  };
}

/** Waits until the page is there and its result is drawn. */
export async function settled(page) {
  await page.locator("main > *:not(noscript)").first().waitFor();
  await page.waitForFunction(() => !document.querySelector("[aria-busy=true]"));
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

export const exampleFile = (name) =>
  readFileSync(new URL(`../../examples/${name}`, import.meta.url), "utf8");

/** Drops a file on the zone with this text, or on the first. */
export const drop = (page, name, content, prompt = "") =>
  page
    .locator(".drop", { hasText: prompt })
    .first()
    .evaluate(
      (zone, [fileName, bytes]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(
          new File([Uint8Array.from(atob(bytes), (byte) => byte.charCodeAt(0))], fileName),
        );
        zone.dispatchEvent(Object.assign(new Event("drop"), { dataTransfer }));
      },
      [name, Buffer.from(content).toString("base64")],
    );

/** Follows a link, and waits for its page. */
export async function follow(page, name) {
  const link = page.getByRole("link", { name, exact: true }).first();
  await Promise.all([pageChange(page), link.click()]);
}

export async function goBack(page) {
  await Promise.all([pageChange(page), page.evaluate(() => history.back())]);
}

async function pageChange(page) {
  await page.waitForFunction(
    (old) => !old.isConnected,
    await page.locator("main > *").first().elementHandle(),
  );
  await settled(page);
}

/** What a Copy button puts on the clipboard. */
export async function copied(button) {
  const page = button.page();
  await page.evaluate(
    () =>
      (document.oncopy = ({ target }) =>
        (window.copiedText = target.value.slice(target.selectionStart, target.selectionEnd))),
  );
  await button.click();
  return page.evaluate(() => window.copiedText);
}

/** The name and the text of the file that a button saves. */
export async function downloaded(button) {
  const page = button.page();
  await page.evaluate(() => {
    const blobs = new Map();
    URL.createObjectURL = (blob) =>
      blobs.set(`blob:${blobs.size}`, blob) && `blob:${blobs.size - 1}`;
    window.saved = new Promise((resolve) => {
      HTMLAnchorElement.prototype.click = async function () {
        resolve({ name: this.download, text: await blobs.get(this.href).text() });
      };
    });
  });
  await button.click();
  return page.evaluate(() => window.saved);
}

export async function runInShell(command, cwd = new URL("../..", import.meta.url)) {
  const { stdout } = await promisify(exec)(command, { cwd, env: { PATH: process.env.PATH } });
  return JSON.parse(stdout);
}

export function useDashboard(environment) {
  let daemon, proxy, browser;
  before(async () => {
    daemon = await startDaemon(environment);
    proxy = process.env.TEST_PREFIX && (await startProxy(daemon.url, process.env.TEST_PREFIX));
    browser = await startBrowser();
  });
  after(() => Promise.all([browser?.close(), proxy?.stop(), daemon?.destroy()]));

  async function api(method, path, body, headers) {
    const response = await fetch(daemon.url + path, {
      method,
      headers,
      body: typeof body === "object" ? JSON.stringify(body) : body,
    });
    return response.status === 204 ? null : response.json();
  }

  /** A test on a fresh page. It fails on any script error, breach of the content security policy
   * or request outside its own address. With SCREENSHOTS set to a folder, it leaves its last view there. */
  const pageTest = (name, body, { skip, ...options } = {}) =>
    test(name, { skip }, async () => {
      const { url } = proxy ?? daemon;
      const context = await browser.newContext({
        viewport: { width: 1280, height: 800 },
        ...NO_MEDIA_EMULATION,
        ...options,
      });
      context.setDefaultTimeout(PATIENCE_MS);
      await context.addInitScript(() => {
        let seed = 12345;
        Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
      });
      const page = await context.newPage();
      if (isFirefox) mendFilling(page);
      const faults = [];
      page.on("dialog", (dialog) => dialog.accept());
      page.on("pageerror", (error) => faults.push(error.stack));
      page.on("console", (message) => {
        if (message.type() === "error" && !message.text().startsWith("Failed to load resource"))
          faults.push(message.text());
      });
      page.on("request", (request) => {
        if (!request.url().replace("blob:", "").startsWith(url))
          faults.push(`It asked for ${request.url()}`);
      });
      const open = async (address) => {
        await page.goto("about:blank");
        await page.goto(`${url}#/${address}`);
        await settled(page);
      };
      try {
        await body({ page, open, url, daemon });
      } finally {
        // A screenshot brings a style of its own, which the policy refuses.
        const seen = [...faults];
        if (process.env.SCREENSHOTS)
          await page.screenshot({
            path: join(process.env.SCREENSHOTS, `${name.replace(/\W+/g, "-")}.png`),
            fullPage: true,
          });
        await context.close();
        assert.deepEqual(seen, []);
      }
    });

  /** The run behind the result on the page. */
  async function shownRun(page) {
    await settled(page);
    assert.deepEqual(await page.locator(".error:visible").allTextContents(), []);
    const link = await page.getByRole("link", { name: "Open this run" }).getAttribute("href");
    const run = await api("GET", link.replace("#", "v1"));
    return { ...run, result: run.result ?? (await api("GET", `v1/runs/${run.id}/result`)) };
  }

  return { api, pageTest, shownRun };
}
