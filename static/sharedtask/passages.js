// Saves a passage's SVG figure as PNG.
"use strict";
(() => {
  const SCALE = 4;
  // Browsers refuse a taller canvas.
  const TALLEST = 16000;

  async function savePng(url) {
    const response = await fetch(url);
    if (!response.ok) {
      location.href = url; // That page says why.
      return;
    }
    const image = new Image();
    image.src = URL.createObjectURL(await response.blob());
    await image.decode();
    const scale = Math.min(SCALE, TALLEST / image.height);
    const canvas = Object.assign(document.createElement("canvas"), { width: scale * image.width, height: scale * image.height });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    URL.revokeObjectURL(image.src);

    const [, name] = response.headers.get("Content-Disposition").match(/(?:"|'')(.*)\.svg/);
    const link = document.createElement("a");
    link.href = canvas.toDataURL("image/png");
    link.download = `${decodeURIComponent(name)}.png`;
    link.click();
  }

  for (const button of document.querySelectorAll("[data-svg]")) {
    button.hidden = false;
    button.addEventListener("click", () => savePng(button.dataset.svg));
  }
})();
