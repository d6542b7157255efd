// Conveniences only: every page also works without JavaScript.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

// Each press of a choice shows the next way in which it can turn out.
function startPractice(practice) {
  const results = all("[data-after]", practice);
  results.forEach((result) => (result.hidden = true));
  for (const choice of all("[name=action]", practice)) {
    const possible = results.filter((result) => result.dataset.after === choice.value);
    let presses = 0;
    choice.onclick = () => {
      const shown = possible[presses++ % possible.length];
      results.forEach((result) => (result.hidden = result !== shown));
      all("details", practice).forEach((confirmation) => (confirmation.open = false));
      shown.scrollIntoView({ block: "nearest" });
    };
  }
}

function enableCancel(button) {
  const confirmation = button.closest("details");
  button.hidden = false;
  button.onclick = () => {
    confirmation.open = false;
    confirmation.querySelector("summary").focus();
  };
  confirmation.ontoggle = () => confirmation.scrollIntoView({ block: "nearest" });
}

// A click that opens or scrolls something puts new things under the pointer, as a new page does.
function guardAfterClick({ target, detail }) {
  const guard = document.querySelector(".click-guard");
  const isByPointer = detail > 0;
  if (isByPointer && target.closest("summary, button[type=button]")) {
    guard.replaceWith(guard.cloneNode()); // which starts its animation again
  }
}

// Back can bring an answered page out of the browser's cache. The server knows the current one.
function reloadIfCached({ persisted }) {
  if (!persisted) return;
  document.body.inert = true;
  location.reload();
}

addEventListener("click", guardAfterClick);
addEventListener("pageshow", reloadIfCached);
all("[data-practice]").forEach(startPractice);
all("[data-cancel]").forEach(enableCancel);
