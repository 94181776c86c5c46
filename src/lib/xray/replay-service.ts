import { Writable } from "node:stream";
import { CHAT_SOURCE_ID, type Turn } from "@/protocol/xray";
import type { ModelSelector } from "../catalog/model-selector";
import { CHAT_ORIGIN, type RecordingService } from "../recordings/recording-service";
import type { RecordingQueryService } from "./recording-query-service";
import { AppError } from "../core/errors";
import type { Ledger } from "../usage/ledger";
import { RequestBody } from "../api-formats/request-body";
import type { InFlightRequestRegistry } from "../agent-proxy/in-flight-request-registry";
import type { RequestForwarder } from "../agent-proxy/request-forwarder";
import { UpstreamHttpError } from "../agent-proxy/upstream-http-error";
import { buildReplayBody } from "./replay-body";
import { RequestReview } from "../agent-proxy/request-review";
import type { SavedEditStore } from "../agent-proxy/saved-edit-store";

const REPLAY_TIMEOUT_MS = 15 * 60_000;

export class ReplayService {
  constructor(
    private readonly dependencies: {
      inFlightRequests: InFlightRequestRegistry;
      forwarder: RequestForwarder;
      recordings: RecordingService;
      recordingQueryService: RecordingQueryService;
      modelSelector: ModelSelector;
      ledger: Ledger;
      savedEdits: SavedEditStore;
    },
  ) {}

  /**
   * Resends the request of `turnId` to `modelName`, charged to the chat budget. The client supplies `replayId`, so a
   * repeated call is not billed again.
   */
  async start(turnId: string, replayId: string, modelName: string): Promise<void> {
    const { inFlightRequests, recordingQueryService, modelSelector, forwarder, recordings, ledger } = this.dependencies;
    const { thread, turn } = await recordingQueryService.getTurn(turnId);
    if (!turn.canReplay)
      throw new AppError("FORBIDDEN", `Turn ${turn.number} was never approved or sent, so it cannot be replayed.`);
    const recordedBody = this.applySavedEdits(
      turn,
      new RequestBody(await recordingQueryService.getRawPart(turn.id, "request")),
    );
    const selection = await modelSelector.selectByName(modelName);
    const ledgerEntries = ledger.findLatestEntries([replayId, turn.generationId]);
    if (inFlightRequests.has(replayId) || ledgerEntries.has(replayId)) return;

    const formatName = turn.wire === "ollama" ? "chat" : turn.wire;
    const body = buildReplayBody(turn.wire, recordedBody, selection);

    const origin =
      thread.sourceId === CHAT_SOURCE_ID
        ? CHAT_ORIGIN
        : { sourceId: thread.sourceId, sourceName: thread.title, client: "", isSure: false };
    const recording = recordings.startRecording(origin, {
      id: replayId,
      threadId: thread.id,
      generationId: replayId,
      lane: "replay",
      replayedId: turn.id,
      modelId: selection.model.id,
      windowTokens: selection.windowTokens,
    });
    recording.recordClientRequest(formatName, body.bytes);
    const { source = null, project = null } = ledgerEntries.get(turn.generationId) ?? {};
    const attribution = {
      purpose: "replay",
      generationId: replayId,
      conversationId: thread.id,
      source,
      project,
    } as const;
    const abortController = new AbortController();
    const signal = AbortSignal.any([abortController.signal, AbortSignal.timeout(REPLAY_TIMEOUT_MS)]);
    const headers = formatName === "messages" ? { "anthropic-version": "2023-06-01" } : {};
    // Resolves when upstream accepts the request, and rejects if it does not. The response is available only in the
    // recording.
    await new Promise<void>((resolve, reject) => {
      const openDiscardStream = () => {
        resolve();
        return new Writable({ write: (_chunk, _encoding, callback) => callback() });
      };
      inFlightRequests
        .trackRequest(replayId, undefined, abortController, recording, () =>
          forwarder.forwardRequest({
            formatName,
            body,
            selection,
            query: "",
            headers,
            attribution,
            recording,
            signal,
            openClientStream: openDiscardStream,
          }),
        )
        .catch((error: unknown) =>
          reject(
            error instanceof UpstreamHttpError
              ? new AppError("PROVIDER_UNAVAILABLE", error.message, { cause: error })
              : error,
          ),
        );
    });
  }

  /** Applies the thread's saved edits to `recordedBody`, which may predate an edit or have been sent without it. */
  private applySavedEdits(turn: Turn, recordedBody: RequestBody): RequestBody {
    const edits = this.dependencies.savedEdits.loadEdits(turn.threadId);
    if (edits.length === 0) return recordedBody;
    const review = new RequestReview(turn.wire, recordedBody, edits);
    // A turn with an `original` was already reviewed, so its saved edits apply without confirmation.
    const body = turn.bytes.original === undefined ? review.applyCertainEdits() : review.applySavedEdits();
    if (body) return body;
    throw new AppError(
      "FORBIDDEN",
      `Turn ${turn.number} holds text that you edited out of another request, so it cannot be replayed.`,
    );
  }
}
