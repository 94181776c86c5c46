import { setTimeout as sleep } from "node:timers/promises";
import { ROUTES } from "@/protocol/routes";
import { isPermitted } from "@/protocol/conversation-policy";
import type { ConversationStore } from "../conversations/conversation-store";
import type { MessageTree } from "../conversations/message-tree";
import { getGenerationModelName, type GenerationStore } from "../conversations/generation-store";
import type { AppLogger } from "../core/logger";
import type { GenerationEvent } from "../generations/generation-events";
import { ACKNOWLEDGEMENT_TIMEOUT_MS, type PushNotification, type PushService } from "../push/push-service";

const MAX_EXCERPT_CHARACTERS = 180;

/**
 * Sends a push notification for an answer that no visible page has acknowledged. An open connection does not imply
 * visibility, because a locked iPhone keeps it open. The server decides, because iOS cancels a subscription whose
 * pushes display no notification.
 */
export class GenerationNotifier {
  /** The id of the latest unacknowledged answer, by conversation id. */
  private readonly unacknowledgedAnswerIds = new Map<string, string>();
  private readonly pendingDeliveries = new Set<Promise<void>>();

  constructor(
    private readonly deps: {
      pushService: PushService;
      conversations: ConversationStore;
      messageTree: MessageTree;
      generations: GenerationStore;
      log: AppLogger;
    },
  ) {}

  /** Schedules a notification for a completed or failed answer. */
  handleGenerationEnd({ generationId, conversationId, status }: GenerationEvent): void {
    const { pushService, generations, log } = this.deps;
    if (status === "cancelled" || pushService.listSubscriptions().length === 0) return;
    // A comparison sends one notification, when its last generation has ended.
    if (generations.listUnfinished().some((generation) => generation.conversationId === conversationId)) return;
    this.unacknowledgedAnswerIds.set(conversationId, generationId);
    const deliveryPromise = this.sendUnlessAcknowledged(conversationId, generationId)
      .catch((error: unknown) => log.warn({ error }, "push failed"))
      .finally(() => this.pendingDeliveries.delete(deliveryPromise));
    this.pendingDeliveries.add(deliveryPromise);
  }

  acknowledge(conversationId: string): void {
    this.unacknowledgedAnswerIds.delete(conversationId);
  }

  async waitForDeliveries(): Promise<void> {
    await Promise.all(this.pendingDeliveries);
  }

  private async sendUnlessAcknowledged(conversationId: string, answerId: string): Promise<void> {
    await sleep(ACKNOWLEDGEMENT_TIMEOUT_MS);
    if (this.unacknowledgedAnswerIds.get(conversationId) !== answerId) return;
    this.unacknowledgedAnswerIds.delete(conversationId);
    const notification = this.buildNotification(conversationId, answerId);
    if (notification) await this.deps.pushService.send(notification);
  }

  private buildNotification(conversationId: string, answerId: string): PushNotification | undefined {
    const { conversations, messageTree, generations } = this.deps;
    const conversation = conversations.find(conversationId);
    if (conversation?.deletedAt !== null) return undefined;
    const ids = conversation.comparedAnswerIds?.includes(answerId) ? conversation.comparedAnswerIds : [answerId];
    const answers = ids.flatMap((id) => generations.find(id) ?? []).filter(({ status }) => status !== "cancelled");
    const completedAnswers = answers.filter(({ status }) => status === "completed");
    const [firstAnswer] = completedAnswers.length > 0 ? completedAnswers : answers;
    if (!firstAnswer) return undefined;

    const modelNames = (completedAnswers.length > 0 ? completedAnswers : answers)
      .map(getGenerationModelName)
      .join(", ");
    const excerpt =
      firstAnswer.error?.message ??
      messageTree
        .get(firstAnswer.id)
        .text.slice(0, 4 * MAX_EXCERPT_CHARACTERS)
        .replace(/[\s*#`]+/g, " ")
        .trim();
    return {
      path: ROUTES.conversation.build(conversationId),
      title:
        completedAnswers.length === 0
          ? "The answer failed"
          : answers.length > 1
            ? `${completedAnswers.length} of ${answers.length} answers ready`
            : "Answer ready",
      body: modelNames,
      textPreview: isPermitted("quoteInNotification", conversation)
        ? { title: conversation.title, body: excerpt.slice(0, MAX_EXCERPT_CHARACTERS).toWellFormed() || modelNames }
        : undefined,
    };
  }
}
