// What someone types on a live page stays in this tab, for them alone, until it is sent or they sign out.

const person = document.getElementById("me")?.dataset.id;
const keyOf = (form) => `draft ${person} ${form.dataset.draft}`;
const fieldsOf = (form) => form.querySelectorAll("input:not([type=hidden]), textarea, select");
const isCheckable = (field) => field.type === "checkbox" || field.type === "radio";

export const forgetDraft = (form) => sessionStorage.removeItem(keyOf(form));

// A closed form gets none, where it would pass for the answer that was given.
export function restoreDrafts(root) {
  for (const form of root.querySelectorAll("form[data-draft]:has(fieldset:enabled)")) {
    const kept = sessionStorage.getItem(keyOf(form));
    if (kept === null) continue;
    const draft = new URLSearchParams(kept);
    for (const field of fieldsOf(form)) {
      if (isCheckable(field)) field.checked = draft.has(field.name, field.value);
      else field.value = draft.get(field.name) ?? "";
    }
  }
}

addEventListener("input", ({ target: { form } }) => {
  if (!form?.dataset.draft) return;
  const filled = [...fieldsOf(form)].filter((field) => !isCheckable(field) || field.checked);
  sessionStorage.setItem(keyOf(form), new URLSearchParams(filled.map((field) => [field.name, field.value])));
});

addEventListener("submit", ({ submitter }) => {
  if (submitter?.value === "sign-out") sessionStorage.clear();
});
