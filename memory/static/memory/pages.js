// What any page can have: parts that load after it, buttons that copy, and the notice that the mirror is catching up.
"use strict";

(() => {
  const POLL_MILLISECONDS = 700;
  let isTouched = false;

  async function fetched(address) {
    const response = await fetch(address, { headers: { "X-Requested-With": "XMLHttpRequest" } });
    // A redirect leads to the sign-in page.
    if (!response.ok || response.redirected) throw new Error(response.statusText);
    return response;
  }

  // An element with `data-fragment` is replaced by what that address gives. Until then it holds a link.
  function loadFragments() {
    for (const holder of document.querySelectorAll("[data-fragment]:not([aria-busy])")) {
      holder.setAttribute("aria-busy", "true");
      fetched(holder.dataset.fragment)
        .then((response) => response.text())
        .then((html) => { if (holder.isConnected) holder.outerHTML = html; })
        .catch(() => holder.setAttribute("aria-busy", "false"));
    }
  }

  async function awaitCatchingUp(notice, pause = POLL_MILLISECONDS) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    const state = await fetched(notice.dataset.catchingUp).then((response) => response.json()).catch(() => null);
    if (!state) return;
    if (state.is_behind && !state.error) return awaitCatchingUp(notice, Math.min(pause * 1.3, 5000));
    // A page that someone has begun to use never changes under their hands.
    if (!state.error && !isTouched && "mayReload" in notice.dataset) return location.reload();
    notice.querySelector("span").textContent = state.error || "Caught up with the checkout.";
    notice.classList.toggle("bad", Boolean(state.error));
  }

  for (const button of navigator.clipboard ? document.querySelectorAll("[data-copy]") : []) {
    button.hidden = false;
    button.addEventListener("click", () => navigator.clipboard.writeText(button.dataset.copy).then(
      () => { button.textContent = "Copied"; },
      () => { button.textContent = "The browser refused"; },
    ));
  }
  for (const type of ["keydown", "pointerdown", "input"]) {
    addEventListener(type, () => { isTouched = true; }, { capture: true, once: true });
  }
  document.querySelectorAll("[data-catching-up]").forEach((notice) => awaitCatchingUp(notice));
  new MutationObserver(loadFragments).observe(document.body, { childList: true, subtree: true });
  loadFragments();
})();
