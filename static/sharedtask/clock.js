// Countdowns on the server's clock, times in the viewer's zone, and pages that follow the timeline by themselves.
"use strict";
(() => {
  const ownTime = new Intl.DateTimeFormat("en-GB", {
    weekday: "short", day: "numeric", month: "short", hour: "2-digit", minute: "2-digit",
  });
  let skew = 0;
  let refreshAt = Infinity;

  function addOwnTimes(root) {
    for (const time of root.querySelectorAll("time[data-when]")) {
      time.removeAttribute("data-when");
      const instant = new Date(time.dateTime);
      const [, sign, hours, minutes] = time.dateTime.match(/([+-])(\d\d):(\d\d)(?::\d\d)?$/);
      if (Number(sign + 1) * (hours * 60 + Number(minutes)) === -instant.getTimezoneOffset()) continue;
      const own = document.createElement("span");
      own.className = "own-time";
      own.textContent = `(${ownTime.format(instant).replace("Sept", "Sep")} your time)`; // As the server spells it.
      time.append(" ", own);
    }
  }

  // The viewer's clock may be wrong, so only its pace is used.
  function adopt(body) {
    if (body.dataset.now) skew = Date.parse(body.dataset.now) - Date.now();
    const next = Date.parse(body.dataset.nextChange) + 300 + Math.random() * 700;
    // Organizers can approve a team or move a deadline at any moment, so look again regularly too.
    const pause = document.querySelector("[data-scoring]") ? 2000 : 30000;
    const regular = document.querySelector("[data-live]") ? Date.now() + skew + pause : Infinity;
    refreshAt = next < regular ? next : regular;
  }

  function timeLeft(milliseconds) {
    const seconds = Math.max(0, Math.floor(milliseconds / 1000));
    const hours = Math.floor(seconds / 3600), minutes = Math.floor(seconds / 60) % 60;
    const two = (number) => String(number).padStart(2, "0");
    if (hours >= 48) return `${Math.floor(hours / 24)} days ${hours % 24} h`;
    return hours ? `${hours} h ${two(minutes)} min` : `${minutes} min ${two(seconds % 60)} s`;
  }

  function wording(part) {
    const copy = part.cloneNode(true);
    for (const changing of copy.querySelectorAll(".countdown, [data-outcome]")) changing.remove();
    return copy.textContent;
  }

  // A part marked data-live is swapped only when it says something new, and never under someone's hands.
  function update(page) {
    addOwnTimes(page);
    for (const part of document.querySelectorAll("[data-live]")) {
      const fresh = page.getElementById(part.id);
      if (fresh && wording(fresh) !== wording(part) && !part.querySelector("[data-in-use]")) {
        part.replaceWith(fresh);
      }
    }
    adopt(page.body);
  }

  async function refresh() {
    refreshAt = Date.now() + skew + 15000;
    try {
      const response = await fetch(location.href, { cache: "no-store" });
      if (response.ok) update(new DOMParser().parseFromString(await response.text(), "text/html"));
    } catch {
      // Offline for now; the next try is already set.
    }
  }

  function tick() {
    const now = Date.now() + skew;
    for (const timer of document.querySelectorAll("[data-until]")) {
      timer.textContent = timeLeft(Date.parse(timer.dataset.until) - now);
    }
    if (now >= refreshAt && !document.hidden) refresh();
  }

  document.addEventListener("submit", (event) => {
    const question = event.target.dataset.confirm;
    if (question && !confirm(question)) event.preventDefault();
  });
  addOwnTimes(document);
  adopt(document.body);
  setInterval(tick, 250);
  // A download leaves the page as it is, but the next step has changed.
  document.addEventListener("click", (event) => {
    if (event.target.closest("[data-download]")) refreshAt = Date.now() + skew + 1500;
  });
})();
