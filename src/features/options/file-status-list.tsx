import type { ContextFileStatus } from "@/protocol/context-preview";
import { Button } from "@/ui/buttons";
import { toggleMessagePin } from "@/client/actions/branch-actions";
import styles from "./context.module.css";

function formatFileStatus({ form, reason }: Pick<ContextFileStatus, "form" | "reason">): string {
  const statusLabel = { original: "Sent whole", text: "Sent as text only", omitted: "Left out" }[form];
  return reason ? `${statusLabel}: ${reason}` : statusLabel;
}

/** Lists `files`, newest first, with the form in which each is sent. The Keep button pins the file's message. */
export function FileStatusList({
  conversationId,
  files,
}: {
  conversationId: string | null;
  files: ContextFileStatus[];
}) {
  // Files with `canKeep` are grouped by status and message; all other files are grouped by status only.
  const rows = Map.groupBy(
    files.toReversed(),
    (file) => `${formatFileStatus(file)} ${file.canKeep ? file.messageId : ""}`,
  );
  return (
    <ul className={styles.files}>
      {Array.from(rows, ([key, rowFiles]) => {
        const [file] = rowFiles;
        if (!file) return null;
        const { messageId, canKeep } = file;
        const fileNames = rowFiles.map(({ name }) => name).join(", ");
        return (
          <li key={key} className="row">
            <span className="grow">
              <b>{fileNames}</b>
              <span className="muted">{formatFileStatus(file)}</span>
            </span>
            {canKeep && conversationId && messageId && (
              <Button
                aria-label={`Keep ${fileNames}`}
                onClick={() => toggleMessagePin(conversationId, { id: messageId })}
              >
                Keep
              </Button>
            )}
          </li>
        );
      })}
    </ul>
  );
}
