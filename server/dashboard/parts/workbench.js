/** One operation: its form, the picture of its result, and its curl command. */
import { cancelRun, getJson, IN_BACKGROUND, submit, watchRun } from "./api.js";
import { curlCard, curlCommand } from "./curl.js";
import { actionButton, box, button, element, fill, isRepeat, messageOf, paragraph } from "./dom.js";
import { elementsOf, folded, group, remainderField } from "./fields.js";
import { RequestForm } from "./form.js";
import { duration } from "./format.js";
import { trainedNotice } from "./links.js";
import { ResourceEntry } from "./resources.js";
import { resultsPane, warningsOf } from "./results.js";
import { requestSchema } from "./schema.js";

/** @import { Draft, Json } from "./api.js" */
/** @import { Child } from "./dom.js" */
/** @import { Field } from "./entry.js" */
/** @import { View } from "./page.js" */

/**
 * @typedef {object} Bench
 * @property {string} operation
 * @property {string} action the button's label
 * @property {Field[]} fields
 * @property {Json} example that the form opens on
 * @property {() => unknown} [subject] what the example is about. When that changes, its values leave.
 * @property {(() => Promise<void>)[]} [dependents] bring fields in line with others, in this order
 * @property {import("./results.js").Picture} picture
 * @property {"live" | "once" | "asked"} runs at every edit; at the start and when asked; or only
 *   when asked, as befits what stores a model. The last two run in the background, with progress.
 * @property {Child[]} [opening] shown until there is a result
 * @property {{element: HTMLElement, outdate: () => void}} [stage] stays above the results, takes
 *   clicks, and is told when the result in it no longer holds
 * @property {(draft: Draft) => void} [adjust] has the last word on the request
 */

/* Every run is logged, so one waits until the typing has stopped or the slider is let go. */
const TYPING_PAUSE_MS = 350;
/** Marks a result that must be computed again, even if the form is unchanged. */
const SUPERSEDED = "superseded";

/** @param {Json} result */
const receipt = ({ run_id: id, compute_us: microseconds }) =>
  paragraph(
    "hint receipt",
    `Computed in ${duration(microseconds)}. `,
    id && element("a", { href: `#/runs/${id}` }, "Open this run"),
  );

class Workbench {
  #bench;
  #form;
  #results;
  #curl = curlCard();
  #start;
  #cancel = actionButton("Cancel", () =>
    cancelRun(this.#runId).catch((error) => this.#complain(error)),
  );
  #status = element("div", { className: "stack", role: "status" });
  #generalError = element("p", { className: "error", role: "alert" });
  #exampleNote = paragraph("hint", "Values in blue are the example's, and leave with it.");
  #exampleSubject;
  /** What the form asks for, and what the result on show answers. */
  #wanted = "";
  #shown = "";
  #runId = "";
  #latest = 0;
  #timer = 0;
  #pending = 0;
  #computing = false;
  /** @type {Promise<unknown>} */
  #reading = Promise.resolve();
  #opened = false;

