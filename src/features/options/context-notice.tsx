import type { ContextPreview } from "@/protocol/context-preview";
import type { Attachment } from "@/protocol/files";
import { getShortModelName } from "@/protocol/models";
import { AlertPanel } from "@/ui/indicators";
import { IconButton, Button } from "@/ui/buttons";
import { useModel } from "@/client/stores/model-store";
import styles from "./context.module.css";
import { FileStatusList } from "./file-status-list";
import { dismissOmissions, useDismissedOmissions } from "@/client/stores/dismissed-notices-store";

interface ContextNoticeProps {
  conversationId: string | null;
  preview: ContextPreview;
  /** Files to exclude from the notice, because another component reports their omission. */
  ignoredFiles?: Attachment[];
  /** Whether the notice includes the model name. True in a comparison, which renders one notice per model. */
  showsModelName?: boolean;
  onPickModel?: () => void;
}

/**
 * Lists the messages and files that `preview` omits. Renders nothing if all content is sent, verbatim or summarized.
 */
export function ContextNotice(props: ContextNoticeProps) {
  const { conversationId, preview, ignoredFiles = [], showsModelName = false, onPickModel } = props;
  const model = useModel(preview.modelId);
  const dismissedKeys = useDismissedOmissions();
  const files = preview.files.filter(
    ({ id, messageId, reason }) => reason && (messageId !== null || !ignoredFiles.some((file) => file.id === id)),
  );
  const notes = preview.error ? [preview.error.message] : preview.messageNotes;
  const omissionKeys = [
    ...(preview.error ? [preview.error.code] : notes),
    ...files.map(({ messageId, id, form }) => `${messageId} ${id} ${form}`),
  ].map((key) => `${conversationId} ${preview.modelId} ${key}`);
  if (omissionKeys.every((key) => dismissedKeys.has(key))) return null;

  const requiresModelChange = (notes.length > 0 && preview.isWindowLimited) || files.some(({ canKeep }) => !canKeep);
  return (
    <AlertPanel role="status" aria-label="Left out of the next message" className={styles.notice}>
      <div className={`grow ${styles.noticeBody}`}>
        <div className={`scroll-y ${styles.omissions}`}>
          {showsModelName && model && <p className="caption">{getShortModelName(model)}</p>}
          {notes.length > 0 && <p>{notes.join(" ")}</p>}
          {!preview.error && files.length > 0 && <FileStatusList conversationId={conversationId} files={files} />}
        </div>
        {requiresModelChange && onPickModel && <Button onClick={onPickModel}>Change model</Button>}
      </div>
      <IconButton icon="close" label="Dismiss this notice" onClick={() => dismissOmissions(omissionKeys)} />
    </AlertPanel>
  );
}
