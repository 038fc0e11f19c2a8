/** Draws the board's state on its charts: the step's layers, the points, the handles and any note. */
import { runAfterPaint } from "./dom.js";
import { interpolateLayers } from "./interpolation.js";
import { PointTrace } from "./point-trace.js";
import { createMarkers } from "./shapes.js";

export class Painter {
  /** The id of the renderer that was last painted. */
  rendererId = "";

  /** @param {import("./board.js").Board} board */
  constructor(board) {
    this.board = board;
    this.pointTrace = new PointTrace(board);
  }

  paint() {
    const { scene, frame, player, plot, diagram, criterion, visibleNote, visibleHandles, isAutoplayPending } =
      this.board;
    const handles = createMarkers(visibleHandles, "square", 14);
    const { trace, newPointLayers } = this.pointTrace.update();
    const layers = isAutoplayPending
      ? []
      : (diagram.getEnlargedThumbnail(frame.diagram) ?? this.getCurrentLayers("layers"));
    plot.draw([...scene.background, ...layers, ...newPointLayers, ...visibleNote.layers, handles], [trace]);

    // For a new fit, the side chart is deferred so that the main plot appears first.
    if (scene.renderer === this.rendererId) this.paintSideChart();
    else runAfterPaint(() => this.paintSideChart());
    this.rendererId = scene.renderer;

    const [from, to] = [scene.steps[player.previousIndex], scene.steps[player.index]];
    criterion.moveCursor(from + (to - from) * player.progress);
  }

  paintSideChart() {
    const { sideChart, diagram, gallery, frame, probePosition, lifetime, view } = this.board;
    if (lifetime.signal.aborted || !view.showsSideChart) return;
    sideChart.draw(this.getCurrentLayers("side_layers"), frame.trajectory);
    diagram.draw(frame.diagram, probePosition);
    gallery.draw();
  }

  /** @param {"layers" | "side_layers"} key */
  getCurrentLayers(key) {
    const { frames, frame, player } = this.board;
    return interpolateLayers((frames.get(player.previousIndex) ?? frame)[key], frame[key], player.progress);
  }
}
