import { isRunning } from "@/protocol/generation";
import type { ModelSelector } from "../catalog/model-selector";
import type { ConversationStore } from "../conversations/conversation-store";
import type { MessageTree } from "../conversations/message-tree";
import type { MessageRow } from "../conversations/tables";
import type { FileStore } from "../files/file-store";
import type { ProjectStore } from "../projects/project-store";
import { AppError } from "../core/errors";
import type { GenerationService } from "../generations/generation-service";
import type { NewGeneration } from "../generations/new-generation";
import { getGenerationModelName, type GenerationStore } from "../conversations/generation-store";
import type { ContinueRequest, MergeRequest, RegenerateRequest } from "./request-schemas";
import { resolveGenerationSettings } from "../generations/generation-settings";

const CONTINUE_PROMPT =
  "Your last message was cut off. Continue it from exactly where it stops, with no introduction and without repeating anything. " +
  "Your reply is appended to it character for character, so begin with a space or a line break if one belongs there, and do not reopen a code block that is still open.";
const MERGE_PROMPT =
  "Several drafts of an answer to my message above follow. Write one answer to it from the best of them: keep what is right, " +
  "settle where they disagree, and say so if that cannot be settled. Cite sources as Markdown links, never by number. Do not mention the drafts, and use the language of my message.";

/**
 * Regenerates, continues and merges the answers to an existing prompt. A duplicate request returns the id of the
 * original generation.
 */
export class RegenerationService {
  constructor(
    private readonly deps: {
      modelSelector: ModelSelector;
      files: FileStore;
      projects: ProjectStore;
      conversations: ConversationStore;
      messageTree: MessageTree;
      generations: GenerationStore;
      generationService: GenerationService;
    },
  ) {}

  /** Starts a new sibling answer to `request.promptId`. If `request.replaces` is a merged answer, repeats the merge. */
  async regenerate(request: RegenerateRequest): Promise<string> {
    await this.deps.modelSelector.waitForModel(request.model);
    const prompt = this.deps.messageTree.get(request.promptId);
    if (prompt.role !== "user") throw new AppError("INVALID_REQUEST", "promptId must be one of your own messages.");
    const messageIds =
      this.deps.generations
        .find(request.replaces ?? "")
        ?.mergedIds?.filter((id) => this.deps.messageTree.find(id)?.parentId === prompt.id) ?? [];
    return messageIds.length > 1
      ? this.merge({ ...request, messageIds })
      : this.startSiblingGeneration(prompt, request);
  }

  /** Starts a sibling answer that begins with the text of the truncated answer `request.messageId`. */
  async continue(request: ContinueRequest): Promise<string> {
    await this.deps.modelSelector.waitForModel(request.model);
    const partialAnswer = this.deps.messageTree.get(request.messageId);
    this.assertEnded([partialAnswer]);
    const continuationFields = partialAnswer.text.trim()
      ? {
          parent: partialAnswer,
          text: CONTINUE_PROMPT,
          files: [],
          initialText: partialAnswer.text,
          citations: this.deps.generations.find(partialAnswer.id)?.citations,
        }
      : {};
    return this.startSiblingGeneration(this.getCommonPrompt([partialAnswer]), request, continuationFields);
  }

  /** Starts a sibling answer that merges `request.messageIds`, which must be answers to the same prompt. */
  async merge(request: MergeRequest): Promise<string> {
    const { modelSelector, messageTree, generations } = this.deps;
    await modelSelector.waitForModel(request.model);
    if (messageTree.find(request.answerId)?.role === "assistant") return request.answerId;
    const sourceAnswers = request.messageIds.map((id) => messageTree.get(id));
    const prompt = this.getCommonPrompt(sourceAnswers);
    this.assertEnded(sourceAnswers);
    const nonEmptyAnswers = sourceAnswers.filter(({ text }) => text.trim());
    if (nonEmptyAnswers.length < 2)
      throw new AppError("INVALID_REQUEST", "Merging takes at least two answers with text in them.");
    // The drafts are labeled by number instead of model name, so that a model does not favor its own output.
    const blocks = nonEmptyAnswers.map(({ id, text }, index) => {
      const citationLines =
        generations.find(id)?.citations.map(({ url }, citationIndex) => `\n[${citationIndex + 1}] ${url}`) ?? [];
      return `<draft number="${index + 1}">\n${text}${citationLines.join("")}\n</draft>`;
    });
    const modelNames = nonEmptyAnswers.flatMap(({ id }) => generations.find(id) ?? []).map(getGenerationModelName);
    return this.startSiblingGeneration(
      prompt,
      { ...request, webSearch: false },
      {
        mergedIds: request.messageIds,
        text: [prompt.text, MERGE_PROMPT, ...blocks].join("\n\n"),
        note: `Merged from ${modelNames.join(", ")}.`,
      },
    );
  }

  /** Throws a CONFLICT error if one of `answers` is still running, because its text is incomplete. */
  private assertEnded(answers: MessageRow[]): void {
    const runningAnswer = answers
      .flatMap(({ id }) => this.deps.generations.find(id) ?? [])
      .find(({ status }) => isRunning(status));
    if (!runningAnswer) return;
    const modelName = getGenerationModelName(runningAnswer);
    throw new AppError("CONFLICT", `${modelName} is still answering. Wait for it to end, or stop it.`);
  }

  private getCommonPrompt(answers: MessageRow[]): MessageRow {
    const promptId = answers[0]?.parentId;
    if (!promptId || answers.some(({ role, parentId }) => role !== "assistant" || parentId !== promptId))
      throw new AppError(
        "INVALID_REQUEST",
        answers.length > 1 ? "messageIds must be answers to one prompt." : "messageId must be an answer.",
      );
    return this.deps.messageTree.get(promptId);
  }

  private startSiblingGeneration(
    prompt: MessageRow,
    { answerId, replaces, timeZone, ...request }: Omit<RegenerateRequest, "promptId">,
    overrides: Partial<NewGeneration> = {},
  ): string {
    const { conversations, messageTree, files, generationService } = this.deps;
    const conversation = conversations.get(prompt.conversationId);
    if (messageTree.find(answerId)?.parentId === prompt.id) return answerId;
    const comparedAnswerIds =
      replaces && messageTree.find(replaces)?.parentId === prompt.id ? conversation.comparedAnswerIds : null;
    const { optionsToStore, ...settings } = resolveGenerationSettings(this.deps, conversation, request);
    return generationService.start({
      ...settings,
      answerId,
      timeZone,
      text: prompt.text,
      files: files.loadContextFiles(prompt.id),
      storePrompt: () => ({ prompt, conversationChanges: optionsToStore ? { options: optionsToStore } : {} }),
      parent: prompt.parentId ? messageTree.get(prompt.parentId) : null,
      comparedAnswerIds: comparedAnswerIds?.includes(replaces ?? "")
        ? comparedAnswerIds.map((id) => (id === replaces ? answerId : id))
        : undefined,
      ...overrides,
    });
  }
}
