import type { ModelCatalog } from "../catalog/model-catalog";
import type { ModelSelector } from "../catalog/model-selector";
import type { ConversationStore } from "../conversations/conversation-store";
import type { MessageTree } from "../conversations/message-tree";
import { isAppError, AppError } from "../core/errors";
import type { GenerationService } from "../generations/generation-service";
import type { GenerationWriter } from "../generations/generation-writer";
import type { PromptPreparer } from "./prompt-preparer";
import type { CompareRequest } from "./request-schemas";

type RequestedAnswer = CompareRequest["answers"][number];

/** Sends a new prompt to several models, as sibling answers. */
export class ComparisonService {
  constructor(
    private readonly deps: {
      modelSelector: ModelSelector;
      catalog: ModelCatalog;
      conversations: ConversationStore;
      messageTree: MessageTree;
      promptPreparer: PromptPreparer;
      generationService: GenerationService;
      generationWriter: GenerationWriter;
    },
  ) {}

  /**
   * Returns the ids of the answers, or those of the original request for a duplicate. An answer that cannot start is
   * stored as failed; throws only if none can start.
   */
  async compare({ answers: requestedAnswers, ...request }: CompareRequest): Promise<string[]> {
    const { modelSelector, promptPreparer, generationService, generationWriter, catalog, messageTree, conversations } =
      this.deps;
    for (const { model } of requestedAnswers) await modelSelector.waitForModel(model);
    const comparedAnswerIds = requestedAnswers.map(({ answerId }) => answerId);
    const existingAnswerIds = promptPreparer.findExistingAnswerIds(request);
    const repeatedIds = comparedAnswerIds.filter((id) => existingAnswerIds.includes(id));
    if (existingAnswerIds.length > 0) return repeatedIds.length > 0 ? repeatedIds : existingAnswerIds.slice(0, 1);
    for (const id of comparedAnswerIds) generationService.assertCanStart(id);
    if (comparedAnswerIds.includes(request.messageId))
      throw new AppError("INVALID_REQUEST", "answerId must differ from messageId.");

    const buildGeneration = promptPreparer.prepare(request);
    const rejectedAnswers: (RequestedAnswer & { error: AppError })[] = [];
    let firstStartedAnswer: RequestedAnswer | undefined;
    for (const [index, answer] of requestedAnswers.entries()) {
      try {
        generationService.start({
          answerId: answer.answerId,
          comparedAnswerIds,
          concurrentGenerationCount: requestedAnswers.length - index,
          ...buildGeneration(answer.model),
        });
        firstStartedAnswer ??= answer;
      } catch (error) {
        if (!isAppError(error)) throw error;
        rejectedAnswers.push({ ...answer, error });
      }
    }
    if (!firstStartedAnswer) throw rejectedAnswers[0]?.error;

    // Commits without an event, because each started generation publishes its change event in a later task, after this
    // commit.
    conversations.commitWithoutEvent(request.conversationId, () => {
      for (const { answerId, model, error } of rejectedAnswers) {
        const modelDefinition = catalog.get(model) ?? { id: model, name: model };
        generationWriter.insertRejected(answerId, messageTree.get(request.messageId), modelDefinition, error.details);
      }
      return {
        leafId: messageTree.selectBranch(firstStartedAnswer.answerId),
        modelId: modelSelector.find(firstStartedAnswer.model)?.id,
        modelName: `${requestedAnswers.length} models`,
      };
    });
    return comparedAnswerIds;
  }
}
