import { type KeyboardEvent, useRef } from "react";
import { getAttachmentKey } from "@/protocol/attachments";
import type { Message } from "@/protocol/conversation";
import { type Attachment } from "@/protocol/files";
import { getShortModelName } from "@/protocol/models";
import { isSendShortcut } from "@/ui/device";
import { Button } from "@/ui/buttons";
import { Sheet } from "@/ui/sheet";
import type { HostedSheetProps } from "@/ui/sheet-host";
import { AttachmentList } from "../attachments/attachment-list";
import { discardDraft, getDraft, getEditDraftKey, updateDraft, useDrafts } from "@/client/stores/draft-store";
import { openConversationModelPicker } from "@/client/actions/model-selection";
import { useNextRequest } from "@/client/stores/next-request-selectors";
import { ContextNotice } from "../options/context-notice";
import { useContextPreview, type PendingPrompt } from "../options/use-context-preview";
import { sendEditedPrompt } from "@/client/actions/send-prompt";
import { useIsBusy } from "@/client/stores/conversation-selectors";
import styles from "./message.module.css";

function EditContextNotice({ prompt, modelId }: { prompt: PendingPrompt; modelId: string }) {
  const preview = useContextPreview(prompt, modelId);
  return preview && <ContextNotice conversationId={prompt.conversationId} preview={preview} />;
}

export default function EditSheet({
  conversationId,
  prompt,
  ...sheetProps
}: { conversationId: string; prompt: Message } & HostedSheetProps) {
  const textareaRef = useRef<HTMLTextAreaElement>(null);
  const { models } = useNextRequest(conversationId);
  const model = models[0]?.definition;
  const isBusy = useIsBusy(conversationId);
  // The edit is stored as a separate draft, so that it is not lost if the sheet is dismissed accidentally.
  const draftKey = getEditDraftKey(conversationId, prompt.id);

  const editedText = useDrafts((drafts) => drafts[draftKey]?.text) || prompt.text;
  const excludedAttachmentKeys = useDrafts((drafts) => drafts[draftKey]?.excludedAttachmentKeys);
  const files =
    prompt.files?.filter(
      (file) => !excludedAttachmentKeys?.some((key) => key === getAttachmentKey(file) || key === file.id),
    ) ?? [];
  const setIncludedFiles = (includedFiles: Attachment[]) =>
    updateDraft(draftKey, {
      excludedAttachmentKeys: prompt.files?.flatMap((file) =>
        includedFiles.includes(file) ? [] : getAttachmentKey(file),
      ),
    });

  const submitEdit = () => {
    const text = textareaRef.current?.value ?? "";
    if ((!text.trim() && files.length === 0) || isBusy) return;
    sheetProps.onClose();
    if (!model) return openConversationModelPicker(conversationId);
    sendEditedPrompt(conversationId, prompt, { text, files, excludedAttachmentKeys });
    discardDraft(draftKey);
  };
  const handleKeyDown = (event: KeyboardEvent) => {
    if (!isSendShortcut(event)) return;
    event.preventDefault();
    submitEdit();
  };

  return (
    <Sheet title="Edit as a new branch" initialFocusRef={textareaRef} opensKeyboard {...sheetProps}>
      <textarea
        ref={textareaRef}
        aria-label="Edited message"
        dir="auto"
        className={`inset field ${styles.editor}`}
        defaultValue={getDraft(draftKey).text || prompt.text}
        onFocus={({ target }) =>
          target.selectionEnd === 0 && target.setSelectionRange(target.value.length, target.value.length)
        }
        onChange={({ target }) => updateDraft(draftKey, { text: target.value === prompt.text ? "" : target.value })}
        onKeyDown={handleKeyDown}
      />
      {model && (
        <EditContextNotice
          modelId={model.id}
          prompt={{ conversationId, parentId: prompt.parentId, text: editedText, files }}
        />
      )}
      <AttachmentList files={files} onChange={setIncludedFiles} />
      <Button primary disabled={isBusy} onClick={submitEdit}>
        {model ? `Send to ${models.length > 1 ? `${models.length} models` : getShortModelName(model)}` : "Pick a model"}
      </Button>
    </Sheet>
  );
}
