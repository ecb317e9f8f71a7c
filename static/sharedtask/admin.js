// Conveniences only: every admin page works without them.

// The box at the head of a list ticks all its rows.
document.getElementById("action-toggle")?.addEventListener("change", (event) => {
  for (const box of document.querySelectorAll(".action-select")) box.checked = event.target.checked;
});

// A task's form holds the options and measures of every format. Show only those of the chosen one.
const format = document.getElementById("id_format");
function showOptionsOfFormat() {
  for (const field of document.querySelectorAll("[data-format]")) {
    field.closest(".group").hidden = field.dataset.format !== format.value;
  }
  for (const hint of document.querySelectorAll("[data-measures-of]")) {
    hint.hidden = hint.dataset.measuresOf !== format.value;
  }
}
if (format) {
  format.addEventListener("change", showOptionsOfFormat);
  showOptionsOfFormat();
}
