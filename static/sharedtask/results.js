// Draws each figure in the page's colours, and saves it in black on white for a paper.
"use strict";
(() => {
  const PAPER = { text: "#1d2527", line: "#dcdbd3", surface: "#fff", font: "Helvetica, Arial, sans-serif" };
  const CONFIG = { displayModeBar: false, showSendToCloud: false, responsive: true };

  function pageColours() {
    const style = getComputedStyle(document.documentElement);
    const variable = (name) => style.getPropertyValue(name).trim();
    return { text: variable("--text"), line: variable("--line"), surface: variable("--surface"), font: variable("--sans") };
  }

  // A new copy of the figure's plotly data and layout, in these colours.
  function styled(figure, colours) {
    const { data, layout } = JSON.parse(document.getElementById(figure.dataset.figure).textContent);
    layout.font = { color: colours.text, family: colours.font, size: 12 };
    layout.paper_bgcolor = colours.surface;
    layout.plot_bgcolor = colours.surface;
    for (const axis of [layout.xaxis, layout.yaxis]) {
      Object.assign(axis, { gridcolor: colours.line, zerolinecolor: colours.text, ticklabelstandoff: 6 });
    }
    for (const trace of data) {
      if (trace.type === "heatmap") trace.textfont = { color: colours.text };
    }
    return { data, layout };
  }

  async function draw(figure) {
    const plot = figure.querySelector(".plot");
    const { data, layout } = styled(figure, pageColours());
    // On a phone, long labels would leave the data no room, so the figure scrolls instead.
    const longestLabel = Math.max(...layout.yaxis.ticktext.map((label) => label.length));
    const heatmapColumns = data[0].z?.[0].length ?? 0;
    const labelWidth = 7 * longestLabel;
    const dataWidth = Math.max(220, 26 * Math.min(heatmapColumns, 20));
    plot.style.minWidth = `${labelWidth + dataWidth}px`;
    plot.style.height = `${layout.height}px`;
    await Plotly.react(plot, data, layout, CONFIG);
    figure.querySelector(".downloads").hidden = false;
  }

  async function save(figure, format) {
    const drawing = styled(figure, PAPER);
    const size = { width: 800, height: drawing.layout.height, scale: format === "png" ? 3 : 1 };
    const link = document.createElement("a");
    link.href = await Plotly.toImage(drawing, { format, ...size });
    link.download = `${figure.dataset.file}.${format}`;
    link.click();
  }

  const figures = [...document.querySelectorAll("[data-figure]")];
  const drawAll = () => figures.forEach(draw);
  drawAll();
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
  document.addEventListener("click", ({ target }) => {
    if (target.dataset.format) save(target.closest("[data-figure]"), target.dataset.format);
  });
})();
