/** The daemon under test, and a proxy to put before it. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";

const PROGRAM = process.env.ROBOSOLVE_DAEMON ?? "build/robosolve";

export async function startDaemon(env = {}) {
  const data = mkdtempSync(join(tmpdir(), "robosolve-dashboard-"));
  let child,
    port = 0;
  async function start() {
    child = spawn(PROGRAM, ["serve", "--listen", `127.0.0.1:${port}`, "--data", data], {
      env,
      stdio: ["ignore", "ignore", "pipe"],
    });
    let log = "";
    port = await new Promise((resolve, reject) => {
      child.on("error", reject).on("exit", () => reject(new Error(`The daemon ended: ${log}`)));
      child.stderr.on("data", (text) => {
        const found = /listening on \S+:(\d+)\D/.exec((log += text));
        if (found) resolve(found[1]);
      });
    });
  }
  async function stop() {
    if (child.kill("SIGKILL")) await once(child, "exit");
  }
  await start();
  return {
    url: `http://127.0.0.1:${port}/`,
    start,
    stop,
    token: (...words) =>
      execFileSync(PROGRAM, ["token", ...words, "--data", data], {
        encoding: "utf8",
        stdio: "pipe",
      }).trim(),
    async destroy() {
      await stop();
      rmSync(data, { recursive: true });
    },
  };
}

/** Serves the daemon under a path, and nothing else, as nginx would with `proxy_set_header Host`. */
export async function startProxy(target, prefix) {
  const { hostname, port } = new URL(target);
  const server = createServer((incoming, outgoing) => {
    const { url, method, headers } = incoming;
    if (!url.startsWith(prefix)) return outgoing.writeHead(404).end();
    const forwarded = request({
      hostname,
      port,
      path: url.slice(prefix.length - 1),
      method,
      headers,
      agent: false,
    });
    forwarded.on("response", (reply) =>
      pipeline(reply, outgoing.writeHead(reply.statusCode, reply.headers), () => {}),
    );
    forwarded.on("error", () =>
      outgoing.headersSent ? outgoing.destroy() : outgoing.writeHead(502).end(),
    );
    incoming.pipe(forwarded);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}${prefix}`,
    stop: () => server.close().closeAllConnections(),
  };
}
