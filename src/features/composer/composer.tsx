import { useEffect, useState, type KeyboardEvent } from "react";
import { hasLoadedPreset } from "@/protocol/options";
import { isSendShortcut, usesVirtualKeyboard } from "@/ui/device";
import { IconButton } from "@/ui/buttons";
import { createLazyComponent, createLazyModule } from "@/ui/lazy-loading";
import { keepToastsAbove } from "../layout/toasts";
import { AttachButton, attachClipboardContent } from "../attachments/attach-button";
import { isUploadPending, useUploads } from "@/client/stores/upload-store";
import { editLastPrompt } from "../message/open-editor";
import { sendDraft } from "@/client/actions/send-prompt";
import { hasPendingStop, usePendingStops } from "@/client/stores/outbox-store";
import { useConnection } from "@/client/stores/connection-store";
import { useRejections } from "@/client/stores/rejection-store";
import { stopAllGenerations } from "@/client/actions/stop-generation";
import { hasRunningAnswer, listRunningAnswerIds } from "@/client/stores/loaded-conversation";
import { useConversation, useActivePath } from "@/client/stores/conversation-selectors";
import { useWorkspace } from "@/client/stores/workspace-store";
import styles from "./composer.module.css";
import { getDraft, NEW_CONVERSATION_KEY, useDrafts } from "@/client/stores/draft-store";
import { ModelBar } from "./model-bar";
import { useDraftField } from "./use-draft-field";
import { openConversationModelPicker } from "@/client/actions/model-selection";
import { useNextRequest } from "@/client/stores/next-request-selectors";
import { waitForPersistedState } from "@/client/sync/start-client";

export const ComposerNotices = createLazyComponent(() => import("./composer-notices"));
export const DraftFiles = createLazyComponent(() => import("./draft-files"));

// `ComposerContext` imports TanStack Query, whose evaluation would delay the first frame after startup.
const CONTEXT_LOAD_DELAY_MS = 200;

const ComposerContext = createLazyComponent(async () => {
  await waitForPersistedState();
  await new Promise((resolve) => setTimeout(resolve, CONTEXT_LOAD_DELAY_MS));
  return import("./composer-context");
});
const ModeChips = createLazyComponent(() => import("./mode-chips"));
const ComparisonBar = createLazyComponent(() => import("./comparison-bar"));
const PromptSuggestions = createLazyComponent(() => import("./prompt-suggestions"));
const modeMenuModule = createLazyModule(() => import("./mode-menu-items"));

export const COMPOSER_ID = "composer";

// The Send and Stop buttons replace each other, so both are disabled for this interval after a press. Otherwise the
// second tap of a double tap would trigger the other button.
const DOUBLE_TAP_INTERVAL_MS = 400;

