import type { ConversationOptions } from "@/protocol/context";
import { TEMPORARY_TITLE, deriveTitleFromPrompt } from "@/protocol/conversation";
import { isPermitted } from "@/protocol/conversation-policy";
import type { ModelSelector } from "../catalog/model-selector";
import type { ConversationChanges, ConversationStore } from "../conversations/conversation-store";
import type { MessageTree } from "../conversations/message-tree";
import { AppError } from "../core/errors";
import type { FileStore } from "../files/file-store";
import { resolveGenerationSettings } from "../generations/generation-settings";
import type { ProjectStore } from "../projects/project-store";
import type { SearchIndex } from "../search/search-index";
import type { PromptRequest } from "./request-schemas";

/** Validates a new prompt and converts it to the input of a generation, for a send, a comparison or a preview. */
export class PromptPreparer {
  constructor(
    private readonly deps: {
      modelSelector: ModelSelector;
      files: FileStore;
      projects: ProjectStore;
      conversations: ConversationStore;
      messageTree: MessageTree;
      searchIndex: SearchIndex;
    },
  ) {}

  /**
   * Returns the ids of the answers that an earlier duplicate of this request started, or an empty array for a new
   * request.
   */
  findExistingAnswerIds({ conversationId, messageId, parentId, text }: PromptRequest): string[] {
    const { conversations, messageTree } = this.deps;
    const conversation = conversations.find(conversationId);
    if (conversation ? conversation.deletedAt !== null : conversations.hasTombstone(conversationId))
      throw new AppError("GONE", "This conversation was deleted. Start a new one.");
    const existingMessage = messageTree.find(messageId);
    if (!existingMessage && conversations.hasTombstone(messageId))
      throw new AppError("GONE", "This message was deleted.");
    if (!existingMessage) return [];
    if (
      existingMessage.conversationId !== conversationId ||
      existingMessage.parentId !== parentId ||
      existingMessage.text !== text
    )
      throw new AppError("CONFLICT", "This messageId was already used for another message.");
    const answers = messageTree.listChildren(conversationId, messageId).filter(({ role }) => role === "assistant");
    if (answers.length === 0) throw new AppError("GONE", "The answer to this message was deleted.");
    return answers.map(({ id }) => id);
  }

  /** Validates `request`, and returns a function that builds the generation input for a model id. */
  prepare(request: PromptRequest) {
    const { conversations, messageTree, searchIndex, files, projects } = this.deps;
    const { conversationId: id, messageId, parentId, text, temporary = false } = request;
    const parent = parentId ? messageTree.get(parentId) : null;
    if (parent && parent.conversationId !== id)
      throw new AppError("INVALID_REQUEST", "parentId belongs to another conversation.");
    const conversation = conversations.find(id);
    const projectId = conversation
      ? conversation.projectId
      : request.projectId
        ? projects.get(request.projectId).id
        : null;
    const attachments = request.files.map((file) => files.load(file));

    const storePrompt = (options: ConversationOptions | undefined) => {
      const conversationChanges: ConversationChanges = {};
      // Each answer of a comparison calls this function, and only the first stores the prompt.
      const storedPrompt = messageTree.find(messageId);
      if (storedPrompt) return { prompt: storedPrompt, conversationChanges };
      const canHaveTitle = isPermitted("title", { temporary });
      const title = canHaveTitle ? deriveTitleFromPrompt(text.trim() || (attachments[0]?.name ?? "")) : TEMPORARY_TITLE;
      if (!conversation)
        conversations.create(id, title, { options: options ?? {}, projectId, temporary, isTitleFinal: !canHaveTitle });
      else if (options) conversationChanges.options = options;
      // Deleting all prompts resets the title, so the next prompt supplies it, as in a new conversation.
      if (!conversation?.leafId && !conversation?.isTitleFinal) {
        conversationChanges.title = title;
        searchIndex.indexTitle(id, title);
      }
      if (parent && conversation?.comparedAnswerIds?.includes(parent.id)) messageTree.selectBranch(parent.id);
      const fileTokens = attachments.reduce((sum, file) => sum + file.tokens, 0);
      const prompt = messageTree.add({ id: messageId, conversationId: id, parent, role: "user", text, fileTokens });
      files.attach(messageId, attachments);
      files.releaseLeases(request.files);
      searchIndex.indexMessage(prompt);
      return { prompt, conversationChanges };
    };
    const conversationSettings = conversation ?? { id, options: {}, projectId, modelId: null };
    return (model: string | undefined) => {
      const { optionsToStore, ...settings } = resolveGenerationSettings(this.deps, conversationSettings, {
        ...request,
        model,
      });
      return {
        ...settings,
        parent,
        text,
        files: attachments,
        timeZone: request.timeZone,
        storePrompt: () => storePrompt(optionsToStore),
      };
    };
  }
}
