// What pages.py writes into each page, and what the site reads of a link or a lesson file (link.py).

interface SiteConfig {
  sections: [name: string, pages: string[]][];
  course_order: string[];
  pages: Record<string, { lesson: string; group: string; opening_run: string; opening_points: string }>;
  course: { title: string; lesson: string; path: string; restorable: boolean; checksum: number }[];
  runtime_path: string; // Pyodide's directory, relative to the site's root
  startup_bytes: number; // what the worker fetches before Python starts
  languages: Record<string, string>;
  messages: Record<string, Record<string, string>>;
}

interface SavedLesson {
  run: { lesson: string; settings: Record<string, unknown> };
  points: SavedPoints | null;
  present: string[] | null;
  view?: Box | null;
}

interface SavedPoints {
  x: number[];
  y: number[];
  label: number[];
  home: Box;
  names: [string, string] | null;
  classes: string[] | null;
  dates: boolean;
}

type WorkerMessage =
  | { type: "progress"; byteCount: number }
  | { type: "ready" }
  | { type: "failure"; error: string }
  | { type: "reply"; id: number; json?: string; error?: string };
