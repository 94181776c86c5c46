import { randomUUID } from "node:crypto";
import type { ContextPreview } from "@/protocol/context-preview";
import type { ModelSelector } from "../catalog/model-selector";
import type { ContextService } from "../context/context-service";
import type { ConversationStore } from "../conversations/conversation-store";
import type { GenerationService } from "../generations/generation-service";
import type { PromptPreparer } from "./prompt-preparer";
import type { PreviewRequest, SendRequest } from "./request-schemas";

/**
 * Sends a new prompt to one model. Each request has a client-generated message id, so a duplicate request returns the
 * id of the original generation.
 */
export class PromptService {
  constructor(
    private readonly deps: {
      modelSelector: ModelSelector;
      conversations: ConversationStore;
      promptPreparer: PromptPreparer;
      contextService: ContextService;
      generationService: GenerationService;
    },
  ) {}

  async send({ answerId = randomUUID(), model, ...request }: SendRequest): Promise<string> {
    const { modelSelector, promptPreparer, generationService } = this.deps;
    await modelSelector.waitForModel(model);
    const [existingAnswerId] = promptPreparer.findExistingAnswerIds(request);
    return existingAnswerId ?? generationService.start({ answerId, ...promptPreparer.prepare(request)(model) });
  }

  /** Returns the context that `send` would compile for the same fields. Stores and bills nothing. */
  preview({ conversationId, parentId, text = "", model, ...request }: PreviewRequest): ContextPreview {
    const { conversations, promptPreparer, contextService } = this.deps;
    const conversation = conversationId ? conversations.get(conversationId) : undefined;
    const ids = {
      conversationId: conversation?.id ?? randomUUID(),
      messageId: randomUUID(),
      parentId: parentId === undefined ? (conversation?.leafId ?? null) : parentId,
    };
    return contextService.preview(promptPreparer.prepare({ ...request, ...ids, text, webSearch: false })(model));
  }
}
