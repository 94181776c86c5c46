import type { ContextPreview } from "@/protocol/context-preview";
import type { Attachment } from "@/protocol/files";
import { getLocalTimeZone } from "@/client/core/device";
import { useNextRequest } from "@/client/stores/next-request-selectors";
import { useConversation } from "@/client/stores/conversation-selectors";
import { useWorkspace } from "@/client/stores/workspace-store";
import { getContextPreviewQuery } from "@/client/api/resources/conversations";
import { useApiQuery } from "@/client/sync/query-hooks";

/** A prompt that has not been sent yet. */
export interface PendingPrompt {
  conversationId: string | null;
  parentId: string | null;
  text: string;
  files: Attachment[];
}

/**
 * Fetches the context that would be sent to `modelId` with `prompt`, and refetches when any input changes. Returns
 * undefined while an answer streams, and the previous result for the same conversation and model while the next one
 * loads.
 */
export function useContextPreview(prompt: PendingPrompt, modelId: string): ContextPreview | undefined {
  const { conversationId, parentId, text, files } = prompt;
  const conversation = useConversation(conversationId);
  const { options, project } = useNextRequest(conversationId);
  const { settings } = useWorkspace();
  const isIdle = conversationId === null || conversation?.running === false;
  const body = {
    ...(conversationId ? { conversationId } : { projectId: project?.id }),
    parentId,
    text,
    files: files.map(({ id, name }) => ({ id, name })),
    model: modelId,
    options,
    timeZone: getLocalTimeZone(),
  };
  const dependencies = [
    conversation?.revision,
    settings.instructions.length,
    settings.memory.map((note) => note.text.length),
    settings.historyCapTokens,
    settings.fileCapTokens,
    project,
  ];
  const { data } = useApiQuery(isIdle ? getContextPreviewQuery(body, dependencies) : null);
  return isIdle ? data : undefined;
}
