// Pickers suggest names while one types, and times are typed in the browser's own zone.

function suggest(field) {
  let latest, timer;
  async function fill() {
    const query = (latest = new URLSearchParams({ kinds: field.dataset.kinds, q: field.value }));
    const answer = await fetch(`/console/suggest?${query}`);
    if (!answer.ok) return;
    const labels = await answer.json();
    if (query === latest) field.list.replaceChildren(...labels.map((label) => new Option(label, label)));
  }
  field.addEventListener("focus", fill, { once: true });
  field.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(fill, 200);
  });
}

document.querySelectorAll("[data-kinds]").forEach(suggest);

for (const zone of document.getElementsByName("zone")) {
  // A time that came with the page keeps the zone that it was typed in.
  if (![...zone.form.querySelectorAll("[type=datetime-local]")].some((time) => time.defaultValue) && zone.form.querySelector(".zone")) {
    zone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
  }
  for (const label of zone.form.querySelectorAll(".zone")) label.textContent = zone.value || "UTC";
}
