// Brings a live page up to date without moving anything under a finger or away from the keyboard.

import { restoreDrafts } from "./drafts.js";

// How long a button ignores the pointer once it has appeared or moved, in milliseconds.
const justMovedTime = 1500;

let lastUsed = "say";
for (const type of ["focusin", "pointerdown"]) {
  addEventListener(type, ({ target }) => (lastUsed = target.closest?.("[data-live] form")?.id ?? lastUsed));
}

// replace keeps where the cursor was. The focus does not return to a card's button, so that a key
// meant for the old card cannot answer the new one.
function replace(old, fresh) {
  const focused = old.contains(document.activeElement) && document.activeElement;
  // A card never shrinks, or the next one would come up into its place.
  if (old.matches(".card")) fresh.style.minHeight = `${old.getBoundingClientRect().height}px`;
  old.replaceWith(fresh);
  if (!focused) return;
  fresh.focus({ preventScroll: true });
  const twin = document.getElementById(focused.id);
  twin?.focus({ preventScroll: true });
  if (twin?.type === focused.type && focused.selectionStart != null) twin.setSelectionRange(focused.selectionStart, focused.selectionEnd);
}

// merge gives a region the children of its fresh copy, and touches only those whose state differs
// and the one with the form that was sent.
function merge(region, copy, sent) {
  const wanted = [...copy.children];
  [...region.children].filter((old) => !wanted.some((fresh) => fresh.id === old.id)).forEach((old) => old.remove());
  wanted.forEach((fresh, i) => {
    const old = document.getElementById(fresh.id);
    if (!old) region.insertBefore(fresh, region.children[i] ?? null);
    else if (old.dataset.state !== fresh.dataset.state || old.contains(sent)) replace(old, fresh);
  });
}

const boxOf = (id) => document.getElementById(id)?.getBoundingClientRect();

// ignoreTaps keeps a tap that was meant for something else from landing on a button that has just moved.
function ignoreTaps(button) {
  button.classList.add("just-moved");
  clearTimeout(button.timer);
  button.timer = setTimeout(() => button.classList.remove("just-moved"), justMovedTime);
}

// update takes the page as it is now, and the ID of the form that it answers, if any.
export function update(page, sent) {
  const buttons = () => [...document.querySelectorAll(".control button:enabled")];
  const tops = new Map(buttons().map((button) => [button, button.getBoundingClientRect().top]));
  const before = boxOf(lastUsed);
  const holder = document.getElementById(sent)?.closest("[data-live] > *").id;
  restoreDrafts(page);
  for (const region of document.querySelectorAll("[data-live]")) merge(region, page.getElementById(region.id), document.getElementById(sent));

  const after = boxOf(lastUsed);
  if (before && after && before.bottom > 0 && before.top < innerHeight) scrollBy(0, after.top - before.top);
  const next = ["[aria-invalid]", ".refusal", "[name=content_md]"].map((selector) => document.getElementById(holder)?.querySelector(selector));
  next.find(Boolean)?.focus();
  buttons().filter((button) => !(Math.abs(button.getBoundingClientRect().top - tops.get(button)) < 2)).forEach(ignoreTaps);
}
