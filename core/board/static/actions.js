/** The handlers of the buttons and keyboard shortcuts that every board has. */

/** @typedef {import("./board.js").Board} Board */

/** @type {Record<string, (board: Board) => void>} */
export const ACTIONS = {
  first: ({ frames }) => frames.jumpTo(0),
  back: ({ frames }) => frames.stepBy(-1),
  forward: ({ frames }) => frames.stepBy(1),
  last: ({ frames }) => frames.jumpTo(Infinity),
  play: ({ frames, player }) => (player.isPlaying ? player.pause() : frames.play()),
  zoom_in: ({ plot }) => plot.zoom(1 / 1.5),
  zoom_out: ({ plot }) => plot.zoom(1.5),
  reset_view: ({ plot }) => plot.setViewport(null),
  details: ({ details }) => details.toggle(),
  png: (board) => downloadImage(board, "png"),
  svg: (board) => downloadImage(board, "svg"),
};

/** @param {Board} board @param {string} format */
function downloadImage({ plot, scene, player }, format) {
  const [width, height] = plot.size;
  const filename = `fitscope-step-${scene.steps[player.index]}`;
  Plotly.downloadImage(plot.container, { format, width, height, filename, scale: format === "png" ? 2 : 1 });
}
