/**
 * The tab's side of a session. It persists across pages, reloads and server restarts, because it stores the
 * pending actions and a snapshot of the workspace, which only Python can read.
 */
import { ActionQueue } from "./action-queue.js";
import { AddressBar } from "./address-bar.js";
import { createToken } from "./dom.js";

const FIRST_SAVE_DELAY_MS = 20; // after the frame that is being drawn
const SAVE_INTERVAL_MS = 120; // browsers refuse a page that rewrites its address more often

/** @type {WeakMap<TabStorage, ClientSession>} */
const sessions = new WeakMap();

/** @param {TabStorage} storage */
export function getClientSession(storage) {
  const session = sessions.get(storage) ?? new ClientSession(storage);
  sessions.set(storage, session);
  return session;
}

export class ClientSession {
  id = createToken();
  /** Whether a Python process has adopted this session. */
  isEstablished = false;
  snapshotRevision = 0;
  /** @type {Promise<unknown>} */
  lastRequest = Promise.resolve();
  saveTimer = 0;
  hasUnsavedChanges = false;

  /** @param {TabStorage} storage */
  constructor(storage) {
    const stored = storage.load();
    this.storage = storage;
    /** @type {Snapshot | null} */
    this.snapshot = stored.journal ?? null;
    this.queue = new ActionQueue(stored.actions, stored.done);
    this.lastStoredSequence = this.queue.lastSequence;
    /** @type {string | undefined} */
    this.language = stored.language;
    /** @type {Record<string, string>} By dataset group, for a host's preview. */
    this.links = stored.links ?? {};
    /** @type {Set<string>} */
    this.visitedPages = new Set(stored.met);
    this.addressBar = new AddressBar(stored.opened, stored.written);
    addEventListener("pagehide", () => this.hasUnsavedChanges && this.save());
  }

  get isSettled() {
    return this.queue.actions.length === 0;
  }

  /** @param {Omit<Action, "n">} action */
  record(action) {
    this.queue.add(action);
    this.scheduleSave();
  }

  /**
   * Send `fields` and the pending actions, after any earlier request has been answered.
   * @param {Transport} transport @param {{page: string, language: string}} fields @param {AbortSignal} signal
   */
  request(transport, fields, signal) {
    const result = this.lastRequest.then(() => this.send(transport, fields));
    // An unmounted page must not block the next one.
    this.lastRequest = new Promise((resolve) => {
      const release = () => resolve(signal.removeEventListener("abort", release));
      signal.addEventListener("abort", release);
      result.then(release, release);
    });
    return result.then(({ reply, batch }) => ({
      reply,
      acknowledged: signal.aborted ? [] : this.applyReply(reply, batch),
    }));
  }

  /**
   * @param {Transport} transport @param {{page: string, language: string}} fields
   * @returns {Promise<{reply: PageReply, batch: Action[]}>}
   */
  async send(transport, fields) {
    const { id, snapshot, queue } = this;
    const restore = { snapshot, applied: queue.acknowledgedSequence, address: this.addressBar.ownLink };
    const batch = queue.takeBatch();
    const sessionFields = { session: id, revision: this.snapshotRevision, actions: batch };
    this.language = fields.language;
    const reply = await transport.request({ ...fields, ...sessionFields, ...(!this.isEstablished && { restore }) });
    if (!reply.expired) return { reply, batch };
    // With a new id, a delayed copy of an earlier request cannot restore an older snapshot.
    if (id === this.id) this.reset();
    return this.send(transport, fields);
  }

  /** Make the next request restore the snapshot. */
  reset() {
    Object.assign(this, { id: createToken(), isEstablished: false, snapshotRevision: 0 });
  }

  /** Drop the pending actions from before this page load, and return whether there were any. */
  discardStoredActions() {
    if (!this.queue.acknowledge(this.lastStoredSequence).length) return false;
    this.reset();
    return true;
  }

  /**
   * Store the session data of `reply`, and return the actions that it acknowledges.
   * @param {PageReply} reply @param {Action[]} batch
   */
  applyReply({ session, applied, rejected, snapshot, links, state }, batch) {
    if (session !== this.id && !rejected) return [];
    this.isEstablished ||= session === this.id;
    if (snapshot) {
      // A null chunk is one that this tab already has.
      const pieces = Object.entries(snapshot.pieces).map(([id, chunk]) => [id, chunk ?? this.snapshot?.pieces[id]]);
      this.snapshot = { contents: snapshot.contents, pieces: Object.fromEntries(pieces) };
      this.snapshotRevision = snapshot.revision;
    }
    if (links) this.links[state.group] = this.addressBar.link = links.address;
    this.scheduleSave();
    // Actions that fail validation are dropped, or they would block all later ones.
    return this.queue.acknowledge(rejected ? (batch.at(-1)?.n ?? 0) : applied);
  }

  scheduleSave() {
    this.hasUnsavedChanges = true;
    const saveIfNeeded = () => {
      this.saveTimer = this.hasUnsavedChanges ? window.setTimeout(saveIfNeeded, SAVE_INTERVAL_MS) : 0;
      if (!this.hasUnsavedChanges) return;
      if (!this.queue.actions.some((action) => action.do === "open")) this.addressBar.writeLink();
      this.save();
    };
    this.saveTimer ||= window.setTimeout(saveIfNeeded, FIRST_SAVE_DELAY_MS);
  }

  save() {
    const { snapshot, queue, language, links, addressBar } = this;
    this.hasUnsavedChanges = false;
    this.storage.save({
      journal: snapshot,
      actions: queue.storableActions,
      done: queue.acknowledgedSequence,
      language,
      links,
      met: [...this.visitedPages],
      opened: addressBar.openedLink,
      written: addressBar.writtenChecksums,
    });
  }
}
