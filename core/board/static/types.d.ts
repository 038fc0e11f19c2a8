// The data that Python sends (layers.py, scene.py, synchronizer.py) and receives (protocol.py).

declare const Plotly: any;

type XY = [number, number];
type Box = [x0: number, x1: number, y0: number, y1: number];
type Palette = Record<string, string>;
type Palettes = { light: Palette; dark: Palette };

interface VectorLayer { xy: XY[]; colour: string; transition_key?: string; above?: boolean } // [null, null] separates two polylines
interface PathLayer extends VectorLayer { kind: "path"; width: number; dash: string; fill: number; squares: boolean }
interface ArrowLayer extends VectorLayer { kind: "arrow"; width: number; text: string }
interface MarkersLayer extends VectorLayer { kind: "markers"; symbol: string; size: number; hollow: boolean }
interface DotsLayer extends VectorLayer { kind: "dots"; colours: string[]; size: number }
interface LabelLayer extends VectorLayer { kind: "label"; text: string }
interface RasterLayer { kind: "raster"; source: string; bounds: Box; transition_key?: undefined }
type Layer = PathLayer | ArrowLayer | MarkersLayer | DotsLayer | LabelLayer | RasterLayer;

interface Axes { default_bounds: Box; axis_names: [string, string]; has_dates: boolean; equal_aspect: boolean; is_frameless: boolean }
interface Surface { x: number[]; y: number[]; z: number[][]; name: string }
interface SideChartData { axes: Axes; background: Layer[]; description: string; is_clickable: boolean; surface: Surface | null; diagram: Diagram | null; gallery: Gallery | null }
interface Tile { lesson: string; title: string; link_label: string; version: string; layers: Layer[]; cells: string[]; is_best: boolean }
interface Gallery { tiles: Tile[]; headings: string[] }
interface Diagram { unit_names: string[][]; layer_titles: string[]; output_colours: string[]; bounds: Box; thumbnail_size: XY; text: Record<string, string> }
interface DiagramFrame { weights: number[][][]; biases: number[][]; thumbnails: string }
interface Series { name: string; x: number[]; y: number[]; colour: string; dash: string }
interface CriterionData { title: string; step_title: string; series: Series[]; log_scale: boolean; from_zero: boolean }
interface Handles { positions: XY[]; drag_axis: string; move_together: boolean; always_visible: boolean; is_user_set: boolean }

type Arithmetic = (string | { text: string })[]; // sentences and equations

interface Frame {
  layers: Layer[];
  caption: string;
  arithmetic: Arithmetic;
  score: string;
  pseudo_code_line: number | null;
  groups: number[] | null; // each shown point's colour and symbol index; null uses its label
  side_layers: Layer[];
  trajectory: [number[], number[], number[]] | null; // over the side chart's 3-D surface
  diagram: DiagramFrame | null;
  swatches: string[];
  question: { prompt: string; click_count: number } | null;
}

interface Setup {
  text: Record<string, string>;
  palettes: Palettes;
  symbols: string[];
  tools: string[];
  classes: string[];
  unused_classes: string[];
  pseudo_code: string[];
  hidden_parts: string[];
  has_wide_side_chart: boolean;
  is_collapsible: boolean; // it uses the compact layout until the details are opened
  compact_charts: string[]; // the extra charts of the compact layout
  hint: string;
  max_points: number;
}

interface Scene {
  id: string;
  renderer: string; // unlike `id`, independent of the render bounds
  setup: Setup;
  axes: Axes;
  data_bounds: Box; // they include every point
  render_bounds: Box; // the region that the layers cover
  point_count: number;
  steps: number[]; // each frame's step number
  playback_indices: number[]; // the frames that Play shows
  progress: number | null; // the completed fraction of an unfinished fit
  background: Layer[];
  side_chart: SideChartData | null;
  criterion: CriterionData | null;
  stop_reason: string;
  footnote: string;
  handles: Handles | null;
}

interface PointList { id: string; x: number[]; y: number[]; label: number[]; counts: number[] | null; is_test: boolean[] | null }
interface Note { text: string; layers: Layer[]; index?: number }

interface Reply {
  ack: string;
  rejected: boolean; // the request failed validation
  index: number;
  frames: Record<number, Frame>;
  scene?: Scene;
  points?: PointList;
  note?: Note | null;
}

interface Links { address: string; full: string } // without and with a private table; `full` is empty if too long

interface Action {
  do: string;
  n: number;
  lesson: string;
  gesture?: string;
  index?: number;
  at?: XY;
  to?: XY;
  page?: string;
  position?: { step: number; answer?: number | null };
  label?: number;
  grips?: XY[] | null;
  run?: string;
  step?: number | null;
  data?: string;
  view?: Box | null;
  tool?: string;
  link?: string;
  name?: string | null;
  value?: unknown;
  pinned?: boolean;
  guess?: number;
  parts?: string[] | null;
  text?: string;
  file?: string;
}

type ActionFields = Omit<Action, "n" | "lesson">;

interface RequestOptions { quiz_clicks?: XY[]; idle?: boolean; actions?: Action[] }
interface BoardOptions {
  post(request: object): void; // the host passes the reply to `Board.handleReply`
  details: import("./details.js").Details;
  isMenuOpen?(): boolean;
  keyboardScope?: HTMLElement | Document; // where its shortcuts work
}

interface Pointer { position: XY; pixel: XY; hitRadius: number } // `position` is in data coordinates, the others in pixels
interface Gesture { move(pointer: Pointer): void; release?(): void; isDraggable?: boolean } // if `isDraggable`, it lasts until a second Enter
