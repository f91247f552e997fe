/** Finds a drive in the log. Its steps are those that handed one `memory` on, whatever else the
 * same user drove meanwhile. */
import { getJson } from "./api.js";

/** `follows` and `leaves` are digests of the memory that it was sent and that it gave.
 * @typedef {{t?: number, state?: number[], v?: number, omega?: number, status?: string,
 *   follows?: string, leaves?: string}} Step */
/** @typedef {import("./run_controls.js").RunSummary & {step: Step}} StepRun */

/** A loop that is silent for longer than this has ended. */
const LONGEST_PAUSE_MS = 60000;
const MOST_STEPS_EACH_WAY = 20000;

/** The steps of that operation and owner, newest first.
 * @param {import("./run_controls.js").RunSummary} like @param {Record<string, string>} bounds
 * @param {AbortSignal} signal @returns {AsyncGenerator<StepRun>} */
async function* stepsLike({ operation, owner }, bounds, signal) {
  const query = new URLSearchParams({ operation, owner, steps: "true", limit: "500", ...bounds });
  for (let next = "first"; next && !signal.aborted; query.set("before", next)) {
    const page = await getJson(`v1/runs?${query}`);
    yield* page.runs;
    next = page.next;
  }
}

/** @param {{created_at: string}} run */
const timeOf = (run) => Date.parse(run.created_at);

/** `later` may also repeat `earlier`, as after a refusal or a lost reply.
 * @param {StepRun} earlier @param {StepRun} later */
const isNext = ({ step: earlier }, { step: later }) =>
  Boolean(later.follows) && [earlier.leaves, earlier.follows].includes(later.follows);

/** @param {import("./run_controls.js").RunSummary} run @param {AbortSignal} signal */
async function stepsUpTo(run, signal) {
  /** @type {StepRun[]} */
  const steps = [];
  for await (const other of stepsLike(run, { before: `${BigInt(run.id) + 1n}` }, signal)) {
    const first = steps.at(-1);
    if (first && timeOf(first) - timeOf(other) > LONGEST_PAUSE_MS) break;
    if (first && !isNext(other, first)) continue;
    if (steps.push(other) > MOST_STEPS_EACH_WAY || !other.step.follows) break;
  }
  return steps.reverse();
}

/** The log lists backwards, so it is read a stretch of time at a time.
 * @param {StepRun} last @param {AbortSignal} signal */
async function stepsAfter(last, signal) {
  /** @type {StepRun[]} */
  const steps = [];
  for (let from = timeOf(last); from <= timeOf(last) + LONGEST_PAUSE_MS; from += LONGEST_PAUSE_MS) {
    const [since = "", until = ""] = [from, from + LONGEST_PAUSE_MS].map((time) =>
      new Date(time).toISOString(),
    );
    const stretch = [];
    for await (const other of stepsLike(last, { since, until }, signal)) stretch.push(other);
    for (const other of stretch.reverse()) {
      if (BigInt(other.id) <= BigInt(last.id) || !isNext(last, other)) continue;
      if (steps.push((last = other)) === MOST_STEPS_EACH_WAY) return steps;
    }
  }
  return steps;
}

/** @param {import("./run_controls.js").RunSummary} run a control step @param {AbortSignal} signal */
export async function driveOf(run, signal) {
  const before = await stepsUpTo(run, signal);
  const given = before.at(-1);
  const after = given ? await stepsAfter(given, signal) : [];
  return {
    steps: [...before, ...after],
    index: before.length - 1,
    isCutShort: after.length === MOST_STEPS_EACH_WAY,
  };
}
