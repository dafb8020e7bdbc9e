// Shows the videos that are being captioned, and tells Python when one is over. Runs inside a gr.HTML, whose value
// names a job that this page has just started.
const POLL_MILLISECONDS = 500;
const list = document.createElement("div");
const awaited = new Set();
let timer;

async function poll() {
  clearTimeout(timer);
  const asked = [...awaited];
  const response = await fetch("jobs.html").catch(() => null); // the server may be restarting
  if (response?.ok) {
    const fresh = document.createRange().createContextualFragment(await response.text());
    const running = [...fresh.children].map((job) => job.dataset.job);
    show(fresh);
    running.forEach((job) => awaited.add(job));
    asked.filter((job) => !running.includes(job) && awaited.delete(job)).forEach((job) => trigger("submit", { job }));
  }
  clearTimeout(timer);
  if (awaited.size) timer = setTimeout(poll, POLL_MILLISECONDS);
}

// A job's Cancel button is left in place, so that a click or the focus is not lost between two polls.
function show(fresh) {
  const find = (within, job) => within.querySelector(`[data-job="${job.dataset.job}"]`);
  for (const job of [...list.children]) if (!find(fresh, job)) job.remove();
  for (const job of [...fresh.children]) {
    if (find(list, job)) find(list, job).lastElementChild.replaceWith(job.lastElementChild);
    else list.append(job);
  }
}

list.addEventListener("click", ({ target }) => {
  if (target.matches("button")) fetch(`jobs/${target.closest(".job").dataset.job}/cancel`, { method: "POST" });
});
watch("value", () => {
  const started = element.querySelector("[data-started]")?.dataset.started;
  if (started) awaited.add(started);
  poll();
});
element.after(list);
poll();
