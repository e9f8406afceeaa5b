// Has Cedar's reference implementation load and decide projects. generated_test.go writes a list of
// them to standard input, and reads for each why it was refused, or else its decisions and its
// rules in JSON.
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
  const named = (texts, name) => Object.fromEntries(texts.map((text, i) => [name(text, i), text]));
  const policies = {
    staticPolicies: named(parts.policies, (_, i) => `policy${i}`),
    templates: named(parts.policy_templates, (text) => cedar.templateToJson(text).json.annotations.id),
    templateLinks: JSON.parse(files["links.json"] ?? "[]").map(({ template_id, link_id, args }) => ({
      templateId: template_id,
      newId: link_id,
      values: Object.fromEntries(Object.entries(args).map(([slot, text]) => [slot, uid(text)])),
    })),
  };
  must(cedar.validate({ schema, policies, validationSettings: { mode: "strict" } }));
  const entities = JSON.parse(files["entities.json"]);
  const decisions = requests.map((request) => {
    const { decision, diagnostics } = must(cedar.isAuthorized({ ...request, schema, policies, entities })).response;
    return diagnostics.errors.length > 0 ? "error" : decision;
  });
  const inJSON = (texts, toJson) => Object.fromEntries(Object.entries(texts).map(([id, text]) => [id, toJson(text).json]));
  const set = { ...policies, staticPolicies: inJSON(policies.staticPolicies, cedar.policyToJson), templates: inJSON(policies.templates, cedar.templateToJson) };
  // The reference hands numbers to JavaScript, which rounds the large ones.
  return { decisions, json: /\d{16}/.test(files["a.cedar"]) ? "" : JSON.stringify(set) };
}

const answers = JSON.parse(fs.readFileSync(0, "utf8")).map((project) => {
  try {
    return decide(project);
  } catch (error) {
    return { refusal: String(error) };
  }
});
console.log(JSON.stringify(answers));
