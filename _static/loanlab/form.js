// What every page's form does: keep a draft, and note the signs that loanlab/core/signs.py judges.
"use strict";

const DRAFT = "loanlab-draft:";
const DRAFT_LIFE_MS = 2 * 24 * 3600 * 1000;

// Answers that are not yet sent survive a reload, a lost connection and a new tab.
function keepDraft(form) {
  const key = DRAFT + location.pathname;
  dropOldDrafts(key, form.dataset.participant);
  const answers = JSON.parse(localStorage.getItem(key))?.answers ?? {};
  for (const control of form.elements) {
    if (Object.hasOwn(answers, control.name)) restore(control, answers[control.name]);
  }
  // Only what was touched is kept, so that a slider's resting place never becomes an answer.
  form.addEventListener("input", ({ target: { name } }) => {
    if (!name) return;
    answers[name] = new FormData(form).getAll(name);
    ifStorageWorks(() => localStorage.setItem(key, JSON.stringify({ answers, at: Date.now() })));
  });
}

// The server shows only the current page, so this person's other drafts have been sent.
function dropOldDrafts(current, participant) {
  for (const key of Object.keys(localStorage).filter((key) => key.startsWith(DRAFT))) {
    const wasSent = key !== current && key.includes(`/${participant}/`);
    const wasAbandoned = Date.now() - JSON.parse(localStorage.getItem(key)).at > DRAFT_LIFE_MS;
    if (wasSent || wasAbandoned) localStorage.removeItem(key);
  }
}

function restore(control, values) {
  if (control.type === "radio" || control.type === "checkbox") {
    control.checked = values.includes(control.value);
  } else if (control.options) {
    for (const option of control.options) option.selected = values.includes(option.value);
  } else {
    control.value = values[0] ?? "";
  }
  announce(control);
}

// Tell the draft, and any script that shows this control's value.
const announce = (control) => control.dispatchEvent(new Event("input", { bubbles: true }));

// A browser that blocks cookies, or has no room left, throws on any use of its storage.
function ifStorageWorks(use) {
  try {
    use();
  } catch (error) {
    console.info("No draft is kept:", error);
  }
}

// Only the two counts are kept, never which keys were pressed.
function countTyping(box) {
  for (const [event, name] of [["keydown", "comment_keys"], ["paste", "comment_pastes"]]) {
    const count = box.form.elements[name];
    count.value = Number(count.value);
    box.addEventListener(event, () => {
      count.value++;
      announce(count);
    });
  }
}

// Only whether there was any input is sent, never what or where.
function noteSigns(form) {
  const add = (name, value) =>
    form.appendChild(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
  const hadInput = add("_had_input", 0);
  const tabLeaves = add("_tab_leaves", 0);
  add("_webdriver", navigator.webdriver ? 1 : 0);
  // A screen reader or voice control may send a click alone. A script's events are not trusted.
  for (const type of ["pointerdown", "keydown", "touchstart", "click"]) {
    const note = ({ isTrusted }) => isTrusted && (hadInput.value = 1);
    addEventListener(type, note, { capture: true, passive: true });
  }
  document.addEventListener("visibilitychange", () => document.hidden && tabLeaves.value++);
}

for (const form of all("#form")) {
  noteSigns(form);
  ifStorageWorks(() => keepDraft(form));
}
all("[data-count-typing]").forEach(countTyping);
