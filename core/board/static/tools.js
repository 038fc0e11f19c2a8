/** The gesture that each tool starts on a press. Mouse, touch and keyboard input all use `startGesture`. */
import { createToken } from "./dom.js";

/** @typedef {import("./lesson-board.js").LessonBoard} Board */
/** @typedef {import("./board.js").Board} AnyBoard */
/** @typedef {(board: Board, pointer: Pointer) => Gesture | void} Tool */

const MIN_DRAG_PIXELS = 4;
const SPRAY = { radius: 14, intervalMs: 45 };

/** Return the index of the nearest of `positions` within `hitRadius` pixels, or -1. */
function findNearestIndex(
  /** @type {AnyBoard} */ board,
  /** @type {XY[]} */ positions,
  /** @type {Pointer} */ { position, hitRadius },
) {
  const [xPerPixel, yPerPixel] = board.plot.getUnitsPerPixel();
  let nearestIndex = -1;
  positions.forEach(([x, y], i) => {
    const distance = Math.hypot((x - position[0]) / xPerPixel, (y - position[1]) / yPerPixel);
    if (distance <= hitRadius) [nearestIndex, hitRadius] = [i, distance];
  });
  return nearestIndex;
}

/** @param {AnyBoard} board @param {Pointer} pointer */
export const findPointIndex = (board, pointer) => findNearestIndex(board, board.points.positions, pointer);

/** Round to the fewest decimals that stay within half a pixel, so that steps can be checked on paper. */
function roundPosition(/** @type {Board} */ board, /** @type {XY} */ position) {
  const [x, y] = board.plot.getUnitsPerPixel().map((unitsPerPixel, axis) => {
    const decimals = Math.min(100, Math.max(0, -Math.floor(Math.log10(unitsPerPixel))));
    return Number(position[axis].toFixed(decimals));
  });
  return /** @type {XY} */ ([x, y]);
}

/** @param {Board} board @param {XY} position */
function addPoint(board, position) {
  const isFull = board.points.list.length >= board.setup.max_points;
  if (isFull) board.showNote(board.setup.text.point_limit);
  else board.dispatch({ do: "add", at: roundPosition(board, position), label: board.label });
  return !isFull;
}

/** Press on a point to drag it. Any other press, or a click that does not move, adds one. @type {Tool} */
function startDraw(board, start) {
  const { points } = board;
  let index = findPointIndex(board, start);
  let hasChanged = index < 0;
  if (hasChanged) {
    if (!addPoint(board, start.position)) return;
    index = points.list.length - 1;
  }
  let [current, isDragging] = [points.positions[index], false];
  return {
    isDraggable: !hasChanged,
    move({ position, pixel }) {
      isDragging ||= Math.hypot(pixel[0] - start.pixel[0], pixel[1] - start.pixel[1]) >= MIN_DRAG_PIXELS;
      if (!isDragging || !board.plot.contains(position)) return;
      hasChanged = true;
      const to = roundPosition(board, position);
      board.dispatch({ do: "move", index, at: current, to });
      current = to;
    },
    release: () => void (hasChanged || addPoint(board, start.position)),
  };
}

/** @type {Tool} */
function startSpray(board, pointer) {
  const addRandomPoint = () => {
    const [angle, radius] = [2 * Math.PI * Math.random(), SPRAY.radius * Math.sqrt(-2 * Math.log(1 - Math.random()))];
    const [left, top] = pointer.pixel;
    const position = board.plot.toData([left + radius * Math.cos(angle), top + radius * Math.sin(angle)]);
    if (board.plot.contains(position)) addPoint(board, position);
  };
  for (let i = 0; i < 3; i++) addRandomPoint();
  const timer = setInterval(addRandomPoint, SPRAY.intervalMs);
  return {
    move(next) {
      pointer = next;
    },
    release: () => clearInterval(timer),
  };
}

/** @type {Tool} */
function startErase(board, start) {
  /** @param {Pointer} pointer */
  const move = (pointer) => {
    const index = findPointIndex(board, { ...pointer, hitRadius: pointer.hitRadius + 4 });
    if (index >= 0) board.dispatch({ do: "remove", index, at: board.points.positions[index] });
  };
  move(start);
  return { move };
}

/** @type {Tool} */
function startPan({ plot }, start) {
  const [[x0, x1, y0, y1], [xPerPixel, yPerPixel]] = [plot.viewport, plot.getUnitsPerPixel()];
  return {
    isDraggable: true,
    move({ pixel }) {
      const [dx, dy] = [(start.pixel[0] - pixel[0]) * xPerPixel, (pixel[1] - start.pixel[1]) * yPerPixel];
      plot.setViewport([x0 + dx, x1 + dx, y0 + dy, y1 + dy]);
    },
  };
}

/** Drag the nearest handle, or all the handles of a line if the press is on none. @type {Tool} */
function startHandleDrag(board, start) {
  if (!board.handles) return;
  const { positions: initial, drag_axis, move_together } = board.handles;
  const handleIndex = findNearestIndex(
    board,
    initial,
    move_together ? enlargeHitRadius(start) : { ...start, hitRadius: Infinity },
  );
  /** @param {Pointer} pointer */
  const move = ({ position }) => {
    if (!board.plot.contains(position)) return;
    const moved = initial.map(([x, y], i) => {
      if (handleIndex < 0) {
        return roundPosition(board, [x + position[0] - start.position[0], y + position[1] - start.position[1]]);
      }
      const [toX, toY] = i === handleIndex ? roundPosition(board, position) : [x, y];
      return /** @type {XY} */ ([drag_axis === "y" ? x : toX, drag_axis === "x" ? y : toY]);
    });
    board.setStart(moved);
  };
  move(start);
  return { move, isDraggable: true };
}

/** @type {Tool} */
function startProbe(board, start) {
  /** @param {Pointer} pointer */
  const move = ({ position }) =>
    void (board.plot.contains(position) && board.probePoint(roundPosition(board, position)));
  move(start);
  return { move };
}

/** @param {Pointer} pointer */
const enlargeHitRadius = (pointer) => ({ ...pointer, hitRadius: pointer.hitRadius + 8 });

/** @type {Record<string, Tool>} */
const TOOLS = {
  draw: startDraw,
  spray: startSpray,
  erase: startErase,
  pan: startPan,
  hand: startHandleDrag,
  probe: startProbe,
  predict: (board, { position }) => board.quiz.addClick(position),
};

/**
 * Only a `LessonBoard` has tools other than Pan, so the cast is safe.
 * @param {AnyBoard} baseBoard @param {Pointer} pointer @param {string} [tool]
 */
export function startGesture(baseBoard, pointer, tool = baseBoard.tool) {
  const board = /** @type {Board} */ (baseBoard);
  if (!board.scene || !board.setup.tools.includes(tool) || !board.plot.contains(pointer.position)) return;
  board.gesture = createToken();
  const canDragHandles = ["draw", board.setup.tools[0]].includes(tool) && board.handles?.always_visible;
  const isOnHandle =
    canDragHandles && findNearestIndex(board, board.handles?.positions ?? [], enlargeHitRadius(pointer)) >= 0;
  return TOOLS[isOnHandle ? "hand" : tool](board, pointer);
}
