/** Mouse and pen input on the board's charts. */
import { COARSE_POINTER } from "./dom.js";
import { findPointIndex, startGesture } from "./tools.js";
import { TouchHandler } from "./touch.js";

const RIGHT_BUTTON = 2;

/** A pen on a touch screen also sends touch events, which touch.js handles. @param {PointerEvent} event */
const isTouchEvent = ({ pointerType }) => pointerType === "touch" || (pointerType === "pen" && COARSE_POINTER.matches);

/** @param {import("./board.js").Board} board */
export function listenToPointer(board) {
  const { plot, view } = board;
  const { stage } = view;
  /** @type {Gesture | void} */
  let gesture;
  new TouchHandler(board);

  // Captured at the window, before a menu has closed itself.
  const checkMenus = () => {
    board.closesMenu = board.isHostMenuOpen() || Boolean(document.querySelector(":is(:popover-open, select:open)"));
  };
  addEventListener("pointerdown", checkMenus, { capture: true, signal: board.lifetime.signal });

  stage.addEventListener("pointerdown", (event) => {
    if (isTouchEvent(event) || board.closesMenu) return;
    event.preventDefault();
    view.root.focus({ preventScroll: true });
    stage.setPointerCapture(event.pointerId);
    gesture = startGesture(board, plot.toPointer(event), event.button === RIGHT_BUTTON ? "erase" : board.tool);
    board.isGestureActive = Boolean(gesture);
  });
  stage.addEventListener("pointermove", (event) => {
    if (isTouchEvent(event)) return;
    const pointer = plot.toPointer(event);
    if (gesture) gesture.move(pointer);
    else if (board.tool === "probe") startGesture(board, pointer);
    else stage.classList.toggle("fs-over-point", board.tool === "draw" && findPointIndex(board, pointer) >= 0);
  });
  stage.addEventListener("lostpointercapture", (event) => {
    if (isTouchEvent(event)) return;
    gesture?.release?.();
    gesture = undefined;
    board.isGestureActive = false;
  });
  stage.addEventListener("contextmenu", (event) => event.preventDefault());
  stage.addEventListener(
    "wheel",
    (event) => {
      // A plain wheel scrolls the page. A trackpad's pinch arrives with Ctrl held.
      if (!event.ctrlKey && !event.metaKey && (board.tool !== "pan" || board.pansByDefault)) return;
      event.preventDefault();
      plot.zoom(Math.exp(Math.max(-0.3, Math.min(0.3, event.deltaY / 200))), plot.toPointer(event).position);
    },
    { passive: false },
  );

  view.sideChart2d.addEventListener("click", (event) => {
    const { position } = board.sideChart.plot.toPointer(event);
    if (!board.closesMenu && board.scene.side_chart?.is_clickable && board.sideChart.plot.contains(position)) {
      board.pickStart(position);
    }
  });
}
