// One more anchor input, on request.
"use strict";

(() => {
  const button = document.querySelector("[data-add-anchor]");
  button.hidden = false;
  button.addEventListener("click", () => {
    const boxes = [...button.parentElement.querySelectorAll(".combobox")];
    const box = boxes.at(-1).cloneNode(true);
    const number = boxes.length + 1;
    const list = Object.assign(box.querySelector("[role=listbox]"), { id: `anchor-${number}-options` });
    const input = Object.assign(box.querySelector("input"), { id: `anchor-${number}`, value: "" });
    input.setAttribute("aria-label", `Anchor ${number}`);
    input.setAttribute("aria-controls", list.id);
    box.querySelector("[role=status]").textContent = "";
    boxes.at(-1).after(box);
    input.focus();
  });
})();
