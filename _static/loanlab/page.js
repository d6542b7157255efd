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

// Only the two counts are kept, never which keys were pressed.
function countTyping(box) {
  for (const [event, name] of [["keydown", "comment_keys"], ["paste", "comment_pastes"]]) {
    const count = box.form.elements[name];
    count.value = Number(count.value);
    box.addEventListener(event, () => count.value++);
  }
}

// Answers that are not yet sent survive a refresh.
function keepDraft(form) {
  const draft = JSON.parse(sessionStorage.getItem(location.pathname)) ?? {};
  for (const [name, value] of Object.entries(draft)) form.elements[name].value = value;
  form.addEventListener("input", () => {
    sessionStorage.setItem(location.pathname, JSON.stringify(Object.fromEntries(new FormData(form))));
  });
}

all("[data-practice]").forEach(startPractice);
all("[data-cancel]").forEach(enableCancel);
all("[data-count-typing]").forEach(countTyping);
all("#form").forEach(keepDraft);
