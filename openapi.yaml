openapi: '3.1.0'
info:
  title: robosolve
  version: '0.2.0'
  license:
    name: MIT
    identifier: MIT
  description: >-
    Trajectory tracking, inverse kinematics, weld beads, exercise form and person following. Units are
    metres, seconds and radians unless a name says otherwise. A body is JSON unless it is declared as
    CSV, XML or octet-stream; the other fields then go in the query string, nested ones as JSON. An
    unknown field is a 422. Each call of an operation is a run, committed to the log before its reply. A
    body may have 256 MiB, and a JSON one 64 MiB and 32 levels.
servers: [{url: /}]
security: [{token: []}, {}]
tags:
  - name: Tracking
    description: NMPC for differential-drive robots.
  - name: Kinematics
    description: Forward and inverse kinematics of arms.
  - name: Weld
    description: Bead geometry from welding settings.
  - name: Exercise
    description: Exercise form from wearable sensors.
  - name: Following
    description: Predicting and following a person.
  - name: Runs
    description: The log of every call of an operation.
  - name: Resources
    description: Versioned robots, trajectories, datasets and models.
  - name: Service
    description: Health, metrics and the dashboard.
  - name: Workers
    description: Used by `robosolve worker` alone.
paths:
  /v1/nmpc/solve:
    post:
      operationId: nmpcSolve
      tags: [Tracking]
      summary: Solve one tracking problem
      description: >-
        Minimises the paper's cost J over N controls, from a pose and N + 1 reference poses. Far from
        the reference it descends from several manoeuvres and keeps the best. To drive a robot, use
        nmpc/step.
      parameters: [{$ref: '#/components/parameters/Prefer'}, {$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - {$ref: '#/components/schemas/NmpcSolveRequest'}
                - {$ref: '#/components/schemas/RunRequest'}
            examples:
              basic:
                value:
                  state: [0.36, -0.04, 1.5]
                  reference:
                    - [0.3, 0, 1.5708]
                    - [0.2999, 0.0094, 1.6022]
                    - [0.2994, 0.0188, 1.6336]
                    - [0.2987, 0.0282, 1.665]
                    - [0.2976, 0.0376, 1.6965]
                    - [0.2963, 0.0469, 1.7279]
                    - [0.2947, 0.0562, 1.7593]
                    - [0.2928, 0.0654, 1.7907]
                    - [0.2906, 0.0746, 1.8221]
                    - [0.2881, 0.0837, 1.8535]
                    - [0.2853, 0.0927, 1.885]
                    - [0.2823, 0.1016, 1.9164]
                    - [0.2789, 0.1104, 1.9478]
                    - [0.2753, 0.1191, 1.9792]
                    - [0.2714, 0.1277, 2.0106]
                    - [0.2673, 0.1362, 2.042]
                    - [0.2629, 0.1445, 2.0735]
                    - [0.2582, 0.1527, 2.1049]
                    - [0.2533, 0.1607, 2.1363]
                    - [0.2481, 0.1686, 2.1677]
                    - [0.2427, 0.1763, 2.1991]
      responses:
        '200':
          description: The answer.
          headers:
            Run-Id: {$ref: '#/components/headers/RunId'}
            Run-Warnings: {$ref: '#/components/headers/RunWarnings'}
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/NmpcSolveResult'}
                  - {$ref: '#/components/schemas/RunResult'}
            text/csv: {schema: {type: string, description: '`controls`, one row each.'}}
        '202': {$ref: '#/components/responses/Accepted'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/nmpc/step:
    post:
      operationId: nmpcStep
      tags: [Tracking]
      summary: One command for a real robot
      description: >-
        Send the measured pose 10 to 100 times a second, with the last reply's memory. Apply v and
        omega, and stop the robot if valid_for seconds pass without a new command. Calls may be late,
        skipped or repeated, and the trajectory and config may change at any call.
      parameters: [{$ref: '#/components/parameters/Prefer'}, {$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - {$ref: '#/components/schemas/NmpcStepRequest'}
                - {$ref: '#/components/schemas/RunRequest'}
            examples: {basic: {value: {trajectory: circle, t: 0, state: [0.31, -0.01, 1.55]}}}
      responses:
        '200':
          description: The answer.
          headers: {Run-Id: {$ref: '#/components/headers/RunId'}}
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/NmpcStepResult'}
                  - {$ref: '#/components/schemas/RunResult'}
        '202': {$ref: '#/components/responses/Accepted'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/nmpc/simulate:
    post:
      operationId: nmpcSimulate
      tags: [Tracking]
      summary: Run the control loop against a simulated robot
      description: >-
        Runs the code of nmpc/step every config.dt seconds, for at most 1,000,000 steps. Warnings say
        where the trajectory asks for more than the limits allow.
      parameters:
        - {$ref: '#/components/parameters/Prefer'}
        - {$ref: '#/components/parameters/IdempotencyKey'}
        - name: fields
          in: query
          style: form
          explode: true
          description: With a body that is not JSON, the other fields; nested ones as JSON.
          schema: {type: object, additionalProperties: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - {$ref: '#/components/schemas/NmpcSimulateRequest'}
                - {$ref: '#/components/schemas/RunRequest'}
            examples:
              basic:
                value:
                  trajectory: lemniscate
                  state: [0.45, -0.1, 1.2]
                  plant: {gain: 0.9, noise: 0.005, delay: 0.1}
              path:
                value:
                  trajectory:
                    points: [[0, 0], [1.2, 0], [1.6, 0.4], [1.6, 1], [0.4, 1], [0.4, 0.5, 0]]
                    speed: 0.18
                    tolerance: 0.02
                  state: [-0.2, 0.3, 3.1]
                  config: {accel_max: 0.3, alpha_max: 2}
                  plant: {gain: 1.1, noise: 0.003}
          text/csv:
            schema:
              type: string
              description: >-
                The trajectory's points, as for an upload. The other fields go in the query string, and
                so do speed and tolerance.
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {schema: {$ref: '#/components/schemas/TableWorkbook'}}
          application/gzip: {schema: {$ref: '#/components/schemas/TableArchive'}}
          application/zip: {schema: {$ref: '#/components/schemas/TableArchive'}}
          application/x-tar: {schema: {$ref: '#/components/schemas/TableArchive'}}
      responses:
        '200':
          description: The answer.
          headers:
            Run-Id: {$ref: '#/components/headers/RunId'}
            Run-Warnings: {$ref: '#/components/headers/RunWarnings'}
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/NmpcSimulateResult'}
                  - {$ref: '#/components/schemas/RunResult'}
            text/csv: {schema: {type: string, description: '`trace`, one row each.'}}
        '202': {$ref: '#/components/responses/Accepted'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/nmpc/plan:
    post:
      operationId: nmpcPlan
      tags: [Tracking]
      summary: A route across a map
      description: >-
        A short route on which the robot's width fits, moved away from the walls where there is room.
        It does not enter the map's unknown cells.
      parameters: [{$ref: '#/components/parameters/Prefer'}, {$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - {$ref: '#/components/schemas/NmpcPlanRequest'}
                - {$ref: '#/components/schemas/RunRequest'}
            examples:
              basic: {value: {map: synthetic_office, start: [1, 1], goal: [11, 7], config: {radius: 0.2}}}
      responses:
        '200':
          description: The answer.
          headers:
            Run-Id: {$ref: '#/components/headers/RunId'}
            Run-Warnings: {$ref: '#/components/headers/RunWarnings'}
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/NmpcPlanResult'}
                  - {$ref: '#/components/schemas/RunResult'}
            text/csv: {schema: {type: string, description: '`points`, one row each.'}}
        '202': {$ref: '#/components/responses/Accepted'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/nmpc/study:
    post:
      operationId: nmpcStudy
      tags: [Tracking]
      summary: Compare controllers over experiments and seeds
      description: >-
        Simulates every controller on every experiment with every seed, and tests each against rk4. An
        empty request is the paper's study of 10 experiments, 5 controllers and 10 seeds. All runs
        together may take up to 100,000,000 steps (413 beyond).
      parameters: [{$ref: '#/components/parameters/Prefer'}, {$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - {$ref: '#/components/schemas/NmpcStudyRequest'}
                - {$ref: '#/components/schemas/RunRequest'}
            examples:
              basic:
                value:
                  experiments: [circle, circle_noise_0.01, lemniscate, waypoints]
                  controllers: [rk4, hermite_simpson, neural_policy, adaptive]
                  seeds: 10
      responses:
        '200':
          description: The answer.
          headers:
            Run-Id: {$ref: '#/components/headers/RunId'}
            Run-Warnings: {$ref: '#/components/headers/RunWarnings'}
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/NmpcStudyResult'}
                  - {$ref: '#/components/schemas/RunResult'}
            text/csv: {schema: {type: string, description: '`rows`, one row each.'}}
        '202': {$ref: '#/components/responses/Accepted'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/nmpc/train:
    post:
      operationId: nmpcTrain
      tags: [Tracking]
      summary: Train the paper's three networks
      description: >-
        Records closed-loop runs of the rk4 controller, trains the warm start, the method selector and
        the policy on them, and stores all three as one model. The model serves only the config that it
        was trained for.
      parameters: [{$ref: '#/components/parameters/Prefer'}, {$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - {$ref: '#/components/schemas/NmpcTrainRequest'}
                - {$ref: '#/components/schemas/RunRequest'}
            examples:
              basic:
                value:
                  name: my_tracker
                  trajectories: [circle, figure_eight]
                  config: {horizon: 10, v_max: 0.26}
                  runs: 300
                  epochs: 10
      responses:
        '200':
          description: The answer.
          headers: {Run-Id: {$ref: '#/components/headers/RunId'}}
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/NmpcTrainResult'}
                  - {$ref: '#/components/schemas/RunResult'}
                  - {$ref: '#/components/schemas/TrainedModel'}
        '202': {$ref: '#/components/responses/Accepted'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/ik/forward:
    post:
      operationId: ikForward
      tags: [Kinematics]
      summary: Tip poses for joint vectors
      description: Joints outside the limits are computed too, with a warning, unless they can only be degrees.
      parameters: [{$ref: '#/components/parameters/Prefer'}, {$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - {$ref: '#/components/schemas/IkForwardRequest'}
                - {$ref: '#/components/schemas/RunRequest'}
            examples:
              basic:
                value:
                  robot: panda
                  origins: true
                  joints: [[0, -0.785, 0, -2.356, 0, 1.571, 0.785], [0.6, 0.3, 0, -1.6, 0, 1.9, 0.785]]
      responses:
        '200':
          description: The answer.
          headers:
            Run-Id: {$ref: '#/components/headers/RunId'}
            Run-Warnings: {$ref: '#/components/headers/RunWarnings'}
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/IkForwardResult'}
                  - {$ref: '#/components/schemas/RunResult'}
            text/csv: {schema: {type: string, description: '`poses`, one row each.'}}
        '202': {$ref: '#/components/responses/Accepted'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/ik/solve:
    post:
      operationId: ikSolve
      tags: [Kinematics]
      summary: Joints for target poses
      description: >-
        `solved` means within the tolerance and the limits by a forward pass of the joints returned,
        and free of all that `checked` lists, whatever the method. Any other result has `closest_joints` in place of `joints`.
      parameters:
        - {$ref: '#/components/parameters/Prefer'}
        - {$ref: '#/components/parameters/IdempotencyKey'}
        - name: fields
          in: query
          style: form
          explode: true
          description: With a body that is not JSON, the other fields; nested ones as JSON.
          schema: {type: object, additionalProperties: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - {$ref: '#/components/schemas/IkSolveRequest'}
                - {$ref: '#/components/schemas/RunRequest'}
            examples:
              basic:
                value:
                  robot: ur5
                  initial_joints: [0, -1.2, 1.5, -1.9, -1.57, 0]
                  targets:
                    - {position: [0.5, 0.2, 0.3], quaternion_xyzw: [1, 0, 0, 0]}
                    - {position: [0.4, -0.3, 0.5], rpy: [3.1416, -0.5, 0]}
                    - {position: [0.3, 0.4, 0.6]}
              ais:
                value:
                  robot: puma560
                  method: ais
                  bounds:
                    lower: [-0.5, 0.285, -3.642, -0.5, 0.285, -0.5]
                    upper: [0.5, 1.285, -2.642, 0.5, 1.285, 0.5]
                  targets:
                    - position: [0.6156, -0.1194, -0.0235]
                      quaternion_xyzw: [-0.0215, 0.6994, 0.0035, 0.7144]
              torch:
                value:
                  robot: rail_welder
                  path: true
                  free_tool_axis: true
                  targets:
                    - {position: [0.7, -0.6, 0.3], rpy: [0, 2.6, 0]}
                    - {position: [0.7, -0.45, 0.3], rpy: [0, 2.6, 0]}
                    - {position: [0.7, -0.3, 0.3], rpy: [0, 2.6, 0]}
                    - {position: [0.7, -0.15, 0.3], rpy: [0, 2.6, 0]}
                    - {position: [0.7, 0, 0.3], rpy: [0, 2.6, 0]}
                    - {position: [0.7, 0.15, 0.3], rpy: [0, 2.6, 0]}
                    - {position: [0.7, 0.3, 0.3], rpy: [0, 2.6, 0]}
                    - {position: [0.7, 0.45, 0.3], rpy: [0, 2.6, 0]}
                    - {position: [0.7, 0.6, 0.3], rpy: [0, 2.6, 0]}
              hybrid:
                value:
                  robot: puma560
                  method: hybrid
                  targets:
                    - position: [0.6156, -0.1194, -0.0235]
                      quaternion_xyzw: [-0.0215, 0.6994, 0.0035, 0.7144]
              mlp_bbo:
                value:
                  robot: puma560
                  method: mlp_bbo
                  tolerance: 0.005
                  targets:
                    - position: [0.6156, -0.1194, -0.0235]
                      quaternion_xyzw: [-0.0215, 0.6994, 0.0035, 0.7144]
              scene:
                value:
                  robot: ur5
                  scene:
                    floor: 0
                    objects:
                      - {name: table, box: [0.5, 0.8, 0.1], position: [0.55, 0, 0.05]}
                      - {name: part, cylinder: {radius: 0.05, length: 0.2}, position: [0.55, 0.2, 0.2]}
                  attached: [{name: torch, cylinder: {radius: 0.012, length: 0.15}, position: [0, 0, 0.075]}]
                  tool: {position: [0, 0, 0.16]}
                  targets:
                    - {position: [0.55, -0.1, 0.1], rpy: [3.1416, 0, 0]}
                    - {position: [0.55, 0.2, 0.1], rpy: [3.1416, 0, 0]}
              all_solutions:
                value:
                  robot: puma560
                  all_solutions: true
                  targets: [{position: [-0.3, -0.2, 0.65], rpy: [0, 0.3, 1]}]
          text/csv:
            schema:
              type: string
              description: >-
                A target in each row: `x`, `y` and `z`, and perhaps `qx`, `qy`, `qz`, `qw` or `roll`,
                `pitch`, `yaw`.
          application/octet-stream:
            schema:
              type: string
              description: >-
                The bulk form: up to 4,000,000 rows of seven little-endian float64, `x y z qx qy qz qw`.
                The reply is application/octet-stream too: one row of float64 joints for each target,
                all NaN where it is not solved.
              format: binary
      responses:
        '200':
          description: The answer.
          headers:
            Run-Id: {$ref: '#/components/headers/RunId'}
            Run-Warnings: {$ref: '#/components/headers/RunWarnings'}
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/IkSolveResult'}
                  - {$ref: '#/components/schemas/RunResult'}
            text/csv: {schema: {type: string, description: '`results`, one row each.'}}
            application/octet-stream: {}
        '202': {$ref: '#/components/responses/Accepted'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/ik/train:
    post:
      operationId: ikTrain
      tags: [Kinematics]
      summary: Train a network for a small region of one robot
      description: >-
        Evolves the hidden layer by biogeography-based optimisation and fits the output layer by least
        squares. The methods `mlp_bbo` and `hybrid` of ik/solve take the result as `model`.
      parameters: [{$ref: '#/components/parameters/Prefer'}, {$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - {$ref: '#/components/schemas/IkTrainRequest'}
                - {$ref: '#/components/schemas/RunRequest'}
            examples:
              basic:
                value: {name: ur5_bench, robot: ur5, center: [0, -1.2, 1.5, -1.9, -1.57, 0], half_width: 0.1}
      responses:
        '200':
          description: The answer.
          headers: {Run-Id: {$ref: '#/components/headers/RunId'}}
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/IkTrainResult'}
                  - {$ref: '#/components/schemas/RunResult'}
                  - {$ref: '#/components/schemas/TrainedModel'}
        '202': {$ref: '#/components/responses/Accepted'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/motion/check:
    post:
      operationId: motionCheck
      tags: [Kinematics]
      summary: Whether postures, and the moves between them, are free of collisions
      description: Joints outside the limits are checked too, with a warning.
      parameters: [{$ref: '#/components/parameters/Prefer'}, {$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - {$ref: '#/components/schemas/MotionCheckRequest'}
                - {$ref: '#/components/schemas/RunRequest'}
            examples:
              basic:
                value:
                  robot: ur5
                  scene:
                    floor: 0
                    objects: [{name: post, cylinder: {radius: 0.04, length: 0.8}, position: [0.35, 0.4, 0.4]}]
                  attached: [{name: torch, cylinder: {radius: 0.012, length: 0.2}, position: [0, 0, 0.1]}]
                  path: true
                  joints:
                    - [0, -1.57, 1.57, -1.57, -1.57, 0]
                    - [1.4, -1.57, 1.57, -1.57, -1.57, 0]
      responses:
        '200':
          description: The answer.
          headers:
            Run-Id: {$ref: '#/components/headers/RunId'}
            Run-Warnings: {$ref: '#/components/headers/RunWarnings'}
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/MotionCheckResult'}
                  - {$ref: '#/components/schemas/RunResult'}
            text/csv: {schema: {type: string, description: '`results`, one row each.'}}
        '202': {$ref: '#/components/responses/Accepted'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/motion/plan:
    post:
      operationId: motionPlan
      tags: [Kinematics]
      summary: Plan a timed, collision-free motion
      description: >-
        Free moves, lines and arcs, in sequence. A motion that cannot be planned is a 200 whose `status`,
        `move` and `reason` say why, and which has nothing to run.
      parameters: [{$ref: '#/components/parameters/Prefer'}, {$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - {$ref: '#/components/schemas/MotionPlanRequest'}
                - {$ref: '#/components/schemas/RunRequest'}
            examples:
              basic:
                value:
                  robot: ur5
                  scene:
                    floor: 0
                    objects: [{name: divider, box: [0.4, 0.02, 0.4], position: [0.6, 0, 0.2]}]
                  start: [0.4, -1.3, 1.7, -1.97, -1.57, 0]
                  moves:
                    - to: {position: [0.5, -0.3, 0.3], rpy: [3.14159265, 0, 0]}
                    - {to: {position: [0.5, -0.3, 0.15]}, path: line, speed: 0.1}
      responses:
        '200':
          description: The answer.
          headers:
            Run-Id: {$ref: '#/components/headers/RunId'}
            Run-Warnings: {$ref: '#/components/headers/RunWarnings'}
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/MotionPlanResult'}
                  - {$ref: '#/components/schemas/RunResult'}
            text/csv: {schema: {type: string, description: '`trajectory`, one row for each sample.'}}
        '202': {$ref: '#/components/responses/Accepted'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/weld/plan:
    post:
      operationId: weldPlan
      tags: [Weld]
      summary: Plan the settings and the motion for welding seams
      description: >-
        Finds the machine's settings for a bead, and a timed, collision-free trajectory that lays it
        along the seams. It fails as `motion/plan` does.
      parameters: [{$ref: '#/components/parameters/Prefer'}, {$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - {$ref: '#/components/schemas/WeldPlanRequest'}
                - {$ref: '#/components/schemas/RunRequest'}
            examples:
              basic:
                value:
                  robot: ur5
                  start: [0, -1.8, 1.4, -1.17, -1.57, 0]
                  tool: {position: [0, 0, 0.2]}
                  bead: {width_mm: 9.5, height_mm: 3}
                  seams:
                    - {points: [[0.45, 0.2, 0.1], [0.55, 0.2, 0.1]], normal: [0, -1, 1], travel_angle: 0.17}
                  dt: 0.05
      responses:
        '200':
          description: The answer.
          headers:
            Run-Id: {$ref: '#/components/headers/RunId'}
            Run-Warnings: {$ref: '#/components/headers/RunWarnings'}
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/WeldPlanResult'}
                  - {$ref: '#/components/schemas/RunResult'}
            text/csv: {schema: {type: string, description: '`trajectory`, one row for each sample.'}}
        '202': {$ref: '#/components/responses/Accepted'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/weld/predict:
    post:
      operationId: weldPredict
      tags: [Weld]
      summary: Predict weld beads from settings
      description: >-
        Gives each output of the model with a 90% interval, and says whether the setting lies outside
        the measured beads. Names are the model's own column names. The settings are `inputs`, a stored
        `dataset`, or a CSV body.
      parameters:
        - {$ref: '#/components/parameters/Prefer'}
        - {$ref: '#/components/parameters/IdempotencyKey'}
        - name: fields
          in: query
          style: form
          explode: true
          description: With a body that is not JSON, the other fields; nested ones as JSON.
          schema: {type: object, additionalProperties: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - {$ref: '#/components/schemas/WeldPredictRequest'}
                - {$ref: '#/components/schemas/RunRequest'}
            examples:
              basic:
                value:
                  inputs:
                    - {wire_feed_m_min: 4.8, travel_speed_cm_min: 28, voltage_v: 19, nozzle_distance_mm: 12}
          text/csv: {schema: {type: string, description: One setting a row; other columns are ignored.}}
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {schema: {$ref: '#/components/schemas/TableWorkbook'}}
          application/gzip: {schema: {$ref: '#/components/schemas/TableArchive'}}
          application/zip: {schema: {$ref: '#/components/schemas/TableArchive'}}
          application/x-tar: {schema: {$ref: '#/components/schemas/TableArchive'}}
      responses:
        '200':
          description: The answer.
          headers:
            Run-Id: {$ref: '#/components/headers/RunId'}
            Run-Warnings: {$ref: '#/components/headers/RunWarnings'}
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/WeldPredictResult'}
                  - {$ref: '#/components/schemas/RunResult'}
            text/csv: {schema: {type: string, description: '`predictions`, one row each.'}}
        '202': {$ref: '#/components/responses/Accepted'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/weld/recommend:
    post:
      operationId: weldRecommend
      tags: [Weld]
      summary: Find settings for a wanted bead
      description: >-
        Searches the measured region, with inputs fixed or bounded as asked. A target that cannot be met
        is a 200 with `reachable` false and the nearest beads.
      parameters: [{$ref: '#/components/parameters/Prefer'}, {$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - {$ref: '#/components/schemas/WeldRecommendRequest'}
                - {$ref: '#/components/schemas/RunRequest'}
            examples:
              basic:
                value:
                  target: {width_mm: 9.5, height_mm: 3}
                  fixed: {nozzle_distance_mm: 12}
                  bounds: {travel_speed_cm_min: [20, 40]}
      responses:
        '200':
          description: The answer.
          headers:
            Run-Id: {$ref: '#/components/headers/RunId'}
            Run-Warnings: {$ref: '#/components/headers/RunWarnings'}
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/WeldRecommendResult'}
                  - {$ref: '#/components/schemas/RunResult'}
            text/csv: {schema: {type: string, description: '`candidates`, one row each.'}}
        '202': {$ref: '#/components/responses/Accepted'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/weld/train:
    post:
      operationId: weldTrain
      tags: [Weld]
      summary: Train a bead model on measured beads
      description: >-
        Fits each output, and reports errors on held-out beads beside plain baselines. All tuning is
        repeated inside each fold. It takes up to 3,000 beads, or 200 with a preset.
      parameters:
        - {$ref: '#/components/parameters/Prefer'}
        - {$ref: '#/components/parameters/IdempotencyKey'}
        - name: fields
          in: query
          style: form
          explode: true
          description: With a body that is not JSON, the other fields; nested ones as JSON.
          schema: {type: object, additionalProperties: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - {$ref: '#/components/schemas/WeldTrainRequest'}
                - {$ref: '#/components/schemas/RunRequest'}
            examples: {basic: {value: {name: my_beads, dataset: xiong2014}}}
          text/csv: {schema: {type: string, description: 'The beads, in place of `dataset`.'}}
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {schema: {$ref: '#/components/schemas/TableWorkbook'}}
          application/gzip: {schema: {$ref: '#/components/schemas/TableArchive'}}
          application/zip: {schema: {$ref: '#/components/schemas/TableArchive'}}
          application/x-tar: {schema: {$ref: '#/components/schemas/TableArchive'}}
      responses:
        '200':
          description: The answer.
          headers: {Run-Id: {$ref: '#/components/headers/RunId'}}
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/WeldTrainResult'}
                  - {$ref: '#/components/schemas/RunResult'}
                  - {$ref: '#/components/schemas/TrainedModel'}
        '202': {$ref: '#/components/responses/Accepted'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/exercise/classify:
    post:
      operationId: exerciseClassify
      tags: [Exercise]
      summary: Label exercise form and count repetitions
      description: >-
        Cuts a recording into windows by time and labels each, or says why not. A live stream gives the
        same windows and repetitions as the whole recording.
      parameters:
        - {$ref: '#/components/parameters/Prefer'}
        - {$ref: '#/components/parameters/IdempotencyKey'}
        - name: fields
          in: query
          style: form
          explode: true
          description: With a body that is not JSON, the other fields; nested ones as JSON.
          schema: {type: object, additionalProperties: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - {$ref: '#/components/schemas/ExerciseClassifyRequest'}
                - {$ref: '#/components/schemas/RunRequest'}
            examples: {dataset: {value: {dataset: synthetic_curls}}}
          text/csv:
            schema: {type: string, description: "Samples with a header: time and the model's channels."}
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {schema: {$ref: '#/components/schemas/TableWorkbook'}}
          application/gzip: {schema: {$ref: '#/components/schemas/TableArchive'}}
          application/zip: {schema: {$ref: '#/components/schemas/TableArchive'}}
          application/x-tar: {schema: {$ref: '#/components/schemas/TableArchive'}}
      responses:
        '200':
          description: The answer.
          headers:
            Run-Id: {$ref: '#/components/headers/RunId'}
            Run-Warnings: {$ref: '#/components/headers/RunWarnings'}
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/ExerciseClassifyResult'}
                  - {$ref: '#/components/schemas/RunResult'}
            text/csv: {schema: {type: string, description: '`windows`, one row each.'}}
        '202': {$ref: '#/components/responses/Accepted'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/exercise/train:
    post:
      operationId: exerciseTrain
      tags: [Exercise]
      summary: Train an exercise model on labelled recordings
      description: >-
        Stores a model, and scores the same recipe on held-out subjects, or on blocks of time for a
        known or a single wearer. Windows times features may be at most 16,777,216.
      parameters:
        - {$ref: '#/components/parameters/Prefer'}
        - {$ref: '#/components/parameters/IdempotencyKey'}
        - name: fields
          in: query
          style: form
          explode: true
          description: With a body that is not JSON, the other fields; nested ones as JSON.
          schema: {type: object, additionalProperties: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - {$ref: '#/components/schemas/ExerciseTrainRequest'}
                - {$ref: '#/components/schemas/RunRequest'}
            examples:
              basic:
                value:
                  name: wrist_curls
                  dataset: synthetic_wrist
                  idle: {channels: [gyro_x, gyro_y, gyro_z], below: 0.3}
          text/csv: {schema: {type: string, description: 'The table, in place of `dataset`.'}}
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {schema: {$ref: '#/components/schemas/TableWorkbook'}}
          application/gzip: {schema: {$ref: '#/components/schemas/TableArchive'}}
          application/zip: {schema: {$ref: '#/components/schemas/TableArchive'}}
          application/x-tar: {schema: {$ref: '#/components/schemas/TableArchive'}}
      responses:
        '200':
          description: The answer.
          headers: {Run-Id: {$ref: '#/components/headers/RunId'}}
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/ExerciseTrainResult'}
                  - {$ref: '#/components/schemas/RunResult'}
                  - {$ref: '#/components/schemas/TrainedModel'}
        '202': {$ref: '#/components/responses/Accepted'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/follow/predict:
    post:
      operationId: followPredict
      tags: [Following]
      summary: Predict where people will be
      description: >-
        Filters each track and corrects the filter's forecast with the model's fuzzy network. Tracks may
        have any rate from 2 to 50 Hz, even or not. Tracks times horizons may be up to 1,000,000 (413
        beyond).
      parameters:
        - {$ref: '#/components/parameters/Prefer'}
        - {$ref: '#/components/parameters/IdempotencyKey'}
        - name: fields
          in: query
          style: form
          explode: true
          description: With a body that is not JSON, the other fields; nested ones as JSON.
          schema: {type: object, additionalProperties: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - {$ref: '#/components/schemas/FollowPredictRequest'}
                - {$ref: '#/components/schemas/RunRequest'}
            examples: {}
          text/csv:
            schema:
              type: string
              description: >-
                Columns track, t, x and y, in place of `tracks`. Rows of different tracks may be mixed.
                A table of only t, x and y is one track.
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {schema: {$ref: '#/components/schemas/TableWorkbook'}}
          application/gzip: {schema: {$ref: '#/components/schemas/TableArchive'}}
          application/zip: {schema: {$ref: '#/components/schemas/TableArchive'}}
          application/x-tar: {schema: {$ref: '#/components/schemas/TableArchive'}}
      responses:
        '200':
          description: The answer.
          headers:
            Run-Id: {$ref: '#/components/headers/RunId'}
            Run-Warnings: {$ref: '#/components/headers/RunWarnings'}
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/FollowPredictResult'}
                  - {$ref: '#/components/schemas/RunResult'}
            text/csv: {schema: {type: string, description: '`results`, one row each.'}}
        '202': {$ref: '#/components/responses/Accepted'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/follow/step:
    post:
      operationId: followStep
      tags: [Following]
      summary: Drive after a person for one control period
      description: >-
        Tracks the person, predicts their path and plans a command with the NMPC solver. It never
        advances on a sighting nearer than `distance`, and gives a zero command within 1 s of the last
        sighting. It warns of a sighting that it refuses, and of a person faster than v_max.
      parameters: [{$ref: '#/components/parameters/Prefer'}, {$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - {$ref: '#/components/schemas/FollowStepRequest'}
                - {$ref: '#/components/schemas/RunRequest'}
            examples:
              basic:
                value: {t: 0, state: [0, 0, 0], person: [2.5, 0.8], distance: 1.2, config: {v_max: 1.5}}
      responses:
        '200':
          description: The answer.
          headers: {Run-Id: {$ref: '#/components/headers/RunId'}}
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/FollowStepResult'}
                  - {$ref: '#/components/schemas/RunResult'}
        '202': {$ref: '#/components/responses/Accepted'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/follow/train:
    post:
      operationId: followTrain
      tags: [Following]
      summary: Train a person-motion model on recorded tracks
      description: >-
        Tunes the Kalman filter and fits the fuzzy network, scores both on held-out tracks, and stores
        the filter alone if the network adds nothing. It needs 20 samples; a sample is a point with 3 of
        its track before it and 1.2 s after it.
      parameters:
        - {$ref: '#/components/parameters/Prefer'}
        - {$ref: '#/components/parameters/IdempotencyKey'}
        - name: fields
          in: query
          style: form
          explode: true
          description: With a body that is not JSON, the other fields; nested ones as JSON.
          schema: {type: object, additionalProperties: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - {$ref: '#/components/schemas/FollowTrainRequest'}
                - {$ref: '#/components/schemas/RunRequest'}
            examples: {basic: {value: {name: walkers, dataset: synthetic_walks, noise: 0.03}}}
          text/csv: {schema: {type: string, description: 'Columns track, t, x and y, in place of `dataset`.'}}
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {schema: {$ref: '#/components/schemas/TableWorkbook'}}
          application/gzip: {schema: {$ref: '#/components/schemas/TableArchive'}}
          application/zip: {schema: {$ref: '#/components/schemas/TableArchive'}}
          application/x-tar: {schema: {$ref: '#/components/schemas/TableArchive'}}
      responses:
        '200':
          description: The answer.
          headers: {Run-Id: {$ref: '#/components/headers/RunId'}}
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/FollowTrainResult'}
                  - {$ref: '#/components/schemas/RunResult'}
                  - {$ref: '#/components/schemas/TrainedModel'}
        '202': {$ref: '#/components/responses/Accepted'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/robots:
    get:
      operationId: listRobots
      tags: [Resources]
      summary: List the robots
      description: 'Built in: puma560, ur5, panda and iiwa14.'
      responses:
        '200':
          description: The latest version of each that the caller may see.
          content:
            application/json:
              schema:
                type: object
                required: [robots]
                properties: {robots: {type: array, items: {$ref: '#/components/schemas/Resource'}}}
            text/csv: {schema: {type: string}}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/robots/{name}:
    parameters: [{$ref: '#/components/parameters/Name'}]
    put:
      operationId: putRobot
      tags: [Resources]
      summary: Add a version of a robot
      parameters:
        - {$ref: '#/components/parameters/Shared'}
        - {$ref: '#/components/parameters/DryRun'}
        - name: base
          in: query
          description: The link that poses are given in; any link of the tree. By default the root.
          schema: {type: string}
        - name: tip
          in: query
          description: >-
            The link that is posed. By default the only leaf that moves against the base, or else tool0.
          schema: {type: string}
        - {name: tool, in: query, description: A Tool as JSON., schema: {type: string}}
        - {name: home, in: query, description: A JointVector as JSON., schema: {type: string}}
        - {name: floor, in: query, description: 'A height, or null for no floor.', schema: {type: string}}
        - {name: urdf, in: query, description: The URDF file of an archive with several., schema: {type: string}}
        - {name: srdf, in: query, description: The SRDF file of an archive with several., schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/RobotUpload'}
            example: {dh: [{a: 0.4, alpha: 0, d: 0}, {a: 0.3, alpha: 0, d: 0, lower: -2.5, upper: 2.5}]}
          application/xml:
            schema:
              type: string
              description: >-
                A URDF file of up to 16 MiB, with xacro expanded. The chain may have 32 joints, and 64
                with mimics.
          application/zip:
            schema: {$ref: '#/components/schemas/RobotArchive'}
          application/x-tar:
            schema: {$ref: '#/components/schemas/RobotArchive'}
          application/gzip:
            schema: {$ref: '#/components/schemas/RobotArchive'}
      responses:
        '200': {$ref: '#/components/responses/Tried'}
        '201':
          description: Stored; earlier versions stay.
          headers: {Location: {$ref: '#/components/headers/Location'}}
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/Resource'}
                  - {$ref: '#/components/schemas/RobotDescription'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
    get:
      operationId: getRobot
      tags: [Resources]
      summary: Describe a robot
      responses:
        '200':
          description: The robot.
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/Resource'}
                  - {$ref: '#/components/schemas/RobotDescription'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
    patch:
      operationId: shareRobot
      tags: [Resources]
      summary: Share a robot, or make it private
      description: A bare name stands for all its versions.
      requestBody: {$ref: '#/components/requestBodies/Sharing'}
      responses:
        '200': {$ref: '#/components/responses/Resource'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
    delete:
      operationId: deleteRobot
      parameters: [{$ref: '#/components/parameters/IfMatch'}]
      tags: [Resources]
      summary: Delete a robot
      description: A bare name stands for all its versions. Queued runs keep theirs.
      responses:
        '204': {description: Deleted.}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/robots/{name}/source:
    parameters: [{$ref: '#/components/parameters/Name'}]
    get:
      operationId: getRobotSource
      tags: [Resources]
      summary: Download a robot as it was stored
      responses:
        '200': {$ref: '#/components/responses/Body'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/scenes:
    get:
      operationId: listScenes
      tags: [Resources]
      summary: List the scenes
      responses:
        '200':
          description: The latest version of each that the caller may see.
          content:
            application/json:
              schema:
                type: object
                required: [scenes]
                properties: {scenes: {type: array, items: {$ref: '#/components/schemas/Resource'}}}
            text/csv: {schema: {type: string}}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/scenes/{name}:
    parameters: [{$ref: '#/components/parameters/Name'}]
    put:
      operationId: putScene
      tags: [Resources]
      summary: Add a version of a scene
      parameters:
        - {$ref: '#/components/parameters/Shared'}
        - {$ref: '#/components/parameters/DryRun'}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/SceneUpload'}
            example: {floor: 0, objects: [{name: table, box: [0.6, 1.2, 0.04], position: [0.7, 0, 0.1]}]}
          application/zip:
            schema: {$ref: '#/components/schemas/SceneArchive'}
          application/x-tar:
            schema: {$ref: '#/components/schemas/SceneArchive'}
          application/gzip:
            schema: {$ref: '#/components/schemas/SceneArchive'}
      responses:
        '200': {$ref: '#/components/responses/Tried'}
        '201':
          description: Stored; earlier versions stay.
          headers: {Location: {$ref: '#/components/headers/Location'}}
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/Resource'}
                  - {$ref: '#/components/schemas/SceneDescription'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
    get:
      operationId: getScene
      tags: [Resources]
      summary: Describe a scene
      responses:
        '200':
          description: The scene.
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/Resource'}
                  - {$ref: '#/components/schemas/SceneDescription'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
    patch:
      operationId: shareScene
      tags: [Resources]
      summary: Share a scene, or make it private
      description: A bare name stands for all its versions.
      requestBody: {$ref: '#/components/requestBodies/Sharing'}
      responses:
        '200': {$ref: '#/components/responses/Resource'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
    delete:
      operationId: deleteScene
      parameters: [{$ref: '#/components/parameters/IfMatch'}]
      tags: [Resources]
      summary: Delete a scene
      description: A bare name stands for all its versions. Queued runs keep theirs.
      responses:
        '204': {description: Deleted.}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/scenes/{name}/source:
    parameters: [{$ref: '#/components/parameters/Name'}]
    get:
      operationId: getSceneSource
      tags: [Resources]
      summary: Download a scene as it was stored
      responses:
        '200': {$ref: '#/components/responses/Body'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/trajectories:
    get:
      operationId: listTrajectories
      tags: [Resources]
      summary: List the trajectories
      description: 'Built in: circle, figure_eight, lemniscate, s_curve and waypoints.'
      responses:
        '200':
          description: The latest version of each that the caller may see.
          content:
            application/json:
              schema:
                type: object
                required: [trajectories]
                properties: {trajectories: {type: array, items: {$ref: '#/components/schemas/Resource'}}}
            text/csv: {schema: {type: string}}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/trajectories/{name}:
    parameters: [{$ref: '#/components/parameters/Name'}]
    put:
      operationId: putTrajectory
      tags: [Resources]
      summary: Add a version of a trajectory
      parameters:
        - {$ref: '#/components/parameters/Shared'}
        - {$ref: '#/components/parameters/DryRun'}
        - {name: speed, in: query, description: 'With a CSV body or a ROS Path, as in JSON.', schema: {type: number}}
        - {name: tolerance, in: query, description: 'With a CSV body or a ROS Path, as in JSON.', schema: {type: number}}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/TrajectoryUpload'}
            example: {points: [[0, 0], [1, 0], [1, 1]], speed: 0.2}
          text/csv:
            schema:
              type: string
              description: >-
                Columns x and y (m), and optionally theta, yaw or heading (rad) and t, time, times or
                timestamp (s or ISO 8601). The query takes speed and tolerance; with speed, times are
                ignored. Also names with units (x_m), the output of rostopic echo -p, and TUM files.
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {schema: {$ref: '#/components/schemas/TableWorkbook'}}
          application/gzip: {schema: {$ref: '#/components/schemas/TableArchive'}}
          application/zip: {schema: {$ref: '#/components/schemas/TableArchive'}}
          application/x-tar: {schema: {$ref: '#/components/schemas/TableArchive'}}
      responses:
        '200': {$ref: '#/components/responses/Tried'}
        '201':
          description: Stored; earlier versions stay.
          headers: {Location: {$ref: '#/components/headers/Location'}}
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/Resource'}
                  - {$ref: '#/components/schemas/TrajectoryDescription'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
    get:
      operationId: getTrajectory
      tags: [Resources]
      summary: Describe a trajectory
      responses:
        '200':
          description: The trajectory.
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/Resource'}
                  - {$ref: '#/components/schemas/TrajectoryDescription'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
    patch:
      operationId: shareTrajectory
      tags: [Resources]
      summary: Share a trajectory, or make it private
      description: A bare name stands for all its versions.
      requestBody: {$ref: '#/components/requestBodies/Sharing'}
      responses:
        '200': {$ref: '#/components/responses/Resource'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
    delete:
      operationId: deleteTrajectory
      parameters: [{$ref: '#/components/parameters/IfMatch'}]
      tags: [Resources]
      summary: Delete a trajectory
      description: A bare name stands for all its versions. Queued runs keep theirs.
      responses:
        '204': {description: Deleted.}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/trajectories/{name}/source:
    parameters: [{$ref: '#/components/parameters/Name'}]
    get:
      operationId: getTrajectorySource
      tags: [Resources]
      summary: Download a trajectory as it was stored
      responses:
        '200': {$ref: '#/components/responses/Body'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/maps:
    get:
      operationId: listMaps
      tags: [Resources]
      summary: List the maps
      description: 'Built in: synthetic_office.'
      responses:
        '200':
          description: The latest version of each that the caller may see.
          content:
            application/json:
              schema:
                type: object
                required: [maps]
                properties: {maps: {type: array, items: {$ref: '#/components/schemas/Resource'}}}
            text/csv: {schema: {type: string}}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/maps/{name}:
    parameters: [{$ref: '#/components/parameters/Name'}]
    put:
      operationId: putMap
      tags: [Resources]
      summary: Add a version of a map
      parameters:
        - {$ref: '#/components/parameters/Shared'}
        - {$ref: '#/components/parameters/DryRun'}
        - {name: resolution, in: query, description: 'With an image: metres a pixel.', schema: {type: number}}
        - name: origin
          in: query
          description: 'With an image: [x,y,yaw] of its lower left corner; zeros if absent.'
          schema: {type: string}
        - {name: yaml, in: query, description: 'With an archive of several maps: which.', schema: {type: string}}
      requestBody:
        required: true
        description: >-
          An archive with a ROS map_server YAML file and its image; a bare PGM or PNG image, which has
          map_server's usual thresholds; or an OccupancyGrid. At most 10,000 cells a side.
        content:
          application/json:
            schema: {$ref: '#/components/schemas/MapUpload'}
            example: {resolution: 0.5, origin: [0, 0, 0], width: 3, height: 2, data: [0, 0, 100, 0, -1, 100]}
          application/zip: {schema: {type: string, format: binary}}
          application/x-tar: {schema: {type: string, format: binary}}
          application/gzip: {schema: {type: string, format: binary}}
          image/png: {schema: {type: string, format: binary}}
          image/x-portable-graymap: {schema: {type: string, format: binary}}
      responses:
        '200': {$ref: '#/components/responses/Tried'}
        '201':
          description: Stored; earlier versions stay.
          headers: {Location: {$ref: '#/components/headers/Location'}}
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/Resource'}
                  - {$ref: '#/components/schemas/MapDescription'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
    get:
      operationId: getMap
      tags: [Resources]
      summary: Describe a map
      responses:
        '200':
          description: The map.
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/Resource'}
                  - {$ref: '#/components/schemas/MapDescription'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
    patch:
      operationId: shareMap
      tags: [Resources]
      summary: Share a map, or make it private
      description: A bare name stands for all its versions.
      requestBody: {$ref: '#/components/requestBodies/Sharing'}
      responses:
        '200': {$ref: '#/components/responses/Resource'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
    delete:
      operationId: deleteMap
      parameters: [{$ref: '#/components/parameters/IfMatch'}]
      tags: [Resources]
      summary: Delete a map
      description: A bare name stands for all its versions. Queued runs keep theirs.
      responses:
        '204': {description: Deleted.}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/maps/{name}/source:
    parameters: [{$ref: '#/components/parameters/Name'}]
    get:
      operationId: getMapSource
      tags: [Resources]
      summary: Download a map as it was stored
      responses:
        '200': {$ref: '#/components/responses/Body'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/datasets:
    get:
      operationId: listDatasets
      tags: [Resources]
      summary: List the datasets
      description: 'Built in: xiong2014.'
      responses:
        '200':
          description: The latest version of each that the caller may see.
          content:
            application/json:
              schema:
                type: object
                required: [datasets]
                properties: {datasets: {type: array, items: {$ref: '#/components/schemas/Resource'}}}
            text/csv: {schema: {type: string}}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/datasets/{name}:
    parameters: [{$ref: '#/components/parameters/Name'}]
    put:
      operationId: putDataset
      tags: [Resources]
      summary: Add a version of a dataset
      parameters:
        - {$ref: '#/components/parameters/Shared'}
        - {$ref: '#/components/parameters/DryRun'}
        - {name: sheet, in: query, description: 'Of a workbook: its name or number.', schema: {type: string}}
      requestBody:
        required: true
        content:
          text/csv:
            schema: {$ref: '#/components/schemas/DatasetUpload'}
            example: "wire_feed_m_min,width_mm\n3.6,8.95\n"
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {schema: {$ref: '#/components/schemas/TableWorkbook'}}
          application/gzip: {schema: {$ref: '#/components/schemas/TableArchive'}}
          application/zip: {schema: {$ref: '#/components/schemas/TableArchive'}}
          application/x-tar: {schema: {$ref: '#/components/schemas/TableArchive'}}
      responses:
        '200': {$ref: '#/components/responses/Tried'}
        '201':
          description: Stored; earlier versions stay.
          headers: {Location: {$ref: '#/components/headers/Location'}}
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/Resource'}
                  - {$ref: '#/components/schemas/DatasetDescription'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
    get:
      operationId: getDataset
      tags: [Resources]
      summary: Describe a dataset
      responses:
        '200':
          description: The dataset.
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/Resource'}
                  - {$ref: '#/components/schemas/DatasetDescription'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
    patch:
      operationId: shareDataset
      tags: [Resources]
      summary: Share a dataset, or make it private
      description: A bare name stands for all its versions.
      requestBody: {$ref: '#/components/requestBodies/Sharing'}
      responses:
        '200': {$ref: '#/components/responses/Resource'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
    delete:
      operationId: deleteDataset
      parameters: [{$ref: '#/components/parameters/IfMatch'}]
      tags: [Resources]
      summary: Delete a dataset
      description: A bare name stands for all its versions. Queued runs keep theirs.
      responses:
        '204': {description: Deleted.}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/datasets/{name}/source:
    parameters: [{$ref: '#/components/parameters/Name'}]
    get:
      operationId: getDatasetSource
      tags: [Resources]
      summary: Download a dataset as it was stored
      responses:
        '200': {$ref: '#/components/responses/Body'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/models:
    get:
      operationId: listModels
      tags: [Resources]
      summary: List the models
      description: 'Built in: one or more for each job.'
      parameters:
        - name: kind
          in: query
          description: Only those for this job.
          schema: {$ref: '#/components/schemas/ModelKind'}
      responses:
        '200':
          description: The latest version of each that the caller may see.
          content:
            application/json:
              schema:
                type: object
                required: [models]
                properties: {models: {type: array, items: {$ref: '#/components/schemas/Resource'}}}
            text/csv: {schema: {type: string}}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/models/{name}:
    parameters: [{$ref: '#/components/parameters/Name'}]
    put:
      operationId: putModel
      tags: [Resources]
      summary: Add a version of a model
      parameters: [{$ref: '#/components/parameters/Shared'}, {$ref: '#/components/parameters/DryRun'}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/ModelUpload'}}}
      responses:
        '200': {$ref: '#/components/responses/Tried'}
        '201':
          description: Stored; earlier versions stay.
          headers: {Location: {$ref: '#/components/headers/Location'}}
          content: {application/json: {schema: {$ref: '#/components/schemas/Resource'}}}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
    get:
      operationId: getModel
      tags: [Resources]
      summary: Export a model
      responses:
        '200':
          description: The model.
          content:
            application/json:
              schema:
                allOf: [{$ref: '#/components/schemas/Resource'}, {$ref: '#/components/schemas/ModelUpload'}]
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
    patch:
      operationId: shareModel
      tags: [Resources]
      summary: Share a model, or make it private
      description: A bare name stands for all its versions.
      requestBody: {$ref: '#/components/requestBodies/Sharing'}
      responses:
        '200': {$ref: '#/components/responses/Resource'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
    delete:
      operationId: deleteModel
      parameters: [{$ref: '#/components/parameters/IfMatch'}]
      tags: [Resources]
      summary: Delete a model
      description: A bare name stands for all its versions. Queued runs keep theirs.
      responses:
        '204': {description: Deleted.}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/models/{name}/source:
    parameters: [{$ref: '#/components/parameters/Name'}]
    get:
      operationId: getModelSource
      tags: [Resources]
      summary: Download a model as it was stored
      responses:
        '200': {$ref: '#/components/responses/Body'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/runs:
    get:
      operationId: listRuns
      tags: [Runs]
      summary: List runs, newest first
      parameters:
        - {$ref: '#/components/parameters/Operation'}
        - {$ref: '#/components/parameters/Status'}
        - {$ref: '#/components/parameters/Owner'}
        - {$ref: '#/components/parameters/Before'}
        - {$ref: '#/components/parameters/OlderThan'}
        - {$ref: '#/components/parameters/Since'}
        - {$ref: '#/components/parameters/Until'}
        - name: limit
          in: query
          description: Runs on the page.
          schema: {type: integer, minimum: 1, maximum: 1000, default: 50}
        - name: steps
          in: query
          description: Gives each step of a control loop its `step`, so that a drive can be read back.
          schema: {type: boolean, default: false}
      responses:
        '200':
          description: The runs that the caller may see.
          content:
            application/json:
              schema:
                type: object
                required: [runs, next]
                properties:
                  runs: {type: array, items: {$ref: '#/components/schemas/RunSummary'}}
                  next: {type: [string, 'null'], description: The following page's `before`.}
            text/csv: {schema: {type: string}}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
    delete:
      operationId: deleteRuns
      tags: [Runs]
      summary: Delete many runs
      description: >-
        Deletes the caller's runs that match and have ended; an admin's call covers every user's. It
        needs a filter, or `all`.
      parameters:
        - {$ref: '#/components/parameters/Operation'}
        - {$ref: '#/components/parameters/Status'}
        - {$ref: '#/components/parameters/Owner'}
        - {$ref: '#/components/parameters/Before'}
        - {$ref: '#/components/parameters/OlderThan'}
        - {$ref: '#/components/parameters/Since'}
        - {$ref: '#/components/parameters/Until'}
        - name: all
          in: query
          description: Allows a call with no filter.
          schema: {type: boolean, default: false}
      responses:
        '200':
          description: Done.
          content:
            application/json:
              schema:
                type: object
                required: [deleted]
                properties: {deleted: {type: integer, description: How many went.}}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/runs/{id}:
    parameters: [{$ref: '#/components/parameters/RunId'}]
    get:
      operationId: getRun
      tags: [Runs]
      summary: Read a run
      responses:
        '200':
          description: The run.
          content: {application/json: {schema: {$ref: '#/components/schemas/Run'}}}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
    patch:
      operationId: shareRun
      tags: [Runs]
      summary: Share a run, or make it private
      requestBody: {$ref: '#/components/requestBodies/Sharing'}
      responses:
        '200': {$ref: '#/components/responses/RunSummary'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
    delete:
      operationId: deleteRun
      tags: [Runs]
      summary: Delete a run that has ended
      parameters: [{$ref: '#/components/parameters/IfMatch'}]
      responses:
        '204': {description: Deleted.}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/runs/{id}/request:
    parameters: [{$ref: '#/components/parameters/RunId'}]
    get:
      operationId: getRunRequest
      tags: [Runs]
      summary: The request's body, as sent
      responses:
        '200': {$ref: '#/components/responses/Body'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/runs/{id}/result:
    parameters: [{$ref: '#/components/parameters/RunId'}]
    get:
      operationId: getRunResult
      tags: [Runs]
      summary: The operation's reply
      description: >-
        It has the operation's own status, and honours `Accept` as the operation does. It is a 409 until
        the run has ended, and if it was cancelled.
      responses:
        '200': {$ref: '#/components/responses/Body'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/runs/{id}/events:
    parameters: [{$ref: '#/components/parameters/RunId'}]
    get:
      operationId: watchRun
      tags: [Runs]
      summary: Follow a run's progress
      responses:
        '200':
          description: Server-sent events, up to ten a second, until the run ends or the token is revoked.
          content:
            text/event-stream:
              schema: {type: string}
              example: "data: {\"id\":\"1798870137582607\",\"status\":\"running\",\"progress\":0.4}\n\n"
        '204': {description: '`Last-Event-ID` is `ended`, which tells a browser not to reconnect.'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/runs/{id}/cancel:
    parameters: [{$ref: '#/components/parameters/RunId'}]
    post:
      operationId: cancelRun
      tags: [Runs]
      summary: Cancel a run
      description: >-
        A 200 means that it has stopped, a 202 that it is stopping, and a 409 that it had already
        succeeded or failed.
      responses:
        '200': {$ref: '#/components/responses/RunSummary'}
        '202': {$ref: '#/components/responses/RunSummary'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/runs/{id}/replay:
    parameters: [{$ref: '#/components/parameters/RunId'}]
    post:
      operationId: replayRun
      tags: [Runs]
      summary: Run it again
      description: >-
        Makes a new, private run of the same request, on the same resource versions. It is a 410 if one
        of those has been deleted. The replay of a training answers as that did, and stores no model.
      parameters: [{$ref: '#/components/parameters/Prefer'}, {$ref: '#/components/parameters/IdempotencyKey'}]
      responses:
        '200': {$ref: '#/components/responses/Body'}
        '202': {$ref: '#/components/responses/Accepted'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/me:
    get:
      operationId: getIdentity
      tags: [Service]
      summary: Whom the token belongs to
      responses:
        '200':
          description: With no token needed, everyone is the admin `local`.
          content:
            application/json:
              schema:
                type: object
                required: [user, role, build]
                properties:
                  user: {type: string}
                  role: {type: string, enum: [user, viewer, worker, admin]}
                  build: {type: string, description: The server's version and instruction set.}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /healthz:
    get:
      operationId: getHealth
      tags: [Service]
      summary: Whether the process answers
      security: []
      responses:
        '200': {$ref: '#/components/responses/Health'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /readyz:
    get:
      operationId: getReadiness
      tags: [Service]
      summary: Whether it can take and log work
      description: A 503 says why not. Quick operations still answer while the disk is full.
      security: []
      responses:
        '200': {$ref: '#/components/responses/Health'}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /metrics:
    get:
      operationId: getMetrics
      tags: [Service]
      summary: Prometheus metrics
      responses:
        '200':
          description: Counts, latency and queue depth by operation.
          content: {text/plain: {schema: {type: string}}}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /openapi.yaml:
    get:
      operationId: getReference
      tags: [Service]
      summary: This reference
      responses:
        '200': {description: OpenAPI 3.1., content: {application/yaml: {schema: {type: string}}}}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /:
    get:
      operationId: getDashboard
      tags: [Service]
      summary: The dashboard
      security: []
      responses:
        '200': {description: The page., content: {text/html: {schema: {type: string}}}}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /assets/{file}:
    get:
      operationId: getAsset
      tags: [Service]
      summary: A file of the dashboard
      security: []
      parameters:
        - {name: file, in: path, required: true, description: It may hold slashes., schema: {type: string}}
      responses:
        '200': {description: The file., content: {'*/*': {schema: {type: string}}}}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/workers:
    get:
      operationId: listWorkers
      tags: [Workers]
      summary: List the connected remote workers
      description: Also says whether the daemon reaches its broker.
      responses:
        '200':
          description: The workers, in the order in which they connected.
          content: {application/json: {schema: {$ref: '#/components/schemas/WorkerList'}}}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/workers/heartbeat:
    post:
      operationId: sendHeartbeat
      tags: [Workers]
      summary: Announce a worker and renew its leases
      description: >-
        For `robosolve worker`, with a worker or admin token; it may change with any version. A worker
        or lease that is not renewed for 5 s lapses. 409 if the daemon has no `--nats` or another
        version.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/WorkerHeartbeat'}}}
      responses:
        '200':
          description: Where to pull runs from, and which to drop.
          content: {application/json: {schema: {$ref: '#/components/schemas/WorkerOrders'}}}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/runs/{id}/claim:
    post:
      operationId: claimRun
      tags: [Workers]
      summary: Take a run that is on offer, with its inputs
      description: For `robosolve worker`, with a worker or admin token. 409 unless the run is on offer.
      parameters: [{name: id, in: path, required: true, description: The run., schema: {type: string}}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: '#/components/schemas/WorkerClaim'}}}
      responses:
        '200':
          description: >-
            The request and the resource versions that it names, as the netstrings that
            server/remote/protocol.h lists.
          content:
            application/octet-stream: {schema: {type: string, contentMediaType: application/octet-stream}}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
  /v1/runs/{id}/outcome:
    post:
      operationId: reportOutcome
      tags: [Workers]
      summary: End a claimed run
      description: >-
        For `robosolve worker`, with the token that claimed the run. 409 if the lease has lapsed or the
        run has ended.
      parameters: [{name: id, in: path, required: true, description: The run., schema: {type: string}}]
      requestBody:
        required: true
        description: The lease and the outcome, as the netstrings that server/remote/protocol.h lists.
        content:
          application/octet-stream: {schema: {type: string, contentMediaType: application/octet-stream}}
      responses:
        '204': {description: The daemon has taken the run back.}
        '4XX': {$ref: '#/components/responses/Refused'}
        '5XX': {$ref: '#/components/responses/Unavailable'}
components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: Needed once any token exists, and on any address but loopback.
  parameters:
    RunId: {name: id, in: path, required: true, description: A `run_id`., schema: {type: string}}
    Name:
      name: name
      in: path
      required: true
      description: A name or, except in a PUT, `name@version`.
      schema: {type: string, pattern: '^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}(@[0-9]+)?$'}
    Shared:
      name: shared
      in: query
      description: Lets every user read it. A new version is otherwise as shared as the last.
      schema: {type: boolean}
    DryRun:
      name: dry_run
      in: query
      description: Checks and describes the upload, and stores nothing. The name is not looked at.
      schema: {type: boolean, const: true}
    Prefer:
      name: Prefer
      in: header
      description: Answers 202 once the request is checked and stored; the run then survives a restart.
      schema: {type: string, enum: [respond-async]}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: A repeat by the same user gives the first run's answer, or a 422 if the request differs.
      schema: {type: string, maxLength: 255}
    IfMatch:
      name: If-Match
      in: header
      description: Makes the change only if the ETag that GET gave still holds; otherwise 412.
      schema: {type: string}
    Operation:
      name: operation
      in: query
      description: Only this operation.
      schema: {type: string}
      example: ik/solve
    Status:
      name: status
      in: query
      description: Only this status.
      schema: {$ref: '#/components/schemas/RunStatus'}
    Owner: {name: owner, in: query, description: Only this user's., schema: {type: string}}
    Before: {name: before, in: query, description: Only runs older than this id., schema: {type: string}}
    Since:
      name: since
      in: query
      description: Only runs made at this time or later; ISO 8601, in UTC unless it has a zone.
      schema: {type: string}
      example: '2027-01-02T09:00:00Z'
    Until: {name: until, in: query, description: Only runs made before this time., schema: {type: string}}
    OlderThan:
      name: older_than
      in: query
      description: Only runs older than this (s).
      schema: {type: number, minimum: 0, maximum: 1000000000}
  headers:
    RunId: {description: The run's id; absent when it was not logged., schema: {type: string}}
    RunWarnings:
      description: With a CSV or binary reply, its warnings as quoted texts.
      schema: {type: string}
    Location: {description: Where to read it., schema: {type: string}}
  requestBodies:
    Sharing:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [shared]
            properties: {shared: {type: boolean, description: Whether every user may read it.}}
          example: {shared: true}
  responses:
    Tried:
      description: With `dry_run`, what the 201 would say of the content.
      content: {application/json: {schema: {type: object, additionalProperties: true}}}
    Accepted:
      description: Stored, and queued.
      headers:
        Run-Id: {$ref: '#/components/headers/RunId'}
        Location: {$ref: '#/components/headers/Location'}
      content:
        application/json:
          schema:
            type: object
            required: [run_id, status]
            properties: {run_id: {type: string}, status: {$ref: '#/components/schemas/RunStatus'}}
    RunSummary:
      description: The run.
      content: {application/json: {schema: {$ref: '#/components/schemas/RunSummary'}}}
    Resource:
      description: The version.
      content: {application/json: {schema: {$ref: '#/components/schemas/Resource'}}}
    Body:
      description: The body, in its own type.
      content:
        application/json: {schema: {type: object, additionalProperties: true}}
        text/csv: {schema: {type: string}}
        application/xml: {schema: {type: string}}
        application/octet-stream: {}
    Health:
      description: It does.
      content:
        application/json:
          schema:
            type: object
            required: [status, version]
            properties: {status: {type: string, enum: [ok, ready]}, version: {type: string}}
    Refused:
      description: >-
        400 unreadable; 401 no valid token; 403 not allowed for this role, user, Host or Origin; 404 no
        such thing, or private; 405 wrong method; 409 the name is taken or built in, or the run is in
        the wrong state or was cancelled; 410 a pinned input has been deleted; 412 If-Match or
        If-None-Match does not hold; 413 too large; 422 invalid, or past the time limit.
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            type: 'about:blank'
            title: Unprocessable Content
            status: 422
            detail: config.horizon must be a whole number from 1 to 500, not 0
            field: config.horizon
            run_id: '1798870137619039'
    Unavailable:
      description: >-
        500 a fault in the server; 503 busy, short of memory or stopping, so try again; 507 the disk is
        nearly full, or cannot be written or flushed.
      headers: {Retry-After: {description: 'With a 503, seconds to wait.', schema: {type: integer}}}
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem'}}}
  schemas:
    Problem:
      type: object
      description: RFC 9457.
      required: [type, title, status, detail]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        detail: {type: string, description: 'Names the field, column or line, and what was expected.'}
        field: {type: string, description: 'The path of the field at fault, such as targets[0].position.'}
        run_id: {type: [string, 'null'], description: 'The failed run, if the request became one.'}
        warnings: {$ref: '#/components/schemas/Warnings'}
    Warnings: {type: array, items: {type: string}, description: Present only when there are any.}
    RunRequest:
      type: object
      description: What every operation takes.
      properties:
        random_seed:
          type: integer
          minimum: 0
          maximum: 9007199254740992
          default: 42
          description: Fixes every random draw.
        shared:
          type: boolean
          default: false
          description: Lets every user read the run, and any model that it trains.
        time_limit:
          type: number
          minimum: 0.001
          description: >-
            Longest that the run may compute (s). At most, and by default, the server's --time-limit: an
            hour.
    RunResult:
      type: object
      description: What every operation gives.
      required: [run_id, compute_us]
      properties:
        run_id: {type: [string, 'null'], description: Null when the log had no room; a warning then says why.}
        compute_us: {type: integer, description: Time spent reading the request and computing (µs).}
        warnings: {$ref: '#/components/schemas/Warnings'}
    TrainedModel:
      type: object
      description: What every training gives.
      required: [model, name, version]
      properties:
        model: {type: string, description: 'The new model, as `name@version`.'}
        name: {type: string}
        version: {type: integer}
    RunStatus: {type: string, enum: [queued, running, succeeded, failed, cancelled]}
    RunSummary:
      type: object
      required: [id, operation, status, progress, created_at, owner, worker]
      properties:
        id: {type: string}
        operation: {type: string}
        status: {$ref: '#/components/schemas/RunStatus'}
        progress: {type: number, minimum: 0, maximum: 1}
        created_at: {type: string, format: date-time}
        started_at: {type: [string, 'null'], format: date-time}
        finished_at: {type: [string, 'null'], format: date-time}
        compute_us: {type: integer, description: '0 until it has ended (µs).'}
        owner: {type: string}
        worker: {type: [string, 'null'], description: '`local`, or the remote worker; null until it starts.'}
        shared: {type: boolean}
        model:
          type: [string, 'null']
          description: The model that it used or trained, as `name@version`.
        input:
          type: [string, 'null']
          description: >-
            Its body's file name, if that was given as in `Content-Type: text/csv; name="beads.csv"`
            (percent-encoded), and the other resource versions that it used, with commas between.
        step:
          type: object
          description: With `steps`, the gist of a control step. What it lacked is left out.
          properties:
            t: {type: number, description: "Seconds, on the robot's clock."}
            state: {type: array, items: {type: number}, description: '[x, y, theta] in metres and radians.'}
            v: {type: number, description: m/s.}
            omega: {type: number, description: rad/s.}
            status: {type: string, description: The reply's.}
            follows: {type: string, description: A digest of the `memory` that it was sent.}
            leaves: {type: string, description: "That of its reply's, and so the next step's `follows`."}
    Run:
      allOf:
        - {$ref: '#/components/schemas/RunSummary'}
        - type: object
          required: [request, result, error]
          properties:
            attempts:
              type: integer
              description: Starts so far. The fifth that a crash cuts short fails the run.
            build: {type: string, description: 'The version that computed it, once it has ended.'}
            instruction_set: {type: string, description: 'Such as x86-64-v3, x86_64 or aarch64.'}
            blas_kernel: {type: string, description: 'OpenBLAS''s. With the two above, it fixes the answer.'}
            replay: {type: boolean, description: Whether it is the replay of another run.}
            request_cut:
              type: boolean
              description: The request was refused unread, and only its first 64 KiB were kept.
            resources:
              type: array
              items: {type: string}
              description: The versions used, such as robots/ur5@1.
            content_type: {type: string, description: Of the request.}
            query:
              type: object
              additionalProperties: {type: string}
              description: The request's query string, if any.
            request_url: {type: string}
            result_url: {type: string}
            request:
              type: [object, 'null']
              additionalProperties: true
              description: Null unless it is JSON of at most 256 KiB.
            result:
              type: [object, 'null']
              additionalProperties: true
              description: Null unless it succeeded with JSON of at most 256 KiB.
            error: {oneOf: [{$ref: '#/components/schemas/Problem'}, {type: 'null'}]}
    Resource:
      type: object
      required: [name, version, owner, builtin, shared, created_at, size]
      properties:
        name: {type: string}
        version: {type: integer, description: From 1; never reused.}
        versions:
          type: array
          items: {type: integer}
          description: In a GET of one name, all that the caller may read.
        owner: {type: [string, 'null'], description: Null for a built-in.}
        builtin: {type: boolean}
        shared: {type: boolean}
        created_at: {type: string, format: date-time}
        size: {type: integer, description: Of the upload (bytes).}
        kind: {$ref: '#/components/schemas/ModelKind'}
        warnings: {$ref: '#/components/schemas/Warnings'}
    ModelKind:
      type: string
      enum: [nmpc, ik, weld, exercise, follow]
      description: The job that a model is for.
    ModelUpload:
      type: object
      description: What GET gives for a model, on this server or another.
      required: [kind, format, model]
      properties:
        kind: {$ref: '#/components/schemas/ModelKind'}
        format:
          type: integer
          minimum: 1
          description: The layout of `model`. A release reads every earlier one.
        model: {type: object, additionalProperties: true, description: Weights and settings.}
    PlanarPose:
      description: '[x, y, theta] in metres and radians. Headings need not be wrapped.'
      type: array
      items: {type: number, minimum: -1000000000, maximum: 1000000000}
      minItems: 3
      maxItems: 3
    NmpcControl:
      description: '[v, omega] in m/s and rad/s.'
      type: array
      items: {type: number, minimum: -1000000, maximum: 1000000}
      minItems: 2
      maxItems: 2
    NmpcSolver:
      description: riccati takes microseconds; ipopt takes milliseconds and runs one solve at a time.
      type: string
      enum: [riccati, ipopt]
      default: riccati
    NmpcController:
      description: adaptive is the one for real robots; the other five are the paper's.
      type: string
      enum: [adaptive, rk4, hermite_simpson, nn_warm_start, method_selector, neural_policy]
    NmpcConfig:
      description: >-
        The horizon, the robot's limits and the weights of the cost. The defaults shown are the paper's,
        for a TurtleBot3 Burger; the adaptive controller has default weights of its own.
      type: object
      additionalProperties: false
      properties:
        horizon: {type: integer, minimum: 1, maximum: 500, default: 20, description: 'Steps planned, N.'}
        dt: {type: number, minimum: 0.001, maximum: 10, default: 0.1, description: Seconds a step.}
        v_min:
          type: number
          minimum: -100
          maximum: 100
          default: 0
          description: m/s, at most v_max. Below 0 allows reversing.
        v_max: {type: number, minimum: 0, maximum: 100, default: 0.22, description: m/s.}
        omega_max:
          type: number
          minimum: 0.001
          maximum: 100
          default: 1.5
          description: rad/s, either way.
        accel_max:
          type: number
          minimum: 0.001
          maximum: 1000000
          description: m/s^2, either way. No limit if absent.
        alpha_max:
          type: number
          minimum: 0.001
          maximum: 1000000
          description: rad/s^2, either way. No limit if absent.
        q_position:
          type: number
          minimum: 0
          maximum: 1000000000
          default: 50
          description: Weight of the squared distance to the reference.
        q_terminal:
          type: number
          minimum: 0
          maximum: 1000000000
          default: 100
          description: The same at the last pose.
        q_heading_cos:
          type: number
          minimum: 0
          maximum: 1000000000
          default: 10
          description: Weight of 1 - cos(heading error).
        q_heading_sin:
          type: number
          minimum: 0
          maximum: 1000000000
          default: 5
          description: Weight of sin^2(heading error).
        r_v: {type: number, minimum: 0, maximum: 1000000000, default: 0.1, description: Weight of v^2.}
        r_omega:
          type: number
          minimum: 0
          maximum: 1000000000
          default: 0.5
          description: Weight of omega^2.
        r_v_rate:
          type: number
          minimum: 0
          maximum: 1000000000
          default: 0
          description: Weight of the squared change of v from step to step.
        r_omega_rate:
          type: number
          minimum: 0
          maximum: 1000000000
          default: 5
          description: Weight of the squared change of omega from step to step.
    LoopWeight:
      description: As in NmpcConfig. Its default depends on the controller.
      type: number
      minimum: 0
      maximum: 1000000000
    LoopConfig:
      description: An NmpcConfig, and the further limits that a control loop keeps.
      type: object
      additionalProperties: false
      properties:
        horizon: {$ref: '#/components/schemas/NmpcConfig/properties/horizon'}
        dt: {$ref: '#/components/schemas/NmpcConfig/properties/dt'}
        v_min: {$ref: '#/components/schemas/NmpcConfig/properties/v_min'}
        v_max: {$ref: '#/components/schemas/NmpcConfig/properties/v_max'}
        omega_max: {$ref: '#/components/schemas/NmpcConfig/properties/omega_max'}
        accel_max: {$ref: '#/components/schemas/NmpcConfig/properties/accel_max'}
        alpha_max: {$ref: '#/components/schemas/NmpcConfig/properties/alpha_max'}
        q_position: {$ref: '#/components/schemas/LoopWeight'}
        q_terminal: {$ref: '#/components/schemas/LoopWeight'}
        q_heading_cos: {$ref: '#/components/schemas/LoopWeight'}
        q_heading_sin: {$ref: '#/components/schemas/LoopWeight'}
        r_v: {$ref: '#/components/schemas/LoopWeight'}
        r_omega: {$ref: '#/components/schemas/LoopWeight'}
        r_v_rate: {$ref: '#/components/schemas/LoopWeight'}
        r_omega_rate: {$ref: '#/components/schemas/LoopWeight'}
        decel_max:
          type: number
          minimum: 0.001
          maximum: 1000000
          description: m/s^2 when braking; accel_max if absent.
        lateral_accel_max:
          type: number
          minimum: 0.001
          maximum: 1000000
          description: The most that v times omega may be, in m/s^2. No limit if absent.
        wheel_track:
          type: number
          minimum: 0.001
          maximum: 100
          description: Metres between the wheels, as the base's driver takes it.
        wheel_speed_max:
          type: number
          minimum: 0.001
          maximum: 100
          description: m/s at either wheel's rim; needs wheel_track. No limit if absent.
        footprint:
          type: array
          minItems: 3
          maxItems: 64
          items: {type: array, minItems: 2, maxItems: 2, items: {type: number, minimum: -10, maximum: 10}}
          description: >-
            The corners of the robot's outline in its own frame, in order; it need not be convex. This
            or radius is required with a map, a scan or obstacles.
        radius: {type: number, minimum: 0.01, maximum: 10, description: 'Of a round robot, in place of footprint.'}
        clearance:
          type: number
          minimum: 0
          maximum: 5
          default: 0.1
          description: Metres to keep from obstacles where there is room.
    MapUpload:
      description: As ROS's OccupancyGrid. Each cell is a square.
      type: object
      additionalProperties: false
      required: [resolution, width, height, data]
      properties:
        resolution: {type: number, minimum: 0.001, maximum: 10, description: Metres a cell.}
        origin:
          $ref: '#/components/schemas/PlanarPose'
          description: Of the first cell's outer corner; zeros if absent.
        width: {type: integer, minimum: 1, maximum: 10000}
        height: {type: integer, minimum: 1, maximum: 10000}
        data:
          type: array
          items: {type: integer, minimum: -1, maximum: 100}
          description: Row by row from the origin. 0 to 19 is free, 65 to 100 occupied, and the rest unknown.
    Map:
      description: A stored map's name, or a small one inline. It is in the frame of the robot's pose.
      oneOf: [{type: string}, {$ref: '#/components/schemas/MapUpload'}]
    MapDescription:
      type: object
      required: [resolution, origin, width, height, cells, preview]
      properties:
        resolution: {type: number, description: Metres a cell.}
        origin: {$ref: '#/components/schemas/PlanarPose'}
        width: {type: integer}
        height: {type: integer}
        cells:
          description: How many there are of each kind.
          type: object
          properties: {free: {type: integer}, occupied: {type: integer}, unknown: {type: integer}}
        preview:
          description: For drawing. It has the same origin, and at most 1,000 cells a side.
          type: object
          properties:
            resolution: {type: number}
            width: {type: integer}
            height: {type: integer}
            runs:
              type: array
              items: {type: integer}
              description: >-
                A value and its count, in turn, row by row from the origin: 0 free, 100 occupied and -1
                unknown.
    LaserScan:
      description: As ROS's LaserScan, taken at the request's pose. The same scan may be sent until the next.
      type: object
      additionalProperties: false
      required: [angle_min, angle_increment, ranges, range_max]
      properties:
        angle_min: {type: number, minimum: -7, maximum: 7, description: 'Of the first beam, in radians.'}
        angle_increment: {type: number, minimum: -7, maximum: 7, description: Negative for a clockwise scan.}
        ranges:
          type: array
          minItems: 1
          maxItems: 8192
          items: {type: [number, 'null']}
          description: >-
            Metres. One that is null or at least range_max met nothing. One that is 0 or under range_min
            says nothing.
        range_min: {type: number, minimum: 0, maximum: 10000, default: 0}
        range_max: {type: number, minimum: 0.01, maximum: 10000}
        pose:
          $ref: '#/components/schemas/PlanarPose'
          description: The sensor's on the robot; zeros if absent.
        angle_max: {description: Ignored.}
        time_increment: {description: Ignored.}
        scan_time: {description: Ignored.}
        intensities: {description: Ignored.}
        header: {description: Ignored.}
    Obstacles:
      description: Discs, such as tracked people, in the frame of the robot's pose.
      type: array
      maxItems: 256
      items:
        type: object
        additionalProperties: false
        required: [position, radius]
        properties:
          position:
            type: array
            minItems: 2
            maxItems: 2
            items: {type: number, minimum: -1000000000, maximum: 1000000000}
          radius: {type: number, minimum: 0, maximum: 1000}
          velocity:
            type: array
            minItems: 2
            maxItems: 2
            items: {type: number, minimum: -100, maximum: 100}
            description: m/s; it stands if absent.
    RouteEnd:
      description: '[x, y] or [x, y, theta].'
      type: array
      minItems: 2
      maxItems: 3
      items: {type: number, minimum: -1000000000, maximum: 1000000000}
    NmpcPlanRequest:
      type: object
      required: [map, start, goal, config]
      properties:
        map: {$ref: '#/components/schemas/Map'}
        start: {$ref: '#/components/schemas/RouteEnd'}
        goal: {$ref: '#/components/schemas/RouteEnd'}
        config:
          $ref: '#/components/schemas/LoopConfig'
          description: Only footprint or radius, and clearance, shape the route.
        obstacles:
          $ref: '#/components/schemas/Obstacles'
          description: Each is taken where it is, whatever its velocity.
    NmpcPlanResult:
      type: object
      required: [status, points, length]
      properties:
        status: {type: string, enum: [planned, no_route]}
        points:
          type: array
          items: {$ref: '#/components/schemas/RouteEnd'}
          description: A trajectory's points, from start to goal; the last has the goal's heading, if any.
        length: {type: [number, 'null'], description: Metres.}
        reason: {type: string, description: Why there is no route.}
    NmpcSolveRequest:
      type: object
      required: [state, reference]
      properties:
        state: {$ref: '#/components/schemas/PlanarPose'}
        reference:
          type: array
          items: {$ref: '#/components/schemas/PlanarPose'}
          minItems: 2
          maxItems: 501
          description: N + 1 poses, dt apart; the first is for now.
        config: {$ref: '#/components/schemas/NmpcConfig'}
        transcription:
          type: string
          enum: [rk4, hermite_simpson]
          default: rk4
          description: rk4 holds each control for its step; hermite_simpson is linear between them.
        solver: {$ref: '#/components/schemas/NmpcSolver'}
        initial_controls:
          type: array
          items: {$ref: '#/components/schemas/NmpcControl'}
          minItems: 1
          maxItems: 500
          description: N controls to try first. They need not be within limits.
        previous_control:
          $ref: '#/components/schemas/NmpcControl'
          description: >-
            The command now in force. If given, the rate weights and acceleration limits also tie the
            first control to it.
    NmpcSolveResult:
      type: object
      required: [status, controls, states, cost, iterations]
      properties:
        status:
          type: string
          enum: [converged, max_iterations, stalled, failed]
          description: >-
            Short of converged, the controls are the best found, and still within limits. Do not use
            those of failed.
        controls: {type: array, items: {$ref: '#/components/schemas/NmpcControl'}, description: N controls.}
        states:
          type: array
          items: {type: array, items: {type: number}, minItems: 3, maxItems: 3}
          description: The N + 1 poses that the controls lead through.
        cost: {type: number, description: J of those controls.}
        iterations: {type: integer, description: Over all starts.}
    NmpcExperiment:
      description: >-
        A run to repeat for each controller and seed. A string is one of the paper's ten, or the name of
        a trajectory.
      oneOf:
        - type: string
          examples:
            [circle, circle_gain_0.9, circle_gain_1.1, circle_noise_0.005, circle_noise_0.01,
             circle_noise_0.02, figure_eight, lemniscate, s_curve, waypoints]
        - type: object
          required: [trajectory]
          additionalProperties: false
          properties:
            name: {type: string, description: 'Unique within the study. If absent, experiment_1 and so on.'}
            trajectory: {$ref: '#/components/schemas/Trajectory'}
            plant:
              $ref: '#/components/schemas/NmpcPlant'
              description: Here the integrator defaults to euler.
            state:
              $ref: '#/components/schemas/PlanarPose'
              description: Where the robot starts; on the trajectory if absent.
            duration:
              type: number
              minimum: 0.001
              maximum: 10000000
              description: Seconds. If absent, the trajectory's own.
            noise:
              type: number
              minimum: 0
              maximum: 10
              description: The sensor noise that controllers are told, in m and rad. If absent, the plant's.
            estimate_noise: {type: boolean, default: false, description: Tell them nothing of the noise.}
    NmpcStudyRequest:
      type: object
      properties:
        experiments:
          type: array
          items: {$ref: '#/components/schemas/NmpcExperiment'}
          minItems: 1
          maxItems: 50
          description: If absent, the paper's ten.
        controllers:
          type: array
          items: {$ref: '#/components/schemas/NmpcController'}
          minItems: 1
          maxItems: 6
          uniqueItems: true
          default: [rk4, hermite_simpson, nn_warm_start, method_selector, neural_policy]
          description: Include rk4 to get p-values.
        seeds:
          description: How many, counted up from random_seed, or a list.
          default: 10
          oneOf:
            - {type: integer, minimum: 1, maximum: 100}
            - {type: array, items: {type: integer, minimum: 0}, minItems: 1, maxItems: 100, uniqueItems: true}
        config: {$ref: '#/components/schemas/LoopConfig'}
        solver: {$ref: '#/components/schemas/NmpcSolver'}
        model:
          type: string
          default: nmpc_turtlebot
          description: For the neural controllers; it must have been trained for this config.
    NmpcStudyResult:
      type: object
      required: [rows, mean_errors, simulations]
      properties:
        rows:
          description: By experiment, then by controller.
          type: array
          items:
            type: object
            required:
              [experiment, controller, mean_error, sd, p_value, mean_iterations, fallback_rate,
               max_error]
            properties:
              experiment: {type: string, description: Its name.}
              controller: {$ref: '#/components/schemas/NmpcController'}
              mean_error: {type: number, description: 'Metres, over steps and seeds.'}
              sd:
                type: number
                description: "Metres: the sample standard deviation of the seeds' mean errors."
              p_value:
                type: [number, 'null']
                description: >-
                  Exact two-sided Wilcoxon signed-rank test against rk4. Null for rk4, without rk4, and
                  where all seeds give the same run.
              mean_iterations: {type: number, description: Solver iterations a step.}
              fallback_rate:
                type: number
                description: The fraction of steps that a network handed to the rk4 controller.
              max_error: {type: number, description: 'Metres, at the worst step of any seed.'}
        mean_errors:
          type: object
          additionalProperties: {type: number}
          description: "Metres: each controller's mean over the experiments."
        simulations: {type: integer, description: Runs made.}
        ranking:
          description: The controllers by their mean over the experiments, best first.
          type: array
          items:
            type: object
            required: [controller, mean_error, p_value]
            properties:
              controller: {$ref: '#/components/schemas/NmpcController'}
              mean_error: {type: number, description: Metres.}
              p_value:
                type: [number, 'null']
                description: >-
                  The same test against the winner, on each seed's mean over the experiments. Null for
                  the winner, and where all seeds give the same runs.
    NmpcTrainRequest:
      type: object
      required: [name]
      properties:
        name: {type: string, description: The name to store the model under.}
        trajectories:
          type: array
          items: {$ref: '#/components/schemas/Trajectory'}
          minItems: 1
          maxItems: 50
          default: [circle, figure_eight]
          description: What the training runs follow.
        config: {$ref: '#/components/schemas/NmpcConfig', description: Here the horizon is at most 200.}
        runs:
          type: integer
          minimum: 50
          maximum: 4000
          default: 1200
          description: Simulated runs of 30 steps; a tenth are held out.
        epochs: {type: integer, minimum: 1, maximum: 500, default: 20, description: For each network.}
    NmpcLosses:
      description: Mean squared error of one scaled output; cross-entropy for the selector.
      type: object
      required: [training, validation]
      properties:
        training: {type: number, description: On the samples trained on.}
        validation: {type: number, description: On the held-out runs.}
    NmpcTrainResult:
      type: object
      required: [training_samples, validation_samples, losses, selector_accuracy, selector_baseline]
      properties:
        training_samples: {type: integer, description: Steps trained on.}
        validation_samples: {type: integer, description: Steps held out.}
        losses:
          description: By the controller that each network serves.
          type: object
          properties:
            nn_warm_start: {$ref: '#/components/schemas/NmpcLosses'}
            method_selector: {$ref: '#/components/schemas/NmpcLosses'}
            neural_policy: {$ref: '#/components/schemas/NmpcLosses'}
        selector_accuracy:
          type: number
          description: The fraction of held-out steps on which the selector is right.
        selector_baseline: {type: number, description: The same for always giving the commoner answer.}
    TrajectoryPoints:
      description: >-
        A path that is timed within the robot's limits or, with times, a timed one. A single point is a
        goal.
      type: object
      additionalProperties: false
      required: [points]
      properties:
        points:
          description: >-
            [x, y] or [x, y, theta]. Headings choose between forwards and reverse, and the last is the
            one to park at.
          type: array
          minItems: 1
          maxItems: 1000000
          items:
            type: array
            minItems: 2
            maxItems: 3
            items: {type: number, minimum: -1000000000, maximum: 1000000000}
        speed:
          type: number
          minimum: 0.001
          maximum: 100
          description: >-
            Cruising speed in m/s, kept under 95% of the limit; 90% of it if absent. Not with times.
        times:
          type: array
          items: {type: number, minimum: -100000000000, maximum: 100000000000}
          description: Seconds from start_time, rising, one for each point.
        tolerance:
          type: number
          minimum: 0.001
          maximum: 10
          default: 0.01
          description: >-
            The most metres by which the path strays from the legs between the points and, unless
            goal_tolerance is given, misses the goal.
    TrajectoryShape:
      description: >-
        A curve that goes on without end. Each shape takes only its own sizes. They default to the
        paper's, and a second size that is absent keeps the paper's proportions.
      type: object
      additionalProperties: false
      required: [shape]
      properties:
        shape: {type: string, enum: [circle, figure_eight, lemniscate, s_curve, waypoints]}
        period:
          type: number
          minimum: 0.01
          maximum: 1000000
          description: 'Seconds a lap: 20 for circle and s_curve, 30 for the rest.'
        duration:
          type: number
          minimum: 0.001
          maximum: 1000000
          description: Seconds that a simulation runs; one period if absent.
        radius: {type: number, minimum: 0.001, maximum: 10000, description: 'Metres, of a circle (0.3).'}
        width:
          type: number
          minimum: 0.001
          maximum: 10000
          description: Metres, of a figure_eight (0.5) or a lemniscate (0.7).
        height:
          type: number
          minimum: 0.001
          maximum: 10000
          description: Metres, of a figure_eight (0.25).
        length:
          type: number
          minimum: 0.001
          maximum: 10000
          description: Metres that an s_curve advances in one period (1.5).
        amplitude:
          type: number
          minimum: 0.001
          maximum: 10000
          description: Metres, of an s_curve's main wave (0.3).
        points:
          type: array
          minItems: 3
          maxItems: 1000
          items: {type: array, minItems: 2, maxItems: 2, items: {type: number}}
          description: 'For waypoints: the [x, y] of a closed spline that gives each leg the same time.'
        center:
          type: array
          minItems: 2
          maxItems: 2
          items: {type: number}
          description: '[x, y] of a circle, figure_eight or lemniscate. Not with origin.'
        origin:
          $ref: '#/components/schemas/PlanarPose'
          description: Moves and turns the shape to this pose.
        mirror:
          type: boolean
          default: false
          description: Mirrors it in its x axis, which makes a circle run clockwise.
    TrajectoryRosPath:
      description: >-
        ROS's nav_msgs/Path or geometry_msgs/PoseArray, as an untimed path. Frames and stamps are ignored.
      type: object
      additionalProperties: false
      required: [poses]
      properties:
        header: {type: object}
        poses:
          description: 'Each is {pose: {position, orientation}}, or just {position, orientation}.'
          type: array
          minItems: 1
          maxItems: 1000000
          items: {type: object}
        speed: {$ref: '#/components/schemas/TrajectoryPoints/properties/speed'}
        tolerance: {$ref: '#/components/schemas/TrajectoryPoints/properties/tolerance'}
    TrajectoryUpload:
      oneOf:
        - {$ref: '#/components/schemas/TrajectoryPoints'}
        - {$ref: '#/components/schemas/TrajectoryRosPath'}
        - {$ref: '#/components/schemas/TrajectoryShape'}
    Trajectory:
      description: A stored trajectory as "name" or "name@version", or one given inline.
      oneOf:
        - {type: string, examples: [circle, figure_eight, lemniscate, s_curve, waypoints]}
        - {$ref: '#/components/schemas/TrajectoryPoints'}
        - {$ref: '#/components/schemas/TrajectoryRosPath'}
        - {$ref: '#/components/schemas/TrajectoryShape'}
    TrajectoryDescription:
      type: object
      required: [form, duration, outline]
      properties:
        form: {type: string, enum: [shape, timed, untimed]}
        shape: {type: string, description: A shape's name.}
        period: {type: number, description: Seconds a lap of a shape.}
        point_count: {type: integer, description: Points that were given.}
        length: {type: number, description: Metres along them.}
        tolerance: {type: number, description: Metres.}
        speed: {type: number, description: 'm/s, if one was given.'}
        duration:
          type: number
          description: Seconds of one run; for an untimed path, within the default limits.
        outline:
          type: array
          maxItems: 2000
          items: {type: array, minItems: 3, maxItems: 3, items: {type: number}}
          description: '[x, y, theta] along it, for drawing.'
    NmpcPlant:
      description: The simulated robot.
      type: object
      additionalProperties: false
      properties:
        integrator:
          type: string
          enum: [rk4, euler]
          description: rk4 by default, but euler, the paper's, in a study.
        gain:
          type: number
          minimum: 0
          maximum: 10
          default: 1
          description: It moves at this times its commands.
        noise:
          type: number
          minimum: 0
          maximum: 10
          default: 0
          description: Standard deviation of the measured x, y (m) and theta (rad).
        delay: {type: number, minimum: 0, maximum: 2, default: 0, description: Seconds before a command acts.}
        turn_gain:
          type: number
          minimum: 0
          maximum: 10
          description: The same for omega alone; gain if absent. A skid-steer's is below 1.
        lag:
          type: number
          minimum: 0
          maximum: 10
          default: 0
          description: The motors' time constant, in seconds.
        offset:
          type: array
          minItems: 2
          maxItems: 2
          items: {type: number, minimum: -1, maximum: 1}
          description: Metres from the turning centre to the pose's origin, forwards and to the left.
        wheel_track:
          type: number
          minimum: 0.001
          maximum: 100
          default: 0.3
          description: Metres between the wheels, for dead_band, wheel_speed_max and slip.
        dead_band:
          type: number
          minimum: 0
          maximum: 100
          default: 0
          description: A wheel that is asked for fewer m/s than this stands.
        wheel_speed_max:
          type: number
          minimum: 0.001
          maximum: 100
          description: The m/s at which a wheel saturates. None if absent.
        slip:
          type: number
          minimum: 0
          maximum: 1
          default: 0
          description: Each wheel loses a share of its speed that wanders, with this root mean square.
        jump:
          type: number
          minimum: 0
          maximum: 100
          default: 0
          description: The measured position jumps by up to this many metres, within half of it from the truth.
        jump_interval:
          type: number
          minimum: 0.001
          maximum: 10000000
          default: 5
          description: Seconds between those jumps.
        jam_time:
          type: number
          minimum: 0.001
          maximum: 10000000
          description: Seconds into the run from which the robot is held. Never if absent.
        freeze_time:
          type: number
          minimum: 0.001
          maximum: 10000000
          description: Seconds into the run from which the measured pose is frozen. Never if absent.
    NmpcStatus:
      description: >-
        arrived is parked within the tolerance, and near_goal as near as the base could get. With the rest
        but tracking, the command brakes to zero and stays there. blocked is told to move and not doing so,
        and ends only with resume. stale is a t that has stood still for more than 15 calls, or a scan
        that is frozen, missing or says nothing. off_path is further than max_deviation from the path.
        obstructed is no way past an obstacle, until there is one.
      type: string
      enum: [tracking, arrived, near_goal, blocked, stale, paused, off_path, obstructed]
    NmpcMaxDeviation:
      type: number
      minimum: 0.001
      maximum: 1000000000
      default: 3
      description: Metres that the robot may be from its path. A lone goal has no path to be far from.
    NmpcGoalTolerance:
      description: How near to its goal the robot has to park.
      type: object
      additionalProperties: false
      properties:
        position:
          type: number
          minimum: 0.001
          maximum: 10
          description: Metres; the trajectory's tolerance if absent.
        heading:
          type: number
          minimum: 0.001
          maximum: 10
          default: 0.02
          description: Radians, where the last point has a heading.
    NmpcGoalError:
      description: How far from its goal the robot is. Only with arrived and near_goal.
      type: object
      required: [position, heading]
      properties:
        position: {type: number, description: Metres.}
        heading: {type: number, description: Radians; 0 if the last point has no heading.}
    NmpcStepRequest:
      type: object
      required: [trajectory, t, state]
      properties:
        trajectory: {$ref: '#/components/schemas/Trajectory'}
        t:
          type: number
          minimum: -100000000000
          maximum: 100000000000
          description: When the pose was measured, in seconds on any clock that does not go back.
        state: {$ref: '#/components/schemas/PlanarPose'}
        memory: {type: string, description: The last reply's. Absent or empty starts afresh.}
        velocity:
          type: array
          minItems: 2
          maxItems: 2
          items: {type: number, minimum: -100, maximum: 100}
          description: >-
            The measured [v, omega]. Without memory, or once the last command has expired, the command
            starts from it rather than from rest.
        pause: {type: boolean, default: false, description: Brake and hold while true.}
        resume: {type: boolean, default: false, description: Leave blocked.}
        predict: {type: boolean, default: false, description: Also return predicted.}
        map: {$ref: '#/components/schemas/Map'}
        scan: {$ref: '#/components/schemas/LaserScan'}
        obstacles: {$ref: '#/components/schemas/Obstacles'}
        max_deviation: {$ref: '#/components/schemas/NmpcMaxDeviation'}
        goal_tolerance: {$ref: '#/components/schemas/NmpcGoalTolerance'}
        start_time:
          type: number
          minimum: -100000000000
          maximum: 100000000000
          description: >-
            The t from which shapes and times count. If absent, the last one given, or the first call's
            t.
        controller: {$ref: '#/components/schemas/NmpcController', default: adaptive}
        config: {$ref: '#/components/schemas/LoopConfig'}
        solver: {$ref: '#/components/schemas/NmpcSolver'}
        model: {type: string, description: For the neural controllers; the built-in one if absent.}
        noise:
          type: number
          minimum: 0
          maximum: 10
          description: The sensor's standard deviation, in m and rad. Estimated if absent.
        delay:
          type: number
          minimum: 0
          maximum: 2
          default: 0
          description: Seconds from t until this command takes effect.
    NmpcStepResult:
      type: object
      required: [v, omega, valid_for, status, reference, deviation, remaining, memory]
      properties:
        v: {type: number, description: m/s.}
        omega: {type: number, description: rad/s.}
        valid_for:
          type: number
          description: >-
            Seconds after which the client stops the robot: 0.5 (or 3 dt if more), and less near the
            end or an obstacle.
        status: {$ref: '#/components/schemas/NmpcStatus'}
        reference:
          type: array
          minItems: 3
          maxItems: 3
          items: {type: number}
          description: Where the robot should be when the command takes effect.
        deviation: {type: number, description: Metres from the path as it is driven; 0 for a lone goal.}
        remaining:
          type: [number, 'null']
          description: Metres along the path to its end; null on a shape, which has none.
        goal_error: {$ref: '#/components/schemas/NmpcGoalError'}
        predicted:
          type: array
          items: {type: array, minItems: 3, maxItems: 3, items: {type: number}}
          description: >-
            N + 1 poses that the controller's plan leads through or, while it turns, parks or brakes,
            that the command does until it expires.
        memory: {type: string, description: Send it with the next call.}
    NmpcSimulateRequest:
      type: object
      required: [trajectory]
      properties:
        trajectory: {$ref: '#/components/schemas/Trajectory'}
        controller: {$ref: '#/components/schemas/NmpcController', default: adaptive}
        config: {$ref: '#/components/schemas/LoopConfig'}
        solver: {$ref: '#/components/schemas/NmpcSolver'}
        model: {type: string, description: For the neural controllers; the built-in one if absent.}
        plant: {$ref: '#/components/schemas/NmpcPlant'}
        state:
          $ref: '#/components/schemas/PlanarPose'
          description: Where the robot starts; on the trajectory if absent.
        duration:
          type: number
          minimum: 0.001
          maximum: 10000000
          description: >-
            Seconds. If absent, the trajectory's own; an untimed path runs until the robot parks, is blocked,
            is off its path or has been obstructed for 8 s.
        max_deviation: {$ref: '#/components/schemas/NmpcMaxDeviation'}
        goal_tolerance: {$ref: '#/components/schemas/NmpcGoalTolerance'}
        trace: {type: boolean, default: true, description: Return every step.}
        map: {$ref: '#/components/schemas/Map'}
        known_map:
          type: boolean
          default: true
          description: If false, the robot knows only what its laser shows of the map.
        obstacles:
          $ref: '#/components/schemas/Obstacles'
          description: Where they are at the start. They keep their velocities, and the robot is told of them.
        laser:
          description: The robot's, with a map or obstacles. It sees those and the map's occupied cells.
          type: object
          additionalProperties: false
          properties:
            beams: {type: integer, minimum: 2, maximum: 8192, default: 360}
            field_of_view: {type: number, minimum: 0.1, maximum: 6.3, description: Radians; all round if absent.}
            range_max: {type: number, minimum: 0.01, maximum: 100, default: 10}
            noise: {type: number, minimum: 0, maximum: 1, default: 0.003, description: 'Of a range, in metres.'}
            pose: {$ref: '#/components/schemas/PlanarPose', description: On the robot; zeros if absent.}
        noise:
          type: number
          minimum: 0
          maximum: 10
          description: The noise that the controller is told of; the plant's if absent.
        estimate_noise:
          type: boolean
          default: false
          description: Tell the controller nothing of the noise.
        delay:
          type: number
          minimum: 0
          maximum: 2
          description: >-
            The delay that the controller is told of. If absent, the plant's; but 0 for the paper's
            controllers unless there is a map or obstacles.
        speed:
          type: number
          minimum: 0.001
          maximum: 100
          description: "Only in the query, beside a CSV body: the trajectory's cruising speed in m/s."
        tolerance:
          type: number
          minimum: 0.001
          maximum: 10
          description: "Only in the query, beside a CSV body: the trajectory's tolerance in metres (0.01)."
    NmpcSimulateResult:
      type: object
      required:
        [mean_error, max_error, final_error, status, steps, mean_iterations, fallback_rate, v_change,
         omega_change]
      properties:
        mean_error:
          type: number
          description: >-
            Metres from the reference after each step; on an untimed path, from the straight legs between the
            points that were given.
        max_error: {type: number, description: Metres.}
        final_error: {type: number, description: Metres.}
        status: {$ref: '#/components/schemas/NmpcStatus'}
        goal_error: {$ref: '#/components/schemas/NmpcGoalError'}
        steps: {type: integer}
        mean_iterations: {type: number, description: 'Of the solver, a step.'}
        fallback_rate:
          type: number
          description: The share of steps that neural_policy handed to the solver.
        v_change:
          type: number
          description: Root mean square change of the command from step to step, in m/s.
        omega_change: {type: number, description: 'Likewise, in rad/s.'}
        min_clearance:
          type: [number, 'null']
          description: >-
            With a map or obstacles: the least gap in metres between the true footprint and an occupied cell
            or an obstacle. 0 or less is contact, and null that there was nothing.
        scans:
          description: With those and trace, for drawing. At most 200 scans of at most 90 hits.
          type: array
          items:
            type: object
            properties:
              step: {type: integer, description: The row of trace at whose start it was taken.}
              points: {type: array, items: {type: number}, description: 'x and y in turn, in the frame of the map.'}
        trace:
          description: Columns. Row i has the command of step i, and the time and true pose after it.
          type: object
          properties:
            t: {type: array, items: {type: number}, description: 'Seconds, from 0 or the first of the times.'}
            x: {type: array, items: {type: number}}
            'y': {type: array, items: {type: number}}
            theta: {type: array, items: {type: number}, description: Not wrapped.}
            v: {type: array, items: {type: number}}
            omega: {type: array, items: {type: number}}
            reference_x: {type: array, items: {type: number}}
            reference_y: {type: array, items: {type: number}}
            error: {type: array, items: {type: number}, description: Metres.}
            status: {type: array, items: {$ref: '#/components/schemas/NmpcStatus'}}
    Position:
      type: array
      minItems: 3
      maxItems: 3
      items: {type: number, minimum: -1000000, maximum: 1000000}
      description: x, y, z in metres.
    Quaternion:
      type: array
      minItems: 4
      maxItems: 4
      items: {type: number}
      description: x, y, z, w. Normalised on reading; zero is refused.
    RollPitchYaw:
      type: array
      minItems: 3
      maxItems: 3
      items: {type: number}
      description: >-
        Radians about the fixed x, y and z, as in URDF. Stands in for the quaternion. Angles that can only
        be degrees are refused.
    JointVector:
      type: array
      minItems: 1
      maxItems: 32
      items: {type: number, minimum: -1000000, maximum: 1000000}
      description: Radians, or metres for a prismatic joint, in the order of the robot's `joints`.
    SpatialPose:
      type: object
      description: >-
        A pose in the robot's base frame. Without an orientation, a target asks for the position only.
      required: [position]
      additionalProperties: false
      properties:
        position: {$ref: '#/components/schemas/Position'}
        quaternion_xyzw: {$ref: '#/components/schemas/Quaternion'}
        rpy: {$ref: '#/components/schemas/RollPitchYaw'}
    Tool:
      type: object
      description: The tool's pose in the tip's frame. A request's tool comes after the robot's own.
      additionalProperties: false
      properties:
        position: {$ref: '#/components/schemas/Position'}
        quaternion_xyzw: {$ref: '#/components/schemas/Quaternion'}
        rpy: {$ref: '#/components/schemas/RollPitchYaw'}
    IkToleranceValue:
      type: number
      minimum: 1.0e-10
      maximum: 1000
      default: 1.0e-06
      description: Metres or radians.
    IkTolerancePart:
      description: >-
        One number bounds the error's length. Three bound it along or about the target's x, y and z; pi
        or more about z frees the tool axis.
      oneOf:
        - {$ref: '#/components/schemas/IkToleranceValue'}
        - {type: array, minItems: 3, maxItems: 3, items: {$ref: '#/components/schemas/IkToleranceValue'}}
    ShapeSize: {type: number, minimum: 0, maximum: 10000, description: Metres.}
    SceneObject:
      type: object
      description: A pose, which is that of its centre, with exactly one of `box`, `sphere` and `cylinder`.
      required: [position]
      properties:
        name: {type: string, description: 'What `collides` calls it; by default its place, as in objects[2].'}
        position: {$ref: '#/components/schemas/Position'}
        quaternion_xyzw: {$ref: '#/components/schemas/Quaternion'}
        rpy: {$ref: '#/components/schemas/RollPitchYaw'}
        box:
          type: array
          minItems: 3
          maxItems: 3
          items: {$ref: '#/components/schemas/ShapeSize'}
          description: Full sizes along its x, y and z.
        sphere: {$ref: '#/components/schemas/ShapeSize', description: The radius.}
        cylinder:
          type: object
          description: Along its z.
          required: [radius, length]
          additionalProperties: false
          properties:
            radius: {$ref: '#/components/schemas/ShapeSize'}
            length: {$ref: '#/components/schemas/ShapeSize'}
    SceneUpload:
      type: object
      description: In the frame of the targets.
      required: [objects]
      properties:
        objects: {type: array, maxItems: 10000, items: {$ref: '#/components/schemas/SceneObject'}}
        floor: {type: [number, 'null'], description: 'Its height. Without it, the scene has no floor.'}
    SceneArchive:
      type: string
      format: binary
      description: >-
        scene.json, which is a SceneUpload, and mesh files beside it. An object there may have
        `mesh: FILE` (STL, OBJ or DAE) in place of a shape, with `scale` (a number, or three).
        A closed mesh is solid, unless the object has `hollow: true`.
    SceneDescription:
      type: object
      required: [floor, objects]
      properties:
        floor: {type: [number, 'null']}
        objects:
          type: array
          items:
            allOf:
              - {$ref: '#/components/schemas/SceneObject'}
              - type: object
                properties:
                  hollow: {type: boolean, description: Whether only a mesh's surface counts.}
                  bounds:
                    type: object
                    description: The box round a mesh, in its own frame.
                    properties:
                      centre: {$ref: '#/components/schemas/Position'}
                      size: {$ref: '#/components/schemas/Position'}
                  triangles:
                    type: array
                    description: A mesh's, as three corners each; given for up to 20,000 in a scene.
                    items: {type: array, minItems: 9, maxItems: 9, items: {type: number}}
    ArmCell:
      type: object
      description: A robot in its surroundings.
      required: [robot]
      properties:
        robot: {type: string, description: '"name" or "name@version".'}
        scene:
          description: A stored scene's name, or one inline. It replaces the robot's floor.
          oneOf: [{type: string}, {$ref: '#/components/schemas/SceneUpload'}]
        tool: {$ref: '#/components/schemas/Tool'}
        attached:
          type: array
          maxItems: 64
          items: {$ref: '#/components/schemas/SceneObject'}
          description: Objects that the robot's tip carries, in its frame, whatever `tool` is.
        clearance:
          type: number
          minimum: 0
          maximum: 10
          default: 0
          description: >-
            Metres to keep from everything. Two parts of the arm that are nearer than this even at home
            keep half of their gap at home.
        collisions: {type: boolean, default: true, description: 'False turns every check off, the floor''s too.'}
    Checked:
      type: array
      items: {type: string, enum: [self, floor, scene]}
      description: What the arm was checked against. `self` and `scene` need a robot with `has_geometry`.
    Collides:
      type: array
      minItems: 2
      maxItems: 2
      items: {type: string}
      description: 'A link or an attached object, and what it touches: a link, an object or "floor".'
    MotionCheckRequest:
      allOf:
        - {$ref: '#/components/schemas/ArmCell'}
        - type: object
          required: [joints]
          properties:
            joints:
              type: array
              minItems: 1
              maxItems: 250000
              items: {$ref: '#/components/schemas/JointVector'}
            path:
              type: boolean
              default: false
              description: Each result also covers the whole straight joint move from the vector before.
    MotionCheckResult:
      type: object
      required: [results, checked]
      properties:
        checked: {$ref: '#/components/schemas/Checked'}
        results:
          type: array
          description: One for each joint vector.
          items:
            type: object
            required: [free]
            properties:
              free: {type: boolean}
              fraction: {type: number, description: 'Where only the move collides: a place on it, from 0 to 1.'}
              collides: {$ref: '#/components/schemas/Collides'}
    Spheres:
      type: array
      maxItems: 20000
      items: {type: array, minItems: 4, maxItems: 4, items: {type: number}}
      description: x, y, z and radius of each.
    RobotArchive:
      type: string
      format: binary
      description: A URDF file with its collision meshes (STL, OBJ or DAE) and perhaps an SRDF file.
    RobotUpload:
      type: object
      required: [dh]
      properties:
        dh:
          type: array
          description: Denavit-Hartenberg rows from base to tip, of which up to 32 move.
          minItems: 1
          maxItems: 64
          items:
            type: object
            required: [a, alpha, d]
            additionalProperties: false
            properties:
              a: {type: number, description: Metres along x.}
              alpha: {type: number, minimum: -7, maximum: 7, description: Radians about x.}
              d: {type: number, description: Metres along z; a prismatic joint adds to it.}
              theta_offset:
                type: number
                minimum: -7
                maximum: 7
                default: 0
                description: Radians about z; a revolute joint adds to it.
              lower: {type: [number, 'null'], description: Radians or metres. Give both limits or neither.}
              upper: {type: [number, 'null'], description: Radians or metres.}
              type:
                type: string
                enum: [revolute, continuous, prismatic, fixed]
                default: revolute
                description: A revolute joint without limits is continuous.
              name: {type: string, description: 'By default q1, q2, ...'}
              velocity: {type: number, minimum: 1.0e-06, maximum: 1000000, description: 'The most, per second.'}
        convention:
          type: string
          enum: [standard, modified]
          default: standard
          description: A standard row is Rz Tz Tx Rx; a modified (Craig) row is Rx Tx Rz Tz.
        tool: {$ref: '#/components/schemas/Tool'}
        home: {$ref: '#/components/schemas/JointVector', description: By default an elbow-up posture.}
        floor:
          type: [number, 'null']
          description: Its height, or null for none. By default the base's lowest point, unless home is lower.
        links:
          type: array
          maxItems: 512
          description: The arm's body.
          items:
            type: object
            required: [name, frame]
            additionalProperties: false
            properties:
              name: {type: string}
              frame: {type: integer, minimum: 0, description: 'It is given in the frame after so many rows.'}
              shapes: {type: array, minItems: 1, items: {$ref: '#/components/schemas/SceneObject'}}
              spheres: {$ref: '#/components/schemas/Spheres'}
        ignore_pairs:
          type: array
          maxItems: 10000
          description: Links that are not checked against each other.
          items: {type: array, minItems: 2, maxItems: 2, items: {type: string}}
    RobotDescription:
      type: object
      required: [joints, closed_form, home, floor, has_geometry, frames, tip_frame, bodies]
      properties:
        base: {type: string, description: The base link of a URDF robot.}
        tip: {type: string, description: Its tip link.}
        tips: {type: array, maxItems: 64, items: {type: string}, description: Links that could be the tip.}
        joints:
          type: array
          description: From base to tip. A mimic joint is replaced by the joint that it follows, listed once.
          items:
            type: object
            required: [name, type, lower, upper]
            properties:
              name: {type: string}
              type: {type: string, enum: [revolute, continuous, prismatic]}
              lower: {type: [number, 'null'], description: Radians or metres; null if unlimited.}
              upper: {type: [number, 'null'], description: Radians or metres; null if unlimited.}
              velocity: {type: [number, 'null'], description: 'The most, per second; null if none is given.'}
        closed_form:
          type: boolean
          description: Six revolute joints with a spherical wrist, so that `all_solutions` can be complete.
        home: {$ref: '#/components/schemas/JointVector'}
        floor: {type: [number, 'null'], description: The height that it stays above when there is no scene.}
        has_geometry: {type: boolean, description: Its links have all their collision shapes.}
        frames:
          type: array
          description: >-
            For drawing: one for each moving joint, mimics included. Each lies at its pose in the one
            before, and then turns about its z, or slides along it, by `multiplier` times joint `joint`.
            A mimic off the chain comes twice, on the way out along its branch and on the way back.
          items:
            type: object
            properties:
              position: {$ref: '#/components/schemas/Position'}
              quaternion_xyzw: {$ref: '#/components/schemas/Quaternion'}
              prismatic: {type: boolean}
              joint: {type: integer}
              multiplier: {type: number}
        tip_frame: {$ref: '#/components/schemas/SpatialPose', description: In the last of `frames`.}
        bodies:
          type: array
          description: 'For drawing: each is a shape, or up to 64 `spheres` that sketch a mesh.'
          items:
            type: object
            required: [name, frame]
            properties:
              name: {type: string, description: Its link's.}
              frame: {type: integer, description: '0 is the base, and 1 the first of `frames`.'}
              spheres: {$ref: '#/components/schemas/Spheres'}
              position: {$ref: '#/components/schemas/Position'}
              quaternion_xyzw: {$ref: '#/components/schemas/Quaternion'}
              box: {type: array, items: {type: number}}
              sphere: {type: number}
              cylinder: {type: object, properties: {radius: {type: number}, length: {type: number}}}
    IkForwardRequest:
      type: object
      required: [robot, joints]
      properties:
        robot: {type: string, description: '"name" or "name@version".'}
        joints:
          type: array
          minItems: 1
          maxItems: 250000
          items: {$ref: '#/components/schemas/JointVector'}
          description: One vector for each pose.
        tool: {$ref: '#/components/schemas/Tool'}
        origins: {type: boolean, default: false, description: Also give where each joint is.}
    IkForwardResult:
      type: object
      required: [poses]
      properties:
        poses:
          type: array
          description: The tip in the base frame, with w >= 0.
          items:
            type: object
            required: [position, quaternion_xyzw]
            properties:
              position: {$ref: '#/components/schemas/Position'}
              quaternion_xyzw: {$ref: '#/components/schemas/Quaternion'}
              origins:
                type: array
                items: {$ref: '#/components/schemas/Position'}
                description: Of each moving joint, mimics included, from base to tip.
    IkJointStep: {type: number, minimum: 1.0e-06, maximum: 1000, default: 0.5, description: Radians or metres.}
    IkSolveRequest:
      allOf:
        - {$ref: '#/components/schemas/ArmCell'}
        - type: object
          required: [targets]
          properties:
            targets:
              description: A list, or a stored dataset's name. At most 10,000 with `all_solutions`.
              oneOf:
                - {type: array, minItems: 1, maxItems: 250000, items: {$ref: '#/components/schemas/SpatialPose'}}
                - {type: string}
            frame:
              $ref: '#/components/schemas/Tool'
              description: The pose, in the robot's base, of a work frame that the targets are given in.
            method:
              type: string
              enum: [auto, ais, mlp_bbo, hybrid]
              default: auto
              description: >-
                Numerical descents; clonal selection; a trained network; or the three in turn. The last two
                need orientations.
            model:
              type: string
              default: ik_puma560
              description: The network of `mlp_bbo` and `hybrid`, trained for this robot.
            initial_joints:
              $ref: '#/components/schemas/JointVector'
              description: Each answer is the free solution nearest to it, or else to home. A path starts here.
            bounds:
              type: object
              description: Narrows the joint limits; it never widens them.
              required: [lower, upper]
              additionalProperties: false
              properties:
                lower: {$ref: '#/components/schemas/JointVector'}
                upper: {$ref: '#/components/schemas/JointVector'}
            tolerance:
              description: One number for both position and rotation, or each on its own.
              oneOf:
                - {$ref: '#/components/schemas/IkToleranceValue'}
                - type: object
                  additionalProperties: false
                  properties:
                    position: {$ref: '#/components/schemas/IkTolerancePart'}
                    rotation: {$ref: '#/components/schemas/IkTolerancePart'}
            free_tool_axis:
              type: boolean
              default: false
              description: The turn about the tool's z does not matter, as for a torch.
            all_solutions:
              type: boolean
              default: false
              description: List every branch. Only with `auto`, and not with `path`.
            path:
              type: boolean
              default: false
              description: Each target starts from the last solved one, or from `initial_joints`.
            max_joint_step:
              description: >-
                With `path`, the most that a joint may move between solved targets: one number, or one for
                each joint.
              oneOf:
                - {$ref: '#/components/schemas/IkJointStep'}
                - {type: array, minItems: 1, maxItems: 32, items: {$ref: '#/components/schemas/IkJointStep'}}
    IkSolveResult:
      type: object
      required: [results, checked]
      properties:
        checked: {$ref: '#/components/schemas/Checked'}
        results:
          type: array
          description: One for each target.
          items:
            type: object
            required: [status, position_error, rotation_error]
            properties:
              status:
                type: string
                enum: [solved, not_found, collision, jump]
                description: >-
                  With `collision`, every solution that was found collides. A `jump` is reached only by
                  a move above `max_joint_step`.
              collides: {$ref: '#/components/schemas/Collides', description: At `closest_joints`.}
              near_singularity: {type: boolean, description: 'On a path; absent unless it is true.'}
              joints: {$ref: '#/components/schemas/JointVector', description: Only when solved.}
              closest_joints:
                $ref: '#/components/schemas/JointVector'
                description: The best attempt otherwise; do not send it to the arm unchecked.
              position_error: {type: number, description: Metres.}
              rotation_error:
                type: number
                description: >-
                  Radians: between the tool axes with `free_tool_axis`, and 0 for a target without an
                  orientation.
              solutions:
                type: array
                maxItems: 16
                items: {$ref: '#/components/schemas/JointVector'}
                description: >-
                  With `all_solutions`: one for each free branch, the nearest to `initial_joints` (or
                  home) first.
              complete:
                type: boolean
                description: 'With `all_solutions`: true if there is no other free one within the limits.'
              outside_region:
                type: boolean
                description: >-
                  With a network; true if the target lies outside the region that it was trained on.
    IkTrainRequest:
      type: object
      required: [name, robot, center, half_width]
      properties:
        name: {type: string, description: The model is stored under it.}
        robot: {type: string, description: '"name" or "name@version".'}
        center:
          $ref: '#/components/schemas/JointVector'
          description: The middle of the region, within the limits.
        half_width:
          type: number
          minimum: 0.0001
          maximum: 7
          description: How far the region reaches in every joint, in radians or metres; the limits cut it off.
        hidden_units:
          type: integer
          minimum: 1
          maximum: 64
          default: 18
          description: Of the one tanh layer.
        samples: {type: integer, minimum: 100, maximum: 4096, default: 256, description: Training poses.}
        generations:
          type: integer
          minimum: 1
          maximum: 5000
          default: 500
          description: Of 50 habitats each.
    IkTrainResult:
      type: object
      required: [joint_mse, linear_joint_mse, convergence]
      properties:
        joint_mse:
          type: array
          items: {type: number}
          description: >-
            Each joint's mean squared error on 1000 poses that training did not see, in rad^2 or m^2.
        linear_joint_mse: {type: array, items: {type: number}, description: The same for a linear fit.}
        convergence:
          type: array
          items: {type: number}
          description: The best training error after each generation, with joints scaled to [-1, 1].
    DatasetUpload:
      type: string
      description: >-
        CSV with a header, separated by commas, semicolons or tabs; UTF-8 unless Content-Type gives a
        charset. At most 256 MiB, 4,096 columns, 10 million rows and 50 million cells.
    TableWorkbook:
      type: string
      contentMediaType: application/octet-stream
      description: An .xlsx file. The query's `sheet` is a name or a number from 1; by default the first visible.
    TableArchive:
      type: string
      contentMediaType: application/octet-stream
      description: >-
        A packed CSV file. Datasets, `weld/*`, `exercise/*` and `follow/train` also take several, as one
        table with the further columns `file`, `folder` and `parent_folder`.
    DatasetDescription:
      type: object
      required: [rows, columns, numeric_columns, header_line]
      properties:
        rows: {type: integer, description: 'Rows below the header, less blank ones.'}
        columns: {type: array, items: {type: string}, description: The names in the header.}
        numeric_columns:
          type: array
          items: {type: string}
          description: Those whose cells are mostly numbers.
        files: {type: integer, description: 'How many tables the archive had; otherwise 1.'}
        header_line: {type: integer, description: 'The line taken as the header, from 1.'}
    WeldValues:
      type: object
      description: Numbers by the model's column names, in those columns' units.
      additionalProperties: {type: number, minimum: -1000000000000, maximum: 1000000000000}
    WeldSetting:
      type: object
      description: A number, or the text of a category, by the name of each input.
      additionalProperties: {type: [number, string], minimum: -1000000000000, maximum: 1000000000000}
    WeldIntervals:
      type: object
      description: For each output, the [low, high] that holds a new bead 90% of the time.
      additionalProperties: {type: array, items: {type: number}, minItems: 2, maxItems: 2}
    WeldPredictRequest:
      type: object
      properties:
        model: {type: string, default: weld_xiong2014, description: A weld model.}
        inputs:
          type: array
          minItems: 1
          maxItems: 1000000
          items: {$ref: '#/components/schemas/WeldSetting'}
          description: >-
            Settings. The built-in model takes wire_feed_m_min, travel_speed_cm_min, voltage_v and
            nozzle_distance_mm. An input that never varied in training may be left out.
        dataset: {type: string, description: 'A stored table of settings, in place of `inputs`.'}
    WeldPredictResult:
      type: object
      required: [predictions]
      properties:
        predictions:
          type: array
          description: One for each setting, with a number for each output (built in, width_mm and height_mm).
          items:
            type: object
            required: [intervals, extrapolated]
            properties:
              intervals: {$ref: '#/components/schemas/WeldIntervals'}
              extrapolated: {type: boolean, description: The setting lies outside the measured region.}
            additionalProperties: {type: number}
    JointRate:
      description: One for all joints, or one for each.
      oneOf:
        - {type: number, minimum: 1.0e-06, maximum: 1000000}
        - {type: array, minItems: 1, maxItems: 32, items: {type: number, minimum: 1.0e-06, maximum: 1000000}}
    MotionOptions:
      type: object
      properties:
        start:
          $ref: '#/components/schemas/JointVector'
          description: Where the arm is, within its limits. A weld starts by default at the robot's home.
        limits:
          type: object
          additionalProperties: false
          properties:
            velocity:
              $ref: '#/components/schemas/JointRate'
              description: Lowers the robot's own. A joint with neither is held to 1 rad/s or 0.25 m/s.
            acceleration:
              $ref: '#/components/schemas/JointRate'
              description: By default, full speed in half a second.
        dt: {type: number, minimum: 0.001, maximum: 1, default: 0.01, description: Seconds between samples.}
        effort:
          type: number
          minimum: 0.01
          maximum: 100
          default: 1
          description: Scales how long the search for a free move goes on. With 1 it ends within a second.
    MotionMove:
      type: object
      required: [to]
      additionalProperties: false
      properties:
        to:
          oneOf:
            - type: object
              required: [joints]
              additionalProperties: false
              properties:
                joints: {$ref: '#/components/schemas/JointVector'}
            - {$ref: '#/components/schemas/SpatialPose'}
        path:
          type: string
          enum: [free, line, arc]
          default: free
          description: Any collision-free way; or the tool keeps within 0.1 mm of a line, or of an arc.
        via:
          $ref: '#/components/schemas/SpatialPose'
          description: A pose on the arc. Without an orientation, the tool turns evenly.
        speed:
          type: number
          minimum: 1.0e-05
          maximum: 100
          description: >-
            The tool's, in m/s: held on a line or an arc, and the most on a free move. By default, as
            fast as the limits allow.
        stop:
          type: boolean
          description: >-
            False rounds the corner between two free moves, without visiting `to`. True stops there
            even where a line or arc goes on in the same direction at the same speed.
    MotionPlanRequest:
      allOf:
        - {$ref: '#/components/schemas/ArmCell'}
        - {$ref: '#/components/schemas/MotionOptions'}
        - type: object
          required: [start, moves]
          properties:
            moves: {type: array, minItems: 1, maxItems: 10000, items: {$ref: '#/components/schemas/MotionMove'}}
            timed: {type: boolean, default: true, description: False gives only `waypoints`.}
    MotionOutcome:
      type: object
      required: [status, checked]
      properties:
        status: {type: string, enum: [planned, collision, unreachable, not_found]}
        checked: {$ref: '#/components/schemas/Checked'}
        joint_names: {type: array, items: {type: string}}
        duration: {type: number, description: Seconds.}
        trajectory:
          type: object
          description: >-
            With `joint_names`, the fields of a ROS JointTrajectory. It starts and ends at rest, and the
            straight joint moves between its samples are free.
          required: [t, positions, velocities]
          properties:
            t: {type: array, items: {type: number}, description: Seconds from the start.}
            positions: {type: array, items: {$ref: '#/components/schemas/JointVector'}}
            velocities: {type: array, items: {$ref: '#/components/schemas/JointVector'}}
            arc: {type: array, items: {type: boolean}, description: 'Of a weld: whether the arc is on.'}
        cause:
          type: string
          enum: [start, goal, path, dt, reach, joint_limit, singularity, branch, speed, search, bead]
          description: Of a failure, as are all that follow.
        reason: {type: string, description: The place and the cause in words.}
        move: {type: integer, description: 'The index of the move, or of the seam.'}
        distance: {type: number, description: 'Metres along a line, an arc or a seam.'}
        collides: {$ref: '#/components/schemas/Collides'}
        max_speed: {type: number, description: 'What the limits allow there, in m/s.'}
        closest_joints:
          $ref: '#/components/schemas/JointVector'
          description: The posture at fault; do not send it to the arm.
        position: {$ref: '#/components/schemas/Position', description: Of the tool in that posture.}
    MotionPlanResult:
      allOf:
        - {$ref: '#/components/schemas/MotionOutcome'}
        - type: object
          properties:
            waypoints:
              type: array
              items: {$ref: '#/components/schemas/JointVector'}
              description: From the start to the last goal. The straight joint moves between them are free.
    TravelAngle:
      type: number
      minimum: -1.2
      maximum: 1.2
      default: 0
      description: Radians; above 0 pushes.
    Standoff:
      type: number
      minimum: 0
      maximum: 0.5
      description: Metres from the nozzle to the seam, along the wire. By default the setting nozzle_distance_mm.
    Seam:
      oneOf:
        - type: object
          required: [points, normal]
          additionalProperties: false
          properties:
            points: {type: array, minItems: 2, maxItems: 100000, items: {$ref: '#/components/schemas/Position'}}
            normal: {$ref: '#/components/schemas/Position', description: From the seam to the torch.}
            travel_angle: {$ref: '#/components/schemas/TravelAngle'}
            standoff: {$ref: '#/components/schemas/Standoff'}
        - type: object
          required: [circle]
          additionalProperties: false
          properties:
            circle:
              type: object
              required: [center, axis, radius]
              additionalProperties: false
              properties:
                center: {$ref: '#/components/schemas/Position'}
                axis: {$ref: '#/components/schemas/Position'}
                radius: {type: number, minimum: 0.001, maximum: 100}
            work_angle:
              type: number
              minimum: -2.4
              maximum: 2.4
              default: 0
              description: Radians by which the torch leans outward from the axis.
            travel_angle: {$ref: '#/components/schemas/TravelAngle'}
            standoff: {$ref: '#/components/schemas/Standoff'}
    WeldPlanRequest:
      allOf:
        - {$ref: '#/components/schemas/ArmCell'}
        - {$ref: '#/components/schemas/MotionOptions'}
        - type: object
          description: It has either `bead` or `settings`. `tool` is the nozzle's tip, with z along the wire.
          required: [seams]
          properties:
            seams: {type: array, minItems: 1, maxItems: 1000, items: {$ref: '#/components/schemas/Seam'}}
            frame: {$ref: '#/components/schemas/Tool', description: The pose of the seams' frame in the robot's.}
            standoff: {$ref: '#/components/schemas/Standoff'}
            layers: {type: integer, minimum: 1, maximum: 10000, default: 1}
            layer_height:
              type: number
              minimum: 1.0e-05
              maximum: 1
              description: Metres along `normal` or `axis`. By default the predicted height_mm.
            model: {type: string, default: weld_xiong2014, description: A weld model.}
            bead: {$ref: '#/components/schemas/WeldValues', description: As `target` in `weld/recommend`.}
            tolerance: {$ref: '#/components/schemas/WeldRecommendRequest/properties/tolerance'}
            fixed: {$ref: '#/components/schemas/WeldRecommendRequest/properties/fixed'}
            bounds: {$ref: '#/components/schemas/WeldRecommendRequest/properties/bounds'}
            steps: {$ref: '#/components/schemas/WeldRecommendRequest/properties/steps'}
            settings: {$ref: '#/components/schemas/WeldSetting', description: A value for each input.}
            speed_input:
              type: object
              description: The model's input that is the weld point's speed, unless it is travel_speed_cm_min.
              required: [name, unit]
              additionalProperties: false
              properties:
                name: {type: string}
                unit: {type: string, enum: [m/s, cm/s, mm/s, m/min, cm/min, mm/min, in/min]}
    WeldPlanResult:
      allOf:
        - {$ref: '#/components/schemas/MotionOutcome'}
        - type: object
          properties:
            settings: {$ref: '#/components/schemas/WeldSetting', description: For the machine; only when planned.}
            closest_settings:
              $ref: '#/components/schemas/WeldSetting'
              description: Those of the nearest bead, when the one asked for cannot be made.
            predicted: {$ref: '#/components/schemas/WeldValues'}
            intervals: {$ref: '#/components/schemas/WeldIntervals'}
            extrapolated: {type: boolean, description: No bead was measured near the settings.}
            welds:
              type: array
              description: Each time that the arc is on.
              items:
                type: object
                required: [seam, layer, start, end]
                properties:
                  seam: {type: integer}
                  layer: {type: integer, description: From 0.}
                  start: {type: number, description: Seconds; one of `trajectory.t`.}
                  end: {type: number}
            seam: {type: integer, description: The one that failed.}
            layer: {type: integer, description: 'Its layer, from 0.'}
    WeldRecommendRequest:
      type: object
      required: [target]
      properties:
        model: {type: string, default: weld_xiong2014, description: A weld model.}
        target:
          $ref: '#/components/schemas/WeldValues'
          description: The wanted value of one or more outputs.
        tolerance:
          description: >-
            How far a prediction may be from its target: one number, or one by output. The default is 2%
            of the span of each output's measurements.
          oneOf:
            - {type: number, minimum: 1.0e-09, maximum: 1000000000000}
            - {$ref: '#/components/schemas/WeldValues'}
        fixed:
          $ref: '#/components/schemas/WeldSetting'
          description: Inputs to hold, each within its measured range.
        bounds:
          type: object
          description: For some inputs, a [low, high] that overlaps the measured range.
          additionalProperties: {type: array, items: {type: number}, minItems: 2, maxItems: 2}
        steps:
          type: object
          description: >-
            For some inputs, the machine's step: candidates are multiples of it, unless `fixed`. An input
            that was only ever 0 or 1 has the step 1.
          additionalProperties: {type: number, minimum: 1.0e-06, maximum: 1000000000000}
        count: {type: integer, default: 5, minimum: 1, maximum: 20, description: The most candidates to list.}
    WeldRecommendResult:
      type: object
      required: [reachable, tolerance, candidates]
      properties:
        reachable:
          type: boolean
          description: The candidates are within tolerance and inside the measured region.
        tolerance: {$ref: '#/components/schemas/WeldValues', description: The tolerances applied.}
        candidates:
          type: array
          description: Best first. Any two differ by over a tenth of some input's range, or in a category.
          items:
            type: object
            required: [inputs, predicted, intervals, extrapolated]
            properties:
              inputs: {$ref: '#/components/schemas/WeldSetting'}
              predicted: {$ref: '#/components/schemas/WeldValues'}
              intervals: {$ref: '#/components/schemas/WeldIntervals'}
              extrapolated:
                type: boolean
                description: True only when `fixed` and `bounds` leave nothing of the measured region.
    WeldTrainRequest:
      type: object
      required: [name]
      properties:
        name: {type: string, description: The name to store the model under.}
        dataset: {type: string, description: The measured beads; required without a CSV body.}
        inputs:
          type: array
          items: {type: string}
          minItems: 1
          maxItems: 16
          description: Columns of settings. One that holds text is a category.
          default: [wire_feed_m_min, travel_speed_cm_min, voltage_v, nozzle_distance_mm]
        outputs:
          type: array
          items: {type: string}
          minItems: 1
          maxItems: 8
          description: Columns of measurements.
          default: [width_mm, height_mm]
        categories:
          type: array
          items: {type: string}
          maxItems: 16
          description: Inputs that are categories although they are numbers, such as gases 1, 2 and 3.
        method:
          type: string
          enum: [auto, mk_svr, svr]
          default: auto
          description: A trend plus multiple-kernel SVR; multiple-kernel SVR alone; or one Gaussian kernel.
        preset:
          type: string
          enum: [paper]
          description: >-
            The paper's kernels, C and epsilon, for outputs with "width" or "height" in their names. The
            method then defaults to mk_svr, and cannot be auto.
        test_dataset:
          type: string
          description: Up to 100,000 further beads, used only to score the finished model.
        folds:
          type: integer
          minimum: 2
          maximum: 100
          description: >-
            Validation folds. The default is leave-one-out up to 60 beads, 10 up to 200, and 5 above
            that or with a preset.
    WeldErrors:
      type: object
      properties:
        rmse: {type: number, description: "Root mean squared error, in the output's unit."}
        nrmse: {type: [number, 'null'], description: RMSE over the mean absolute measurement.}
        mape_percent:
          type: [number, 'null']
          description: Mean absolute percentage error; null if a measurement is 0.
    WeldScore:
      allOf:
        - {$ref: '#/components/schemas/WeldErrors'}
        - type: object
          properties:
            baselines:
              type: object
              description: >-
                The errors of `mean`, `linear` and, where it applies, `power_law` on the same beads.
              additionalProperties: {$ref: '#/components/schemas/WeldErrors'}
    WeldScores:
      description: Errors pooled over the outputs, and for each.
      allOf:
        - {$ref: '#/components/schemas/WeldScore'}
        - type: object
          properties:
            outputs: {type: object, additionalProperties: {$ref: '#/components/schemas/WeldScore'}}
    WeldTrainResult:
      type: object
      required: [method, rows, inputs, held_fixed, validation, settings, kernel_weights, held_out]
      properties:
        method: {type: string, enum: [auto, mk_svr, svr], description: The method used.}
        rows: {type: integer, description: Beads trained on.}
        inputs:
          type: array
          description: The measured range of each input; also `model.inputs` of the stored model.
          items:
            type: object
            properties:
              name: {type: string}
              min: {type: number}
              max: {type: number}
              step: {type: number, description: '1, for an input that was only ever 0 or 1.'}
              unit: {type: string, description: From the table's row of units. A table in another is refused.}
              categories: {type: array, items: {type: string}, description: In place of `min` and `max`.}
        held_fixed:
          $ref: '#/components/schemas/WeldSetting'
          description: Inputs that never varied, with their value.
        validation:
          allOf:
            - {$ref: '#/components/schemas/WeldScores'}
            - type: object
              properties:
                scheme:
                  type: string
                  enum: [leave_one_out, k_fold]
                  description: Repeats of a setting are held out together.
                folds: {type: integer, description: How many folds there were.}
        test:
          allOf:
            - {$ref: '#/components/schemas/WeldScores'}
            - type: object
              properties:
                rows: {type: integer, description: Beads in `test_dataset`.}
                coverage: {type: number, description: The share of their measurements inside the intervals.}
        settings:
          type: object
          description: What was chosen for each output.
          additionalProperties:
            type: object
            properties:
              trend:
                type: object
                description: >-
                  For a power law, ln y = intercept + sum of slope x ln input + the categories' offsets.
                  `log_linear` takes no logarithm of an input that was not always above 0.
                properties:
                  type: {type: string, enum: [mean, linear, power_law, log_linear]}
                  intercept: {type: number}
                  slopes: {type: array, items: {type: number}}
                  offsets: {type: array, items: {type: number}, description: Each input's categories in turn.}
              length_scales:
                type: array
                items: {type: number}
                description: For `auto`, by input and in half spans. A long one bends the bead little.
              c: {type: number, description: The SVR's penalty.}
              epsilon: {type: number, description: 'Its tube, on outputs scaled to [-1, 1]; for `auto`, to a deviation of 1.'}
        kernel_weights:
          type: object
          description: For each output, the kernels that kept a weight. The weights sum to 1.
          additionalProperties:
            type: array
            items:
              type: object
              properties:
                type: {type: string, enum: [gaussian, polynomial, matern, additive_matern]}
                smoothness: {type: number, description: A Matern kernel's.}
                sigma: {type: number, description: "A Gaussian's width, on inputs scaled to [-1, 1]."}
                degree: {type: integer, description: A polynomial's degree.}
                weight: {type: number, description: Its share of the mixture.}
                divisor: {type: number, description: What normalises it.}
        held_out:
          type: object
          description: For each output, in the table's order; also `model.held_out` of the stored model.
          additionalProperties:
            type: object
            properties:
              measured: {type: array, items: {type: number}}
              predicted:
                type: array
                items: {type: number}
                description: By a model that never saw that setting.
    RecordingTimeUnit:
      type: string
      enum: [s, ms, us, ns]
      description: Of a numeric clock. By default its column's stated unit, what its size shows, or `s`.
    RecordingDateOrder:
      type: string
      enum: [day_first, month_first]
      description: For dates such as 5/6/2024.
    RecordingRate:
      type: number
      minimum: 0.1
      maximum: 100000
      description: Hz, for samples with no clock. Not with `time_column`, `time_unit` or `date_order`.
    RecordingColumns:
      type: object
      additionalProperties: {type: string}
      description: The file's name for each of the model's columns that it names otherwise.
    ExerciseSamples:
      type: object
      description: >-
        Samples as columns of one length: `time` (seconds or ISO 8601) and each of the model's channels,
        in the units of its training. Rows may be unsorted or share a time. Null is a lost reading.
      additionalProperties: {type: array, items: {type: [number, string, 'null']}}
    ExerciseClassifyRequest:
      type: object
      description: Give exactly one of `samples`, `dataset`, `features` and a CSV body.
      properties:
        model:
          type: string
          description: >-
            An exercise model. By default `exercise_curl`, or with `calibration`
            `exercise_curl_calibrated`.
        samples: {$ref: '#/components/schemas/ExerciseSamples'}
        dataset:
          type: string
          description: A stored table of samples, or of vectors for a model that was trained without time.
        features:
          type: array
          minItems: 1
          maxItems: 500000
          description: Ready-made vectors, in the order of the training reply's `features`.
          items: {type: array, items: {type: number, minimum: -1000000000, maximum: 1000000000}}
        calibration:
          description: >-
            About two window lengths of the wearer's correct repetitions, for a calibrated model: a
            dataset's name, or samples. `memory` keeps it.
          oneOf: [{type: string}, {$ref: '#/components/schemas/ExerciseSamples'}]
        memory:
          type: string
          description: >-
            The last reply's, to go on with a live stream. Send only new samples, and name the same
            model.
        time_column:
          type: string
          description: The clock's column. By default the one that training used, or one named as a clock.
        subject_column:
          type: string
          description: >-
            By default `subject`, `subject_id`, `participant` or the like. A table with several
            subjects or sets is classified one by one, and gets no `memory`.
        set_column: {type: string, description: "Tells one subject's recordings apart. By default, an archive's files."}
        label_column: {type: string, description: 'The true labels; by default `label`, if there is one.'}
        time_unit: {$ref: '#/components/schemas/RecordingTimeUnit'}
        date_order: {$ref: '#/components/schemas/RecordingDateOrder'}
        rate: {$ref: '#/components/schemas/RecordingRate'}
        columns: {$ref: '#/components/schemas/RecordingColumns'}
    ExerciseWindow:
      type: object
      required: [start, end, status, label, probabilities]
      properties:
        subject: {type: string, description: Only when the table has several.}
        set: {type: string, description: Only when the table has several sets or subjects.}
        start: {type: number, description: "s, on the samples' clock. For a ready-made vector, its index."}
        end:
          type: number
          description: s, exclusive. More than 120 empty windows in a row are one `gap` entry.
        status:
          type: string
          enum: [ok, idle, out_of_range, gap]
          description: >-
            `idle`: the model's gate is still. `out_of_range`: a sensor is frozen, sampled far too
            seldom, or unlike anything in training.
            `gap`: no sample for over 40% of the window, or fewer than 5 in it.
        label: {type: [string, 'null'], description: The likeliest label; null unless `ok`.}
        probabilities:
          type: [object, 'null']
          additionalProperties: {type: number}
          description: By label, averaged over the model's `smoothing`; null unless `ok`.
        worn:
          type: string
          enum: [turned, other_wrist]
          description: Only if the band seems to be worn otherwise than in training. The label allows for it.
        channel:
          type: string
          description: For `out_of_range`, the channel at fault; a triad is named by its x.
        reason: {type: string, description: 'For `out_of_range`, what is wrong with that channel.'}
    ExerciseTotals:
      type: object
      required: [windows]
      properties:
        windows: {type: integer}
        seconds: {type: number, description: One hop for each window. Absent for ready-made vectors.}
        repetitions: {type: integer, description: Only for the labels of samples in time.}
    ExerciseClassifyResult:
      type: object
      required: [windows, repetitions, summary, memory]
      properties:
        windows:
          type: array
          maxItems: 500000
          items: {$ref: '#/components/schemas/ExerciseWindow'}
          description: Each is reported once, when a sample at or past its end has come.
        repetitions:
          type: array
          description: Each is reported once, shortly before it ends or with the first window that labels it.
          items:
            type: object
            required: [start, end, time, label]
            properties:
              subject: {type: string, description: Only when the table has several.}
              set: {type: string, description: Only when the table has several sets or subjects.}
              start: {type: number, description: "s, on the samples' clock."}
              end: {type: number, description: "s, foreseen from the wearer's tempo."}
              time: {type: number, description: 's, when it was counted.'}
              label: {type: string, description: "The latest window's own, without smoothing."}
              estimated:
                type: boolean
                description: Only if it fell in a short loss of samples, and the tempo on both sides implies it.
        score:
          type: object
          description: >-
            Only for samples that have labels. A window's true label is that of most of its samples.
            Idle windows and gaps are left out, as are those that began in an earlier request.
          required: [accuracy, refused, windows, f1]
          properties:
            accuracy: {type: [number, 'null'], description: '0 to 1; a refused window is wrong.'}
            refused: {type: [number, 'null'], description: The share that is `out_of_range`.}
            windows: {type: integer}
            f1:
              type: object
              additionalProperties: {type: [number, 'null']}
              description: By label; null for one that is neither true of any window nor given to one.
        summary:
          type: object
          description: Of this reply alone, so a live stream's summaries add up to the whole recording's.
          properties:
            labels: {type: object, additionalProperties: {$ref: '#/components/schemas/ExerciseTotals'}}
            statuses: {type: object, additionalProperties: {$ref: '#/components/schemas/ExerciseTotals'}}
            repetitions: {type: integer, description: Absent for ready-made vectors.}
        memory: {type: [string, 'null'], description: Null for ready-made vectors and for several subjects.}
    ExerciseTrainRequest:
      type: object
      required: [name]
      properties:
        name: {type: string, description: The name to store the model under.}
        dataset:
          type: string
          description: >-
            A stored table, unless the body is CSV. Without a time column each row is a ready-made
            vector.
        method:
          type: string
          enum: [ensemble, ibka_bpnn, bpnn]
          default: ensemble
          description: A few small networks, the paper's method, or its baseline.
        wearer:
          type: string
          enum: [new, known, calibrated]
          default: new
          description: >-
            Whom the model is for: strangers, the people in the table, or strangers who first record
            correct repetitions.
        channels:
          type: array
          items: {type: string}
          minItems: 1
          maxItems: 1024
          description: >-
            Columns to use, at most 128 for samples in time. By default the other named numeric ones,
            less counters and identifiers.
        window:
          type: number
          minimum: 0.05
          maximum: 60
          description: s; about one repetition. By default 2.5, or less if the sets are shorter clips.
        hop:
          type: number
          exclusiveMinimum: 0
          description: >-
            s between window starts, from window / 50 to window. By default 0.5, or a fifth of a window
            that was shortened for clips.
        smoothing:
          type: number
          minimum: 0
          description: >-
            s; a label averages the windows that started up to this much earlier. At most 100 hops. By
            default `ensemble` chooses it by validation, and ends an average where the label clearly
            changes; the other methods take 2.
        uncounted:
          type: array
          items: {type: string}
          maxItems: 64
          description: >-
            Labels that have no repetitions. By default any called `rest`, `resting`, `idle`, `pause`,
            `break`, `still`, `none`, `null` or `other`. Nor is a label counted whose sets do not repeat.
        skip_start:
          type: number
          default: 0
          minimum: 0
          maximum: 3600
          description: s at the start of each set in which no window begins.
        idle:
          type: object
          required: [channels, below]
          additionalProperties: false
          description: >-
            A window is idle when the norm of these channels' standard deviations is below a level. No
            gate by default.
          properties:
            channels: {type: array, items: {type: string}, minItems: 1, maxItems: 128}
            below: {type: number, minimum: 0, maximum: 1000000000, description: In the channels' units.}
        reference_label:
          type: string
          description: >-
            Correct form, for `wearer: calibrated`. By default `standard` or `correct`, or else the
            first row's, with a warning.
        validate: {type: boolean, default: true, description: False fits the model alone.}
        time_column: {type: string, description: 'By default `time`, or a column named as a clock.'}
        time_unit: {$ref: '#/components/schemas/RecordingTimeUnit'}
        date_order: {$ref: '#/components/schemas/RecordingDateOrder'}
        rate: {$ref: '#/components/schemas/RecordingRate'}
        columns: {$ref: '#/components/schemas/RecordingColumns'}
        vectors:
          type: boolean
          description: True takes each row as a ready-made feature vector, with no refusal or warning that it may be a raw sample.
        subject_column:
          type: string
          description: >-
            By default `subject`, `subject_id`, `participant` or the like. Up to 1000 subjects; without
            the column, one.
        label_column: {type: string, default: label, description: '2 to 64 labels.'}
        set_column:
          type: string
          description: Tells apart one subject's recordings of one label whose clocks overlap. By default, an archive's files.
    ExerciseScore:
      type: object
      properties:
        accuracy:
          type: [number, 'null']
          description: '0 to 1, refused windows included; null with no windows.'
        refused: {type: [number, 'null'], description: The share that would have been `out_of_range`.}
        windows: {type: integer}
    ExerciseTrainResult:
      type: object
      required: [validation, labels, channels, convergence]
      properties:
        validation:
          description: >-
            Scores on held-out windows; `accuracy` is the mean over subjects, or over blocks. Null if
            nothing was held out.
          oneOf:
            - {type: 'null'}
            - allOf:
                - {$ref: '#/components/schemas/ExerciseScore'}
                - type: object
                  properties:
                    held_out: {type: string, enum: [subjects, time_blocks]}
                    subjects:
                      type: array
                      items:
                        allOf:
                          - {$ref: '#/components/schemas/ExerciseScore'}
                          - {type: object, properties: {subject: {type: [string, 'null']}}}
                    confusion:
                      type: array
                      items: {type: array, items: {type: integer}}
                      description: >-
                        Windows by true label (row) and given label (column), in the order of `labels`.
        labels: {type: array, items: {type: string}}
        channels: {type: array, items: {type: string}, description: The columns used.}
        counters:
          type: array
          items: {type: string}
          description: Numeric columns left out as counters or identifiers.
        features:
          type: array
          items: {type: string}
          description: What a ready-made vector holds; `a*b` is a correlation, and a triad's norm is named by its x.
        windows:
          type: object
          description: How many were used, and how many left out for each reason.
          properties:
            used: {type: integer}
            idle: {type: integer}
            gap: {type: integer}
            skipped: {type: integer}
            calibration: {type: integer}
        method: {type: string}
        wearer: {type: string}
        reference_label: {type: string}
        window: {type: number, description: s}
        hop: {type: number, description: s}
        smoothing: {type: number, description: s}
        periods:
          type: object
          additionalProperties: {type: [number, 'null']}
          description: By label, the usual length of a repetition in s; null if none are counted.
        hidden_units: {type: integer, description: Of each network.}
        convergence:
          type: array
          items: {type: number}
          description: 'The training loss by epoch: cross-entropy for `ensemble`, otherwise squared error.'
        search_convergence:
          type: array
          items: {type: number}
          description: For `ibka_bpnn`, the least squared error by iteration of the search.
    FollowTrack:
      description: One person's sightings in a fixed frame. The three lists have one length.
      type: object
      additionalProperties: false
      required: [t, x, 'y']
      properties:
        t:
          type: array
          minItems: 2
          maxItems: 1000000
          items: {type: number, minimum: -100000000000, maximum: 100000000000}
          description: Seconds, rising. What came before a gap of over 2 s is forgotten.
        x:
          type: array
          minItems: 2
          maxItems: 1000000
          items: {type: number, minimum: -1000000000, maximum: 1000000000}
          description: Metres.
        'y':
          type: array
          minItems: 2
          maxItems: 1000000
          items: {type: number, minimum: -1000000000, maximum: 1000000000}
          description: Metres.
    FollowForm:
      description: The network's inputs. world needs no robot; robot is the paper's form.
      type: string
      enum: [world, robot]
      default: world
    FollowPredictRequest:
      type: object
      required: [tracks]
      properties:
        tracks:
          type: array
          minItems: 1
          maxItems: 100000
          items: {$ref: '#/components/schemas/FollowTrack'}
          description: One for each person.
        model: {type: string, default: follow_pedestrians, description: A model from follow/train.}
        horizons:
          type: array
          minItems: 1
          maxItems: 64
          items: {type: number, minimum: 0, maximum: 3}
          default: [0.4, 1.2]
          description: Seconds after `now`.
        now:
          type: number
          minimum: -100000000000
          maximum: 100000000000
          description: >-
            Seconds on the tracks' clock, not before any sighting. By default, each track's last time.
        robot:
          $ref: '#/components/schemas/PlanarPose'
          description: The robot's pose now. It adds bearings; a model of the robot form requires it.
        robot_speed:
          type: number
          minimum: -100
          maximum: 100
          description: m/s, for a model of the robot form. By default the robot keeps pace.
        noise:
          type: number
          minimum: 0
          maximum: 1
          description: The sensor's SD in metres, used until a track shows another. By default the model's.
        time_unit:
          $ref: '#/components/schemas/RecordingTimeUnit'
          description: Only with a table as the body; `now` stays in seconds.
        date_order: {$ref: '#/components/schemas/RecordingDateOrder'}
    FollowPredictResult:
      type: object
      required: [results]
      properties:
        results:
          description: One for each track, in order.
          type: array
          items:
            type: object
            required: [status, predictions]
            properties:
              track: {type: string, description: 'Its name, for a CSV body.'}
              status:
                type: string
                enum: [moving, standing, lost]
                description: A track is lost when its last sighting is over 1 s before `now`.
              speed: {type: number, description: m/s; 0 if standing and absent if lost.}
              heading: {type: number, description: 'The direction of travel in radians, only if moving.'}
              predictions:
                description: One for each horizon; empty if lost.
                type: array
                items:
                  type: object
                  required: [horizon, x, 'y', radius]
                  properties:
                    horizon: {type: number, description: Seconds.}
                    x: {type: number, description: Metres.}
                    'y': {type: number, description: Metres.}
                    radius:
                      type: number
                      description: >-
                        Metres. The circle holds the person 90% of the time, among people like those in
                        training.
                    bearing:
                      type: number
                      description: >-
                        With `robot`: radians from its heading, in [-pi, pi], positive to the left.
    FollowId:
      description: A person's id, as the tracker gives it. 7 and "7" are the same.
      type: [integer, string]
    FollowStepRequest:
      type: object
      required: [t, state]
      properties:
        t:
          type: number
          minimum: -100000000000
          maximum: 100000000000
          description: Seconds, on any clock that does not go back.
        state:
          $ref: '#/components/schemas/PlanarPose'
          description: The robot's pose in a frame that does not jump, such as odometry.
        velocity:
          type: array
          minItems: 2
          maxItems: 2
          items: {type: number, minimum: -100, maximum: 100}
          description: >-
            The measured [v, omega]. Without `memory`, or once `valid_for` has run out, the command starts
            from it.
        person:
          type: [array, 'null']
          minItems: 2
          maxItems: 2
          items: {type: number, minimum: -1000000000, maximum: 1000000000}
          description: '[x, y] in metres as last seen, or null.'
        people:
          type: array
          maxItems: 256
          description: Everyone who is seen, in place of `person`. It needs `target`; the others are obstacles.
          items:
            type: object
            required: [id, position]
            additionalProperties: false
            properties:
              id: {$ref: '#/components/schemas/FollowId'}
              position:
                type: array
                minItems: 2
                maxItems: 2
                items: {type: number, minimum: -1000000000, maximum: 1000000000}
                description: '[x, y] in metres, in `person_frame`.'
              radius: {type: number, minimum: 0, maximum: 10, description: Metres. At least 0.2 is kept.}
        target:
          $ref: '#/components/schemas/FollowId'
          description: The one of `people` to follow. Changing it starts on the new person.
        person_time:
          type: number
          description: >-
            When the sighting was made, on the clock of `t`, and at most 0.1 s after it. A sighting over
            1 s old is ignored. Without it, the latency of sightings in the robot's frame is estimated.
        person_frame:
          type: string
          enum: [world, robot]
          default: world
          description: world is the frame of `state`; robot has x ahead and y to the left.
        distance:
          type: number
          minimum: 0.1
          maximum: 50
          default: 1.2
          description: Metres to keep from the person.
        reacquire:
          type: boolean
          default: false
          description: Take this sighting as the person, even if they were lost or could not have reached it.
        pause: {type: boolean, default: false, description: Brake and hold while true.}
        resume: {type: boolean, default: false, description: Leave `blocked`.}
        delay:
          type: number
          minimum: 0
          maximum: 2
          default: 0
          description: Seconds from t until this command takes effect.
        map: {$ref: '#/components/schemas/Map'}
        scan: {$ref: '#/components/schemas/LaserScan'}
        obstacles: {$ref: '#/components/schemas/Obstacles'}
        max_deviation:
          type: number
          minimum: 0
          maximum: 1000000000
          default: 3
          description: Metres by which a route past an obstacle may leave the person's trail.
        predict:
          type: boolean
          default: true
          description: false aims at where the person is now, for comparison.
        noise:
          type: number
          minimum: 0
          maximum: 1
          description: The SD of sightings in metres, used until they show another. By default the model's.
        config:
          $ref: '#/components/schemas/LoopConfig'
          description: >-
            v_min may not be above 0. `map`, `scan` and `obstacles` need `footprint` or `radius`; with
            `people` alone, the radius is 0.3 m unless given.
            The default weights here are q_position 10, q_terminal 10,
            q_heading_cos 30, q_heading_sin 0, r_v 1, r_omega 0.5, r_v_rate 12 and r_omega_rate 4.
        model: {type: string, default: follow_pedestrians, description: A model from follow/train.}
        memory: {type: string, description: From the last reply. Leave it out to start afresh.}
    FollowStepResult:
      type: object
      required: [v, omega, valid_for, status, memory]
      properties:
        v: {type: number, description: m/s.}
        omega: {type: number, description: rad/s.}
        valid_for: {type: number, description: Seconds. Stop the robot if they pass without a new command.}
        status:
          type: string
          enum: [following, waiting, lost, blocked, stale, paused, obstructed]
          description: >-
            waiting: near enough, or stopped for want of a sighting. lost: unseen for 1 s; it holds
            until `reacquire` or a fresh start. blocked: told to move, and the pose does not; it holds until
            `resume`. stale: `t`, the sighting or the scan is frozen. paused: `pause`. obstructed: there is
            no way to the person for now.
        range:
          type: number
          description: Metres to the person's estimated position, while they are tracked.
        bearing:
          type: number
          description: Radians from the robot's heading to that position, positive to the left.
        memory: {type: string, description: Send it with the next step.}
    FollowTrainRequest:
      type: object
      required: [name, dataset]
      properties:
        name: {type: string, description: The name to store the model under.}
        dataset:
          type: string
          description: A dataset with columns track, t, x and y, in seconds and metres; up to 100,000 tracks.
        noise:
          type: number
          minimum: 0
          maximum: 1
          default: 0
          description: >-
            SD in metres added to the training inputs. Give your sensor's when the recording is cleaner
            than it.
        form: {$ref: '#/components/schemas/FollowForm'}
        time_unit: {$ref: '#/components/schemas/RecordingTimeUnit'}
        date_order: {$ref: '#/components/schemas/RecordingDateOrder'}
    FollowMembership:
      description: >-
        One input's three trapezoids, on a scale where `range` runs from -1 to 1. With knots a, b, c and
        d: low is 1 up to a and falls to 0 at b; high rises from c to 1 at d; middle is the rest. The
        model document has the same list, as model.membership_functions.
      type: object
      required: [input, unit, range, before, after]
      properties:
        input: {type: string, description: Its name.}
        unit: {type: string, description: The unit of `range`.}
        range:
          type: array
          minItems: 2
          maxItems: 2
          items: {type: number}
          description: Its 0.5th and 99.5th percentiles in training.
        before:
          type: array
          minItems: 4
          maxItems: 4
          items: {type: number}
          description: The knots before adaptation.
        after:
          type: array
          minItems: 4
          maxItems: 4
          items: {type: number}
          description: The knots after it.
    FollowTrainResult:
      type: object
      required: [form, predictor, validation, membership_functions]
      properties:
        form: {$ref: '#/components/schemas/FollowForm'}
        predictor:
          type: string
          enum: [network, kalman]
          description: kalman where the network removed under 0.3% of the held-out error at 1.2 s.
        tracks: {type: integer, description: Tracks long enough to give a sample.}
        samples: {type: integer, description: Samples that they gave.}
        held_out_tracks: {type: integer, description: Tracks used for validation.}
        process_noise: {type: number, description: "The filter's tuned q, in m^2/s^3."}
        sensor_noise: {type: number, description: "The sensor's SD that the model expects, in metres."}
        ridge: {type: number, description: The chosen penalty on the rules.}
        validation:
          description: >-
            On the held-out tracks, at 0.4, 1.2, 2 and 3 s. Figures are null where no track is long
            enough.
          type: array
          items:
            type: object
            properties:
              horizon: {type: number, description: Seconds.}
              samples: {type: integer, description: Held-out samples with that much still to come.}
              persistence_rmse:
                type: [number, 'null']
                description: Metres, for staying at the last sighting.
              kalman_rmse: {type: [number, 'null'], description: 'Metres, for the tuned filter.'}
              network_rmse: {type: [number, 'null'], description: "Metres, with the network's correction."}
              model_rmse: {type: [number, 'null'], description: 'Metres, for the predictor that was kept.'}
              coverage: {type: [number, 'null'], description: The share that its radius held; the aim is 0.9.}
        adaptation:
          type: array
          items: {type: number}
          description: >-
            Training RMS error of the network's outputs in m/s, before adaptation and after each of its
            3 rounds.
        membership_functions:
          type: array
          items: {$ref: '#/components/schemas/FollowMembership'}
          description: One for each of the five inputs.
    WorkerLease:
      type: integer
      minimum: 1
      maximum: 9007199254740992
      description: A random number that the worker picks for each claim.
    WorkerList:
      type: object
      required: [workers, broker]
      properties:
        broker: {type: string, enum: [none, up, down], description: '`none` without `--nats`.'}
        workers:
          type: array
          description: At most 256.
          items:
            type: object
            required: [name, user, build, slots, running]
            properties:
              name: {type: string, description: "Host, process and a random part; a run's `worker`."}
              user: {type: string, description: Whose token it uses.}
              build: {type: string, description: Its version and instruction set.}
              slots: {type: integer, description: Runs that it takes at a time; 0 while it lacks the broker.}
              running: {type: integer, description: Runs that it holds.}
    WorkerClaim:
      type: object
      required: [version, worker, lease]
      properties:
        version: {type: string, description: Must be the daemon's.}
        worker: {type: string, maxLength: 64, description: The name in its heartbeats.}
        lease: {$ref: '#/components/schemas/WorkerLease'}
    WorkerHeartbeat:
      type: object
      required: [version, worker, build, slots, runs]
      properties:
        version: {type: string, description: Must be the daemon's.}
        worker: {type: string, maxLength: 64, description: A name for this process.}
        build: {type: string, description: 'Version and instruction set, recorded with its runs.'}
        slots: {type: integer, minimum: 0, maximum: 1024, description: Runs that it takes at a time.}
        leaving: {type: boolean, default: false, description: Hands its runs back at once.}
        runs:
          type: array
          maxItems: 1024
          description: The runs that it holds.
          items:
            type: object
            required: [id, lease, progress]
            properties:
              id: {type: string, description: The run.}
              lease: {$ref: '#/components/schemas/WorkerLease'}
              progress: {type: number, minimum: 0, maximum: 1, description: The fraction done.}
    WorkerOrders:
      type: object
      required: [queue, stop]
      properties:
        queue:
          type: [string, 'null']
          description: The JetStream consumer to pull from; null while the broker is down.
        stop:
          type: array
          description: Leases that the worker no longer holds.
          items: {$ref: '#/components/schemas/WorkerLease'}
