import { deriveTitleFromPrompt } from "@/protocol/conversation";
import { splitByTokens } from "@/protocol/token-estimate";
import type { ModelSelector } from "../catalog/model-selector";
import type { ConversationStore } from "../conversations/conversation-store";
import type { MessageTree } from "../conversations/message-tree";
import type { MessageRow } from "../conversations/tables";
import type { SearchIndex } from "../search/search-index";
import type { SettingsStore } from "../settings/settings-store";
import type { AuxiliaryModelClient } from "./auxiliary-model-client";

const TITLE_PROMPT =
  "Write a title of at most six words for this conversation, in its own language. Reply with the title alone.";
const TITLE_EXCERPT_TOKENS = 150;

export class TitleGenerator {
  constructor(
    private readonly deps: {
      settings: SettingsStore;
      modelSelector: ModelSelector;
      conversations: ConversationStore;
      messageTree: MessageTree;
      searchIndex: SearchIndex;
      auxiliaryModelClient: AuxiliaryModelClient;
    },
  ) {}

  /** Generates the conversation's title once, after its first answer, if `autoTitles` is enabled. */
  async generate(answer: MessageRow, modelId: string): Promise<void> {
    const { settings, conversations, messageTree, searchIndex } = this.deps;
    const { conversationId } = answer;
    const { isTitleFinal, title: provisionalTitle } = conversations.get(conversationId);
    if (!settings.current.autoTitles || isTitleFinal || answer.depth !== 1) return;
    conversations.commit(conversationId, { isTitleFinal: true });

    const excerpt = this.deps.auxiliaryModelClient
      .formatTranscript(messageTree.getPath(answer, 0, 1), { includeFileText: true })
      .map((line) => splitByTokens(line, TITLE_EXCERPT_TOKENS).next().value ?? "")
      .join("\n\n");
    const response = await this.deps.auxiliaryModelClient.generateText(
      "title",
      conversationId,
      this.deps.modelSelector.selectAuxiliaryModel(modelId),
      TITLE_PROMPT,
      excerpt,
      40,
    );
    const generatedTitle = response?.text
      .trim()
      .split("\n")[0]
      ?.replace(/^[\s#*"“«]*(?:title\s*:)?[\s*"“«]*|[\s.*"”»]+$/gi, "");
    // The user may have renamed the conversation during the request.
    if (!generatedTitle || conversations.get(conversationId).title !== provisionalTitle) return;
    // The prompt may have been deleted during the request.
    if (!messageTree.find(answer.parentId ?? "")) return;
    const title = deriveTitleFromPrompt(generatedTitle);
    conversations.commit(conversationId, () => {
      searchIndex.indexTitle(conversationId, title);
      return { title, titlePromptId: answer.parentId };
    });
  }
}
