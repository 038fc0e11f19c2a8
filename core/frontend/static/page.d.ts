// The messages of handler.py, and the view models of view_model.py, controls.py and panels.py.

interface PageRequest {
  id?: string;
  page: string;
  language: string;
  session: string;
  restore?: { snapshot: Snapshot | null; applied: number; address: string | null };
  revision: number;
  actions: Action[];
  previewed_run?: string;
  is_guide_open?: boolean;
  download?: string;
  [boardField: string]: unknown;
}

interface PageReply extends Reply {
  expired?: true; // Python does not know the session; the reply then has no other field
  error?: string; // a sentence for the user; likewise
  unexpected?: true; // `error` reports an internal exception
  file?: string | { format: string; data: any }; // in base64, or a job for render-export.js; likewise
  pending?: true; // instead of `file`, while a background job makes it; likewise
  session?: string; // a preview has none
  applied: number; // the sequence number of the last action that `state` includes
  state: LessonState;
  links?: Links;
  snapshot?: { revision: number; contents: object; pieces: Record<string, string | null> };
  text?: Record<string, string>; // the catalogue's lesson.toml, in a page's first reply
  glossary?: GlossaryData; // likewise
  page: LessonView & HomeView; // whichever the page is
  panel?: { stale: boolean } & Partial<PanelContent>;
  destination?: string | null;
}

interface Snapshot { contents: object; pieces: Record<string, string> }

interface LessonState {
  lesson: string;
  group: string;
  run: string; // changes with anything that the fit depends on
  points: string; // the id of its points
  data: string; // the id of its points before any edit
  view: Box | null;
  tool: string;
  label: number;
  can_undo: boolean;
  can_redo: boolean;
}

type Labelled = [name: string, label: string];

interface LessonView {
  title: string;
  presenting: boolean;
  settings: SettingGroup[];
  primary_blocks: PanelBlock[]; // shown after the primary settings
  guide: GuideView | null;
  stages: string[]; // Markdown
  experiments: Labelled[];
  card: ExperimentCard | null;
  pinned: boolean;
  panels: Labelled[];
  open_panel: string | null;
  notice: string | null;
  link: Labelled | null; // to a related lesson
  credit: string;
  css_class?: string;
  report?: { agrees: boolean; text: string }; // on a user's own update rule
}

interface ExperimentCard {
  name: string;
  open: boolean;
  question: string;
  text: string;
  choices: [guess: number, label: string][];
  next_lesson: Labelled | null;
}

interface GuideView {
  introduction: string; // Markdown, shown while there is no step
  step_count: number;
  step: GuideStep | null;
  next_lesson: Labelled | null;
  panel: string | null; // the one that the set-up opens, which must not cover the board or the guide
}

interface GuideStep {
  index: number;
  title: string;
  text: string; // this, `question` and `explanation` are Markdown
  question: string;
  choices: [answer: number, label: string][]; // empty for a task
  answer: number | null; // 0 is correct
  feedback: string;
  explanation: string;
  controls: SettingGroup;
  charts: string[];
  plays: boolean;
  probe: XY | null;
  is_modified: boolean; // the board differs from the set-up
  has_other_data: boolean;
}

interface GlossaryData { symbols: Record<string, string>; terms: Record<string, string> }
interface Definition { title: string; text: string }

interface HomeView {
  labels: Record<string, string>; // the catalogue's home.toml
  introduction: string;
  lessons: PageCard[]; // in the order of the course
  tools: PageCard[];
  sections: [title: string, summary: string][];
}
interface PageCard { page: string; title: string; summary: string; badge: string; images: Record<string, string>; url?: string }

interface SettingControl {
  name: string;
  label: string;
  hint: string;
  kind: "switch" | "select" | "radio" | "multiselect" | "discrete_slider" | "slider" | "number";
  value?: any; // null for a choice that is overridden
  placeholder?: string; // shown while `value` is null
  options?: (string | number)[];
  option_labels?: string[];
  range?: [low: number, high: number, step: number];
}
interface SettingGroup { is_advanced: boolean; is_primary?: boolean; summary: string; controls: SettingControl[] }

interface PanelContent { name: string; version: [string, string]; blocks: PanelBlock[] }
interface PanelBlock { kind: string; [field: string]: any }

/** What every component is given as its second argument. */
interface PageContext { page: import("./page-controller.js").PageController }
