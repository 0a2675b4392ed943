// Suggestions for an anchor, as an ARIA combobox. Events are delegated, so inputs added later work too.
"use strict";

(() => {
  const PAUSE_MILLISECONDS = 120;
  let timer;

  const inputOf = (event) => event.target.closest?.(".combobox")?.querySelector("input");
  const listOf = (input) => input.parentElement.querySelector("[role=listbox]");

  function element(tag, text, className = "") {
    return Object.assign(document.createElement(tag), { textContent: text, className });
  }

  function show(input, suggestions, note = "") {
    const list = listOf(input);
    list.replaceChildren(...suggestions.map(({ value, label, kind }, index) => {
      const option = Object.assign(document.createElement("li"), { id: `${list.id}-${index}`, role: "option" });
      option.dataset.value = value;
      option.append(element("code", label), element("span", kind, "hint nowrap"));
      return option;
    }));
    list.hidden = !suggestions.length;
    input.setAttribute("aria-expanded", String(!list.hidden));
    input.removeAttribute("aria-activedescendant");
    input.parentElement.querySelector("[role=status]").textContent = note;
  }

  async function suggest(input) {
    const typed = input.value;
    const query = new URLSearchParams({ repository: input.dataset.repository, q: typed });
    const answer = await fetch(`${input.dataset.source}?${query}`)
      .then((response) => response.json())
      .catch(() => ({ results: [], note: "Suggestions could not be loaded. Type the whole anchor." }));
    if (input.value === typed && document.activeElement === input) show(input, answer.results, answer.note);
  }

  function close(input) {
    clearTimeout(timer);
    show(input, []);
  }

  function choose(input, option) {
    input.value = option.dataset.value;
    close(input);
    input.dispatchEvent(new Event("change", { bubbles: true }));
  }

  function move(input, step) {
    const options = [...listOf(input).children];
    const current = options.findIndex((option) => option.ariaSelected === "true");
    const next = options.at((current < 0 && step < 0 ? -1 : current + step) % options.length);
    options.forEach((option) => { option.ariaSelected = String(option === next); });
    input.setAttribute("aria-activedescendant", next.id);
    next.scrollIntoView({ block: "nearest" });
  }

  document.addEventListener("input", (event) => {
    const input = inputOf(event);
    if (!input) return;
    clearTimeout(timer);
    timer = setTimeout(suggest, PAUSE_MILLISECONDS, input);
  });

  // Captured, so that a key which the open list uses does not also close a dialog or send a form.
  document.addEventListener("keydown", (event) => {
    const input = inputOf(event);
    if (!input || event.isComposing) return;
    const isOpen = !listOf(input).hidden;
    const selected = listOf(input).querySelector("[aria-selected=true]");
    if (event.key === "ArrowDown" && !isOpen) suggest(input);
    else if (event.key === "ArrowDown") move(input, 1);
    else if (event.key === "ArrowUp" && isOpen) move(input, -1);
    else if (event.key === "Enter" && selected) choose(input, selected);
    else if (event.key === "Escape" && isOpen) close(input);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }, true);

  document.addEventListener("mousedown", (event) => {
    const option = event.target.closest?.(".combobox [role=option]");
    if (!option) return;
    event.preventDefault();
    choose(inputOf(event), option);
  });

  document.addEventListener("focusout", (event) => {
    const input = inputOf(event);
    if (input && !listOf(input).hidden) close(input);
  });
})();
