// The review screen by keyboard, with each item swapped in place. Every key presses a link or a button of the page.
"use strict";

(() => {
  // For so long after an item appears it takes no verdict, so a double press cannot reach one that is unseen.
  const SETTLING_MILLISECONDS = 500;
  const SHORTCUTS_OFF = "sidegraph-shortcuts-off";
  const selected = new Set();
  const announcer = Object.assign(document.createElement("div"), { className: "visually-hidden" });
  let settling;

  const one = (selector) => document.querySelector(selector);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const screen = () => one("#review");
  const isBusy = () => screen().getAttribute("aria-busy") === "true";
  const isReady = () => "ready" in screen().dataset && !isBusy();
  const isTyping = (target) => target.matches("textarea, select, input:not([type=checkbox], [type=radio])");

  function enter() {
    const shown = screen();
    clearTimeout(settling);
    settling = setTimeout(() => { shown.dataset.ready = ""; }, SETTLING_MILLISECONDS);
    for (const element of all("[data-key]")) element.setAttribute("aria-keyshortcuts", element.dataset.key);
    for (const button of all("[data-select-all]")) button.hidden = false;
    one("[data-shortcuts]").checked = !localStorage.getItem(SHORTCUTS_OFF);
    showForm(one(".panel:not([hidden])"));
    showSelection();
  }

  function swap(page, address, isNewAddress) {
    for (const id of ["notices", "review"]) document.getElementById(id).replaceWith(page.getElementById(id));
    if (isNewAddress) history.pushState(null, "", address);
    scrollTo(0, 0);
    enter();
    (one("[data-refusal]") ?? one("#item-title")).focus({ preventScroll: true });
    announcer.textContent = all("#notices li, [data-announce]").map((each) => each.textContent).join(" ");
  }

  async function load(address, options = {}) {
    screen().setAttribute("aria-busy", "true");
    try {
      const response = await fetch(address, options);
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      if (page.getElementById("review")) return swap(page, response.url, response.url !== location.href);
      const isSignIn = Boolean(page.querySelector("#login-form")) || response.url.includes("/login/");
      if (!options.body || (response.ok && !isSignIn)) return location.assign(response.url);
      complain(isSignIn
        ? "You are signed out, so nothing was written. Sign in in another tab, and reload this one."
        : `The site answered with error ${response.status}. Reload the page to see how the item stands.`);
    } catch {
      complain("The site did not answer. If you gave a verdict, give it again: it is written only once.");
    }
    screen().removeAttribute("aria-busy");
  }

  // The page stays as it is, and so does what was typed into it.
  function complain(words) {
    one("#notices").replaceChildren(Object.assign(document.createElement("p"), { className: "notice bad", textContent: words }));
    announcer.textContent = words;
    scrollTo(0, 0);
  }

  // Beside an open form, a plain acceptance would throw away what was typed.
  function showForm(shown) {
    for (const form of all(".panel")) form.hidden = form !== shown;
    for (const button of all(".verdict-bar button")) button.disabled = Boolean(shown);
  }

  function openForm(id) {
    const form = document.getElementById(id);
    showForm(form);
    const first = form.querySelector("[data-first] input") ?? form.querySelector("textarea, input[type=text]");
    first.focus();
    first.setSelectionRange(first.value.length, first.value.length);
    form.scrollIntoView({ block: "nearest" });
  }

  function closeForms() {
    const open = one(".panel:not([hidden])");
    showForm(null);
    ((open && one(`[data-opens="${open.id}"]`)) ?? one("#item-title")).focus();
  }

  // The selection outlives skipping, so it can hold items that the list no longer shows.
  function showSelection() {
    const form = one("#queue");
    if (!form?.querySelector("[data-selected]")) return;
    all("#queue [data-unlisted]").forEach((input) => input.remove());
    const boxes = all("#queue [type=checkbox]");
    for (const box of boxes) box.checked = selected.has(box.value);
    for (const value of [...selected].filter((key) => !boxes.some((box) => box.value === key))) {
      const input = Object.assign(document.createElement("input"), { type: "hidden", name: "items", value });
      input.dataset.unlisted = "";
      form.append(input);
    }
    one("[data-selected]").textContent = selected.size ? `${selected.size} selected` : "";
  }

  function select(boxes, isOn) {
    for (const box of boxes) selected[isOn ? "add" : "delete"](box.value);
    showSelection();
    announcer.textContent = `${selected.size} selected`;
  }

  function press(key) {
    if (key === "[" || key === "]") {
      const tabs = all("#review .tabs a");
      const position = tabs.findIndex((tab) => tab.hasAttribute("aria-current")) + (key === "]" ? 1 : -1);
      tabs.at(position % tabs.length).click();
      return true;
    }
    const targets = all("#review [data-key]").filter((each) => each.dataset.key.split(" ").includes(key));
    // A number chooses that version of every text. Anything else is one control.
    for (const target of targets[0]?.type === "radio" ? targets.filter((each) => each.type === "radio") : targets.slice(0, 1)) {
      target.click();
    }
    if (key === "/" && one(".filters").open) one(".filters select").focus();
    return targets.length > 0;
  }

  function onKey(event) {
    const isCommand = event.ctrlKey || event.metaKey;
    // A held Enter would send whatever form or button comes under it next.
    if (event.repeat && event.key === "Enter" && !event.target.matches("textarea")) event.preventDefault();
    if (event.defaultPrevented || event.isComposing || event.repeat) return;
    if (event.key === "Enter" && isCommand) {
      event.preventDefault();
      return (one(".panel:not([hidden]) button") ?? one("[data-confirms]"))?.click();
    }
    if (!screen()) return;
    if (one("#keys").matches(":popover-open")) return event.key === "?" ? one("#keys").hidePopover() : undefined;
    if (event.key === "Escape") return closeForms();
    // Some layouts type a bracket with AltGr, which is reported as Ctrl and Alt.
    if ((isCommand || event.altKey) && !event.getModifierState("AltGraph")) return;
    // While a form is open, a stray letter must not leave it.
    if (isTyping(event.target) || one(".panel:not([hidden])") || localStorage.getItem(SHORTCUTS_OFF)) return;
    if (!isBusy() && press(event.key)) event.preventDefault();
  }

  function onClick(event) {
    const control = event.target.closest("[data-swap], [data-opens], [data-closes], [data-select-all]");
    if (!control || event.button || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (isBusy()) return;
    if (control.dataset.opens) return openForm(control.dataset.opens);
    if ("closes" in control.dataset) return closeForms();
    if ("selectAll" in control.dataset) {
      const boxes = all("#queue [type=checkbox]");
      return select(boxes, !boxes.every((box) => box.checked));
    }
    if (!control.closest("#queue, .verdict-bar")) selected.clear();
    load(control.href);
  }

  function onSubmit(event) {
    const form = event.target;
    if (!("verdict" in form.dataset)) return;
    event.preventDefault();
    if (!isReady()) return;
    selected.delete(one("[data-item]")?.dataset.item);
    load(form.getAttribute("action"), { method: "POST", body: new URLSearchParams(new FormData(form, event.submitter)) });
  }

  function onChange({ target }) {
    if (target.matches("#queue [type=checkbox]")) select([target], target.checked);
    if (!("shortcuts" in target.dataset)) return;
    if (target.checked) localStorage.removeItem(SHORTCUTS_OFF);
    else localStorage.setItem(SHORTCUTS_OFF, "yes");
  }

  document.addEventListener("keydown", onKey);
  if (!screen()) return;
  announcer.setAttribute("role", "status");
  document.body.append(announcer);
  document.addEventListener("click", onClick);
  document.addEventListener("submit", onSubmit);
  document.addEventListener("change", onChange);
  addEventListener("popstate", () => location.hash || location.reload());
  enter();
})();