export function Composer({ conversationId }: { conversationId: string | null }) {
  const draftKey = conversationId ?? NEW_CONVERSATION_KEY;
  const { ref: textareaRef, onChange } = useDraftField(draftKey);
  const modeMenu = modeMenuModule.useModule();
  const { models, options, project } = useNextRequest(conversationId);
  const [selectedModel] = models;
  const modelIds = models.map(({ id }) => id);
  const isComparing = models.length > 1;
  const leaf = useActivePath(conversationId).at(-1);
  const hasText = useDrafts((drafts) => /\S/.test(drafts[draftKey]?.text ?? ""));
  const hasFiles = useDrafts((drafts) => Boolean(drafts[draftKey]?.files?.length));
  const hasUploads = useUploads(({ uploads }) =>
    uploads.some(({ draftKey: uploadDraftKey }) => uploadDraftKey === draftKey),
  );
  const isUploading = useUploads(({ uploads }) =>
    uploads.some((upload) => upload.draftKey === draftKey && isUploadPending(upload)),
  );
  const { dailyCapUsd, monthlyCapUsd } = useWorkspace().settings;
  const hasNotice =
    useRejections((rejections) => rejections[draftKey] !== undefined) || (dailyCapUsd ?? monthlyCapUsd) !== null;
  const openModelPicker = () => openConversationModelPicker(conversationId);
  const isStopping = usePendingStops((pendingStops) =>
    listRunningAnswerIds(leaf).every((id) => hasPendingStop(id, pendingStops)),
  );
  const isGenerating = hasRunningAnswer(leaf);
  const startsWithSlash = useDrafts((drafts) => drafts[draftKey]?.text.startsWith("/"));
  const isTemporary = useDrafts((drafts) => drafts[draftKey]?.temporary);
  const hasModes = options.webSearch || hasLoadedPreset(options) || (!conversationId && (isTemporary || project));
  const [isDebouncing, setIsDebouncing] = useState(false);
  const createDebouncedHandler = (action: () => unknown) => () => {
    action();
    setIsDebouncing(true);
    setTimeout(setIsDebouncing, DOUBLE_TAP_INTERVAL_MS, false);
  };
  const isConversationLoaded = useConversation(conversationId) !== undefined || leaf !== undefined;
  const { isOffline } = useConnection();
  // An existing conversation must be loaded first, since the prompt needs its parent message.
  const canSend =
    (hasText || hasFiles) && !isUploading && !isGenerating && (conversationId === null || isConversationLoaded);

  useEffect(() => {
    if (!usesVirtualKeyboard()) textareaRef.current?.focus({ preventScroll: true });
  }, [textareaRef, draftKey, selectedModel?.id]);

  const submitPrompt = () => {
    if (!canSend) return;
    if (!selectedModel || selectedModel.isUnavailable) openModelPicker();
    else sendDraft(conversationId);
  };
  const handleKeyDown = (event: KeyboardEvent) => {
    if (event.key === "ArrowUp" && !getDraft(draftKey).text && conversationId && !isGenerating)
      return editLastPrompt(conversationId);
    if (event.key === "PageUp" || event.key === "PageDown") {
      document.querySelector("[aria-label=Messages]")?.scrollBy(0, innerHeight * (event.key === "PageUp" ? -0.6 : 0.6));
    }
    if (!isSendShortcut(event)) return;
    event.preventDefault();
    submitPrompt();
  };

  return (
    <div ref={keepToastsAbove} className={styles.composer}>
      <div data-comparing={isComparing ? "" : undefined} className={`stack ${styles.column}`}>
        {hasNotice && <ComposerNotices conversationId={conversationId} onPickModel={openModelPicker} />}
        <ComposerContext conversationId={conversationId} onPickModel={openModelPicker} />
        {(hasFiles || hasUploads) && (
          <DraftFiles draftKey={draftKey} modelIds={modelIds} onPickModel={openModelPicker} />
        )}
        {startsWithSlash && <PromptSuggestions draftKey={draftKey} textareaRef={textareaRef} />}
        {hasModes && <ModeChips conversationId={conversationId} />}
        {isComparing ? (
          <ComparisonBar conversationId={conversationId} models={models} />
        ) : (
          <ModelBar
            conversationId={conversationId}
            selectedModel={selectedModel}
            isGenerating={isGenerating && !isOffline && !isStopping}
          />
        )}
        {/* Pressing a button must not move the focus, or the virtual keyboard would close and reopen. */}
        <div
          className={`row ${styles.inputRow}`}
          onMouseDown={(event) => event.target !== textareaRef.current && event.preventDefault()}
        >
          <AttachButton
            draftKey={draftKey}
            getExtraItems={modeMenu && (() => modeMenu.buildModeMenuItems(conversationId))}
          />
          <textarea
            onPaste={(event) => attachClipboardContent(draftKey, event)}
            ref={textareaRef}
            id={COMPOSER_ID}
            aria-label="Message"
            placeholder="Ask something"
            rows={1}
            dir="auto"
            className="inset field grow"
            onChange={onChange}
            onKeyDown={handleKeyDown}
          />
          {isGenerating && conversationId ? (
            <IconButton
              icon="stop"
              filled
              label="Stop"
              className="primary"
              disabled={isStopping || isDebouncing}
              onClick={createDebouncedHandler(() => stopAllGenerations(conversationId))}
            />
          ) : (
            <IconButton
              icon="arrowUp"
              label="Send"
              className="primary"
              disabled={!canSend || isDebouncing}
              onClick={createDebouncedHandler(submitPrompt)}
            />
          )}
        </div>
      </div>
    </div>
  );
}
