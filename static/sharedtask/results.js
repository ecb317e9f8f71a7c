// Draws each figure in the page's colours, and saves it in black on white for a paper.
"use strict";
(() => {
  const PAPER = { text: "#1d2527", line: "#dcdbd3", surface: "#fff", font: "Helvetica, Arial, sans-serif" };
  const CONFIG = { displayModeBar: false, showSendToCloud: false, responsive: true };
  // At a width of 17 cm, letters of 12 in 800 pixels are 7 pt.
  const SAVED_WIDTH = 800;
  const FONT_SIZE = 12;
  const LINE_HEIGHT = 16;
  const LETTER_WIDTH = 7;
  const LETTERS_IN_CAPTION = 120;
  const NARROWEST_DATA = 220;

  function pageColours() {
    const style = getComputedStyle(document.documentElement);
    const variable = (name) => style.getPropertyValue(name).trim();
    return { text: variable("--text"), line: variable("--line"), surface: variable("--surface"), font: variable("--sans") };
  }

  // A new copy of the figure's plotly data and layout, in these colours.
  function styled(figure, colours) {
    const { data, layout } = JSON.parse(document.getElementById(figure.dataset.figure).textContent);
    layout.font = { color: colours.text, family: colours.font, size: FONT_SIZE };
    layout.paper_bgcolor = colours.surface;
    layout.plot_bgcolor = colours.surface;
    for (const [name, axis] of Object.entries(layout)) {
      if (!/^[xy]axis/.test(name)) continue;
      Object.assign(axis, { gridcolor: colours.line, zerolinecolor: colours.text, ticklabelstandoff: 6 });
    }
    for (const trace of data) {
      if (trace.type === "heatmap" || trace.textposition) trace.textfont = { color: colours.text };
    }
    return { data, layout };
  }

  // Cuts escaped text into lines of at most so many letters, after a space where there is one.
  function wrapped(text, letters) {
    const rest = text.match(/&\w+;|./gsu) ?? [];
    const lines = [];
    while (rest.length > letters) {
      const lastSpace = rest.lastIndexOf(" ", letters - 1);
      const length = lastSpace > letters / 2 ? lastSpace + 1 : letters;
      lines.push(rest.splice(0, length).join(""));
    }
    return [...lines, rest.join("")];
  }

  // On a phone, long labels would push the best scores off the screen, so they take several lines instead.
  function fitLabels(layout, width) {
    const letters = Math.max(12, Math.floor((width - NARROWEST_DATA) / LETTER_WIDTH));
    const labels = layout.yaxis.ticktext.map((label) => wrapped(label, letters));
    const mostLines = Math.max(...labels.map((lines) => lines.length));
    layout.yaxis.ticktext = labels.map((lines) => lines.join("<br>"));
    layout.height += labels.length * LINE_HEIGHT * Math.max(0, mostLines - 1.5);
  }

  // The width below which a figure scrolls sideways. A row of dots or bars never does.
  function leastWidth(data, layout) {
    if (data[0].type !== "heatmap") return layout.meta?.minWidth ?? 0;
    const longestLabel = Math.max(...layout.yaxis.ticktext.map((label) => label.length));
    return LETTER_WIDTH * longestLabel + Math.max(NARROWEST_DATA, 26 * Math.min(data[0].z[0].length, 20));
  }

  async function draw(figure) {
    const plot = figure.querySelector(".plot");
    const { data, layout } = styled(figure, pageColours());
    const minWidth = leastWidth(data, layout);
    plot.style.minWidth = `${minWidth}px`;
    if (!minWidth && layout.yaxis.ticktext) fitLabels(layout, plot.clientWidth);
    plot.style.height = `${layout.height}px`;
    await Plotly.react(plot, data, layout, CONFIG);
    figure.querySelector(".downloads").hidden = false;
  }

  // Writes below a saved figure which edition and runs it holds, since it travels without its page.
  function addCaption(layout, caption) {
    const escaped = caption.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
    const lines = wrapped(escaped, LETTERS_IN_CAPTION);
    const height = LINE_HEIGHT * lines.length + 8;
    const axisHeight = layout.xaxis.automargin ? 60 : 0;
    layout.height += height;
    layout.margin.b += axisHeight + height;
    const place = { x: 0.01, xanchor: "left", y: (height - 10) / layout.height, yanchor: "bottom", yref: "container" };
    layout.title = { text: lines.join("<br>"), font: { size: FONT_SIZE }, ...place };
  }

  async function save(figure, format) {
    const drawing = styled(figure, PAPER);
    if (figure.dataset.about) addCaption(drawing.layout, figure.dataset.about);
    const size = { width: SAVED_WIDTH, height: drawing.layout.height, scale: format === "png" ? 3 : 1 };
    const link = document.createElement("a");
    link.href = await Plotly.toImage(drawing, { format, ...size });
    link.download = `${figure.dataset.file}.${format}`;
    link.click();
  }

  const drawAll = () => document.querySelectorAll("[data-figure]").forEach(draw);
  drawAll();
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
  // A live part of the page may have brought a new figure.
  document.addEventListener("refreshed", () => {
    document.querySelectorAll("[data-figure]:not(:has(.js-plotly-plot))").forEach(draw);
  });
  document.addEventListener("click", ({ target }) => {
    if (target.dataset.format) save(target.closest("[data-figure]"), target.dataset.format);
  });
})();
