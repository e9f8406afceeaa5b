// Every page works without this script. With it, pages follow the event feed and show local times.

const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

function localizeTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  }
}

// replace keeps what was typed and where the cursor was. The focus does not return to a button,
// so that a key meant for the old card cannot answer the new one.
function replace(old, fresh) {
  const focused = old.contains(document.activeElement) && document.activeElement;
  old.replaceWith(fresh);
  if (focused) fresh.focus({ preventScroll: true });
  for (const field of old.querySelectorAll("input[id], textarea[id], select[id]")) {
    const twin = document.getElementById(field.id);
    if (twin?.type !== field.type) continue;
    if (field.type === "checkbox" || field.type === "radio") twin.checked = field.checked && twin.value === field.value;
    else twin.value = field.value;
    if (field !== focused) continue;
    twin.focus({ preventScroll: true });
    if (field.selectionStart != null) twin.setSelectionRange(field.selectionStart, field.selectionEnd);
  }
}

// merge gives a region the children of its fresh copy, and touches only those whose state differs.
function merge(region, copy) {
  const wanted = [...copy.children];
  const gone = [...region.children].filter((old) => !wanted.some((fresh) => fresh.id === old.id));
  gone.forEach((old) => old.remove());
  let changed = gone.length > 0;
  wanted.forEach((fresh, i) => {
    const old = document.getElementById(fresh.id);
    if (old && old.dataset.state === fresh.dataset.state) return;
    if (old) replace(old, fresh);
    else region.insertBefore(fresh, region.children[i] ?? null);
    changed = true;
  });
  return changed;
}

let settled;

async function refresh() {
  const answer = await fetch(location.href);
  if (answer.redirected || answer.status === 403 || answer.status === 404) return location.replace(location.pathname);
  if (!answer.ok) throw new Error(answer.statusText);
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  localizeTimes(page);
  const root = document.documentElement;
  const atEnd = document.getElementById("say") && root.scrollHeight - scrollY - innerHeight < 40;
  const regions = [...document.querySelectorAll("[data-live]")];
  if (regions.filter((region) => merge(region, page.getElementById(region.id))).length > 0) {
    if (atEnd) scrollTo(0, root.scrollHeight);
    // A card that has just moved under the pointer has not been read yet.
    root.classList.add("settling");
    clearTimeout(settled);
    settled = setTimeout(() => root.classList.remove("settling"), 600);
  }
  return page.querySelector("main").dataset.feed;
}

// Each refresh spends some of the viewer's rate limit, and more for each open card.
const restFor = () => 1000 + 200 * document.querySelectorAll(".card.open").length;

async function follow(query) {
  const offline = document.getElementById("offline");
  for (let feed = new URLSearchParams(query), missed = false; ; await pause(missed ? 3000 : restFor())) {
    // A browser has few connections to a host, so a hidden tab takes none.
    while (document.hidden) await new Promise((resume) => document.addEventListener("visibilitychange", resume, { once: true }));
    try {
      const news = missed ? { stale: true } : await (await fetch(`/console/news?${feed}`)).json();
      if (news.stale) feed = new URLSearchParams(await refresh());
      else feed.set("after", news.after);
      missed = false;
      offline.hidden = true;
    } catch {
      offline.hidden = !missed;
      missed = true;
    }
  }
}

// A click on a card loads the page anew, and a draft waits in this tab until then.
function keepDraft(draft) {
  const key = `draft ${location.pathname} ${document.getElementById("me").textContent}`;
  draft.value ||= sessionStorage.getItem(key) ?? "";
  sessionStorage.removeItem(key);
  addEventListener("submit", ({ target }) => {
    if (target.matches(".control, .run")) sessionStorage.setItem(key, document.getElementById(draft.id).value);
  });
}

localizeTimes(document);
// An enrollment link has the code in its fragment.
const linked = new URLSearchParams(location.hash.slice(1)).get("code");
if (linked && location.pathname.endsWith("/enroll")) {
  for (const field of document.getElementsByName("code")) field.value ||= linked;
}
const draft = document.querySelector("#say textarea");
if (draft) keepDraft(draft);
if (draft && !location.hash) scrollTo(0, document.documentElement.scrollHeight);
// After the load, since the browser itself moves the focus to the address's fragment.
addEventListener("load", () => {
  const wanted = ["[aria-invalid]", "[role=alert]", "#say:target textarea", "#step_up_code"];
  wanted.map((selector) => document.querySelector(selector)).find(Boolean)?.focus();
});
const { feed } = document.querySelector("main").dataset;
if (feed) follow(feed);
