// Calls the daemon through types generated from openapi.yaml, and prints the answer's status.
import createClient from "openapi-fetch";
import type { paths } from "./generated/api.js";

declare const process: { argv: string[] };

const client = createClient<paths, "application/json">({ baseUrl: process.argv[2] });
const { data, error } = await client.POST("/v1/ik/solve", {
  body: { robot: "ur5", targets: [{ position: [0.4, 0.1, 0.3], rpy: [3.14, 0, 0] }] },
});
console.log(data && "results" in data ? data.results[0].status : error);
