/* Hands each chart to Plotly once it is in view, for hover labels and clicks.

   The light SVG is the only description of a chart: its shapes, places and computed colours become Plotly's
   traces. So the two cannot disagree, nothing moves when Plotly takes over, and any palette works. */
(() => {
  const source = new URL("plotly.min.js", document.currentScript.src);
  const OVERHANG = 8; // Matches .sp-plotly's inset.
  const CONFIG = { displayModeBar: false, doubleClick: false, showTips: false, typesetMath: false };
  const hosts = new Map();
  const stale = new Set();
  const inView = new Set();
  let plotly;

  function load() {
    plotly ??= new Promise((resolve, reject) => {
      const script = Object.assign(document.createElement("script"), { src: source, onerror: reject });
      script.onload = () => resolve(window.Plotly);
      document.head.append(script);
    });
    return plotly;
  }

  /* Plotly knows only some ways of writing a colour, and a canvas knows them all. */
  const paints = new Map();
  function paint(colour, opacity = 1) {
    if (!paints.has(colour)) {
      const pixel = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
      pixel.fillStyle = colour === "none" ? "transparent" : colour;
      pixel.fillRect(0, 0, 1, 1);
      paints.set(colour, pixel.getImageData(0, 0, 1, 1).data);
    }
    const [red, green, blue, alpha] = paints.get(colour);
    return `rgba(${red},${green},${blue},${((alpha / 255) * opacity).toFixed(3)})`;
  }

  function styleOf(shape) {
    const { fill, stroke, strokeWidth, strokeDasharray, opacity } = getComputedStyle(shape);
    const dash = strokeDasharray === "none" ? "solid" : strokeDasharray.replaceAll(" ", "");
    const line = { color: paint(stroke, opacity), width: stroke === "none" ? 0 : parseFloat(strokeWidth) };
    return { fill: paint(fill, opacity), line, dash };
  }

  /* Plotly reads its own markup in a label, and does not wrap one. */
  function hoverText(shape, width) {
    const short = new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S{${width}}`, "gu");
    const inert = (line) => line.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
    const [name, ...facts] = shape.textContent.split("\n").map((line) => (line.match(short) ?? []).map(inert));
    return [...name.map((line) => `<b>${line}</b>`), ...facts.flat()].join("<br>");
  }

  function sceneOf(panel) {
    const plot = panel.querySelector(".sp-plot");
    const box = plot.getBoundingClientRect();
    const range = (text) => text.split(" ").map(Number);
    const [left, right] = range(plot.dataset.x);
    const [bottom, top] = range(plot.dataset.y ?? `${box.height} 0`);
    const across = (percent) => left + ((right - left) * percent) / 100;
    const number = (shape, name) => parseFloat(shape.getAttribute(name));
    const width = Math.max(24, Math.min(48, Math.floor(box.width / 9)));

    const traces = new Map();
    function add(shape, make, values) {
      const key = `${shape.tagName} ${shape.getAttribute("class")} ${shape.getAttribute("r")}`;
      if (!traces.has(key)) traces.set(key, { type: "scatter", hoverinfo: "skip", ...make(styleOf(shape)) });
      const trace = traces.get(key);
      for (const [name, more] of Object.entries(values)) (trace[name] ??= []).push(...more);
    }
    const told = (shape) => ({ hovertext: [hoverText(shape, width)], customdata: [shape.dataset.cell ?? ""] });
    const stroked = ({ line, dash }) => ({ mode: "lines", line: { ...line, dash, simplify: false } });

    for (const drawing of panel.querySelectorAll(".sp-marks")) {
      const own = drawing.getBoundingClientRect();
      const up = (percent) => top + ((bottom - top) * (own.top - box.top + (own.height * percent) / 100)) / box.height;
      for (const shape of drawing.querySelectorAll("circle, rect, line, polyline, polygon")) {
        const get = (name) => number(shape, name);
        const value = Number(shape.dataset.value);
        if (shape.tagName === "circle") {
          const make = ({ fill, line }) => ({
            mode: "markers", hoverinfo: "text", cliponaxis: false, marker: { color: fill, size: 2 * get("r"), line },
          });
          add(shape, make, { x: [across(get("cx"))], y: [up(get("cy"))], ...told(shape) });
        } else if (shape.tagName === "rect") {
          const make = ({ fill, line }) => ({ type: "bar", orientation: "h", hoverinfo: "text", marker: { color: fill, line } });
          const base = across(get("x") + (value < 0 ? get("width") : 0));
          const [y, thickness] = [up(50), Math.abs(up(get("height")) - up(0))];
          add(shape, make, { x: [value], base: [base], y: [y], width: [thickness], ...told(shape) });
        } else {
          const ends = () => [1, 2].map((end) => ({ x: get(`x${end}`), y: get(`y${end}`) }));
          const points = shape.points ? [...shape.points] : ends();
          const filled = ({ fill }) => ({ mode: "none", fill: "toself", fillcolor: fill });
          const values = { x: [...points.map(({ x }) => across(x)), null], y: [...points.map(({ y }) => up(y)), null] };
          add(shape, shape.tagName === "polygon" ? filled : stroked, values);
        }
      }
    }

    const shapes = [...plot.querySelectorAll(".sp-backdrop :is(line, rect)")].map((shape) => {
      const get = (name) => number(shape, name);
      const { fill, line } = styleOf(shape);
      const place = shape.tagName === "line"
        ? { x0: across(get("x1")), x1: across(get("x2")), y0: 1 - get("y1") / 100, y1: 1 - get("y2") / 100 }
        : { x0: across(get("x")), x1: across(get("x") + get("width")), y0: 0, y1: 1, fillcolor: fill };
      return { type: shape.tagName, xref: "x", yref: "paper", layer: "below", line, ...place };
    });
    const { color, backgroundColor, fontFamily } = getComputedStyle(panel.closest(".sp-exhibit"));
    const layout = {
      width: box.width + 2 * OVERHANG,
      height: box.height + 2 * OVERHANG,
      margin: { l: OVERHANG, r: OVERHANG, t: OVERHANG, b: OVERHANG, autoexpand: false },
      xaxis: { range: [left, right], visible: false, fixedrange: true },
      yaxis: { range: [bottom, top], visible: false, fixedrange: true },
      paper_bgcolor: paint("none"),
      plot_bgcolor: paint("none"),
      barmode: "overlay",
      showlegend: false,
      dragmode: false,
      hovermode: "closest",
      hoverlabel: {
        align: "left", bgcolor: paint(backgroundColor), bordercolor: paint(color, 0.5),
        font: { color: paint(color), family: fontFamily, size: 12 },
      },
      shapes,
    };
    // Markers go over every line, as in the light drawing.
    return { data: [...traces.values()].sort((a, b) => (a.mode === "markers") - (b.mode === "markers")), layout };
  }

  function explain(exhibit, cell) {
    const links = [...exhibit.querySelectorAll("a.sp-number")].filter((link) => link.hash === `#${cell}`);
    // After the click that chose the point has finished, or that click would close the explanation again.
    setTimeout(() => (links.find((link) => link.offsetParent) ?? links[0])?.click());
  }

  async function draw(Plotly, exhibit) {
    const panels = [...exhibit.querySelectorAll(".sp-panel:has(.sp-plot)")].filter((panel) => panel.offsetWidth);
    if (!panels.length) return;
    const own = hosts.get(exhibit);
    for (const spare of own.splice(panels.length)) {
      Plotly.purge(spare);
      spare.remove();
    }
    for (const [index, panel] of panels.entries()) {
      if (!panel.offsetWidth) return;
      const fresh = !own[index];
      const host = (own[index] ??= Object.assign(document.createElement("div"), { className: "sp-plotly" }));
      host.setAttribute("aria-hidden", "true");
      const { data, layout } = sceneOf(panel);
      if (!panel.contains(host)) panel.querySelector(".sp-plot").append(host);
      await Plotly.react(host, data, layout, CONFIG);
      host.classList.add("sp-drawn");
      if (fresh) host.on("plotly_click", ({ points }) => explain(exhibit, points[0].customdata));
      // Many small panels must not hold up scrolling.
      if (index) await new Promise((resolve) => setTimeout(resolve));
    }
  }

  let drawing = false;
  async function drawStale() {
    const next = () => [...stale].find((exhibit) => inView.has(exhibit));
    if (drawing || !next()) return;
    drawing = true;
    // If Plotly cannot be had, the light drawings stay, and they say everything.
    const Plotly = await load().catch(() => null);
    try {
      for (let exhibit; Plotly && (exhibit = next()); ) {
        stale.delete(exhibit);
        await draw(Plotly, exhibit);
      }
    } finally {
      drawing = false;
    }
  }

  function refresh(exhibit) {
    if (!hosts.has(exhibit)) return;
    for (const host of hosts.get(exhibit)) host.classList.remove("sp-drawn");
    stale.add(exhibit);
    drawStale();
  }

  const resized = new ResizeObserver((entries) => entries.forEach(({ target }) => refresh(target.closest(".sp-exhibit"))));
  const seen = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) inView[isIntersecting ? "add" : "delete"](target);
    drawStale();
  });

  function start() {
    for (const [exhibit, own] of hosts) {
      if (exhibit.isConnected) continue;
      own.forEach((host) => window.Plotly.purge(host));
      seen.unobserve(exhibit);
      resized.unobserve(exhibit.querySelector(".sp-chart"));
      for (const kept of [hosts, stale, inView]) kept.delete(exhibit);
    }
    for (const exhibit of document.querySelectorAll(".sp-exhibit:has(.sp-plot)")) {
      if (hosts.has(exhibit)) continue;
      hosts.set(exhibit, []);
      stale.add(exhibit);
      seen.observe(exhibit);
      resized.observe(exhibit.querySelector(".sp-chart"));
    }
  }

  document.addEventListener("sp-view", ({ target }) => refresh(target));
  document.addEventListener("click", ({ target }) => {
    if (!target.matches(".sp-switch button")) return;
    for (const button of target.parentElement.children) button.setAttribute("aria-pressed", button === target);
    target.closest(".sp-exhibit").classList.toggle("sp-as-table", target.value === "table");
  });
  new MutationObserver(() => [...hosts.keys()].forEach(refresh)).observe(document.body, {
    attributeFilter: ["data-md-color-scheme"],
  });

  // Nothing here may compete with the first paint.
  addEventListener("load", () => requestAnimationFrame(() => setTimeout(() => {
    start();
    window.document$?.subscribe(start);
  })));
})();
