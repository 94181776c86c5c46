import type { TurnStatus, ApiFormatName } from "@/protocol/xray";
import type { TrafficObserver } from "../gateway/types";
import type { RawParts, TurnState } from "./turn-writer";

export type InitialTurnState = Pick<
  TurnState,
  "id" | "threadId" | "generationId" | "lane" | "replayedId" | "tokenId" | "modelId" | "windowTokens"
>;

// Delays the first save, so that storing the request does not compete with relaying the first token.
const FIRST_SAVE_DELAY_MS = 400;
const MAX_RESPONSE_BYTES = 64_000_000;

/** Collects one request and its response for the recording store. No method throws or blocks. */
export class Recording implements TrafficObserver {
  private readonly state: TurnState;
  private readonly chunks: Buffer[] = [];
  private receivedBytes = 0;
  private unsavedParts: RawParts = {};
  private hasRequest = false;
  private sentAt = Date.now();
  private saveTimer: NodeJS.Timeout | undefined;

  constructor(
    initialState: InitialTurnState,
    private readonly saveTurn: (state: TurnState, rawParts: RawParts) => void,
  ) {
    this.state = {
      ...initialState,
      wire: "chat",
      status: "running",
      error: null,
      startedAt: Date.now(),
      heldMs: null,
      firstByteMs: null,
      durationMs: null,
    };
  }

  get isDone(): boolean {
    return this.state.status === "done";
  }

  /** Records `request` as the client sent it. This version is stored if the request is never forwarded. */
  recordClientRequest(formatName: ApiFormatName, request: Buffer): void {
    this.state.wire = formatName;
    this.unsavedParts.request = request;
    this.hasRequest = true;
  }

  markPendingApproval(): void {
    this.state.status = "held";
    this.save();
  }

  recordEdit(originalBody: Buffer, request: Buffer): void {
    this.unsavedParts = { original: originalBody, request };
  }

  setModel(model: Pick<TurnState, "modelId" | "windowTokens">): void {
    Object.assign(this.state, model);
  }

  onRequestBody(formatName: ApiFormatName, body: Buffer): void {
    this.endApprovalWait();
    this.recordClientRequest(formatName, body);
    // Clears the timer of an earlier attempt: a request is resent if upstream found no host for it.
    clearTimeout(this.saveTimer);
    this.saveTimer = setTimeout(() => this.save(), FIRST_SAVE_DELAY_MS);
  }

  onResponseChunk(chunk: Buffer): void {
    this.state.firstByteMs ??= Date.now() - this.sentAt;
    this.receivedBytes += chunk.length;
    if (this.receivedBytes <= MAX_RESPONSE_BYTES) this.chunks.push(chunk);
  }

  getResponseBody(): Buffer {
    return Buffer.concat(this.chunks);
  }

  end(status: TurnStatus, error?: string): void {
    clearTimeout(this.saveTimer);
    if (this.state.status === "held") this.endApprovalWait();
    Object.assign(this.state, { status, error: error ?? null, durationMs: Date.now() - this.sentAt });
    if (this.chunks.length > 0) this.unsavedParts.response = this.getResponseBody();
    if (this.hasRequest) this.save();
  }

  private endApprovalWait(): void {
    if (this.state.status === "held") this.state.heldMs = Date.now() - this.state.startedAt;
    this.state.status = "running";
    this.sentAt = Date.now();
  }

  private save(): void {
    this.saveTurn({ ...this.state }, this.unsavedParts);
    this.unsavedParts = {};
  }
}
