import { useEffect, useEffectEvent, useRef, useState } from "react";
import { getAttachmentUrl } from "@/client/api/resources/files";
import { getAttachmentKey } from "@/protocol/attachments";
import type { Attachment } from "@/protocol/files";
import { formatCount } from "@/protocol/format";
import type { Project, ProjectChanges } from "@/protocol/projects";
import { ConfirmSheet } from "@/ui/lazy-sheets";
import { Alert } from "@/ui/indicators";
import { IconButton, Button } from "@/ui/buttons";
import { showSheet } from "@/ui/sheet-host";
import DraftFiles from "../composer/draft-files";
import { FileLabel } from "../attachments/file-label";
import { isUploadPending, useUploads } from "@/client/stores/upload-store";
import { attachFiles } from "@/client/actions/attach-files";
import { getDraft, updateDraft, useDrafts } from "@/client/stores/draft-store";
import { DownloadLink } from "../sharing/download-link";
import { Section, ListItem } from "@/ui/section";

export function ProjectFiles({
  project: { id, files },
  onSave,
}: {
  project: Project;
  onSave: (changes: ProjectChanges) => Promise<boolean>;
}) {
  // Uploads are attached to a draft, as for a message, and are moved to the project when all have completed.
  const draftKey = `project-${id}`;
  const fileInputRef = useRef<HTMLInputElement>(null);
  const isUploading = useUploads(({ uploads }) =>
    uploads.some((upload) => upload.draftKey === draftKey && isUploadPending(upload)),
  );
  const uploadedFiles = useDrafts((drafts) => drafts[draftKey]?.files);
  const [unsavedFiles, setUnsavedFiles] = useState<Attachment[]>();
  const addFilesToProject = useEffectEvent((addedFiles: Attachment[]) =>
    onSave({ addFiles: addedFiles }).then((isSaved) =>
      isSaved
        ? updateDraft(draftKey, { files: getDraft(draftKey).files?.filter((file) => !addedFiles.includes(file)) })
        : setUnsavedFiles(addedFiles),
    ),
  );
  useEffect(() => {
    if (uploadedFiles?.length && !isUploading && uploadedFiles !== unsavedFiles) void addFilesToProject(uploadedFiles);
  }, [uploadedFiles, isUploading, unsavedFiles]);

  const confirmRemoveFile = ({ id: removeFileId, name }: Attachment) =>
    showSheet(ConfirmSheet, {
      title: "Remove this file?",
      consequence: `${name} is erased, unless a message also holds it.`,
      action: "Remove file",
      onConfirm: () => void onSave({ removeFileId, removeFileName: name }),
    });
  const tokenCount = files.reduce((sum, file) => sum + file.tokens, 0);
  return (
    <Section
      title="Files"
      note={`Sent with every message in the project${tokenCount > 0 ? `: about ${formatCount(tokenCount, "token")}` : ""}.`}
    >
      {files.map((file) => (
        <ListItem key={getAttachmentKey(file)}>
          <DownloadLink
            href={getAttachmentUrl(file)}
            fileName={file.name}
            className="row grow"
            style={{ minHeight: 44 }}
          >
            <FileLabel file={file} />
          </DownloadLink>
          <IconButton icon="close" label={`Remove ${file.name}`} onClick={() => confirmRemoveFile(file)} />
        </ListItem>
      ))}
      {uploadedFiles && uploadedFiles === unsavedFiles && (
        <Alert actions={<Button onClick={() => setUnsavedFiles(undefined)}>Retry</Button>}>
          The files below are not in the project yet.
        </Alert>
      )}
      <DraftFiles draftKey={draftKey} />
      <Button onClick={() => fileInputRef.current?.click()}>Add files</Button>
      <input
        ref={fileInputRef}
        hidden
        type="file"
        multiple
        onChange={({ target }) => {
          attachFiles(draftKey, [...(target.files ?? [])]);
          target.value = "";
        }}
      />
    </Section>
  );
}
