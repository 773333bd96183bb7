// Swaps in a fresh page without losing the reader's place, and says so when none can be had.

const EVERY_MS = 30_000;
const PATIENCE_MS = 10_000;

async function refresh() {
  let current = false;
  try {
    const reply = await fetch(location.pathname, { signal: AbortSignal.timeout(PATIENCE_MS) });
    show(new DOMParser().parseFromString(await reply.text(), "text/html"));
    current = true;
  } catch {
    // No answer, or one that is not this page: the banner reports either.
  }
  document.getElementById("offline").hidden = current;
}

function show(page) {
  const fresh = page.getElementById("status");
  for (const details of fresh.querySelectorAll("details")) {
    details.open = document.getElementById(details.id)?.open;
  }
  const focusable = () => [...document.querySelectorAll("a, summary")];
  const focused = focusable().indexOf(document.activeElement);
  document.getElementById("status").replaceWith(fresh);
  document.title = page.title;
  focusable()[focused]?.focus({ preventScroll: true });
}

setInterval(refresh, EVERY_MS);
// Timers stop in a sleeping tab.
document.addEventListener("visibilitychange", () => document.hidden || refresh());
