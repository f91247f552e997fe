/** The fields of a wheeled robot and its controller. */
import { across, choiceField, folded, numberField, vectorField } from "../parts/fields.js";
import { whenChanged } from "../parts/form.js";
import { modelField } from "../parts/resources.js";

/** @import { Draft, Json } from "../parts/api.js" */
/** @import { Field } from "../parts/entry.js" */

export const limitFields = () => [
  across(
    numberField("config.v_max", "Top speed", { unit: "m/s" }),
    numberField("config.omega_max", "Top turn", { unit: "rad/s" }),
  ),
  across(
    numberField("config.accel_max", "Acceleration", { unit: "m/s²" }),
    numberField("config.alpha_max", "Spin-up", { unit: "rad/s²" }),
  ),
  across(
    numberField("config.horizon", "Horizon", { unit: "steps" }),
    numberField("config.dt", "Step", { unit: "s" }),
  ),
];

/** Those that only a control loop keeps. */
const furtherLimitFields = () => [
  across(
    numberField("config.v_min", "Least speed", { unit: "m/s" }),
    numberField("config.decel_max", "Braking", { unit: "m/s²" }),
  ),
  across(
    numberField("config.lateral_accel_max", "Sideways", { unit: "m/s²" }),
    numberField("max_deviation", "Off the path", { unit: "m" }),
  ),
  across(
    numberField("config.wheel_speed_max", "Wheel speed", { unit: "m/s" }),
    numberField("config.wheel_track", "Wheel track", { unit: "m" }),
  ),
];

const baseFields = () => [
  across(
    numberField("plant.turn_gain", "Turn factor"),
    numberField("plant.lag", "Motor lag", { unit: "s" }),
  ),
  across(
    numberField("plant.dead_band", "Dead band", { unit: "m/s" }),
    numberField("plant.slip", "Slip"),
  ),
  vectorField("plant.offset", "Offset of the pose", ["forwards", "left"], { unit: "m" }),
  across(
    numberField("plant.jump", "Pose jumps", { unit: "m" }),
    numberField("plant.jam_time", "Jams at", { unit: "s" }),
  ),
];

/** A model serves only the config that it was trained for, so it brings that config with it.
 * @param {Field[]} limits */
export async function modelWithConfig(limits) {
  const model = await modelField("nmpc");
  const entries = limits.flatMap((field) => field.entries());
  /** @type {Json | undefined} */
  let trained;
  const lendLimits = whenChanged(
    () => model.kept() && model.identity(),
    async (chosen) => {
      trained = chosen ? (await model.description()).model.config : undefined;
      for (const entry of entries)
        if (trained) entry.lend(trained[entry.keys[1] ?? ""], "model");
        else entry.withdraw("model");
    },
  );
  /** Adds the weights, for which the form has no fields. @param {Draft} draft */
  function complete({ fields }) {
    if (trained) fields.config = { ...trained, ...fields.config };
  }
  return { model, lendLimits, complete };
}

/** The controller and the simulated robot, as a part of a bench. @param {Field[]} fields that come first */
export async function withRobot(fields) {
  const limits = limitFields();
  const { model, lendLimits, complete } = await modelWithConfig(limits);
  const controller = choiceField("controller", "Controller");
  // The default controller has no network, and would pass over the model in silence.
  const lendController = whenChanged(
    () => Boolean(model.kept()),
    (chosen) => (chosen ? controller.lend("nn_warm_start", "model") : controller.withdraw("model")),
  );
  return {
    operation: "nmpc/simulate",
    action: "Simulate",
    runs: /** @type {const} */ ("live"),
    fields: [
      ...fields,
      controller,
      model,
      across(
        numberField("plant.gain", "Gain"),
        numberField("plant.noise", "Noise", { unit: "m" }),
        numberField("plant.delay", "Delay", { unit: "s" }),
      ),
      folded("Limits", ...limits, ...furtherLimitFields()),
      folded("The simulated base", ...baseFields()),
    ],
    dependents: [lendLimits, lendController],
    adjust: (/** @type {Draft} */ draft) => draft.fields.controller && complete(draft),
  };
}
