/** The optional second chart: 2-D layers, or a trajectory over a 3-D surface. */
import { schedulePurge } from "./dom.js";
import { Plot } from "./plot.js";
import { CONFIG, createBaseAxis, createBaseLayout } from "./theme.js";

const MAX_CLICK_PIXELS = 5; // a press that moves further rotates the surface
const CAMERA = { eye: { x: 1.25, y: -1.75, z: 1.4 }, center: { x: 0, y: 0, z: -0.2 } };
const TRAJECTORY_OFFSET = 0.012; // a fraction of the surface's height, so that the surface does not occlude it

export class SideChart {
  /** @type {SideChartData | null} */
  data = null;
  /** @type {unknown} The last layers or trajectory drawn, so that an identical draw is skipped. */
  drawnContent;
  /** @type {XY | null} The position on the surface under the pointer. */
  hoveredPosition = null;

  /**
   * @param {HTMLElement} container2d @param {HTMLElement} container3d @param {() => void} onResize
   * @param {(position: XY) => void} onPick
   */
  constructor(container2d, container3d, onResize, onPick) {
    const handleResize = () => {
      this.drawnContent = undefined;
      onResize();
    };
    this.plot = new Plot(container2d, handleResize);
    this.container3d = /** @type {any} */ (container3d);
    this.observer = new ResizeObserver(handleResize);
    this.observer.observe(container3d);
    this.listenForPicks(container3d, onPick);
  }

  /**
   * Plotly's own 3-D click fires on the press, so every rotation would trigger it.
   * @param {HTMLElement} container3d @param {(position: XY) => void} onPick
   */
  listenForPicks(container3d, onPick) {
    let pressPixel = [0, 0];
    container3d.addEventListener("pointerdown", ({ clientX, clientY }) => {
      pressPixel = [clientX, clientY];
    });
    container3d.addEventListener("pointerup", ({ clientX, clientY, target }) => {
      if (Math.hypot(clientX - pressPixel[0], clientY - pressPixel[1]) > MAX_CLICK_PIXELS) return;
      // Plotly tracks only mouse events, not touches, and reports the hovered point only when it renders.
      this.hoveredPosition = null;
      target?.dispatchEvent(new MouseEvent("mousemove", { clientX, clientY, bubbles: true }));
      this.scene?.render();
      if (this.data?.is_clickable && this.hoveredPosition) onPick(this.hoveredPosition);
    });
  }

  /** Plotly's live 3-D scene, once there is one. */
  get scene() {
    return this.container3d._fullLayout?.scene?._scene;
  }

  /** @param {SideChartData | null} data @param {Palette} palette */
  configure(data, palette) {
    if (data !== this.data || palette.paper !== this.plot.palette.paper) this.drawnContent = undefined;
    this.data = data;
    this.plot.container.hidden = !data || Boolean(data.surface);
    this.container3d.hidden = !data?.surface;
    if (data) this.plot.configure(data.axes, palette);
  }

  /** @param {Layer[]} layers @param {Frame["trajectory"]} trajectory */
  draw(layers, trajectory) {
    if (!this.data) return;
    const { axes, background, surface } = this.data;
    const content = surface ? trajectory : layers;
    if (content === this.drawnContent) return;
    if (surface) this.drawSurface(axes, surface, trajectory ?? [[], [], []]);
    else this.plot.draw([...background, ...layers]);
    this.drawnContent = content;
  }

  /** @param {Axes} axes @param {Surface} surface @param {NonNullable<Frame["trajectory"]>} trajectory */
  drawSurface({ axis_names, default_bounds }, surface, [x, y, heights]) {
    const { palette } = this.plot;
    const isFirstDraw = !this.container3d.data;
    const maxZ = Math.max(...surface.z.flat());
    const noHighlight = { highlight: false };
    const surfaceTrace = {
      ...surface,
      type: "surface",
      colorscale: [
        [0, palette.c0],
        [0.35, palette.rule],
        [1, palette.grid],
      ],
      contours: { x: noHighlight, y: noHighlight, z: { ...noHighlight, show: true, color: palette.c0, width: 1 } },
      showscale: false,
      opacity: 0.6,
      hoverinfo: "none",
    };
    const z = heights.map((height) => height + TRAJECTORY_OFFSET * maxZ);
    const common = { type: "scatter3d", hoverinfo: "none" };
    const trajectoryTrace = { ...common, x, y, z, mode: "lines", line: { color: palette.accent, width: 6 } };
    const positionTrace = {
      ...common,
      x: x.slice(-1),
      y: y.slice(-1),
      z: z.slice(-1),
      marker: { size: 6, color: palette.c1 },
    };

    /** @param {string} name @param {number[]} range */
    const createAxis = (name, range) => ({ ...createBaseAxis(name, palette), range, nticks: 5, showspikes: false });
    const layout = {
      ...createBaseLayout(this.container3d, palette),
      margin: { l: 0, r: 0, t: 0, b: 0 },
      scene: {
        xaxis: createAxis(axis_names[0], default_bounds.slice(0, 2)),
        yaxis: createAxis(axis_names[1], default_bounds.slice(2)),
        zaxis: createAxis(surface.name, [0, maxZ]),
        aspectmode: "manual",
        aspectratio: { x: 1, y: 1, z: 0.8 },
        dragmode: "turntable",
        hovermode: "closest",
        // The layout's camera is updated only when a rotation ends, and playback redraws during one.
        camera: this.scene?.getCamera() ?? structuredClone(CAMERA),
      },
    };
    Plotly.react(this.container3d, [surfaceTrace, trajectoryTrace, positionTrace], layout, {
      ...CONFIG,
      scrollZoom: false,
    });
    if (!isFirstDraw) return;
    // After the first touch, Plotly reports every hover as a click.
    for (const event of ["plotly_hover", "plotly_click"]) {
      this.container3d.on(event, (/** @type {any} */ { points: [hit] }) => {
        this.hoveredPosition = [hit.x, hit.y];
      });
    }
  }

  destroy() {
    this.observer.disconnect();
    this.plot.destroy();
    schedulePurge(this.container3d);
  }
}
