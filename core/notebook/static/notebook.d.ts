// What widget.py sends.

interface WidgetConfig { lesson: string; version: string; language: string; waiting: string; stopped: string }
type ModuleImporter = (name: string) => Promise<any>;
interface ModuleCache { importer: Promise<ModuleImporter> | null; requested: boolean; waiting: (() => void)[] }

interface WidgetModel {
  get(name: "_config"): WidgetConfig;
  send(message: object): void;
  on(event: string, listener: Function): void;
  off(event: string, listener: Function): void;
}
