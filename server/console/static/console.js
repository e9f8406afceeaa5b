// Every page works without this script. With it, pages show local times, and live pages follow the
// event feed and send their forms without loading anew.

import { forgetDraft, restoreDrafts } from "./drafts.js";
import "./fields.js";
import { update } from "./update.js";

const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

function localizeTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString([], { year: "numeric", month: "short", day: "numeric", hour: "numeric", minute: "2-digit", timeZoneName: "short" });
  }
}

// Requests for the page take turns, so that an older answer never replaces a newer one.
let turn = Promise.resolve();
const inTurn = (work) => (turn = turn.then(work, work));

// request asks for this page with the cards and calls that it shows now, open or not.
async function request(body) {
  const address = new URL(location);
  address.searchParams.set("shown", [...document.querySelectorAll(".card")].map((card) => card.id.slice("m-".length)));
  const answer = await fetch(address, body && { method: "POST", body });
  if (new URL(answer.url).pathname === "/console/sign-in") {
    location.assign(`/console/sign-in?${new URLSearchParams({ next: location.pathname + location.search, ended: body ? "unsent" : "1" })}`);
    await new Promise(() => {}); // the page is left
  }
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  localizeTimes(page);
  return { answer, page, feed: page.querySelector("main")?.dataset.feed };
}

async function refresh() {
  const { answer, page, feed } = await request();
  if (answer.redirected || answer.status === 403 || answer.status === 404) return location.replace(location.pathname);
  if (!feed) throw new Error(answer.statusText);
  update(page);
  return feed;
}

// Each refresh spends some of the viewer's rate limit, and more for each channel that it names.
const restFor = () => 1000 + 100 * document.querySelectorAll(".card").length;

async function follow(query) {
  const offline = document.getElementById("offline");
  for (let feed = new URLSearchParams(query), missed = false; ; await pause(missed ? 3000 : restFor())) {
    // A browser has few connections to a host, so a hidden tab takes none.
    while (document.hidden) await new Promise((resume) => document.addEventListener("visibilitychange", resume, { once: true }));
    try {
      const news = missed ? { stale: true } : await fetch(`/console/news?${feed}`).then((answer) => (answer.status === 401 ? { stale: true } : answer.json()));
      if (news.stale) feed = new URLSearchParams(await inTurn(refresh));
      else feed.set("after", news.after);
      missed = false;
      offline.hidden = true;
    } catch {
      offline.hidden = !missed;
      missed = true;
    }
  }
}

async function send(form, button, body) {
  const failure = document.getElementById("failure");
  failure.hidden = true;
  const { answer, page, feed } = await request(body).catch(() => ({}));
  if (answer?.redirected || answer?.ok) forgetDraft(form);
  if (feed) return update(page, form.id);
  if (answer?.redirected) return location.reload();
  if (answer?.ok) {
    // A step-up is needed. It takes the whole window, and carries the form.
    removeEventListener("submit", sendInPlace);
    const current = document.getElementById(form.id);
    return current.requestSubmit([...current.elements].find((other) => other.outerHTML === button?.outerHTML));
  }
  failure.textContent = `That may not have been sent. ${page?.querySelector("[role=alert]")?.textContent ?? "The server did not answer."} You can safely try again.`;
  failure.hidden = false;
}

function sendInPlace(event) {
  const { target: form, submitter: button } = event;
  if (!form.closest("[data-live]")) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  // Read now: the answer is for what the person saw, whatever a refresh brings before its turn.
  const body = new URLSearchParams(new FormData(form, button));
  inTurn(() => send(form, button, body)).finally(() => (form.ariaBusy = null));
}

localizeTimes(document);
restoreDrafts(document);
// An enrollment link has the code in its fragment.
const linked = new URLSearchParams(location.hash.slice(1)).get("code");
if (linked && location.pathname.endsWith("/enroll")) {
  for (const field of document.getElementsByName("code")) field.value ||= linked;
}
if (document.getElementById("say") && !location.hash) scrollTo(0, document.documentElement.scrollHeight);
// After the load, since the browser itself moves the focus to the address's fragment.
addEventListener("load", () => {
  const wanted = ["[aria-invalid]", ".refusal", "main [role=alert]", "#say:target textarea", "#step_up_code"];
  wanted.map((selector) => document.querySelector(selector)).find(Boolean)?.focus();
});
const { feed } = document.querySelector("main").dataset;
if (feed) {
  addEventListener("submit", sendInPlace);
  follow(feed);
}
