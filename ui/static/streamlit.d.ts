// What Streamlit gives a component, with `data` decoded by loader.js.

interface Mount<Data> {
  parentElement: HTMLElement;
  data: Data;
  setStateValue(name: string, value: unknown): void;
  setTriggerValue(name: string, value: unknown): void;
}

interface Endpoint { path: string; header: string; token: string }
