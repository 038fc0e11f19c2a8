// What a host gives to `mount` in mount.js.

interface HostOptions {
  page: string; // "home", a lesson, or an alias of one
  language: string;
  transport: Transport;
  storage: TabStorage;
  router: Router;
  initialActions?: ActionFields[]; // applied to the lesson before it is first shown
  course?: CourseCard[]; // a lecturer's lesson files, listed on the home page
  limitsKeyboard?: boolean; // shortcuts work only while the focus is inside the page, as in a notebook
  openTableImport?(): void; // without it, "Your data" offers only the table of points
}

interface Transport {
  /** Resolve with the reply of `RequestHandler.handle_request`. Sending a request twice is harmless. */
  request(message: PageRequest): Promise<PageReply>;
}

/** Storage that ends with the browser tab. Pass the same object to every `mount` of one tab. */
interface TabStorage {
  load(): Record<string, any>;
  save(data: object): void;
  details: import("./details.js").Details;
}

interface Router {
  navigate(page: string): void;
  getUrl?(page: string): string; // with it, the page has links, and the address bar holds the lesson
  setPresenting?(presenting: boolean): void; // presentation mode hides the host's navigation
  isMenuOpen?(): boolean; // a press on the plot then only closes that menu
}

interface MountedPage {
  refresh(): void; // Python's state has changed without a request
  destroy(): void;
}

interface CourseCard { title: string; lesson: string; url: string }