  /** @param {Bench} bench @param {import("./page.js").Slot} slot */
  constructor(bench, slot) {
    this.#bench = bench;
    this.#results = resultsPane(bench.opening ?? []);
    this.#start = element("button", { className: "primary" }, bench.action);
    this.#start.onclick = (event) => !isRepeat(event);
    this.#cancel.hidden = bench.runs === "live";
    this.#cancel.disabled = true;
    const remainder = remainderField();
    const fields = [...bench.fields, folded("More", remainder)];
    const reset = button("Reset", () => {
      if (!confirm("Put the example back in place of your values?")) return;
      clearTimeout(this.#timer);
      this.#form.forget();
      slot.rebuild();
    });
    const form = element(
      "form",
      { className: "card stack", noValidate: true },
      ...elementsOf(fields),
      box("row reset", this.#exampleNote, reset),
      box("stack submit", box("row", this.#start, this.#cancel), this.#generalError, this.#status),
    );
    this.#form = new RequestForm(group(form, fields), requestSchema(bench.operation));
    this.#form.lendExample(bench.example, remainder);
    this.#exampleSubject = bench.subject?.();
    this.#form.remember(slot.name);
    this.#listen(form);
    this.element = box(
      "workbench",
      form,
      box("stack", bench.stage?.element, this.#results.element, this.#curl.element),
    );
  }

  /** @param {HTMLFormElement} form */
  #listen(form) {
    /** @param {Event} event */
    const isSlider = ({ target }) => target instanceof HTMLInputElement && target.type === "range";
    form.onsubmit = (event) => {
      event.preventDefault();
      if (this.#bench.runs === "live" || !this.#computing) this.#update({ run: true, asked: true });
    };
    form.oninput = (event) => this.#edited(!isSlider(event));
    form.onchange = (event) => {
      if (isSlider(event)) this.#edited(true);
    };
    addEventListener("heartbeat", () => {
      if (this.element.isConnected && !this.#pending && !this.#timer) this.#catchUp();
    });
  }

  /** @param {boolean} isFinished */
  #edited(isFinished) {
    const isLive = this.#bench.runs === "live";
    this.#form.save();
    this.#wanted = "";
    clearTimeout(this.#timer);
    this.#timer = isFinished
      ? setTimeout(() => this.#update({ run: isLive }), isLive ? TYPING_PAUSE_MS : 0)
      : 0;
    this.#mark();
  }

  /** The user has come to this tab. @param {URLSearchParams} query values for its fields */
  async visit(query) {
    for (const entry of this.#form.entries.filter(({ path }) => query.has(path))) {
      entry.set(query.get(entry.path));
      entry.announce();
    }
    await this.#catchUp();
    if (!this.#opened) this.#update({ run: this.#bench.runs !== "asked" });
    this.#opened = true;
  }

  /** Reloads the resources, since a name may have gained a version. The heartbeat reports an
   * outage. */
  async #catchUp() {
    const before = this.#identities();
    await Promise.allSettled(this.#form.entries.map((entry) => entry.refresh()));
    if (this.#opened && before !== this.#identities())
      this.#update({ run: this.#bench.runs === "live" });
  }

  #identities() {
    return this.#form.entries.map((entry) => entry.identity()).join();
  }

  async #read() {
    const { subject, dependents = [], adjust, operation } = this.#bench;
    const form = this.#form;
    if (subject?.() !== this.#exampleSubject)
      for (const entry of form.entries)
        if (!(entry instanceof ResourceEntry)) entry.withdraw("example");
    this.#exampleNote.hidden = !form.entries.some(
      (entry) => entry.source === "example" && !(entry instanceof ResourceEntry),
    );
    for (const entry of form.entries) if (entry instanceof ResourceEntry) await entry.storeFile();
    for (const update of dependents) await update();
    form.adoptNewEntries();
    form.save();
    const draft = form.draft();
    adjust?.(draft);
    this.#curl.show(curlCommand(operation, draft));
    this.#wanted = JSON.stringify([draft.fields, this.#identities()]);
    return draft;
  }

  /** Reads the form and perhaps runs it. @param {{run: boolean, asked?: boolean}} how */
  async #update({ run, asked = false }) {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#pending++;
    const turn = run ? ++this.#latest : this.#latest;
    if (run) this.#computing = true;
    this.#mark();
    try {
      const reading = this.#reading.then(() => this.#read());
      this.#reading = reading.catch(() => {
        this.#wanted = "";
        this.#curl.show("# The form is incomplete.");
      });
      const draft = await reading;
      if (run && (asked || this.#wanted !== this.#shown)) await this.#run(draft, turn);
      if (turn === this.#latest) this.#clearErrors();
    } catch (error) {
      if (turn === this.#latest) this.#complain(error, asked);
    }
    if (run && turn === this.#latest) this.#computing = false;
    this.#pending--;
    this.#mark();
  }

  /** @param {Draft} draft @param {number} turn */
  async #run(draft, turn) {
    const { operation, runs, picture } = this.#bench;
    const wanted = this.#wanted;
    const request = this.#pinned(draft.fields);
    if (runs !== "live") this.#clearErrors();
    this.#shown &&= SUPERSEDED;
    try {
      const result = await (runs === "live"
        ? submit("POST", `v1/${operation}`, draft)
        : this.#runInBackground(draft));
      const content =
        turn === this.#latest && (await picture([{ ...draft, label: "", request, result }]));
      if (!content || turn !== this.#latest) return;
      this.#results.show([
        trainedNotice(operation, result, result.name),
        ...warningsOf(result, this.#form.reworded),
        ...content,
      ]);
      this.#shown = wanted;
      fill(this.#status, receipt(result));
    } catch (error) {
      if (turn === this.#latest) fill(this.#status);
      throw error;
    }
  }

  /** The request with each resource as `name@version`, so that pictures load the same versions.
   * @param {Json} fields */
  #pinned(fields) {
    const named = this.#form.entries.filter(
      (entry) => entry.identity() && fields[entry.path] === entry.kept(),
    );
    return {
      ...fields,
      ...Object.fromEntries(named.map((entry) => [entry.path, entry.identity()])),
    };
  }

  /** @param {Draft} draft @returns {Promise<Json>} */
  async #runInBackground(draft) {
    const bar = element("progress", { value: 0, ariaLabel: "Progress" });
    this.#runId = (
      await submit("POST", `v1/${this.#bench.operation}`, draft, IN_BACKGROUND)
    ).run_id;
    fill(this.#status, bar);
    this.#cancel.disabled = false;
    try {
      await watchRun(this.#runId, ({ progress }) => (bar.value = progress));
    } finally {
      this.#cancel.disabled = true;
    }
    return getJson(`v1/runs/${this.#runId}/result`);
  }

  #clearErrors() {
    this.#form.clearErrors();
    this.#generalError.textContent = "";
  }

  /** @param {unknown} error @param {boolean} [asked] by the button, so the focus may move */
  #complain(error, asked) {
    this.#clearErrors();
    const blamed = this.#form.blame(error);
    if (!blamed) this.#generalError.textContent = this.#form.reworded(messageOf(error));
    else if (asked) blamed.focus();
  }

  #mark() {
    const isLive = this.#bench.runs === "live";
    const isOld =
      Boolean(this.#shown) && ((this.#computing && !isLive) || this.#shown !== this.#wanted);
    const isComing = this.#computing || (isLive && this.#timer > 0);
    const why = isComing ? "Out of date: computing" : "Out of date: this is an earlier result";
    this.#results.mark(isOld ? why : "", this.#pending > 0 || this.#timer > 0);
    this.#start.ariaDisabled = String(this.#computing && !isLive);
    if (this.#bench.stage && (isOld || !this.#shown) && !isComing && !this.#pending) {
      this.#shown &&= SUPERSEDED;
      this.#bench.stage.outdate();
    }
  }
}

/** @param {() => Promise<Bench>} describe @returns {(slot: import("./page.js").Slot) => Promise<View>} */
export const workbench = (describe) => async (slot) => new Workbench(await describe(), slot);
