// While a job is under way, polls its status; when one ends, brings the parts marked `data-live` up to date.
"use strict";

(() => {
  const FIRST_PAUSE = 400;
  const LONGEST_PAUSE = 5000;
  const MOST_FAILURES = 5;
  const byId = (id) => document.getElementById(id);
  // Each watch has a number, so that a newer one ends the one before.
  let watches = 0;

  async function fetched(address, options) {
    const response = await fetch(address, options);
    if (!response.ok) throw new Error(response.statusText);
    return response;
  }

  // What is open stays open, and the focus stays where it is.
  function replace(part, fresh) {
    for (const details of part.querySelectorAll("details[id]")) {
      fresh.querySelector(`#${CSS.escape(details.id)}`)?.toggleAttribute("open", details.open);
    }
    showCopyButtons(fresh);
    Object.assign(part.dataset, fresh.dataset);
    if (part.innerHTML === fresh.innerHTML) return;
    const focused = part.contains(document.activeElement) ? document.activeElement : null;
    part.replaceChildren(...fresh.childNodes);
    if (!focused) return;
    const href = focused.getAttribute("href");
    const twin = byId(focused.id) ?? (href && part.querySelector(`a[href="${CSS.escape(href)}"]`));
    if (!twin) part.tabIndex = -1;
    (twin || part).focus({ preventScroll: true });
  }

  async function update(isCurrent) {
    const html = await (await fetched(location.href)).text();
    const page = new DOMParser().parseFromString(html, "text/html");
    if (!page.getElementById("live")) throw new Error("Signed out");
    if (!isCurrent()) return;
    for (const part of document.querySelectorAll("[data-live]")) replace(part, page.getElementById(part.id));
    byId("try")?.toggleAttribute("hidden", page.getElementById("try").hidden);
  }

  // True if the page had something new to show.
  async function poll(isCurrent) {
    const { status, stamp } = byId("live").dataset;
    const state = await (await fetched(status)).json();
    if (state.stamp !== stamp) {
      await update(isCurrent);
      return true;
    }
    if (isCurrent() && state.html !== undefined) {
      const fresh = byId("activity").cloneNode();
      fresh.innerHTML = state.html;
      replace(byId("activity"), fresh);
    }
    return false;
  }

  async function watch() {
    const number = ++watches;
    const isCurrent = () => number === watches;
    let pause = FIRST_PAUSE;
    let failures = 0;
    while (isCurrent() && byId("live")?.dataset.stamp && failures < MOST_FAILURES) {
      await new Promise((resolve) => setTimeout(resolve, pause));
      pause = Math.min(pause * 1.2, LONGEST_PAUSE);
      if (document.hidden) continue;
      try {
        if (await poll(isCurrent)) pause = FIRST_PAUSE;
        failures = 0;
      } catch {
        failures += 1;
      }
    }
    if (failures) byId("lost-contact").hidden = false;
  }

  async function queue(event) {
    if (event.target.id !== "jobs") return;
    event.preventDefault();
    const body = new FormData(event.target, event.submitter);
    const number = ++watches;
    try {
      await fetched(event.target.action, { method: "POST", body, headers: { Accept: "application/json" } });
      await update(() => number === watches);
      byId("lost-contact").hidden = true;
      byId("activity").scrollIntoView({ block: "nearest" });
      watch();
    } catch {
      byId("lost-contact").hidden = false;
    }
  }

  function showCopyButtons(part) {
    for (const button of part.querySelectorAll("[data-copy]")) button.hidden = false;
  }

  async function copy(event) {
    const button = event.target.closest("[data-copy]");
    if (!button) return;
    const code = button.previousElementSibling;
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.firstChild.textContent = "Copied";
    } catch {
      // A page served without TLS has no clipboard.
      getSelection().selectAllChildren(code);
      button.firstChild.textContent = "Selected";
    }
    setTimeout(() => { button.firstChild.textContent = "Copy"; }, 2000);
  }

  document.addEventListener("submit", queue);
  document.addEventListener("click", copy);
  showCopyButtons(document);
  watch();
})();
