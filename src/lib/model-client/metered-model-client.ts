import type { ModelDefinition } from "@/protocol/models";
import type { FileStore } from "../files/file-store";
import type { GatewayProvider } from "../gateway/backend-registry";
import type { GatewayEvent, GenerationRequest } from "../gateway/types";
import type { RecordingService } from "../recordings/recording-service";
import type { BudgetService } from "../usage/budget-service";
import type { LedgerEntry } from "../usage/tables";
import type { TokenCalibrator } from "../usage/token-calibrator";
import type { RequestMeter } from "./request-meter";
import type { Attempt } from "./usage-recorder";

export interface MeteredCall {
  purpose: LedgerEntry["purpose"];
  generationId: string;
  conversationId: string;
  model: ModelDefinition;
  estimatedPromptTokens: number;
  request: GenerationRequest;
}

type TerminalEvent = Extract<GatewayEvent, { type: "end" | "failure" }>;

/** Returns the prompt estimate of `call`, or null if files or search results would distort the calibration. */
const findCalibrationTokens = ({ request, estimatedPromptTokens }: MeteredCall) =>
  request.webSearch || request.messages.some(({ files }) => files?.length) ? null : estimatedPromptTokens;

/** Streams an answer, a title or a summary from a model, through `RequestMeter`. */
export class MeteredModelClient {
  constructor(
    private readonly deps: {
      meter: RequestMeter;
      backends: GatewayProvider<"chat">;
      budgetService: BudgetService;
      calibration: TokenCalibrator;
      recordings: RecordingService;
      files: FileStore;
    },
  ) {}

  /**
   * Streams the events of `call`. The ledger entry is final before the `end` or `failure` event is yielded. If
   * `call.request.signal` aborts, the stream ends without either event.
   */
  async *stream(call: MeteredCall): AsyncGenerator<GatewayEvent> {
    const { meter, budgetService } = this.deps;
    const { purpose, generationId, conversationId, model, estimatedPromptTokens, request } = call;
    const attempts = meter.openAttempts({
      model,
      attribution: { purpose, generationId, conversationId, estimatedPromptTokens: findCalibrationTokens(call) },
      estimatedInputTokens: { promptTokens: estimatedPromptTokens, webSearches: request.webSearch && 1 },
      admit: ({ maxTokens = request.maxTokens, minPriceFactor }) =>
        budgetService.admitChatRequest(model, estimatedPromptTokens, { ...request, maxTokens }, { minPriceFactor }),
      signal: request.signal,
    });
    let terminalEvent: TerminalEvent | undefined;
    try {
      for await (const attempt of attempts) terminalEvent = yield* this.streamAttempt(call, attempt);
    } catch (error) {
      if (request.signal.aborted) return;
      throw error;
    }
    if (terminalEvent) yield terminalEvent;
  }

  /** Sends `call` once. Yields every event except the terminal event, which it returns. */
  private async *streamAttempt(
    call: MeteredCall,
    attempt: Attempt,
  ): AsyncGenerator<GatewayEvent, TerminalEvent | undefined> {
    const { backends, calibration, recordings, files } = this.deps;
    const { model, request } = call;
    const recording = recordings.startChatRecording(call);
    let terminalEvent: TerminalEvent | undefined;
    try {
      const events = backends.getBackend(model).chat.stream({
        ...request,
        messages: await files.scaleImages(request.messages),
        maxTokens: attempt.admission.factors.maxTokens,
        routing: { ...request.routing, ...attempt.admission.limits },
        observer: recording,
        onConnected: () => attempt.recordConnection(),
      });
      for await (const event of events) {
        if (event.type === "failure") attempt.recordFailure(event.failure);
        if (event.type === "accepted") attempt.recordAcceptance(event);
        if (event.type === "content.delta" || event.type === "reasoning.delta") attempt.recordOutput(event.text);
        if (event.type === "usage") {
          attempt.recordUsage(event);
          calibration.recordSample(model.id, findCalibrationTokens(call), event.promptTokens);
        }
        if (event.type === "end" || event.type === "failure") terminalEvent = event;
        else yield event;
      }
      return terminalEvent;
    } finally {
      const failure = terminalEvent?.type === "failure" ? terminalEvent.failure : undefined;
      if (failure?.code === "CONTEXT_TOO_LARGE") calibration.recordOverflow(model.id);
      if (failure) recording?.end(failure.mayBeBilled ? "failed" : "refused", failure.message);
      else recording?.end(terminalEvent ? "done" : "cut");
    }
  }
}
