import type { Attachment } from "@/protocol/files";
import { releaseRemovedUploads } from "../api/upload-leases";
import { getDraft, updateDraft } from "../stores/draft-store";

/** Replaces the attachments of the draft `draftKey` with `files`, and releases the leases of the removed uploads. */
export function setDraftFiles(draftKey: string, files: Attachment[]): void {
  const previousFiles = getDraft(draftKey).files ?? [];
  updateDraft(draftKey, { files });
  releaseRemovedUploads(previousFiles, files);
}
