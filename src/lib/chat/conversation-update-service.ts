import { resolveOptions, type OptionsUpdate } from "@/protocol/options";
import { isPermitted } from "@/protocol/conversation-policy";
import type { ConversationChanges, ConversationStore } from "../conversations/conversation-store";
import type { MessageTree } from "../conversations/message-tree";
import { AppError } from "../core/errors";
import type { ProjectStore } from "../projects/project-store";
import type { SearchIndex } from "../search/search-index";

/** The body of `PATCH /api/conversations/:id`. */
interface ConversationUpdate extends OptionsUpdate {
  title?: string;
  pinned?: boolean;
  archived?: boolean;
  projectId?: string | null;
  comparing?: string[] | null;
}

/** Validates and applies the user's changes to the fields of a conversation and to its pinned messages. */
export class ConversationUpdateService {
  constructor(
    private readonly deps: {
      conversations: ConversationStore;
      messageTree: MessageTree;
      searchIndex: SearchIndex;
      projects: ProjectStore;
    },
  ) {}

  update(id: string, update: ConversationUpdate): void {
    const { conversations, searchIndex, projects } = this.deps;
    const conversation = conversations.get(id);
    const changes: ConversationChanges = {
      title: update.title,
      pinned: update.pinned,
      archived: update.archived,
      projectId: update.projectId,
      comparedAnswerIds: update.comparing,
      options: resolveOptions(conversation.options, update),
    };
    if (changes.title && !isPermitted("title", conversation))
      throw new AppError("INVALID_REQUEST", "A temporary conversation has no title.");
    if (changes.projectId) projects.get(changes.projectId);
    if (changes.comparedAnswerIds) this.assertComparable(id, changes.comparedAnswerIds);
    conversations.commit(id, () => {
      if (changes.title === undefined) return changes;
      searchIndex.indexTitle(id, changes.title);
      return { ...changes, isTitleFinal: true, titlePromptId: null };
    });
  }

  pinMessage(messageId: string, isPinned: boolean): void {
    const { conversations, messageTree } = this.deps;
    const { id } = conversations.get(messageTree.get(messageId).conversationId);
    conversations.commit(id, () => messageTree.setPinned(messageId, isPinned), messageId);
  }

  private assertComparable(conversationId: string, answerIds: string[]): void {
    const answers = answerIds.map((id) => this.deps.messageTree.get(id));
    const areSiblingAnswers = answers.every(
      (answer) =>
        answer.conversationId === conversationId &&
        answer.role === "assistant" &&
        answer.parentId === answers[0]?.parentId,
    );
    if (!areSiblingAnswers)
      throw new AppError("INVALID_REQUEST", "comparing must list answers to one prompt of this conversation.");
  }
}
