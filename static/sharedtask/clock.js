// Countdowns on the server's clock, times in the viewer's zone, and pages that follow the timeline by themselves.
"use strict";
(() => {
  const viewerFormat = new Intl.DateTimeFormat("en-GB", {
    weekday: "short", day: "numeric", month: "short", hour: "2-digit", minute: "2-digit",
  });
  let clockOffset = 0; // How many milliseconds the server's clock is ahead of the viewer's.
  let refreshAt = Infinity; // When to fetch the page again, by the server's clock.

  const serverNow = () => Date.now() + clockOffset;

  // The minutes by which a time such as "2027-04-22T09:00:00-04:00" is ahead of UTC.
  function zoneOffset(isoTime) {
    const [, sign, hours, minutes] = isoTime.match(/([+-])(\d\d):(\d\d)(?::\d\d)?$/);
    const offset = Number(hours) * 60 + Number(minutes);
    return sign === "-" ? -offset : offset;
  }

  // After each time that is given in another zone, add the same time in the viewer's.
  function addViewerTimes(root) {
    for (const time of root.querySelectorAll("time[data-when]")) {
      time.removeAttribute("data-when");
      const instant = new Date(time.dateTime);
      if (zoneOffset(time.dateTime) === -instant.getTimezoneOffset()) continue;
      const own = document.createElement("span");
      own.className = "own-time";
      const text = viewerFormat.format(instant).replace("Sept", "Sep"); // As the server spells it.
      own.textContent = `(${text} your time)`;
      time.append(" ", own);
    }
  }

  // Take the server's time from a page, and decide when to fetch it again.
  // The viewer's clock may be wrong, so only its pace is used.
  function scheduleRefresh(body) {
    if (body.dataset.now) clockOffset = Date.parse(body.dataset.now) - Date.now();
    refreshAt = Infinity;
    // Organizers can approve a team or move a deadline at any moment, so look again regularly.
    if (document.querySelector("[data-live]")) {
      const pause = document.querySelector("[data-scoring]") ? 2000 : 30000;
      refreshAt = serverNow() + pause;
    }
    // Look just after the next milestone too, at a random moment, so that not all viewers ask at once.
    const nextChange = Date.parse(body.dataset.nextChange);
    if (!Number.isNaN(nextChange)) refreshAt = Math.min(refreshAt, nextChange + 300 + Math.random() * 700);
  }

  function timeLeft(milliseconds) {
    const seconds = Math.max(0, Math.floor(milliseconds / 1000));
    const hours = Math.floor(seconds / 3600);
    const minutes = Math.floor(seconds / 60) % 60;
    const twoDigits = (number) => String(number).padStart(2, "0");
    if (hours >= 48) return `${Math.floor(hours / 24)} days ${hours % 24} h`;
    if (hours > 0) return `${hours} h ${twoDigits(minutes)} min`;
    return `${minutes} min ${twoDigits(seconds % 60)} s`;
  }

  // A part's text with a mark in place of what scripts write into it, to be compared with the server's.
  function stableText(part) {
    const copy = part.cloneNode(true);
    for (const changing of copy.querySelectorAll(".countdown, [data-outcome], [data-scripted]")) changing.textContent = "…";
    return copy.textContent;
  }

  // Replace each data-live part with the one in `page`, if that says something new and the viewer is not using it.
  // A part that is in use stays, but the live parts inside it still follow the server.
  function update(page) {
    addViewerTimes(page);
    for (const part of document.querySelectorAll("[data-live]")) {
      const replacement = page.getElementById(part.id);
      if (replacement && stableText(replacement) !== stableText(part) && !part.querySelector("[data-in-use]")) {
        part.replaceWith(replacement);
      }
    }
    scheduleRefresh(page.body);
    document.dispatchEvent(new Event("refreshed"));
  }

  async function refresh() {
    refreshAt = serverNow() + 15000;
    const url = document.querySelector("link[rel=canonical]")?.href ?? location.href;
    try {
      const response = await fetch(url, { cache: "no-store" });
      if (response.ok) update(new DOMParser().parseFromString(await response.text(), "text/html"));
    } catch {
      // Offline for now; the next try is already set.
    }
  }

  function tick() {
    const now = serverNow();
    for (const timer of document.querySelectorAll("[data-until]")) {
      timer.textContent = timeLeft(Date.parse(timer.dataset.until) - now);
    }
    if (now >= refreshAt && !document.hidden) refresh();
  }

  document.addEventListener("submit", (event) => {
    const question = event.target.dataset.confirm;
    if (question && !confirm(question)) event.preventDefault();
  });
  addViewerTimes(document);
  scheduleRefresh(document.body);
  setInterval(tick, 250);
  // The upload form has shown a ticket or a result, so there are new times to convert and the runs have changed.
  document.addEventListener("uploaded", () => {
    addViewerTimes(document);
    refreshAt = Math.min(refreshAt, serverNow() + 1500);
  });
  // A download leaves the page as it is, but the next step has changed.
  document.addEventListener("click", (event) => {
    if (event.target.closest("[data-download]")) refreshAt = serverNow() + 1500;
  });
})();
