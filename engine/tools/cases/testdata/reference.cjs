// Has Cedar's reference implementation load and decide projects. generated_test.go writes a list of
// them to standard input, and reads for each why it was refused, or else its decisions.
const cedar = require("@cedar-policy/cedar-wasm/nodejs");
const fs = require("node:fs");

function must(answer) {
  const errors = answer.type === "success" ? (answer.validationErrors ?? []).map((e) => e.error) : answer.errors;
  if (errors.length > 0) {
    throw new Error(errors[0].message);
  }
  return answer;
}

const uid = (text) => cedar.policyToJson(`permit (principal == ${text}, action, resource);`).json.principal.entity;

function decide({ files, requests }) {
  const schema = files["a.cedarschema"] ?? JSON.parse(files["a.cedarschema.json"]);
  const parts = must(cedar.policySetTextToParts(files["a.cedar"]));
  const byID = (texts, toJson) => Object.fromEntries(texts.map((text, i) => [toJson(text).json.annotations?.id ?? `policy${i}`, text]));
  const policies = {
    staticPolicies: byID(parts.policies, cedar.policyToJson),
    templates: byID(parts.policy_templates, cedar.templateToJson),
    templateLinks: JSON.parse(files["links.json"] ?? "[]").map(({ template_id, link_id, args }) => ({
      templateId: template_id,
      newId: link_id,
      values: Object.fromEntries(Object.entries(args).map(([slot, text]) => [slot, uid(text)])),
    })),
  };
  must(cedar.validate({ schema, policies, validationSettings: { mode: "strict" } }));
  const entities = JSON.parse(files["entities.json"]);
  return requests.map((request) => {
    const { decision, diagnostics } = must(cedar.isAuthorized({ ...request, schema, policies, entities })).response;
    return diagnostics.errors.length > 0 ? "error" : decision;
  });
}

const answers = JSON.parse(fs.readFileSync(0, "utf8")).map((project) => {
  try {
    return { decisions: decide(project) };
  } catch (error) {
    return { refusal: String(error) };
  }
});
console.log(JSON.stringify(answers));
