// A click on the plot's dots chooses a channel, as the buttons here do. Runs inside a gr.HTML.
document.addEventListener("pointerover", ({ target }) => {
  const plot = target.closest?.("#channels .js-plotly-plot");
  if (!plot?.on) return;
  plot.removeAllListeners("plotly_click");
  plot.on("plotly_click", ({ points }) => trigger("select", { channel: points[0].customdata }));
});
