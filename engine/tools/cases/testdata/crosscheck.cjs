// Asks Cedar's reference implementation about a policy folder. crosscheck_test.go writes the question
// to standard input; each disagreement is one line of standard output.
const cedar = require("@cedar-policy/cedar-wasm/nodejs");
const fs = require("node:fs");

const { schema, files, rules, properties, cases } = JSON.parse(fs.readFileSync(0, "utf8"));

function expectSuccess(answer, what) {
  if (answer.type !== "success") {
    throw new Error(`${what}: ${JSON.stringify(answer.errors)}`);
  }
  return answer;
}

for (const [path, policyText] of Object.entries(files)) {
  const formatted = expectSuccess(cedar.formatPolicies({ policyText }), path).formatted_policy;
  if (formatted !== policyText && process.env.FORMAT) {
    fs.writeFileSync(path, formatted);
  } else if (formatted !== policyText) {
    console.log(`${path} is not formatted; FORMAT=1 rewrites it`);
  }
}

for (const staticPolicies of [rules, properties]) {
  const answer = cedar.validate({ schema, policies: { staticPolicies }, validationSettings: { mode: "strict" } });
  for (const { policyId, error } of [...expectSuccess(answer, "validate").validationErrors, ...answer.validationWarnings]) {
    console.log(`${policyId}: ${error.message}`);
  }
}

expectSuccess(cedar.preparseSchema("schema", schema), "schema");
expectSuccess(cedar.preparsePolicySet("rules", { staticPolicies: rules }), "rules");
for (const { name, entities, steps } of cases) {
  for (const { request, allowed, matched } of steps) {
    const call = { ...request, entities, preparsedSchemaName: "schema", preparsedPolicySetId: "rules", validateRequest: true };
    const { decision, diagnostics } = expectSuccess(cedar.statefulIsAuthorized(call), name).response;
    const theirs = JSON.stringify([decision === "allow", diagnostics.reason.sort(), diagnostics.errors]);
    const ours = JSON.stringify([allowed, matched.sort(), []]);
    if (theirs !== ours) {
      console.log(`${name}, at ${JSON.stringify(request.action)}: the reference says ${theirs}, the engine ${ours}`);
    }
  }
}
