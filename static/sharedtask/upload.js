// Drag and drop, a size check, progress, and results without losing the form. The form works without this too.
"use strict";
(() => {
  const formOf = (event) => event.target.closest?.("form[data-upload]");
  const megabytes = (bytes) => `${(bytes / 2 ** 20).toFixed(1)} MB`;

  function showOutcome(form, ...nodes) {
    const outcome = form.querySelector("[data-outcome]");
    outcome.replaceChildren(...nodes);
    if (nodes.length) outcome.focus();
  }

  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const errorNotice = (text) => element("p", { className: "notice error", textContent: text });
  const showError = (form, text) => showOutcome(form, errorNotice(text));
  const outcomeIn = (html) => new DOMParser().parseFromString(html, "text/html").querySelector("[data-outcome]");
  const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

  // Whether the chosen file is within the limit. If it is not, say so.
  function checkSize(form) {
    const file = form.elements.file.files[0];
    const limit = Number(form.dataset.limit);
    if (!file || file.size <= limit) return true;
    showError(form, `${file.name} is ${megabytes(file.size)}, and the limit is ${megabytes(limit)}. ` +
      "Zip only the annotation files. Nothing was sent.");
    return false;
  }

  // Say in which track the run will rank, given the resources declared so far.
  function showTrack(form) {
    const output = form.querySelector("[data-track]");
    if (!output) return;
    const privateIds = output.dataset.privateIds.split(",");
    const chosen = [...form.querySelectorAll("[name=resources]:checked")];
    const isPrivate = form.elements.private_resources.value.trim() || chosen.some((box) => privateIds.includes(box.value));
    output.textContent = `This run will rank in the ${isPrivate ? "private" : "public"} track.`;
  }

  function setBusy(form, busy) {
    form.toggleAttribute("aria-busy", busy);
    form.querySelector("[data-progress]").hidden = !busy;
    for (const button of form.querySelectorAll("button")) button.disabled = busy;
  }

  function cureFor(status) {
    if (status === 403) return "Reload this page, sign in if asked, and send it again.";
    if (status === 429) return "Your team has too many uploads under way. Send it again in a moment.";
    if (status === 413) return "The file is too large. Zip only the annotation files.";
    return "Send it again; the same file never takes two slots.";
  }

  // Ask after an upload until it is settled: less often as time passes, or while the site says that many wait ahead.
  // An outage only makes that take longer.
  async function settled(url, retryAfter) {
    for (let wait = 500; ; wait = Math.min(2 * wait, 10000)) {
      await pause(Math.max(wait, retryAfter > 1 ? 1000 * retryAfter : 0));
      const response = await fetch(url, { headers: { "X-Requested-With": "XMLHttpRequest" } }).catch(() => null);
      if (response && response.status !== 202 && response.status < 500) return response;
      retryAfter = response?.headers.get("Retry-After");
    }
  }

  // Show an upload's ticket, and then its result in the same place. Meanwhile the form is free for the next run.
  async function follow(form, request, fileName) {
    const url = request.getResponseHeader("Location");
    const sent = form.querySelector("[data-sent]");
    const title = element("h3", { textContent: `${fileName} has arrived` });
    const entry = element("div", { className: "field" });
    entry.append(title, ...outcomeIn(request.responseText).childNodes);
    sent.prepend(entry);
    sent.focus();
    form.elements.file.value = "";
    delete form.dataset.touched;
    document.dispatchEvent(new Event("uploaded"));

    const response = await settled(url, request.getResponseHeader("Retry-After"));
    if (response.status === 201) {
      const receipt = response.headers.get("Location");
      const hasMovedOn = "touched" in form.dataset || sent.querySelectorAll(":scope > :not([data-refused])").length > 1;
      if (!hasMovedOn) return location.assign(receipt);
      const notice = element("p", { className: "notice", textContent: "It has been checked. " });
      notice.append(element("a", { href: receipt, textContent: "See its receipt" }));
      entry.querySelector(".notice").replaceWith(notice);
    } else {
      const outcome = outcomeIn(await response.text());
      const unknown = errorNotice("The result cannot be shown here. ");
      unknown.append(element("a", { href: url, textContent: "Open it" }));
      title.textContent = `${fileName} does not count`;
      entry.replaceChildren(...(outcome ? [title, ...outcome.childNodes] : [unknown]));
      entry.dataset.refused = "";
    }
    document.dispatchEvent(new Event("uploaded"));
  }

  // Go to the receipt, follow the ticket, or else show the server's reason in the form.
  function handleResponse(form, request, fileName) {
    if (request.status === 201) return location.assign(request.getResponseHeader("Location"));
    setBusy(form, false);
    if (request.status === 202) return follow(form, request, fileName);
    const outcome = outcomeIn(request.responseText);
    if (!outcome) {
      return showError(form, `No receipt: the server answered ${request.status}. ${cureFor(request.status)}`);
    }
    // Clear a file that failed its check. It is about to be edited, and a browser will not send a chosen file
    // that has since changed on disk.
    if (outcome.querySelector("[data-failed]")) form.elements.file.value = "";
    showOutcome(form, ...outcome.childNodes);
  }

  function send(form, button) {
    const request = new XMLHttpRequest();
    const bar = form.querySelector("progress");
    const status = form.querySelector("[data-words]");
    const data = new FormData(form, button);
    bar.value = 0;
    status.textContent = "Sending…";
    request.upload.onprogress = (event) => {
      bar.value = event.loaded / event.total;
      status.textContent = `Sending… ${megabytes(event.loaded)} of ${megabytes(event.total)}`;
    };
    request.upload.onload = () => { status.textContent = "Sent. Checking…"; };
    request.onload = () => handleResponse(form, request, data.get("file").name);
    request.onerror = () => {
      setBusy(form, false);
      showError(form, "No receipt: the connection broke, or the file changed after you chose it. " +
        "Choose it and send it again; the same file never takes two slots.");
    };
    request.open("POST", form.action);
    request.setRequestHeader("X-Requested-With", "XMLHttpRequest");
    showOutcome(form);
    for (const refused of form.querySelectorAll("[data-refused]")) refused.remove();
    form.dataset.inUse = form.dataset.touched = "";
    setBusy(form, true);
    request.send(data);
  }

  // Listeners sit on the document, since the form appears by itself when the window opens.
  document.addEventListener("submit", (event) => {
    const form = formOf(event);
    if (!form) return;
    event.preventDefault();
    if (form.hasAttribute("aria-busy")) return;
    if (!form.elements.file.files.length) return showError(form, "Choose a file first.");
    if (checkSize(form)) send(form, event.submitter);
  });
  // A click counts as use too: while the file dialog is open, nothing has been entered yet.
  for (const type of ["click", "input"]) {
    document.addEventListener(type, (event) => {
      const form = formOf(event);
      if (form && !event.target.closest("[data-sent]")) form.dataset.inUse = form.dataset.touched = "";
    });
  }
  document.addEventListener("refreshed", () => document.querySelectorAll("form[data-upload]").forEach(showTrack));
  document.addEventListener("input", (event) => {
    const form = formOf(event);
    if (!form) return;
    showTrack(form);
    if (event.target.name === "file" && checkSize(form)) form.querySelector("[data-failed]")?.classList.add("muted");
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      // Anywhere on the page counts: a near miss would otherwise leave it to open the file.
      const form = document.querySelector("form[data-upload]");
      if (!form || !event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      form.querySelector(".dropzone").classList.toggle("over", type === "dragover");
      if (type !== "drop") return;
      const { files, items } = event.dataTransfer;
      if (files.length !== 1 || items[0].webkitGetAsEntry()?.isDirectory) {
        return showError(form, "Drop one file. Zip a folder, or several files, first.");
      }
      form.elements.file.files = files;
      form.elements.file.dispatchEvent(new Event("input", { bubbles: true }));
    });
  }
  // The Back button can bring the form back as it was while sending.
  addEventListener("pageshow", () => {
    for (const form of document.querySelectorAll("form[data-upload]")) {
      setBusy(form, false);
      showTrack(form);
    }
  });
})();
