/** A time slider over a list of samples, which also plays them in real time. */
import { box, button, element } from "./dom.js";

/** @param {number[]} times in seconds, of at least one sample
 * @param {(index: number) => string} show draws a sample, and says what it is */
export function player(times, show) {
  const last = times.length - 1;
  const slider = element("input", { type: "range", max: `${last}`, value: "0", ariaLabel: "Time" });
  const readout = element("output");
  const play = button("Play", () => (frame ? pause() : start()));
  let frame = 0;

  /** @param {number} index */
  function draw(index) {
    slider.valueAsNumber = index;
    slider.ariaValueText = readout.textContent = show(slider.valueAsNumber);
  }
  function pause() {
    cancelAnimationFrame(frame);
    frame = 0;
    play.textContent = "Play";
  }
  function start() {
    let index = slider.valueAsNumber < last ? slider.valueAsNumber : 0;
    const zero = performance.now() / 1000 - (times[index] ?? 0);
    const advance = () => {
      while (index < last && (times[index + 1] ?? 0) <= performance.now() / 1000 - zero) index++;
      if (index !== slider.valueAsNumber) draw(index);
      if (index < last && slider.isConnected) frame = requestAnimationFrame(advance);
      else pause();
    };
    play.textContent = "Pause";
    advance();
  }
  /** @param {number} index */
  function seek(index) {
    pause();
    draw(index);
  }
  slider.oninput = () => seek(slider.valueAsNumber);
  const stepButton = (
    /** @type {string} */ text,
    /** @type {string} */ name,
    /** @type {number} */ by,
  ) =>
    Object.assign(
      button(text, () => seek(slider.valueAsNumber + by)),
      { ariaLabel: name, title: name },
    );
  const steps = [stepButton("‹", "One step back", -1), stepButton("›", "One step on", 1)];
  return { element: box("player", play, ...steps, slider, readout), seek };
}
